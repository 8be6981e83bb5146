"""Whole copies of the database, taken and restored through SQLite so that the WAL is in them."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from cms import clock, paths
from cms.errors import CmsError
from cms.store import database, integrity
from cms.store.readonly import connect_readonly, refuse_newer, schema_version


def take(db: sqlite3.Connection, reason: str = "") -> Path:
    path = _dated("memory-snapshot", reason)
    partial = path.with_suffix(".partial")
    os.close(paths.open_private(str(partial), os.O_WRONLY))
    try:
        with closing(sqlite3.connect(partial)) as copy:
            db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, whole by itself
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return path


def newest_first() -> list[Path]:
    return sorted(Path(paths.data_folder()).glob(paths.SNAPSHOTS), reverse=True)


def verify(snapshot: Path) -> None:
    """Refuse a file that restoring would turn into a broken store."""
    try:
        with closing(connect_readonly(str(snapshot.resolve()))) as db:
            version = schema_version(db)
            refuse_newer(version, str(snapshot))
            faults = integrity.page_faults(db)
            ours = db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'indexed_files'").fetchone()
    except sqlite3.DatabaseError as error:
        raise CmsError(f"{snapshot} cannot be restored: {error}.") from error
    if faults or not ours:
        reason = f"it is damaged ({faults[0]})" if faults else "it is not a cms database"
        raise CmsError(f"{snapshot} cannot be restored: {reason}.")


def restore(snapshot: Path, *, keep: bool = True) -> Path | None:
    """Make the snapshot the database, and return where the one that it replaced is kept."""
    verify(snapshot)
    kept = None
    if keep and os.path.exists(paths.database()):
        if is_damaged():
            kept = set_aside()
        else:
            with closing(database.connect()) as db:
                refuse_newer(schema_version(db), paths.database())
                kept = take(db, "before-restore")
    source = connect_readonly(str(snapshot.resolve()))
    with closing(source), closing(database.connect()) as db:
        source.backup(db)
        db.execute("PRAGMA journal_mode = WAL")
    return kept


def is_damaged() -> bool:
    try:
        with closing(database.connect()) as db:
            return bool(integrity.page_faults(db))
    except sqlite3.DatabaseError as error:
        if database.is_damage(error):
            return True
        raise


def set_aside() -> Path:
    """Move a damaged database out of the way. It may be the only copy, so it is never deleted."""
    path = _dated("memory-damaged")
    for suffix in ("-wal", "-shm", ""):
        if os.path.exists(paths.database() + suffix):
            os.replace(paths.database() + suffix, f"{path}{suffix}")
    return path


def _dated(prefix: str, reason: str = "") -> Path:
    stamp = clock.iso(clock.now()).replace("-", "").replace(":", "").replace(".", "")
    return Path(paths.data_folder(), "-".join(filter(None, (prefix, stamp, reason))) + ".db")
