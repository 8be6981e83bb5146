"""Keep the index of a working tree, and the lifelines of its files, up to date."""

import math
import os
import sqlite3
from typing import NamedTuple

from cms import clock
from cms.code.history import commits
from cms.code.history.events import Chronicle, Event
from cms.code.index import building, records
from cms.store.checkouts import find_checkout, path_key
from cms.store.database import meta, set_meta, transaction
from cms.store.identity import find_project, project_folder
from cms.store.ids import stable_id, stable_key


class Refreshed(NamedTuple):
    changed: int  # files with new content
    removed: int
    moved: int


def project_of(db: sqlite3.Connection, root: str) -> int:
    """Also of a tree in which no session has run."""
    if project := find_project(db, root):
        return project
    from cms.sync.projects import enrol

    return enrol(db, root)


def was_forgotten(db: sqlite3.Connection, root: str) -> bool:
    """And has not become a project again, as by a session or a write. No read may make it one."""
    listed = "SELECT 1 FROM projects WHERE path = ?"
    if find_project(db, root) or db.execute(listed, (root,)).fetchone():
        return False
    from cms.store import tombstones

    stones, checkout = tombstones.load(), find_checkout(root)
    folders = {root, checkout.main_root() if checkout else root}
    keys = set(map(path_key, folders))
    ids = {stable_id("project", key) for key in (*keys, checkout.remote() if checkout else "")}
    ids |= set(map(tombstones.id_of_folder, keys))
    return not ids.isdisjoint(stones.all.projects) or bool(stones.holds(*folders))


def refresh(
    db: sqlite3.Connection,
    root: str,
    *,
    anew: bool = False,
    reasons: dict[str, str] | None = None,
    moves: dict[str, str] | None = None,
    patience: float = math.inf,
) -> Refreshed:
    """Open leases add to the `reasons` of changes by path, and to the announced `moves`."""
    if was_forgotten(db, root):
        return Refreshed(0, 0, 0)
    if anew and os.path.exists(records.index_path(root)):
        refresh(db, root)  # only the old index can tell what has moved since
    try:
        return _refresh(db, root, anew, reasons or {}, moves or {}, patience)
    except building.DamagedIndex:
        return _refresh(db, root, anew, reasons or {}, moves or {}, patience)


def _refresh(
    db: sqlite3.Connection,
    root: str,
    anew: bool,
    reasons: dict[str, str],
    moves: dict[str, str],
    patience: float,
) -> Refreshed:
    project, now = project_of(db, root), clock.now()
    cursor = records.index_name(root)  # in the store, which a restore can set back
    with building.writing(
        root, like=project_folder(db, project), anew=anew, patience=patience
    ) as index:
        old_head, head = building.noted(index, "head"), commits.head_of(root)
        changed = building.update(index, root, now, first=old_head is None)
        changes = building.unreported(index)
        logged = old_head if old_head and meta(db, cursor) == stable_key(old_head) else ""
        if head == old_head == logged and not any(vars(changes).values()):
            return Refreshed(changed, 0, 0)
        from cms.code.guard.rules import follow_moves
        from cms.code.history import observing
        from cms.context.stated import publish_memories
        from cms.memory import following

        chronicle = Chronicle(db, project, root)
        leased, announced = _leased(root)
        reasons, moves = leased | reasons, announced | moves
        # The index forgets the changes only once the store has them.
        with transaction(index):
            events = observing.from_commits(chronicle, root, logged) if head != logged else []
            if old_head is not None:
                events += observing.from_changes(index, root, changes, (old_head, head), moves, now)
            if head and head != old_head:
                events += observing.unseen(chronicle, index, root, now)
            moved = [(event.former, event.path, event.at) for event in events if event.former]
            if events or head != logged:
                with transaction(db):
                    for event in events:
                        chronicle.record(_explained(event, reasons))
                    following.follow_moves(db, project, root, moved)
                    publish_memories(db)
                    set_meta(db, cursor, stable_key(head))
            index.execute("DELETE FROM unreported")
            building.note(index, "head", head)
    follow_moves(root, moved)
    removed = set(changes.removed).difference(old for old, _, _ in moved)
    return Refreshed(changed, len(removed), len(changes.removed) - len(removed))


def _leased(root: str) -> tuple[dict[str, str], dict[str, str]]:
    from cms.code.guard.leases import open_leases

    leases = open_leases(root)
    reasons = {
        path: each.reason for each in leases for path in (each.path, each.destination) if path
    }
    return reasons, {each.path: each.destination for each in leases if each.destination}


def _explained(event: Event, reasons: dict[str, str]) -> Event:
    """A reason for a folder holds for the files in it."""
    fitting = (reason for place, reason in reasons.items() if event.is_in(place))
    return event if event.commit else event._replace(reason=next(fitting, ""))
