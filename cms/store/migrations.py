"""Bring a database up to the current format, one transaction a step."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from cms import paths
from cms.errors import CmsError
from cms.store import snapshots
from cms.store.database import BUSY_SECONDS, transaction
from cms.store.readonly import schema_version

MINIMUM_SQLITE = (3, 38)  # STRICT tables and built-in JSON functions

# Script number N leads to format N. Append only, and raise SCHEMA_VERSION with it.
SCRIPTS = tuple(
    Path(__file__).with_name(f"{name}.sql")
    for name in "schema beliefs code memory meaning documents graph vault scale".split()
)


def migrate(db: sqlite3.Connection, scripts: Sequence[Path] = SCRIPTS) -> None:
    if sqlite3.sqlite_version_info < MINIMUM_SQLITE:
        raise CmsError(
            f"This Python has SQLite {sqlite3.sqlite_version}; cms needs 3.38 or later. "
            "Install cms with another Python."
        )
    start = schema_version(db)
    snapshot = snapshots.take(db, f"format-{start}") if 0 < start < len(scripts) else None
    db.execute("PRAGMA page_size = 8192")  # it takes effect in a new file only
    _use_wal(db)
    try:
        for version, script in enumerate(scripts[start:], start + 1):
            with transaction(db):
                if schema_version(db) < version:  # another process may have been quicker
                    for statement in _statements(script.read_text("utf-8")):
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {version}")
    except sqlite3.Error:
        if snapshot and schema_version(db) == start:
            snapshot.unlink()  # nothing changed, and every further try would leave another copy
        raise


def upgrade_copy(db: sqlite3.Connection) -> None:
    """One that can be thrown away, and so needs no snapshot and no transaction."""
    for script in SCRIPTS[schema_version(db) :]:
        db.executescript(script.read_text("utf-8"))
    db.execute(f"PRAGMA user_version = {len(SCRIPTS)}")


def _use_wal(db: sqlite3.Connection) -> None:
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            mode = db.execute("PRAGMA journal_mode = WAL").fetchone()[0]
            break
        except sqlite3.OperationalError as error:
            # SQLite does not wait for this particular lock by itself.
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    if mode != "wal":
        raise CmsError(
            f"{paths.data_folder()} cannot hold a database in WAL mode, as happens on network "
            "drives. Point CMS_HOME at a local disk."
        )


def _statements(script: str) -> Iterator[str]:
    """One by one, because `executescript` would commit the open transaction."""
    pending = ""
    for line in script.splitlines(keepends=True):
        pending += line
        if sqlite3.complete_statement(pending):
            yield pending
            pending = ""
    yield pending
