"""Snapshots, the integrity check, and recovery from a damaged database."""

import sqlite3
from contextlib import closing, suppress
from itertools import filterfalse
from pathlib import Path

from cms import clock, paths
from cms.beliefs import review
from cms.errors import CmsError, StoreFault
from cms.memory import records
from cms.search.index import index_faults
from cms.service import learning, safekeeping
from cms.service.forgetting import apply_tombstones, follow_clock
from cms.service.scope import Json
from cms.service.syncing import exclusive, run_stages
from cms.store import database, failures, integrity, snapshots, tombstones
from cms.store.atomic import replace_file
from cms.store.identity import project_with_id
from cms.store.migrations import upgrade_copy
from cms.store.readonly import connect_readonly
from cms.store.salvage import UNREADABLE, decisions_in, generated_in, learned_paths_in, salvage

_REPAIRING = "repairing"  # under state/: the name of the damaged file, until all is recovered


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
        "automatic": snapshots.is_automatic(snapshot),
    }


def restore_snapshot(name: str | None = None) -> Json:
    """By file name or path; by default the newest whole one that no restore made itself."""
    if name is None:
        candidates = sorted(_by_preference(), key=_was_not_asked_for)
    else:
        candidates = [p for p in (Path(name), Path(paths.data_folder(), name)) if p.is_file()]
    if not candidates:
        raise CmsError(
            f"There is no snapshot{f' {name}' if name else ''}. See `cms snapshot list`."
        )
    with exclusive(), failures.explained():
        stones = tombstones.load(_tombstones_seen())  # else it would bring forgotten text back
        with suppress(*UNREADABLE), closing(connect_readonly(paths.database())) as db:
            follow_clock(db, stones)
        kept = snapshots.restore(candidates[0], prepare=_bring_up_to_date)
        if kept:
            safekeeping.drop_those_in(kept, but=candidates[0])
    return {"restored": str(candidates[0]), "previous": kept and str(kept)}


def _bring_up_to_date(copy: sqlite3.Connection) -> None:
    upgrade_copy(copy)
    copy.execute("PRAGMA foreign_keys = ON")
    _keep_what_still_holds(copy, Path(paths.database()))
    apply_tombstones(copy)


def _was_not_asked_for(snapshot: Path) -> tuple[bool, bool]:
    return "before-restore" in snapshot.name, snapshots.is_automatic(snapshot)


def _tombstones_seen() -> int:
    """By the database, as far as it can be read."""
    with (
        suppress(sqlite3.DatabaseError, UnicodeDecodeError),
        closing(connect_readonly(paths.database())) as db,
    ):
        return database.meta(db, tombstones.APPLIED)
    return 0


def _keep_memories(damaged: Path) -> list[str]:
    """Those that can still be read in it, where they are later than the snapshot's."""
    from cms.service.memory.rescuing import rescue

    with database.opened() as db:
        count = rescue(db, damaged)
    return [f"Carried over {count:,} of its memories, which could still be read."] * bool(count)


def _keep_learned_paths(damaged: Path) -> None:
    """A sync reads their documents again."""
    with database.opened() as db, database.transaction(db):
        for id, *row in learned_paths_in(damaged):
            if (project := project_with_id(db, str(id)) if id else 0) is not None:
                db.execute("REPLACE INTO learned_paths VALUES (?, ?, ?, ?, ?, ?)", (project, *row))


def _mend_tombstones() -> list[str]:
    try:
        tombstones.load(seen := _tombstones_seen())
    except tombstones.Unusable:
        kept = len(tombstones.mend())
        of_all = f" of {seen:,}" * (seen > kept)
        return [
            f"The list of what was forgotten was damaged, and {kept:,}{of_all} of its entries "
            "could be read. What the others stood for can come back: forget it again."
        ]
    return []


def _keep_what_still_holds(db: sqlite3.Connection, replaced: Path) -> None:
    """Going back in time must not bring back what a person has since rejected, nor lose
    sight of the files that `cms forget` must reach."""
    if files := generated_in(replaced):
        with database.transaction(db):
            db.executemany("REPLACE INTO generated_files VALUES (?, ?)", files)
    if decisions := decisions_in(replaced):
        with database.transaction(db):
            review.take_over(db, decisions)
        learning.catch_up(db)


