"""What was forgotten, as ids and hashes. It lies beside the database, and outlives any.

The file has a header with its format and salt, then a line for each act of forgetting, each with a
checksum. Lines are only ever added. A spare copy stands in for a file that is damaged or cut short.
"""

import os
import zlib
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import orjson

from cms import paths
from cms.errors import CmsError
from cms.store.atomic import replace_file
from cms.store.ids import stable_id
from cms.text.strings import decoded
from cms.text.traces import Finder

FORMAT = 1
APPLIED = "tombstones_applied"  # in `meta`: how many of them this database has seen


class Unusable(CmsError):
    """Neither copy can be trusted to be whole."""


@dataclass
class Tombstone:
    """One act of forgetting, or the sum of several. A name that may hold words is hashed."""

    gone: set[str] = field(default_factory=set)  # calls, observations, instincts and memories
    blank: set[str] = field(default_factory=set)  # those that stay, without their text
    sessions: dict[str, int] = field(default_factory=dict)  # hashed, with the time of the last row
    # Hashed: a session that lost a prompt, or a session with a forgotten folder that it was in.
    touched: set[str] = field(default_factory=set)
    titles: set[int] = field(default_factory=set)  # their anchors
    results: set[str] = field(default_factory=set)  # calls and tasks that keep no output, hashed
    # Each of these holds up to the time that it maps to.
    projects: dict[str, int] = field(default_factory=dict)
    pasts: dict[str, int] = field(default_factory=dict)  # memories that lose earlier wordings
    wordings: dict[str, int] = field(default_factory=dict)  # salted hashes of whole memories
    texts: dict[str, int] = field(default_factory=dict)  # traces: see cms/text/traces.py
    local_texts: dict[str, int] = field(default_factory=dict)  # a project's id, a space, a trace

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def update(self, other: "Tombstone") -> None:
        for name, value in vars(other).items():
            getattr(self, name).update(value)

    def covers(self, id: str) -> bool:
        return id in self.gone or id in self.blank

    def covers_session(self, id: str) -> bool:
        return stable_id(id) in self.sessions


def id_of_folder(key: str) -> str:
    """Among `projects`, it stands for a folder that a forgotten one had. No project has it."""
    return stable_id("folder of a project", key)


class Tombstones:
    """All of them, as read from the file."""

    def __init__(self, salt: str = "") -> None:
        self.salt = salt or os.urandom(16).hex()
        self.lines: list[str] = []
        self.all = Tombstone()
        self.in_step = True  # whether both copies are sound and alike

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def holds(self) -> Finder:
        """For the texts that were forgotten in every project."""
        return Finder(self.salt, self.all.texts)

    def include(self, stone: Tombstone) -> None:
        """In this object alone, until it is saved."""
        values = {name: value for name, value in vars(stone).items() if value}
        self.lines.append(_line(values or {"gone": []}))
        self.all.update(stone)
        vars(self).pop("holds", None)

    def save(self) -> None:
        """Durably, and all or nothing. The caller holds the sync lock."""
        header = _line({"format": FORMAT, "salt": self.salt})
        content = "".join(f"{line}\n" for line in (header, *self.lines)).encode()
        os.makedirs(paths.data_folder(), 0o700, exist_ok=True)
        for path in _paths():
            replace_file(path, content)
        if os.name != "nt":  # there a folder cannot be opened, and a rename needs no flush
            folder = os.open(paths.data_folder(), os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        self.in_step = True


def load(at_least: int = 0) -> Tombstones:
    """It refuses rather than give fewer than there were. `at_least` is how many are known of."""
    copies = _copies()
    sound = [lines for lines in copies if lines and all(map(_value, lines)) and _salt(lines)]
    found = _from_lines(max(sound, key=len)) if sound else Tombstones()
    if (copies and not sound) or len(found) < at_least:
        fault = "damaged" if copies else "missing"
        raise Unusable(
            f"{_paths()[-1]}, the list of what was forgotten, is {fault}, and so is its spare. "
            "Nothing is read in until it is back, as forgotten text could return. Copy it from a "
            "backup, or run `cms doctor --repair` to go on with what can be read of it."
        )
    found.in_step = not copies or (len(copies) == len(_paths()) and copies[0] == copies[1])
    return found


def mend() -> Tombstones:
    """Go on with the lines that are sound in either copy. The damaged files are kept."""
    copies = _copies()
    lines = list(dict.fromkeys(line for each in copies for line in each if _value(line)))
    headers = [line for line in lines if _salt([line])]
    rest = [line for line in lines if line not in headers]
    found = _from_lines([*(headers[:1] or [""]), *rest])
    for path in filter(os.path.exists, _paths()):
        os.replace(path, f"{path}.damaged")
    found.save()
    return found


def _paths() -> list[str]:
    """In the order of writing: the spare is never behind."""
    return [f"{paths.tombstones().removesuffix('.log')}.spare", paths.tombstones()]


def _copies() -> list[list[str]]:
    copies = []
    for path in _paths():
        try:
            with open(path, "rb") as file:
                copies.append([line for line in decoded(file.read()).splitlines() if line.strip()])
        except (FileNotFoundError, NotADirectoryError):
            continue
    return copies


def _line(values: dict[str, Any]) -> str:
    body = orjson.dumps(values, default=sorted)
    return f"{zlib.crc32(body):08x} {body.decode()}"


def _value(line: str) -> dict[str, Any]:
    """Empty if the line is damaged."""
    checksum, _, body = line.strip().partition(" ")
    is_sound = body and checksum == f"{zlib.crc32(body.encode(errors='replace')):08x}"
    return dict(orjson.loads(body)) if is_sound else {}


def _salt(lines: list[str]) -> str:
    header = _value(lines[0])
    if header.get("format", FORMAT) > FORMAT:
        raise CmsError(f"{_paths()[-1]} was written by a newer cms. Upgrade cms.")
    return str(header.get("salt", ""))


def _from_lines(lines: list[str]) -> Tombstones:
    found = Tombstones(_salt(lines))
    found.lines = lines[1:]
    for values in map(_value, found.lines):
        for each in fields(Tombstone):
            getattr(found.all, each.name).update(values.get(each.name, ()))
    return found
