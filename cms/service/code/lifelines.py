"""Put an announced change on its file's lifeline."""

from cms import clock
from cms.code.history.events import Chronicle, Event
from cms.service import indexing
from cms.store import database


def record_event(root: str, path: str, event: str, reason: str, *, lease: str = "") -> None:
    with database.opened() as db:
        if indexing.was_forgotten(db, root):
            return
        chronicle = Chronicle(db, indexing.project_of(db, root))
        with database.transaction(db):
            chronicle.record(Event(clock.now(), event, path, reason=reason, lease=lease))


def observe(root: str, reasons: dict[str, str], moves: dict[str, str]) -> None:
    """Note what has changed in the tree, with these reasons by path."""
    with database.opened() as db:
        indexing.refresh(db, root, reasons=reasons, moves=moves)
