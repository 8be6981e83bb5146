"""The stages of a sync that turn the ledger into instincts and the hook's lookups.

The miners are imported only when there is work, as they would double the time of an idle sync.
"""

import sqlite3

from cms import clock, patterns
from cms.beliefs import upkeep
from cms.store.database import meta, set_meta, transaction
from cms.sync.ledger import touch_sessions
from cms.sync.sessions import changed_sessions

SESSIONS_PER_STEP = 100
FAMILIES_PER_STEP = 2000


def observe_sessions(db: sqlite3.Connection) -> None:
    with transaction(db):
        if meta(db, "mining_version") != patterns.VERSION:
            # What was concluded from the old sightings serves the hook until it is replaced.
            db.execute("INSERT OR IGNORE INTO unconcluded SELECT family FROM sightings")
            db.execute("DELETE FROM sightings")
            touch_sessions(db, [row["n"] for row in db.execute("SELECT n FROM sessions")])
            set_meta(db, "mining_version", patterns.VERSION)
        changed = [(n,) for n in changed_sessions(db, "mining")]
        db.executemany("INSERT OR IGNORE INTO unobserved VALUES (?)", changed)
    # In short transactions, so that a rerun over a long history keeps no other writer waiting.
    while due := db.execute(f"SELECT session FROM unobserved LIMIT {SESSIONS_PER_STEP}").fetchall():
        with transaction(db):
            for (n,) in due:
                _observe(db, n)
                db.execute("DELETE FROM unobserved WHERE session = ?", (n,))


def _observe(db: sqlite3.Connection, n: int) -> None:
    from cms.context.situations import publish_situation
    from cms.context.uptake import judge_offers
    from cms.patterns import mining
    from cms.patterns.session import read_session

    parts = list(read_session(db, n))
    mining.observe(db, n, parts)
    for session in parts:
        publish_situation(db, session)
    if parts:
        judge_offers(db, parts)


def conclude(db: sqlite3.Connection) -> None:
    """Bring instincts and hints up to date with the sightings, and with what people decided."""
    while db.execute("SELECT 1 FROM unconcluded").fetchone():
        from cms.context.publishing import publish
        from cms.patterns.instincts import store_instincts
        from cms.patterns.mining import conclusions
        from cms.patterns.weighing import Scales

        with transaction(db):
            scales = Scales(db)
            due = conclusions(db, FAMILIES_PER_STEP)
            families = {family: scales.weigh(beliefs) for family, beliefs in due}
            for family, weighed in families.items():
                store_instincts(db, family, weighed)
            publish(db, families)


def catch_up(db: sqlite3.Connection) -> None:
    """With the ledger as it is, after an upgrade or an interrupted sync."""
    observe_sessions(db)
    conclude(db)


def keep_up(db: sqlite3.Connection, now: int) -> None:
    """Decay and prune once a day, as they read every instinct. The first sync starts the day."""
    last = meta(db, "upkeep_at")
    if abs(now - last) < clock.DAY:
        return
    with transaction(db):
        if last:
            upkeep.apply(db, upkeep.due_to_decay(db, None, upkeep.DECAY_DAYS), pruned=False)
            conclude(db)
            upkeep.apply(db, upkeep.due_to_prune(db, None), pruned=True)
            conclude(db)
        set_meta(db, "upkeep_at", now)
