"""Decide on one memory or instinct, provided that it is still what the person saw."""

from typing import NamedTuple

from cms.errors import CmsError
from cms.memory import records, stating
from cms.service import reading, verdicts
from cms.service.erasing import requests
from cms.service.ids import resolve
from cms.service.listing import INSTINCT_SELECT, timed
from cms.service.memory import reviewing, views
from cms.service.memory.remembering import remember
from cms.service.scope import Json

MAX_PREVIEWED = 30


class Seen(NamedTuple):
    """A memory is told by its revision. An instinct has none, so it is told by its text."""

    id: str
    revision: int | None = None
    text: str | None = None


def promote(seen: Seen) -> Json:
    return reviewing.decide([_unchanged(seen)["id"]], [], revision=seen.revision)[0]


def reject(seen: Seen) -> Json:
    return reviewing.decide([], [_unchanged(seen)["id"]], revision=seen.revision)[0]


def supersede(seen: Seen, text: str, kind: str | None = None) -> Json:
    """State a memory in its place and its project. An instinct is rejected, and is its evidence."""
    old = _unchanged(seen)
    if old["type"] == "instinct":
        kind, evidence = kind or records.KIND_OF_INSTINCT.get(old["kind"]), [old["id"]]
    else:
        kind, evidence = None if kind == old["kind"] else kind, []
    return {"type": "memory"} | remember(
        text,
        kind=kind,
        replaces=old["id"],
        revision=seen.revision,
        evidence=evidence,
        project=old["project"],
        scope=None if old["project"] else "user",
        role=old.get("role"),
    )


def forget(seen: Seen, *, dry_run: bool) -> Json:
    """Unless a revision or a text is given, the id may be any record's."""
    if seen != Seen(seen.id):
        _unchanged(seen)
    return requests.forget([seen.id], dry_run=dry_run, limit=MAX_PREVIEWED)


def _unchanged(seen: Seen) -> Json:
    with reading.opened() as db:
        table, n = resolve(db, seen.id)
        if table == "memories":
            memory = records.at_row(db, n)
            stating.refuse_changed(memory, seen.revision)
            return {"type": "memory"} | views.as_json(db, memory, 0)
        if table != "instincts":
            raise CmsError(f"{seen.id} is neither a memory nor an instinct.")
        row = timed(db.execute(f"{INSTINCT_SELECT} WHERE instincts.n = ?", (n,)).fetchone())
        # A claim that has moved rewords what is shown.
        if seen.text not in (None, row["text"], verdicts.checked(db, [dict(row)])[0]["text"]):
            raise CmsError(f"{row['id'][:8]} has been reworded meanwhile. Nothing was saved.")
        return {"type": "instinct"} | row
