"""Small append-only logs, which the hook can write without a lock and which never grow."""

import os

from cms import clock, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

MAX_BYTES = 1 << 19  # then it is rotated; one older file is kept


def append(name: str, *fields: object) -> None:
    extend(name, [fields])


def extend(name: str, rows: "Sequence[tuple[object, ...]]") -> None:
    """A line for each, written in one call so that concurrent writers do not mix."""
    cells = ((" ".join(str(field).split()) for field in (clock.now(), *row)) for row in rows)
    lines = "".join("\t".join(row) + "\n" for row in cells)
    path = paths.state(f"{name}.log")
    descriptor = paths.open_private(path, os.O_WRONLY | os.O_APPEND)
    try:
        os.write(descriptor, lines.encode(errors="replace"))
        size = os.fstat(descriptor).st_size
    finally:
        os.close(descriptor)
    if size > MAX_BYTES and os.path.getsize(path) > MAX_BYTES:
        os.replace(path, f"{path}.1")


def read(name: str, since: int, width: int) -> list[list[str]]:
    """The whole lines from that time on, oldest first, each as its time and `width` fields."""
    lines = []
    for suffix in (".log.1", ".log"):
        try:
            with open(paths.state(name + suffix), encoding="utf-8", errors="replace") as file:
                lines += [line[:-1].split("\t") for line in file if line.endswith("\n")]
        except FileNotFoundError:
            continue
    return [f for f in lines if len(f) == width + 1 and f[0].isdecimal() and int(f[0]) >= since]


def record_error(source: str, error: BaseException) -> None:
    """Leave the cause of a silent failure where `cms doctor` finds it."""
    from cms.errors import CmsError
    from cms.text.clean import clean

    message = str(error) if isinstance(error, CmsError) else f"{type(error).__name__}: {error}"
    try:
        append("errors", source, clean(message, 500))
    except OSError:
        pass  # the disk itself is the trouble, and doctor tests that
