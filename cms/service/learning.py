"""The stages of a sync that turn the ledger into instincts and the hook's lookups."""

import sqlite3

from cms import clock
from cms.beliefs import upkeep
from cms.context.offers import judge_offers
from cms.context.publishing import publish, publish_situation
from cms.patterns import mining
from cms.patterns.instincts import store_instincts
from cms.patterns.session import read_session
from cms.patterns.weighing import Scales
from cms.store.database import meta, set_meta, transaction
from cms.sync.ledger import touch_sessions
from cms.sync.sessions import changed_sessions

FAMILIES_PER_STEP = 2000


def observe_sessions(db: sqlite3.Connection) -> None:
    with transaction(db):
        if meta(db, "mining_version") != mining.VERSION:
            mining.start_over(db)
            touch_sessions(db, [row["n"] for row in db.execute("SELECT n FROM sessions")])
            set_meta(db, "mining_version", mining.VERSION)
        for n in changed_sessions(db, "mining"):
            parts = list(read_session(db, n))
            mining.observe(db, n, parts)
            for session in parts:
                publish_situation(db, session)
                judge_offers(db, session)


def conclude(db: sqlite3.Connection) -> None:
    """Bring instincts and hints up to date with the sightings, and with what people decided."""
    while db.execute("SELECT 1 FROM unconcluded").fetchone():
        with transaction(db):
            scales = Scales(db)
            due = mining.conclusions(db, FAMILIES_PER_STEP)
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
