"""Steer what cms believes: confirm, reject, decay and prune."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cms import clock
from cms.beliefs import lifecycle, review, upkeep
from cms.errors import CmsError, NotAllowed, UsageError
from cms.search import index
from cms.service import learning
from cms.service.ids import resolve
from cms.service.listing import INSTINCT_SELECT, timed
from cms.service.scope import Json, by_an_agent, select_project
from cms.service.syncing import exclusive
from cms.store import database
from cms.store.database import transaction


def confirm(id: str) -> Json:
    """Make an instinct active, whatever its evidence says now or later."""
    if by_an_agent():
        raise CmsError(
            "Only a person can confirm an instinct, and this shell belongs to an agent. "
            f"Run `cms instincts confirm {id}` in a terminal of your own."
        )
    return _decide(id, lifecycle.CONFIRMED)


def reject(id: str) -> Json:
    """Retire an instinct for good. `confirm` brings it back."""
    return _decide(id, lifecycle.REJECTED)


@contextmanager
def _changing() -> Iterator[sqlite3.Connection]:
    """One transaction on instincts that are up to date. Search follows it."""
    with exclusive(), database.opened() as db:
        learning.catch_up(db)
        with transaction(db):
            yield db
        index.update_index(db)


def _decide(id: str, verdict: str) -> Json:
    with _changing() as db:
        table, n = resolve(db, id)
        before = _instinct(db, "instincts.n", n) if table == "instincts" else {}
        instinct = before.get("id") or _offered_for(db, table, n)
        if instinct is None:
            raise CmsError(f"{id} is no instinct. `cms instincts -d all` lists their ids.")
        if before and before["decision"] == lifecycle.CONFIRMED and by_an_agent():
            raise NotAllowed(f"A person confirmed {id}, so only a person can reject it.")
        review.decide(db, instinct, verdict, clock.now())
        learning.conclude(db)
        # One that only its confirmation had kept is gone now.
        return _instinct(db, "instincts.id", instinct) or before | {"status": "retired"}


def _offered_for(db: sqlite3.Connection, table: str, n: int) -> str | None:
    """An injected command that is no instinct yet goes by the id of its run."""
    query = """SELECT key FROM hints WHERE kind = 'recipe'
               AND id = (SELECT id FROM calls WHERE n = ?)"""
    keys = db.execute(query, (n,)).fetchall() if table == "calls" else []
    return keys[0]["key"] if len(keys) == 1 else None


def _instinct(db: sqlite3.Connection, column: str, value: object) -> Json:
    row = db.execute(f"{INSTINCT_SELECT} WHERE {column} = ?", (value,)).fetchone()
    return timed(row) if row else {}


def decay(
    *, days: int = upkeep.DECAY_DAYS, project: str | None = None, dry_run: bool = False
) -> Json:
    """Weaken each instinct once for every `days` that its project has gone on without it."""
    if days < 1:
        raise UsageError(f"The days must be 1 or more, not {days}.")
    found = _keep_up(lambda db, n: upkeep.due_to_decay(db, n, days), project, dry_run, False)
    return {"decayed": len(found), "days": days, "dry_run": dry_run, "instincts": found}


def prune(*, project: str | None = None, dry_run: bool = False) -> Json:
    """Remove the weakest that were never applied. New evidence brings one back."""
    found = _keep_up(upkeep.due_to_prune, project, dry_run, True)
    return {"pruned": len(found), "dry_run": dry_run, "instincts": found}


def _keep_up(
    find: Callable[[sqlite3.Connection, int | None], list[upkeep.Weakening]],
    project: str | None,
    dry_run: bool,
    pruned: bool,
) -> list[Json]:
    with _changing() as db:
        due = find(db, select_project(db, project))
        found = [_instinct(db, "instincts.id", each.id) for each in due]
        for instinct, each in zip(found, due, strict=True):
            instinct["was"], instinct["confidence"] = instinct["confidence"], each.confidence
        if not dry_run:
            upkeep.apply(db, due, pruned=pruned)
            learning.conclude(db)
    return sorted(found, key=lambda instinct: (-instinct["was"], instinct["id"]))
