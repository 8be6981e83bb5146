"""All passages as arrays of numbers, so that scoring an occurrence costs no query."""

import sqlite3
import sys
from array import array
from typing import NamedTuple

from cms.search.kinds import REF_BITS, Kind
from cms.store.database import last_number, transaction

BLOCK_BITS = 11  # the schema's trigger has it too
BLOCK = 1 << BLOCK_BITS
_ROWS = f"""SELECT n & {BLOCK - 1},
                   iif(kind = {Kind.OUTPUT}, {Kind.COMMAND}, kind) << {REF_BITS} | ref,
                   kind << {REF_BITS} | length, origin
            FROM passages WHERE n >= ?1 << {BLOCK_BITS} AND n < (?1 + 1) << {BLOCK_BITS}"""


class Columns(NamedTuple):
    """Passage number `first + i` is at place `i`. Where there is none, all three have 0."""

    first: int
    keys: "array[int]"  # see kinds.py
    shapes: "array[int]"  # its kind and its length, packed as a key is
    origins: "array[int]"


def load(db: sqlite3.Connection, *, with_origins: bool = True) -> Columns:
    """Call it inside the transaction that searches."""
    blocks = _blocks(db)
    columns = Columns(blocks.start * BLOCK, array("i"), array("i"), array("i"))
    wanted = columns[1:] if with_origins else columns[1:3]
    stored = f"SELECT keys, shapes{', origins' * with_origins} FROM passage_blocks WHERE block = ?"
    for block in blocks:
        blobs = db.execute(stored, (block,)).fetchone() or _packed(db, block)
        for column, blob in zip(wanted, blobs, strict=False):
            column.frombytes(blob)
    for column in wanted:
        _to_or_from_little_endian(column)
    return columns


def store_blocks(db: sqlite3.Connection) -> None:
    """But the last, which is still filling."""
    stored = {block for (block,) in db.execute("SELECT block FROM passage_blocks")}
    if missing := [block for block in _blocks(db)[:-1] if block not in stored]:
        with transaction(db):
            rows = ((block, *_packed(db, block)) for block in missing)
            db.executemany("REPLACE INTO passage_blocks VALUES (?, ?, ?, ?)", rows)


def wrong_blocks(db: sqlite3.Connection) -> int:
    stored = db.execute("SELECT * FROM passage_blocks")
    return sum(blobs != _packed(db, block) for block, *blobs in stored)


def _blocks(db: sqlite3.Connection) -> range:
    end = (last_number(db, "passages") >> BLOCK_BITS) + 1
    (lowest,) = db.execute("SELECT min(n) FROM passages").fetchone()
    return range(end if lowest is None else lowest >> BLOCK_BITS, end)


def _packed(db: sqlite3.Connection, block: int) -> list[bytes]:
    keys, shapes, origins = columns = [array("i", [0]) * BLOCK for _ in range(3)]
    cursor = db.cursor()
    cursor.row_factory = None
    for place, key, shape, origin in cursor.execute(_ROWS, (block,)):
        keys[place], shapes[place], origins[place] = key, shape, origin
    return [_to_or_from_little_endian(column).tobytes() for column in columns]


def _to_or_from_little_endian(column: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        column.byteswap()
    return column
