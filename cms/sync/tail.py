"""Read one transcript from where the last sync stopped."""

import os
import re
import zlib
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from typing import BinaryIO, NamedTuple

import orjson

from cms.store import journal
from cms.store.exclusions import excluded_by
from cms.sync.claude.fields import string
from cms.sync.claude.reader import Reader, State
from cms.sync.events import Events
from cms.sync.lines import read_lines

# A file is read and committed in pieces of about this size, which bounds memory and lock time.
PIECE_BYTES = 8 << 20
FINGERPRINT_BYTES = 4096


class Cursor(NamedTuple):
    """A row of `indexed_files`."""

    path: str
    offset: int = 0
    fingerprint: int = 0
    stamp: str = ""
    skipped_lines: int = 0
    state: bytes = b""


class Piece(NamedTuple):
    cursor: Cursor  # after it
    events: Events
    bytes_read: int = 0
    skipped_lines: int = 0
    error: str = ""  # why the file could not be read

    @property
    def has_more(self) -> bool:
        return not (self.cursor.stamp or self.error)


def stamp_of(status: os.stat_result) -> str:
    # Windows reports creation as ctime, and not alike for a path and for an open file.
    changed = 0 if os.name == "nt" else status.st_ctime_ns
    return f"{status.st_size}:{status.st_mtime_ns}:{changed}"


def read_piece(cursor: Cursor, exclude: list[str]) -> Piece:
    try:
        with open(cursor.path, "rb", 1 << 18) as file:
            return _read(file, cursor, exclude)
    except OSError as error:
        return Piece(cursor, Events(), error=error.strerror or str(error))


def _read(file: BinaryIO, cursor: Cursor, exclude: list[str]) -> Piece:
    # Stamped before reading, so that what is appended meanwhile shows as a change next time.
    stamp = stamp_of(os.fstat(file.fileno()))
    if _fingerprint(file, cursor.offset) != cursor.fingerprint:
        cursor = Cursor(cursor.path)
    state = _stored_state(cursor.state) if cursor.state else _first_state(cursor.path, exclude)
    reader = Reader(state, cache(lambda folder: excluded_by(folder, exclude)))
    size = skipped = 0
    file.seek(cursor.offset)
    for line_size, records, readable in read_lines(file):
        for record in records:
            try:
                reader.read(record)
            except Exception as error:  # one odd record must not stop every sync from now on
                journal.record_error("reader", error)
                readable = False
        size += line_size
        skipped += not readable
        if size >= PIECE_BYTES:
            stamp = ""
            break
    if state.excluded_by:
        reader.events.titles.clear()  # they come before the first record that shows the folder
    offset = cursor.offset + size
    fingerprint = _fingerprint(file, offset)
    total = cursor.skipped_lines + skipped
    after = Cursor(cursor.path, offset, fingerprint, stamp, total, orjson.dumps(state))
    return Piece(after, reader.events, size, skipped)


def _stored_state(stored: bytes) -> State:
    """Another version of the reader may have written other fields."""
    known = State.__dataclass_fields__
    return State(**{name: value for name, value in orjson.loads(stored).items() if name in known})


def _first_state(path: str, exclude: list[str]) -> State:
    """Until a record says otherwise, the file's name gives the session and its folder's the cwd."""
    folder, name = os.path.split(path)
    state = State(session=name.removesuffix(".jsonl"))
    for pattern in exclude:
        lossy = re.sub(r"[^a-z0-9*?]", "-", os.path.expanduser(pattern).rstrip("/\\").lower())
        if fnmatchcase(f"{os.path.basename(folder).lower()}-", f"*{lossy}-*"):
            state.excluded_by = pattern
    if exclude and os.path.basename(folder) == "subagents":
        # A subagent is excluded with its session, wherever it works.
        state.cwd = _opening_folder(f"{os.path.dirname(folder)}.jsonl")
        state.excluded_by = excluded_by(state.cwd, exclude)
    return state


def _opening_folder(path: str) -> str:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        for _, records, _ in read_lines(file):
            if records and (cwd := string(records[0], "cwd")):
                return cwd
    return ""


def _fingerprint(file: BinaryIO, offset: int) -> int:
    length = min(offset, FINGERPRINT_BYTES)
    file.seek(0)
    head = file.read(length)
    file.seek(offset - length)
    return zlib.crc32(head + file.read(length))
