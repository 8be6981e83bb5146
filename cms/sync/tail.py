"""Read one transcript from where the last sync stopped."""

import os
import re
import zlib
from fnmatch import fnmatchcase
from functools import cache
from typing import BinaryIO, NamedTuple

import orjson

from cms.store.checkouts import is_excluded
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
    state = State(**orjson.loads(cursor.state)) if cursor.state else _first_state(cursor, exclude)
    reader = Reader(state, cache(lambda folder: is_excluded(folder, exclude)))
    size = skipped = 0
    file.seek(cursor.offset)
    for line_size, records, readable in read_lines(file):
        for record in records:
            reader.read(record)
        size += line_size
        skipped += not readable
        if size >= PIECE_BYTES:
            stamp = ""
            break
    if state.private:
        reader.events.titles.clear()  # they come before the first record that shows the folder
    offset = cursor.offset + size
    fingerprint = _fingerprint(file, offset)
    total = cursor.skipped_lines + skipped
    after = Cursor(cursor.path, offset, fingerprint, stamp, total, orjson.dumps(state))
    return Piece(after, reader.events, size, skipped)


def _first_state(cursor: Cursor, exclude: list[str]) -> State:
    """Until a record says otherwise, the file's name gives the session and its folder's the cwd."""
    folder, name = os.path.split(cursor.path)
    lossy = (re.sub(r"[^A-Za-z0-9*?]", "-", os.path.expanduser(p).rstrip("/\\")) for p in exclude)
    private = any(fnmatchcase(f"{os.path.basename(folder)}-", f"*{name}-*") for name in lossy)
    return State(session=name.removesuffix(".jsonl"), private=private)


def _fingerprint(file: BinaryIO, offset: int) -> int:
    length = min(offset, FINGERPRINT_BYTES)
    file.seek(0)
    head = file.read(length)
    file.seek(offset - length)
    return zlib.crc32(head + file.read(length))
