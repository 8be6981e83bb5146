"""Run one statement. This is done in a process of its own, which can be ended at any moment:
SQLite cannot interrupt a function that is at work, and limits memory only for a whole process.
"""

import math
import re
import sqlite3
import sys
from contextlib import closing, suppress
from typing import NamedTuple

from cms.errors import CmsError, UsageError
from cms.service.querying import connection, faults, limits
from cms.store.failures import explained

Value = str | int | float | None


class Rows(NamedTuple):
    columns: list[str]
    rows: list[list[Value]]
    is_cut: bool
    internal: list[str]


def run(path: str, project: int | None, sql: str, limit: int) -> Rows:
    _limit_memory()
    try:
        with explained():
            return _answer(path, project, sql, limit)
    except MemoryError:
        raise faults.out_of_memory() from None


def _answer(path: str, project: int | None, sql: str, limit: int) -> Rows:
    db, authorizer = connection.connect(path, project, _may_read_links(sql))
    with closing(db):
        try:
            return Rows(*_fetch(db.execute(sql), limit), sorted(authorizer.internal))
        except sqlite3.Error as error:
            if fault := faults.in_words(error, sql, authorizer.refused):
                raise fault from None
            raise


def _may_read_links(sql: str) -> bool:
    return re.search(r"\blinks\b", sql, re.IGNORECASE) is not None


def _limit_memory() -> None:
    """Python's copy of a row is outside SQLite's own limit. Not every system has this one."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (2 * limits.MAX_MEMORY_BYTES,) * 2)


def _fetch(cursor: sqlite3.Cursor, limit: int) -> tuple[list[str], list[list[Value]], bool]:
    if cursor.description is None:
        raise UsageError("The SQL holds no query. `cms query` alone lists the views.")
    columns = _distinct([column[0] for column in cursor.description])
    names_size = sum(map(len, columns))  # JSON repeats them for each row
    rows: list[list[Value]] = []
    size = 0
    for row in cursor:
        if len(rows) == limit:
            return columns, rows, True
        rows.append([_plain(value) for value in row])
        size += names_size + sys.getsizeof(row) + sum(map(sys.getsizeof, rows[-1]))
        if size > limits.MAX_RESULT_BYTES:
            raise CmsError(
                f"The result passed {limits.MAX_RESULT_BYTES // limits.MB} MB, which is the most, "
                f"at row {len(rows):,}. Select fewer rows or columns."
            )
    return columns, rows, False


def _distinct(names: list[str]) -> list[str]:
    """A second `id` becomes `id_2`, so that an object can hold both."""
    found: list[str] = []
    for name in names:
        free, number = name, 1
        while free in found or (number > 1 and free in names):
            number += 1
            free = f"{name}_{number}"
        found.append(free)
    return found


def _plain(value: Value | bytes) -> Value:
    """JSON has neither blobs nor infinities. SQLite turns NaN into NULL by itself."""
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value
