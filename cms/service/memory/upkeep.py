"""The stage of a sync that looks after stated memories.

Its modules are imported only when there is work, so that an idle sync stays quick.
"""

import sqlite3

from cms import clock, memory
from cms.store.database import meta, set_meta

_PLANS = "plans"  # its cursor


def keep_up(db: sqlite3.Connection) -> None:
    now = clock.now()
    outdated = meta(db, "memory_version") != memory.VERSION
    compacts = abs(now - meta(db, "compacted_at")) >= clock.DAY
    due = """SELECT 1 FROM unpublished UNION ALL SELECT 1 FROM sessions WHERE revision > ?
             UNION ALL SELECT 1 FROM memories
             WHERE expires_at BETWEEN 1 AND ? AND status IN ('active', 'candidate')
             AND expires_at != 0 AND source != 'shared' """
    if not (outdated or compacts or db.execute(due, (meta(db, _PLANS), now)).fetchone()):
        return
    from cms.memory import compaction, plans, records, stand_ins, stating
    from cms.service.memory.access import writing
    from cms.sync.sessions import changed_sessions

    with writing(db):
        for each in records.select(db, "?", outdated):
            records.save(db, each)
        set_meta(db, "memory_version", memory.VERSION)
        if sessions := changed_sessions(db, _PLANS):
            plans.pick_up(db, sessions, now)
            stand_ins.dismiss(db)
        compaction.apply(db, compaction.plan(db, None, now, only_safe=True), stating.Act(now))
        set_meta(db, "compacted_at", now)
