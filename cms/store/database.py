"""Open the store, keep it private, and write to it."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from glob import glob
from itertools import chain

from cms import paths
from cms.store.failures import Unwritable, damage, explained
from cms.store.packing import unpacked
from cms.store.readonly import (
    NO_ROOM_TO_LOCK,
    SCHEMA_VERSION,
    Unlocked,
    can_lock,
    refuse_newer,
    schema_version,
)

BUSY_SECONDS = 30.0
BRIEF_SECONDS = 2  # what a read may wait for a write of its own
WAL_LIMIT_BYTES = 4 << 20
_IS_FOREIGN = "SELECT NOT max(name = 'indexed_files') FROM sqlite_schema"


@contextmanager
def opened() -> Iterator[sqlite3.Connection]:
    """The database, created or upgraded as needed. On a read-only or full disk, reads work."""
    with explained(), closing(connect()) as db:
        version = schema_version(db)
        refuse_newer(version, paths.database())
        if version < SCHEMA_VERSION:
            from cms.store.migrations import migrate

            migrate(db)
        yield db


def connect() -> sqlite3.Connection:
    """The database as it is, whatever its version."""
    path = paths.database()
    if not os.path.exists(path):
        # SQLite gives its other files this one's mode. Closing a database that exists would
        # drop this process's locks on it, hence the test.
        os.close(paths.open_private(path, os.O_WRONLY))
    elif os.path.getsize(path) <= 1 and glob(paths.SNAPSHOTS, root_dir=paths.data_folder()):
        raise damage("it is empty")  # to SQLite, that is a sound new database
    _make_private(paths.data_folder())
    if not can_lock(db := connect_to(path), NO_ROOM_TO_LOCK):
        db.close()
        db = _fitted(Unlocked(path))
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute(f"PRAGMA journal_size_limit = {WAL_LIMIT_BYTES}")
    try:
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA synchronous = NORMAL")  # a power cut loses offsets with their rows
        if db.execute(_IS_FOREIGN).fetchone()[0] and schema_version(db) <= SCHEMA_VERSION:
            raise damage("it is another program's database")
    except sqlite3.Error:
        db.close()
        raise
    except UnicodeDecodeError as error:  # of SQLite's own message, which quotes the schema
        db.close()
        raise damage("its schema cannot be read") from error
    return db


def connect_to(path: str) -> sqlite3.Connection:
    """Any database, with the rows and functions that cms's queries expect."""
    return _fitted(sqlite3.connect(path, timeout=BUSY_SECONDS))


def _fitted(db: sqlite3.Connection) -> sqlite3.Connection:
    db.isolation_level = None
    db.row_factory = sqlite3.Row
    db.create_function("unpacked", 1, unpacked, deterministic=True)
    return db


def _make_private(folder: str) -> None:
    status = os.stat(folder)
    if hasattr(os, "getuid") and status.st_mode & 0o077 and status.st_uid == os.getuid():
        with suppress(Unwritable), explained():
            os.chmod(folder, status.st_mode & 0o700)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All or nothing. Inside another transaction, it is part of that one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    except BaseException:
        db.rollback()
        raise


@contextmanager
def one_state(db: sqlite3.Connection) -> Iterator[None]:
    """Reads inside it see the store as it was at the first of them, even while a sync writes."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN")
    try:
        yield
    finally:
        db.rollback()


@contextmanager
def unless_locked(db: sqlite3.Connection, seconds: int = BRIEF_SECONDS) -> Iterator[None]:
    """For writes that can wait for another day: a lock ends the block, and is no error."""
    db.execute(f"PRAGMA busy_timeout = {1000 * seconds}")
    try:
        yield
    except sqlite3.OperationalError as error:
        if not getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise
    finally:
        db.execute(f"PRAGMA busy_timeout = {round(1000 * BUSY_SECONDS)}")


def insert_rows(db: sqlite3.Connection, statement: str, rows: Sequence[Sequence[object]]) -> int:
    """Fill the statement's `{}` with many rows at a time, for speed. Returns how many went in."""
    done = inserted = 0
    for count in (64, 8, 1):  # few sizes, so that each statement is prepared once
        while len(rows) - done >= count:
            places = ",".join([f"({','.join('?' * len(rows[0]))})"] * count)
            values = [*chain.from_iterable(rows[done : done + count])]
            inserted += db.execute(statement.format(places), values).rowcount
            done += count
    return inserted


def last_number(db: sqlite3.Connection, table: str) -> int:
    """The highest that a table with AUTOINCREMENT has given out."""
    row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).fetchone()
    return int(row[0]) if row else 0


def meta(db: sqlite3.Connection, key: str) -> int:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return int(row[0]) if row else 0


def set_meta(db: sqlite3.Connection, key: str, value: int) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))
