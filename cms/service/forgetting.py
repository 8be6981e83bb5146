"""Carry out the tombstones: in the database, down to its bytes, and in the files around it.

What does the work is imported only when there is some, as every sync comes by here.
"""

import sqlite3
from typing import TYPE_CHECKING

from cms import clock
from cms.store import database, tombstones
from cms.store.atomic import discard_distant_drafts
from cms.store.database import meta, set_meta, transaction
from cms.store.ids import stable_id
from cms.store.tombstones import APPLIED, Tombstone, Tombstones

if TYPE_CHECKING:
    from cms.service.erasing.files import Cleared
    from cms.service.erasing.rows import Erased

# In `meta`: where the bytes of erased rows may still lie.
UNWIPED = "unwiped"
IN_THE_WAL, IN_THE_PAGES = 1, 2
# In `meta`: the number of the tombstone with which a person asked for the snapshots to be cleared.
UNSCRUBBED = "unscrubbed"


def apply_tombstones(db: sqlite3.Connection) -> None:
    """Remove what a restore, repair or merge has brought back. The caller holds the sync lock."""
    if stones := tombstones.load():
        carry_out(db, stones, from_elsewhere=True)
    else:  # it may be another store's snapshot, with that one's count
        set_meta(db, APPLIED, 0)


def resume(db: sqlite3.Connection) -> Tombstones:
    """Load them, and finish what was interrupted. The caller holds the sync lock."""
    discard_distant_drafts()
    stones = tombstones.load(meta(db, APPLIED))
    if not stones.in_step:
        stones.save()
    follow_clock(db, stones)
    if len(stones) > meta(db, APPLIED):
        carry_out(db, stones)
    else:
        wipe(db)
    if due := meta(db, UNSCRUBBED):
        from cms.service.erasing import copies

        try:
            if due <= len(stones):  # else the act was killed before it was recorded
                copies.review(stones, clear=True)
        finally:  # a copy that cannot be cleared must not stop every sync
            set_meta(db, UNSCRUBBED, 0)
    return stones


def follow_clock(db: sqlite3.Connection, stones: Tombstones) -> None:
    """Keep them from taking what came after them. It only reads `db`; the caller holds the lock."""
    if not stones or len(stones) != meta(db, APPLIED):
        return
    since = min(now := clock.now(), meta(db, "synced_at"))  # a sync has looked at earlier ones
    if any(until > since for until in (*stones.all.projects.values(), *stones.all.texts.values())):
        from cms.service.erasing.times import corrections

        if corrected := corrections(db, stones, since, now):
            stones.include(corrected)
            stones.save()


def carry_out(
    db: sqlite3.Connection, stones: Tombstones, *, from_elsewhere: bool = False
) -> tuple["Erased", "Cleared"]:
    from cms.context.offers import take_offers
    from cms.search.index import rebuild_index, update_index
    from cms.service.erasing import files, leftovers, rows

    with transaction(db):  # by itself, as their log is deleted before the next one commits
        take_offers(db)
    # The files are cleared before the commit: after it, nothing could tell what they quote.
    with transaction(db):
        erased = rows.erase(db, stones, from_elsewhere=from_elsewhere)
        is_due = bool(erased) or len(stones) != meta(db, APPLIED)
        cleared = files.clear(db, stones, erased) if is_due else files.Cleared()
        erased.of("project").update(leftovers.erase_projects(db, stones))
        if is_due or erased:
            files.discard_indexes(db, stones, erased)
            rebuild_index(db)
            set_meta(db, UNWIPED, IN_THE_PAGES)
        update_index(db)
        set_meta(db, APPLIED, len(stones))
    wipe(db)
    return erased, cleared


def wipe(db: sqlite3.Connection) -> None:
    """A reader can keep old pages alive. Then the mark stays, and the next sync tries again."""
    if db.in_transaction or not meta(db, UNWIPED):
        return
    if meta(db, UNWIPED) == IN_THE_PAGES:
        db.execute("VACUUM")  # `secure_delete` misses the copies that splitting a page leaves
        set_meta(db, UNWIPED, IN_THE_WAL)
    with database.unless_locked(db):
        if not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            set_meta(db, UNWIPED, 0)


def follow_sessions(db: sqlite3.Connection, stones: Tombstones, later: Tombstone) -> None:
    """Note the rows that forgotten sessions have gained, and erase a fork's copies of them."""
    if not later:
        return
    stones.include(later)
    stones.save()
    copied = "SELECT 1 FROM calls WHERE id = ?1 UNION ALL SELECT 1 FROM observations WHERE id = ?1"
    waiting = db.execute("SELECT call_id, task FROM early_results").fetchall()
    if (
        any(db.execute(copied, (id,)).fetchone() for id in later.gone)
        or any(stable_id(call_id or task) in later.results for call_id, task in waiting)
        or any(anchor in later.titles for (anchor,) in db.execute("SELECT anchor FROM titles"))
    ):
        carry_out(db, stones)
    else:
        set_meta(db, APPLIED, len(stones))


def sweep_code_history(db: sqlite3.Connection, stones: Tombstones) -> None:
    """Of forgotten texts that git or a working tree has told again."""
    if stones.all.texts or stones.all.local_texts:
        from cms.service.erasing.leftovers import erase_code_history

        with transaction(db):
            if erase_code_history(db, stones):
                set_meta(db, UNWIPED, max(meta(db, UNWIPED), IN_THE_WAL))
        wipe(db)
