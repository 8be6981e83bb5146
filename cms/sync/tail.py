"""Read one transcript from where the last sync stopped."""

import io
import os
import zlib
from functools import cache
from typing import BinaryIO, NamedTuple

import orjson

from cms.store import journal
from cms.store.exclusions import excluded_by
from cms.sync import agents, compressed
from cms.sync.agent import Agent, BaseState, Surroundings
from cms.sync.events import Events

# A file is read and committed in pieces of about this size, which bounds memory and lock time.
PIECE_BYTES = 8 << 20
FINGERPRINT_BYTES = 4096
BUFFER_BYTES = 1 << 18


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
    suffix: str = ""  # what a compressed file's name has after the cursor's path

    @property
    def has_more(self) -> bool:
        return not (self.cursor.stamp or self.error)


def stamp_of(status: os.stat_result) -> str:
    # Windows reports creation as ctime, and not alike for a path and for an open file.
    changed = 0 if os.name == "nt" else status.st_ctime_ns
    return f"{status.st_size}:{status.st_mtime_ns}:{changed}"


def read_piece(cursor: Cursor, name: str, around: Surroundings) -> Piece:
    agent = agents.load(name)
    suffix = compressed.suffix_of(cursor.path) if agent.compresses else ""
    try:
        with open(cursor.path + suffix, "rb", BUFFER_BYTES) as file:
            return (_read_compressed if suffix else _read)(file, cursor, agent, around)
    except OSError as error:
        return Piece(cursor, Events(), error=error.strerror or str(error), suffix=suffix)


def _read_compressed(file: BinaryIO, cursor: Cursor, agent: Agent, around: Surroundings) -> Piece:
    """A fault counts as a skipped line. The stamp stays, so no idle sync unpacks it again."""
    unpacked = compressed.Unpacked(file)
    piece = _read(io.BufferedReader(unpacked, BUFFER_BYTES), cursor, agent, around)
    if piece.has_more or not unpacked.fault:
        return piece
    after = piece.cursor._replace(skipped_lines=piece.cursor.skipped_lines + 1)
    return piece._replace(cursor=after, error=unpacked.fault, suffix=compressed.SUFFIX)


def _read(file: BinaryIO, cursor: Cursor, agent: Agent, around: Surroundings) -> Piece:
    # Stamped before reading, so that what is appended meanwhile shows as a change next time.
    stamp = stamp_of(os.fstat(file.fileno()))
    earlier = cursor.state if agent.is_rewritten(cursor.path) else b""
    if earlier or _fingerprint(file, cursor.offset) != cursor.fingerprint:
        cursor = Cursor(cursor.path)
    if cursor.state:
        state = _stored_state(agent, cursor.state)
    else:
        state = agent.first_state(cursor.path, around)
    if earlier:
        state.bookmark = _stored_state(agent, earlier).bookmark
    reader = agent.reader(state, cache(lambda folder: excluded_by(folder, around.exclude)))
    size = skipped = 0
    file.seek(cursor.offset)
    for line_size, records, readable in agent.lines(file):
        for record in records:
            try:
                reader.read(record)
            except Exception as error:  # one odd record must not stop every sync from now on
                journal.record_error("reader", error)
                readable = False
        size += line_size
        skipped += not readable
        if size >= PIECE_BYTES and not agent.is_rewritten(cursor.path):
            stamp = ""
            break
    if state.excluded_by:
        reader.events.titles.clear()  # they come before the first record that shows the folder
    offset = cursor.offset + size
    fingerprint = _fingerprint(file, offset)
    total = cursor.skipped_lines + skipped
    after = Cursor(cursor.path, offset, fingerprint, stamp, total, orjson.dumps(state))
    return Piece(after, reader.events, size, skipped)


def _stored_state(agent: Agent, stored: bytes) -> BaseState:
    """Another version of the reader may have written other fields."""
    known, fields = agent.state.__dataclass_fields__, orjson.loads(stored)
    return agent.state(**{name: value for name, value in fields.items() if name in known})


def _fingerprint(file: BinaryIO, offset: int) -> int:
    length = min(offset, FINGERPRINT_BYTES)
    file.seek(0)
    head = file.read(length)
    file.seek(offset - length)
    return zlib.crc32(head + file.read(length))
