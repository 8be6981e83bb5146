"""Snapshots, the integrity check, and recovery from a damaged database."""

import os
import sqlite3
from pathlib import Path

from cms import clock, paths
from cms.errors import CmsError
from cms.search.index import index_faults, rebuild_index
from cms.service.scope import Json
from cms.service.syncing import exclusive, run_stages
from cms.store import database, integrity, snapshots


def take_snapshot() -> Json:
    with database.opened() as db:
        return _describe(snapshots.take(db))


def list_snapshots(*, limit: int = 20) -> list[Json]:
    return [_describe(path) for path in snapshots.newest_first()[:limit]]


def _describe(snapshot: Path) -> Json:
    status = snapshot.stat()
    time = clock.iso(status.st_mtime_ns // 1000)
    return {
        "name": snapshot.name,
        "path": str(snapshot),
        "size_bytes": status.st_size,
        "time": time,
    }


def restore_snapshot(name: str | None = None) -> Json:
    """By file name or path; by default the newest that a restore did not make itself."""
    if name is None:
        candidates = [p for p in snapshots.newest_first() if "before-restore" not in p.name]
    else:
        candidates = [p for p in (Path(name), Path(paths.data_folder(), name)) if p.is_file()]
    if not candidates:
        raise CmsError(
            f"There is no snapshot{f' {name}' if name else ''}. See `cms snapshot list`."
        )
    with exclusive(), database.explained():
        kept = snapshots.restore(candidates[0])
    return {"restored": str(candidates[0]), "previous": kept and str(kept)}


def check_integrity() -> Json:
    try:
        with database.opened() as db:
            faults = integrity.page_faults(db)
            if not faults:
                with database.transaction(db):  # one state of the store; FTS5's check is a write
                    faults = integrity.reference_faults(db) + index_faults(db)
    except CmsError as error:
        cause = error.__cause__
        if not (isinstance(cause, sqlite3.DatabaseError) and database.is_damage(cause)):
            raise
        faults = [f"{paths.database()} is damaged ({cause})"]
    return {"ok": not faults, "problems": faults}


def repair() -> list[str]:
    """Mend the store, and say what was done. Nothing is deleted."""
    done: list[str] = []
    with exclusive(), database.explained():
        if os.path.exists(paths.database()) and not _mend_index(done) and snapshots.is_damaged():
            done.append(f"Set the damaged database aside as {snapshots.set_aside()}.")
            for snapshot in snapshots.newest_first():
                try:
                    snapshots.restore(snapshot)
                except CmsError as error:
                    done.append(str(error))
                else:
                    done.append(f"Restored {snapshot.name}.")
                    break
        if files := run_stages()["files"]:
            done.append(f"Read {files} transcripts.")
    return done


def _mend_index(done: list[str]) -> bool:
    """Rebuild the full-text index if it is at fault. True if the store is then sound."""
    if check_integrity()["ok"]:
        return True
    try:
        with database.opened() as db:
            if any("passage_words" not in fault for fault in integrity.page_faults(db)):
                return False
            rebuild_index(db)
    except CmsError:
        return False
    done.append("Rebuilt the full-text index.")
    return bool(check_integrity()["ok"])
