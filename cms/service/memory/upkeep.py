"""The stage of a sync that looks after stated memories."""

import sqlite3

from cms import memory
from cms.store.database import meta, set_meta


def keep_up(db: sqlite3.Connection) -> None:
    """Its modules are imported only when there is work, so that an idle sync stays quick."""
    outdated = meta(db, "memory_version") != memory.VERSION
    if outdated or db.execute("SELECT 1 FROM unpublished").fetchone():
        from cms.memory import records
        from cms.service.memory.access import writing

        with writing(db):
            for each in records.select(db, "?", outdated):
                records.save(db, each)
            set_meta(db, "memory_version", memory.VERSION)
