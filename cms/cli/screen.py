"""Print lines: styled on a terminal, plain in a pipe. Stored text is never read as markup."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from cms import clock
from cms.context.items import SHORT_ID
from cms.text.strings import count as count

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

Part = str | tuple[str, str]  # text, or text with a rich style

EVERYWHERE = "Every project"  # in place of a project, for the user's own preferences
OUTCOME_STYLES = {"passed": "green", "failed": "red", "not_run": "yellow", "unknown": "dim"}
VERDICT_STYLES = {"verified": "green", "moved": "yellow", "refuted": "red", "uncheckable": "dim"}
# Control codes and direction overrides could redraw or reorder what the user sees.
_UNSAFE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)],
    "\ufffd",
)


class Line(NamedTuple):
    """As `line` was given it, so that it can be laid out at any width."""

    parts: list[tuple[str, str]]
    wrap: bool = True
    hang: int = 0

    def styled(self, console: "Console", columns: int) -> "Text":
        from rich.text import Text

        whole = Text.assemble(*self.parts)
        if not (self.wrap and self.hang):
            return whole
        pieces = whole[self.hang :].wrap(console, max(columns - self.hang, 20))
        return whole[: self.hang] + Text("\n" + " " * self.hang).join(pieces)


class _Capture(NamedTuple):
    lines: list[Line]
    columns: int


_CAPTURE: ContextVar[_Capture | None] = ContextVar("capture", default=None)


@contextmanager
def captured(columns: int) -> Iterator[list[Line]]:
    """Collect lines and notes for a pane of this width, in place of printing them."""
    capture = _Capture([], columns)
    token = _CAPTURE.set(capture)
    try:
        yield capture.lines
    finally:
        _CAPTURE.reset(token)


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(highlight=False)


def harmless(text: str) -> str:
    return text.translate(_UNSAFE)


def line(*parts: Part, wrap: bool = True, hang: int = 0) -> None:
    """A terminal cuts the line without `wrap`, and with `hang` folds it under that column."""
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    whole = Line([(harmless(text), style) for text, style in styled], wrap, hang)
    if capture := _CAPTURE.get():
        capture.lines.append(whole)
    elif not sys.stdout.isatty():
        with _until_the_pipe_closes():
            print("".join(text for text, _ in whole.parts).rstrip(" "), flush=True)
    elif wrap:
        _console().print(whole.styled(_console(), width()), soft_wrap=True)
    else:
        _console().print(whole.styled(_console(), width()), no_wrap=True, overflow="ellipsis")


def note(message: str) -> None:
    """A remark for the person, kept out of what a pipe receives."""
    if _CAPTURE.get():
        line((message, "italic"))
    else:
        print(harmless(message), file=sys.stderr)


def print_json(value: object) -> None:
    """Always UTF-8, whatever the terminal's code page."""
    text = json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    print_bytes(text.encode(errors="replace") + b"\n")


def print_bytes(content: bytes) -> None:
    with _until_the_pipe_closes():
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


@contextmanager
def _until_the_pipe_closes() -> Iterator[None]:
    """A reader that has seen enough, as `head` does, is no failure."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def field(name: str, *parts: Part) -> None:
    line((f"{name:<13}", "dim"), *parts, hang=13)


def width() -> int:
    if capture := _CAPTURE.get():
        return capture.columns
    if not sys.stdout.isatty():
        return 160
    from shutil import get_terminal_size

    return get_terminal_size().columns


def joined(lines: str) -> str:
    """On one line, with the breaks still visible: they part a script's commands."""
    return " ↵ ".join(filter(None, map(str.strip, lines.split("\n"))))


def short_id(id: str) -> tuple[str, str]:
    return (f"{id[:SHORT_ID]:<{SHORT_ID}}  ", "cyan")


def outcome(value: str) -> tuple[str, str]:
    return (value.replace("_", " "), OUTCOME_STYLES.get(value, ""))


def verdict(value: str) -> tuple[str, str]:
    return (f"{value:<{len(max(VERDICT_STYLES, key=len))}}  ", VERDICT_STYLES[value])


def claim(found: dict[str, str]) -> tuple[Part, Part]:
    """With why it has its verdict, or where it was found if the claim does not say."""
    place = f"at {found['place']}" if found["place"] not in (None, found["path"]) else ""
    return found["claim"], (f"  {found['reason'] or place}", "dim")


def age(time: str) -> str:
    return clock.ago(round(datetime.fromisoformat(time).timestamp() * clock.SECOND), clock.now())


def local_time(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"


def project_name(path: str | None) -> str:
    return (path or "").rpartition("/")[2] or path or "?"


def size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 100_000 else f"{count / 1e3:.1f} kB"


def can_ask() -> bool:
    if _CAPTURE.get():
        return False
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str) -> bool:
    """No, unless a person at a terminal says yes."""
    import typer

    return can_ask() and typer.confirm(harmless(question), err=True)
