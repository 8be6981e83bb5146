"""The other copies of the database: snapshots, and damaged files that were set aside."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cms import paths
from cms.errors import CmsError
from cms.search.index import rebuild_index
from cms.service.erasing import leftovers, rows
from cms.service.forgetting import IN_THE_PAGES, UNWIPED
from cms.service.scope import Json
from cms.store import database, failures
from cms.store.database import meta, set_meta
from cms.store.migrations import upgrade_copy
from cms.store.readonly import connect_readonly, refuse_newer, schema_version
from cms.store.snapshots import is_automatic
from cms.store.tombstones import APPLIED, Tombstones

HOLDS, SCRUBBED, DELETED = "holds it", "scrubbed", "deleted"
_HEX = re.compile(rb"[0-9a-f]{14,}")
_ID_CHARS = 14


def review(stones: Tombstones, *, clear: bool) -> list[Json]:
    """Those that hold something forgotten. A sound snapshot is scrubbed, any other deleted."""
    folder = Path(paths.data_folder())
    copies = [*folder.glob("memory-snapshot-*.db"), *folder.glob("memory-snapshot-*.partial")]
    copies += folder.glob("memory-damaged-*.db")
    copies = [path for path in copies if not is_automatic(path)]  # see safekeeping.py
    for draft in folder.glob("memory-snapshot-*.new*") if clear else ():  # a killed scrub's
        draft.unlink()
    states = {path: _review(path, stones, clear) for path in sorted(copies) if stones}
    return [{"path": str(path), "state": state} for path, state in states.items() if state]


def clear(path: Path, stones: Tombstones) -> None:
    _review(path, stones, True)


def _review(path: Path, stones: Tombstones, clear: bool) -> str:
    parts = [part for end in ("", "-wal", "-shm") if (part := Path(f"{path}{end}")).exists()]
    in_bytes = any(stones.holds.in_file(str(part)) for part in parts)
    if path.match(paths.SNAPSHOTS):
        try:
            with _loaded(path) as db:
                if not _erase(db, stones, in_bytes):
                    return ""
                if clear:
                    _save(db, path, stones)
                return SCRUBBED if clear else HOLDS
        except CmsError:  # of a newer format, which this cms must leave alone
            return HOLDS if in_bytes or _names_any(parts, stones) else ""
        except sqlite3.DatabaseError as error:
            if not failures.is_damage(error):
                raise
    if not (in_bytes or _names_any(parts, stones)):
        return ""
    for part in parts if clear else ():
        part.unlink(missing_ok=True)
    return DELETED if clear else HOLDS


@contextmanager
def _loaded(path: Path) -> Iterator[sqlite3.Connection]:
    """A copy in today's format, which vanishes when it is closed."""
    with closing(database.connect_to(":memory:")) as db:
        with closing(connect_readonly(str(path.resolve()))) as source:
            refuse_newer(schema_version(source), str(path))
            db.execute(f"PRAGMA page_size = {source.execute('PRAGMA page_size').fetchone()[0]}")
            source.backup(db)
        db.execute("PRAGMA foreign_keys = ON")
        upgrade_copy(db)
        yield db


def _erase(db: sqlite3.Connection, stones: Tombstones, in_bytes: bool) -> bool:
    """Whether it held anything. One that has seen every tombstone holds only what came later."""
    if meta(db, APPLIED) == len(stones):
        return meta(db, UNWIPED) == IN_THE_PAGES
    with database.transaction(db):
        erased = rows.erase(db, stones, from_elsewhere=True)
        projects = leftovers.erase_projects(db, stones)
    words = (term for (term,) in db.execute("SELECT term FROM vocabulary"))
    return bool(erased or projects or in_bytes or (stones.holds and stones.holds(*words)))


def _save(db: sqlite3.Connection, path: Path, stones: Tombstones) -> None:
    """It keeps its name and its time."""
    rebuild_index(db)
    for (noted,) in db.execute("SELECT path FROM generated_files").fetchall():
        if stones.holds(noted):
            db.execute("DELETE FROM generated_files WHERE path = ?", (noted,))
    set_meta(db, APPLIED, len(stones))
    set_meta(db, UNWIPED, 0)
    status, draft = path.stat(), path.with_suffix(".new")
    try:
        os.close(paths.open_private(str(draft), os.O_WRONLY | os.O_TRUNC))
        db.execute("VACUUM INTO ?", (str(draft),))
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _names_any(parts: list[Path], stones: Tombstones) -> bool:
    """Where SQLite cannot read, ids still stand in the bytes, even beside a packed text."""
    stone = stones.all
    ids = {id.encode() for id in (*stone.gone, *stone.blank, *stone.pasts, *stone.projects)}
    return any(
        run[start : start + _ID_CHARS] in ids
        for part in parts
        for run in set(_HEX.findall(part.read_bytes()))
        for start in range(len(run) - _ID_CHARS + 1)
    )