def check_integrity() -> Json:
    try:
        with database.opened() as db:
            if not (faults := integrity.faults(db)):
                _read_memories(db)
                faults = index_faults(db)
    except failures.Damaged as error:
        faults = [error.finding]
    return {"ok": not faults, "problems": faults}


def _read_memories(db: sqlite3.Connection) -> None:
    """It raises if one has lost its shape."""
    list(records.select(db, "true"))


def repair() -> list[str]:
    """Mend the store, and say what was done. Nothing is deleted."""
    with exclusive(), failures.explained():
        done = _mend_tombstones()
        is_sound = check_integrity()["ok"]
        if damaged := unfinished_repair():
            # What was written since lies in a database that cannot take the salvage.
            since = snapshots.set_aside()
            done.append(f"Took up the repair of {damaged}, which had been cut short.")
            done += _recover(damaged) + _keep_what_was_stated(since)
        elif not is_sound:
            damaged = snapshots.place_aside()
            replace_file(paths.state(_REPAIRING), damaged.name.encode())
            snapshots.set_aside(damaged)
            done += [f"Set the damaged database aside as {damaged}.", *_recover(damaged)]
        if done:
            with database.opened() as db:
                apply_tombstones(db)
        Path(paths.state(_REPAIRING)).unlink(missing_ok=True)
        if files := run_stages()["files"]:
            done.append(f"Read {files} transcripts.")
    return done


def unfinished_repair() -> Path | None:
    """The damaged file of one that a full disk or a kill ended. The store then only seems sound."""
    with suppress(FileNotFoundError, NotADirectoryError):
        name = Path(paths.state(_REPAIRING)).read_text("utf-8", "replace")
        if (damaged := Path(paths.data_folder(), name)).is_file():
            return damaged
    return None


def _recover(damaged: Path) -> list[str]:
    if salvage(damaged, _read_memories):
        return ["Its ledger was whole, and everything else is rebuilt from it."]
    return _restore_newest_sound_snapshot() + _keep_what_was_stated(damaged)


def _keep_what_was_stated(replaced: Path) -> list[str]:
    with database.opened() as db:
        _keep_what_still_holds(db, replaced)
    done = _keep_memories(replaced)
    _keep_learned_paths(replaced)
    return done


def _add_newest_whole_ledger() -> list[str]:
    """An automatic snapshot lacks the sessions whose transcripts were deleted after it."""
    from cms.service.carrying import cargo, databases, merging
    from cms.service.carrying.placing import Placing

    for whole in filterfalse(snapshots.is_automatic, _by_preference()):
        if "before-restore" in whole.name:
            break
        try:
            with databases.private_copy(str(whole)) as copy, database.opened() as db:
                with closing(database.connect_to(copy)) as theirs:
                    placing = Placing(db, cargo.of_database(theirs).projects, None)
                db.execute("ATTACH ? AS theirs", (copy,))
                with database.transaction(db):
                    merging.Merge(db, placing).run()
                    apply_tombstones(db)
        except StoreFault:
            raise
        except CmsError:
            continue
        return [f"Added the sessions of {whole.name}."]
    return []


def _restore_newest_sound_snapshot() -> list[str]:
    done = []
    lost = "whose transcripts are gone, and memories on overwritten pages, are lost."
    for snapshot in _by_preference():
        try:
            snapshots.restore(snapshot, keep=False)
        except CmsError as error:
            done.append(str(error))
        else:
            done.append(f"Restored {snapshot.name}. Later sessions {lost}")
            return done + (_add_newest_whole_ledger() if snapshots.is_automatic(snapshot) else [])
    return [*done, f"There is no sound snapshot. Sessions {lost}"]


def _by_preference() -> list[Path]:
    """Newest first, but last those states that someone chose to leave."""
    return sorted(snapshots.newest_first(), key=lambda path: "before-restore" in path.name)
