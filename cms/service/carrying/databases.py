"""Copies of a database: of another machine's to read from, and of ours to rehearse on."""

import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager

from cms import paths
from cms.errors import CmsError
from cms.store import database, failures, integrity
from cms.store.migrations import upgrade_copy
from cms.store.packing import unpacked
from cms.store.readonly import refuse_newer, schema_version
from cms.store.salvage import IRREPLACEABLE
from cms.store.scratch import scratch_folder

MAGIC = b"SQLite format 3\0"
COPY_TRIES = 5
_PARTS = ("", "-wal", "-journal")


def is_one(path: str) -> bool:
    """By its content. A pipe is not looked into, as that would use it up."""
    try:
        if not os.path.isfile(path):
            return False
        if is_ours(path):  # closing it would drop this process's locks on it
            return True
        with open(path, "rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False


def is_ours(path: str) -> bool:
    return os.path.exists(paths.database()) and os.path.samefile(path, paths.database())


@contextmanager
def private_copy(source: str) -> Iterator[str]:
    """The path of a sound copy in the current format. SQLite never opens the source itself, as
    even to read it, it may write beside it."""
    with scratch_folder() as folder:
        copy = os.path.join(folder, "memory.db")
        try:
            _copy_at_rest(os.path.realpath(source), copy)
            with closing(database.connect_to(copy)) as db:
                _check(db, source)
                db.execute("PRAGMA journal_mode = OFF")
                upgrade_copy(db)
                _check_content(db)
        except OSError as error:
            raise CmsError(f"It cannot be copied to {folder}: {error.strerror}.") from error
        except sqlite3.DatabaseError as error:
            raise CmsError(f"It is damaged ({error}).") from error
        yield copy


@contextmanager
def rehearsal() -> Iterator[sqlite3.Connection]:
    """A copy of this store that vanishes. The store is neither made, upgraded nor locked."""
    with failures.explained(), closing(database.connect_to("")) as db:
        if os.path.exists(paths.database()):
            with closing(database.connect()) as ours:
                refuse_newer(schema_version(ours), paths.database())
                ours.backup(db)
        upgrade_copy(db)
        db.execute("PRAGMA foreign_keys = ON")
        yield db


def _copy_at_rest(source: str, copy: str) -> None:
    """With its log, and again if a sync has written to either meanwhile."""

    def stamps() -> dict[str, tuple[int, int]]:
        found = {part: os.stat(source + part) for part in _PARTS if os.path.exists(source + part)}
        return {part: (each.st_size, each.st_mtime_ns) for part, each in found.items()}

    for _ in range(COPY_TRIES):
        try:
            before = stamps()
            for part in _PARTS:
                if part in before:
                    shutil.copyfile(source + part, copy + part)
                elif os.path.exists(copy + part):
                    os.remove(copy + part)
            if stamps() == before:
                return
        except FileNotFoundError:
            continue  # its last writer has closed it
    raise CmsError("It keeps changing. Import a `cms snapshot` of it.")


def _check(db: sqlite3.Connection, source: str) -> None:
    version = schema_version(db)
    refuse_newer(version, source)
    ours = db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'indexed_files'").fetchone()
    if version < 1 or not ours:
        raise CmsError("It is a database, but not one of cms.")
    if faults := integrity.page_faults(db):
        raise CmsError(f"It is damaged ({faults[0].splitlines()[-1]}).")


def _check_content(db: sqlite3.Connection) -> None:
    """A row that cannot be read would stop every sync from then on."""
    with closing(database.connect_to(":memory:")) as model:
        upgrade_copy(model)
        for table in IRREPLACEABLE:
            query = "SELECT name, type FROM pragma_table_info(?)"
            theirs, wanted = (
                set(map(tuple, each.execute(query, (table,)))) for each in (db, model)
            )
            if not wanted <= theirs:
                raise CmsError(f"It is damaged (its table {table} is not as cms writes it).")
    if faults := integrity.reference_faults(db):
        raise CmsError(f"It is damaged ({faults[0]}).")
    try:
        for (text,) in db.execute(
            "SELECT text FROM observations UNION ALL SELECT output FROM calls"
        ):
            str.encode(unpacked(text))
    except (zlib.error, TypeError, ValueError):
        raise CmsError("It is damaged (a text of its ledger cannot be unpacked).") from None
    if db.execute("SELECT 1 FROM offers WHERE json_type(files) != 'array'").fetchone():
        raise CmsError("It is damaged (an offer has no list of files).")
