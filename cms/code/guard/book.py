"""guard.json: the rules, the open leases, and the repositories whose shared files are trusted.

They are kept apart from the database, so that the guard holds while that is locked, damaged,
restored or not yet upgraded. Every save also writes a spare, which stands in for a damaged file.
"""

import os

from cms import paths
from cms.code.guard.entries import Lease, Rule, Trust
from cms.errors import CmsError
from cms.text.bare_json import first_value
from cms.text.strings import decoded

FORMAT = 1
MAX_BYTES = 8 << 20


class Book:
    def __init__(self, rules: list[Rule], leases: list[Lease], fault: str = "") -> None:
        self.rules = rules
        self.leases = leases
        self.trusted: list[Trust] = []
        self.fault = fault  # why the file cannot be used; the entries are then the spare's

    def sound(self) -> "Book":
        if self.fault:
            raise CmsError(self.fault)
        return self


def load() -> Book:
    """Never raises, and takes no lock."""
    try:
        return _read(paths.guard())
    except (FileNotFoundError, NotADirectoryError):
        return Book([], [])
    except (OSError, ValueError) as error:
        fault = f"Cannot use {paths.guard()}: {error}."
    try:
        spare = _read(paths.guard_spare())
    except (OSError, ValueError):
        return Book([], [], f"{fault} No rule holds until it is mended, or deleted and set anew.")
    spare.fault = f"{fault} Mend it, or copy {paths.guard_spare()} over it; that holds meanwhile."
    return spare


class Editing:
    """`with Editing() as book:` is the one way to change it. An exception saves nothing."""

    def __enter__(self) -> Book:
        from cms.store.lock import wait_for_lock

        self._lock = wait_for_lock("guard")
        self._book = load()
        if self._book.fault:
            os.close(self._lock)
        self._before = _rendered(self._book.sound())
        return self._book

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if error is None and (content := _rendered(self._book)) != self._before:
                if len(content) > MAX_BYTES:
                    raise CmsError(f"{paths.guard()} would pass {MAX_BYTES >> 20} MB. Use globs.")
                # The spare first: after a kill between the two, the change is still to be made.
                _replace(paths.guard_spare(), content)
                _replace(paths.guard(), content)
        finally:
            os.close(self._lock)


def _read(path: str) -> Book:
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
    values, rest = first_value(decoded(data))
    if rest.strip() or not isinstance(values, dict):
        raise ValueError("it is not one JSON object")
    if values.get("format") != FORMAT:
        raise ValueError(f"its format is {values.get('format')!r}, and this cms reads {FORMAT}")
    book = Book(
        [Rule(**fields) for fields in _objects(values.get("rules"), "rules")],
        [Lease(**fields) for fields in _objects(values.get("leases"), "leases")],
    )
    book.trusted = [Trust(**fields) for fields in _objects(values.get("trusted", []), "trusted")]
    for name, entries in (("rule", book.rules), ("lease", book.leases), ("trust", book.trusted)):
        for number, entry in enumerate(entries, 1):
            if flaw := entry.flaw():
                raise ValueError(f"in {name} {number}, {flaw}")
    return book


def _objects(value: object, name: str) -> list[dict[str, object]]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise ValueError(f'"{name}" is not a list of objects')
    return value


def _rendered(book: Book) -> bytes:
    import json

    entries = {"rules": book.rules, "leases": book.leases, "trusted": book.trusted}
    return json.dumps({"format": FORMAT, **entries}, default=vars, indent=1).encode()


def _replace(path: str, content: bytes) -> None:
    from cms.store.atomic import replace_file

    replace_file(os.path.realpath(path), content)
