"""Copies of the database, taken and restored through SQLite so that the WAL is in them."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from cms import clock, paths
from cms.errors import CmsError
from cms.store import database, failures, integrity, lock
from cms.store.readonly import connect_readonly, refuse_newer, schema_version

AUTOMATIC = "auto"  # the reason in the name of one that holds only the essentials
PAGE_BYTES = 8192
_STAMP = re.compile(r"\d{8}T\d{9}Z")


def take(db: sqlite3.Connection, reason: str = "") -> Path:
    with (
        guarded(),
        drafted(reason) as (draft, path),
        closing(sqlite3.connect(draft)) as copy,
    ):
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # one file, whole by itself
    return path


@contextmanager
def guarded() -> Iterator[None]:
    """One process at a time writes or rotates snapshots, so any draft is a dead one's."""
    held = lock.wait_for_lock("snapshots")
    try:
        _remove_drafts()
        yield
    finally:
        with suppress(OSError):
            _remove_drafts()
        os.close(held)


@contextmanager
def drafted(reason: str) -> Iterator[tuple[Path, Path]]:
    """An empty file to fill, and the name that it gets once it is whole. Within `guarded`."""
    path = _dated("memory-snapshot", reason)
    draft = path.with_suffix(".partial")
    os.close(paths.open_private(str(draft), os.O_WRONLY))
    yield draft, path
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def _remove_drafts() -> None:
    for draft in Path(paths.data_folder()).glob("memory-snapshot-*.partial*"):
        draft.unlink(missing_ok=True)


def newest_first() -> list[Path]:
    return sorted(Path(paths.data_folder()).glob(paths.SNAPSHOTS), reverse=True)


def automatic() -> list[Path]:
    return list(filter(is_automatic, newest_first()))


def is_automatic(snapshot: Path) -> bool:
    """By its exact name, so that renaming one makes it a person's own."""
    name = rf"memory-snapshot-{_STAMP.pattern}-{AUTOMATIC}\.db"
    return bool(re.fullmatch(name, snapshot.name))


def verify(snapshot: Path) -> None:
    """Refuse a file that restoring would turn into a broken store."""
    try:
        with closing(connect_readonly(str(snapshot.resolve()))) as db:
            version = schema_version(db)
            refuse_newer(version, str(snapshot))
            faults = integrity.page_faults(db) or integrity.content_faults(db)
            ours = db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'indexed_files'").fetchone()
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise CmsError(f"{snapshot} cannot be restored: {error}.") from error
    if faults or not ours:
        reason = f"it is damaged ({faults[0]})" if faults else "it is not a cms database"
        raise CmsError(f"{snapshot} cannot be restored: {reason}.")


def restore(
    snapshot: Path,
    *,
    keep: bool = True,
    prepare: Callable[[sqlite3.Connection], None] = lambda copy: None,
) -> Path | None:
    """Make the snapshot the database, and return where the one that it replaced is kept.

    `prepare` changes a copy of it first, so that no reader and no kill meets it unchanged.
    """
    verify(snapshot)
    kept, keep = None, keep and os.path.exists(paths.database())
    if is_sound := keep and not is_damaged():
        with closing(database.connect()) as db:
            refuse_newer(schema_version(db), paths.database())
            kept = take(db, "before-restore")
    with closing(database.connect_to("")) as copy:  # a file without a name
        with reading(snapshot) as source:
            source.backup(copy)
        prepare(copy)
        if keep and not is_sound:
            kept = set_aside()
        with closing(database.connect()) as db:
            copy.backup(db)
            db.execute("PRAGMA journal_mode = WAL")
    return kept


@contextmanager
def reading(snapshot: Path) -> Iterator[sqlite3.Connection]:
    """With the store's page size, as SQLite copies no other into a database in WAL mode."""
    with closing(connect_readonly(str(snapshot.resolve()))) as source:
        if source.execute("PRAGMA page_size").fetchone()[0] == PAGE_BYTES:
            yield source
            return
        with closing(sqlite3.connect("")) as copy:  # a file without a name
            with guarded():
                draft = _dated("memory-snapshot").with_suffix(".partial")
                os.close(paths.open_private(str(draft), os.O_WRONLY))
                source.execute(f"PRAGMA page_size = {PAGE_BYTES}")
                source.execute("VACUUM INTO ?", (str(draft),))
                with closing(sqlite3.connect(draft)) as resized:
                    resized.backup(copy)
            yield copy


def is_damaged() -> bool:
    try:
        with closing(database.connect()) as db:
            return bool(integrity.page_faults(db))
    except sqlite3.DatabaseError as error:
        if failures.is_damage(error):
            return True
        raise


def place_aside() -> Path:
    return _dated("memory-damaged")


def set_aside(path: Path | None = None) -> Path:
    """Move a damaged database out of the way. It may be the only copy, so it is never deleted."""
    path = path or place_aside()
    for suffix in ("-wal", "-shm", ""):
        if os.path.exists(paths.database() + suffix):
            os.replace(paths.database() + suffix, f"{path}{suffix}")
    return path


def _dated(prefix: str, reason: str = "") -> Path:
    """Later than all its kind, even if the clock has been set back: names give their order."""
    moment = clock.now()
    for other in Path(paths.data_folder()).glob(f"{prefix}-*.db"):
        if found := _STAMP.match(other.name, len(prefix) + 1):
            with suppress(ValueError):
                taken = datetime.fromisoformat(f"{found[0][:15]}.{found[0][15:]}").timestamp()
                moment = max(moment, round(taken * clock.SECOND) + 1000)
    stamp = clock.iso(moment).replace("-", "").replace(":", "").replace(".", "")
    return Path(paths.data_folder(), "-".join(filter(None, (prefix, stamp, reason))) + ".db")
