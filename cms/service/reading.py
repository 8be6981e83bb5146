"""Open the store for an operation that reads instincts."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from cms import patterns
from cms.store import database


@contextmanager
def opened() -> Iterator[sqlite3.Connection]:
    """After an upgrade, the ledger is mined anew first, so that no answer waits for a sync."""
    with database.opened() as db:
        if database.meta(db, "mining_version") not in (0, patterns.VERSION):
            from cms.search.index import update_index
            from cms.service.learning import catch_up
            from cms.service.syncing import exclusive

            with exclusive():
                catch_up(db)
                update_index(db)
        yield db
