"""Find a table's rows in a file that SQLite cannot walk, as its header or schema is overwritten.

Each page is read by itself, by https://www.sqlite.org/fileformat.html, and a table is known by the
number and types of its columns. Deleted rows are not found, as the store overwrites them.
"""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from cms.store.database import connect_to
from cms.store.migrations import upgrade_copy

PAGE_SIZES = (8192, 1024, 4096)  # of a store, of an automatic snapshot, and SQLite's own
_TYPES = {"INTEGER": int | None, "REAL": float | int | None, "TEXT": str | None}
_TABLE_LEAF = b"\x0d"
_NUMBER_BYTES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)  # by serial type
_REAL, _ZERO, _ONE = 7, 8, 9


def carved(damaged: Path, *tables: str) -> sqlite3.Connection:
    """A database in memory, with what was found of these. Each has its rowid as first column."""
    db = connect_to(":memory:")
    upgrade_copy(db)
    columns = "SELECT type FROM pragma_table_info(?)"
    shapes = {name: [_TYPES[type] for (type,) in db.execute(columns, (name,))] for name in tables}
    by_width = {len(shape): name for name, shape in shapes.items()}
    with damaged.open("rb") as file:
        for size in PAGE_SIZES:  # with a wrong one, next to no page makes sense
            for row in _Pages(file, size).rows(set(by_width)):
                name = by_width[len(row)]
                if all(map(isinstance, row, shapes[name])):
                    places = ",".join("?" * len(row))
                    with suppress(sqlite3.IntegrityError):
                        db.execute(f"INSERT INTO {name} VALUES ({places})", row)
    return db


class _Pages:
    def __init__(self, file: BinaryIO, size: int) -> None:
        self.file = file
        self.size = size
        self.length = file.seek(0, 2)

    def rows(self, widths: set[int]) -> Iterator[list[object]]:
        for number in range(2, self.length // self.size + 1):
            if not (page := self._page(number)).startswith(_TABLE_LEAF):
                continue
            with suppress(IndexError, ValueError, struct.error):  # the page is damaged, or none
                for start in struct.unpack_from(f">{int.from_bytes(page[3:5])}H", page, 8):
                    rowid, record = self._cell(page, start)
                    row = _values(record)
                    if len(row) not in widths or row[0] is not None:
                        break
                    yield [rowid, *row[1:]]

    def _page(self, number: int) -> bytes:
        self.file.seek((number - 1) * self.size)
        return self.file.read(self.size)

    def _cell(self, page: bytes, at: int) -> tuple[int, bytes]:
        length, at = _varint(page, at)
        rowid, at = _varint(page, at)
        if length > self.length or rowid >> 63:
            raise ValueError
        most, least = self.size - 35, (self.size - 12) * 32 // 255 - 23
        here = length if length <= most else least + (length - least) % (self.size - 4)
        here = here if here <= most else least
        parts, following = [page[at : at + here]], page[at + here : at + here + 4]
        for _ in range((length - here + self.size - 5) // (self.size - 4)):
            if not 1 < (number := int.from_bytes(following)) <= self.length // self.size:
                raise ValueError
            overflow = self._page(number)
            following = overflow[:4]
            parts.append(overflow[4:])
        return rowid, b"".join(parts)[:length]


def _values(record: bytes) -> list[object]:
    body, at = _varint(record, 0)
    values: list[object] = []
    end_of_header = body
    while at < end_of_header:
        kind, at = _varint(record, at)
        size = (kind - 12) // 2 if kind >= 12 else _NUMBER_BYTES[kind]
        values.append(_value(kind, record[body : body + size]))
        body += size
    if body != len(record):
        raise ValueError
    return values


def _value(kind: int, data: bytes) -> object:
    if kind >= 12:
        return data.decode() if kind % 2 else data
    if kind == _REAL:
        return struct.unpack(">d", data)[0]
    if kind in (_ZERO, _ONE):
        return kind - _ZERO
    return int.from_bytes(data, signed=True) if kind else None


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Its value, and the place after it."""
    value = 0
    for place in range(at, at + 8):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    return value << 8 | data[at + 8], at + 9
