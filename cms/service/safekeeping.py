"""Automatic snapshots: when one is due, and which older ones can go.

They hold only the essentials, so most are taken in a moment, at the end of a sync. A large one is
left to the background process, which takes it after it has let the next sync in.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cms import clock, paths
from cms.errors import CmsError
from cms.store import database, essentials, failures, journal, snapshots, tombstones
from cms.store.database import meta, set_meta
from cms.store.readonly import connect_readonly
from cms.store.tombstones import APPLIED

LARGE_BYTES = 4 << 20
PAUSE, LARGE_PAUSE = clock.HOUR, clock.DAY
MANY_TRANSCRIPTS = 100  # from here on, even looking at them all waits for the pause
KEPT = 3
SPARE_BYTES = 1 << 19  # for all but the newest together
CLEARED = "snapshots_cleared"  # in `meta`: of how many tombstones


def keep_up(db: sqlite3.Connection) -> None:
    """The caller holds the sync lock. A snapshot that fails does not fail the sync."""
    with _recording_faults():
        follow_tombstones(db)
        if not _is_time(db) or not (due := _due(db)):
            return
        if due.size < LARGE_BYTES:
            _take(db, due)
        else:
            _touch("snapshot.wanted")


def is_wanted() -> bool:
    return os.path.exists(paths.state("snapshot.wanted"))


def take_wanted() -> None:
    """Outside the sync lock."""
    try:
        os.remove(paths.state("snapshot.wanted"))
    except FileNotFoundError:
        return
    with _recording_faults(), database.opened() as db:
        if due := _due(db):
            _take(db, due)


def follow_tombstones(db: sqlite3.Connection) -> None:
    """Leave nothing forgotten in them. No one is asked, as no one asked for them."""
    if meta(db, CLEARED) == (count := meta(db, APPLIED)):
        return
    from cms.service.erasing import copies

    with snapshots.guarded():
        if outdated := [p for p in snapshots.automatic() if _noted(p, APPLIED) != count]:
            with _recording_faults():  # on a full disk they must go all the same
                if (now := essentials.survey(db)).mark:
                    _write(now)
            for path in outdated:
                if holds_more(db, path):
                    copies.clear(path, tombstones.load())
                else:
                    path.unlink()
    set_meta(db, CLEARED, count)


def drop_those_in(left: Path, *, but: Path) -> None:
    """After a restore, the copy of the state that was left stands for them."""
    with (
        snapshots.guarded(),
        suppress(sqlite3.DatabaseError),
        closing(connect_readonly(str(left))) as db,
    ):
        for path in snapshots.automatic():
            if not (path.samefile(but) or holds_more(db, path)):
                path.unlink()


def holds_more(db: sqlite3.Connection, snapshot: Path) -> bool:
    """Whether it has a session or a memory that the store has lost, as when memory.db was
    deleted. Then it may be the last copy, and is not rotated away."""
    sessions = "SELECT id FROM sessions WHERE n IN (SELECT session FROM origins)"
    try:
        with closing(connect_readonly(str(snapshot))) as copy:
            theirs = {id for (id,) in copy.execute(sessions)}
            stated = {id for (id,) in copy.execute("SELECT id FROM memories")}
    except sqlite3.DatabaseError as error:
        return not failures.is_damage(error)
    theirs -= {id for (id,) in db.execute("SELECT id FROM sessions")}
    known = "SELECT id FROM memories UNION ALL SELECT id FROM removed_memories"
    stated -= {id for (id,) in db.execute(known)}
    if not (theirs or stated):
        return False
    stone = tombstones.load().all
    return not (all(map(stone.covers_session, theirs)) and all(map(stone.covers, stated)))


def _is_time(db: sqlite3.Connection) -> bool:
    for newest in snapshots.automatic()[:1]:
        if _is_recent(newest, PAUSE if newest.stat().st_size < LARGE_BYTES else LARGE_PAUSE):
            return False
    if _is_recent(Path(paths.state("snapshot.considered")), PAUSE):
        return False
    if db.execute("SELECT count(*) FROM indexed_files").fetchone()[0] >= MANY_TRANSCRIPTS:
        _touch("snapshot.considered")
    return True


def _is_recent(path: Path, pause: int) -> bool:
    """Not if the clock has since been set back."""
    with suppress(FileNotFoundError):
        return abs(clock.now() - path.stat().st_mtime_ns // 1000) < pause
    return False


def _due(db: sqlite3.Connection) -> essentials.Essentials | None:
    now = essentials.survey(db)
    saved = [_noted(path, essentials.MARK) for path in snapshots.automatic()[:1]]
    return now if now.mark and now.mark not in saved else None


def _take(db: sqlite3.Connection, due: essentials.Essentials) -> None:
    with snapshots.guarded():
        _write(due)
        spent = 0
        for place, path in enumerate(snapshots.automatic()[1:], 1):
            spent += path.stat().st_size
            if (place >= KEPT or spent > SPARE_BYTES) and not holds_more(db, path):
                path.unlink()


def _write(due: essentials.Essentials) -> None:
    with snapshots.drafted(snapshots.AUTOMATIC) as (draft, _):
        essentials.copy_to(draft, due)


def _noted(snapshot: Path, key: str) -> int | None:
    with suppress(sqlite3.DatabaseError), closing(connect_readonly(str(snapshot))) as copy:
        return meta(copy, key)
    return None


def _touch(name: str) -> None:
    os.close(paths.open_private(paths.state(name), os.O_WRONLY))
    os.utime(paths.state(name))


@contextmanager
def _recording_faults() -> Iterator[None]:
    try:
        with failures.explained():
            yield
    except CmsError as error:
        journal.record_error("automatic snapshot", error)
