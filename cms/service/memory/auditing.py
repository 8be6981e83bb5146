"""Judge the quality of what is stated, and compact it."""

import os
import sqlite3

from cms import clock
from cms.memory import compaction, records
from cms.memory.records import is_address
from cms.service.memory import views
from cms.service.memory.access import acting, home_of, writing
from cms.service.scope import Json, only_a_person
from cms.store import database
from cms.store.checkouts import is_outside

_ACTIVE = "status = 'active' AND (?1 IS NULL OR project IN (?1, 0))"


def audit(db: sqlite3.Connection, project: int | None, folder: str | None = None) -> list[Json]:
    """What is wrong with a project's memories and the user's own, or with None all."""
    claiming = records.select(db, f"{_ACTIVE} AND claims != '' ORDER BY created_at", project)
    found = [
        ("contradicted", each["id"], each["text"], each["reason"])
        for each in views.shown(db, claiming, folder)
        if each["status"] == "stale"
    ]
    found += [
        ("missing attachment", each.id, each.text, f"{each.attached} is gone")
        for each in records.select(db, f"{_ACTIVE} AND attached != ''", project)
        if is_outside(each.attached) and not is_address(each.attached)
        if not os.path.exists(each.attached)
    ]
    steps = compaction.plan(db, project, clock.now())
    found += [(step.why, step.memory.id, step.memory.text, step.reason) for step in steps]
    return [dict(zip(("check", "id", "text", "detail"), each, strict=True)) for each in found]


def compact(*, apply: bool = False, project: str | None = None, everywhere: bool = False) -> Json:
    """Nothing is deleted: `cms review --promote` brings a memory back."""
    if apply:
        only_a_person("retire memories")
    with database.opened() as db:
        chosen, act = None if everywhere else home_of(db, project).project, acting()
        steps = compaction.plan(db, chosen, act.now)  # slow, so no writer is kept waiting for it
        if apply:
            with writing(db):
                steps = [step for step in steps if _is_unchanged(db, step)]
                compaction.apply(db, steps, act)
    actions = [
        {
            "action": "merge" if step.why == compaction.DUPLICATE else "retire",
            "why": step.why,
            "id": step.memory.id,
            "text": step.memory.text,
            "reason": step.reason,
            "kept": step.heir and {"id": step.heir.id, "text": step.heir.text},
            "safe": step.safe,
        }
        for step in steps
    ]
    return {"applied": apply, "actions": actions}


def _is_unchanged(db: sqlite3.Connection, step: compaction.Step) -> bool:
    return all(records.load(db, each.id) == each for each in (step.memory, step.heir) if each)
