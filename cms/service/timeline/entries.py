"""A page of a session's timeline, with the text of its entries."""

import sqlite3

from cms import clock
from cms.errors import NotFound, UsageError
from cms.search.query import parse_query
from cms.service import reading, sessions
from cms.service.ids import resolve
from cms.service.scope import Json
from cms.service.timeline import injections
from cms.service.timeline.outline import FILTERS, Mark, Only, Outline, outline
from cms.store.checkouts import is_outside, project_path
from cms.store.database import one_state
from cms.text.strings import valid_unicode

# But for the entry sought, a longer one is cut and named in its entry's `cut`. `show` has it all.
_CAPS = {"text": 1500, "output": 400}


def timeline(
    id: str | None = None,
    *,
    at: str | None = None,
    only: Only = "all",
    query: str = "",
    limit: int = 100,
    offset: int = 0,
) -> Json:
    """With `at`, the page is the one around that entry, in whichever session holds it.

    If the entry is gone but `id` names a session, the answer's `at` is null.
    """
    with reading.opened() as db, one_state(db):
        n, at = _locate(db, id, at)
        session = sessions.described(db, n)
        whole = outline(db, n, session["id"])
        marks = list(filter(FILTERS[only], whole.marks))
        if at in (ids := [mark.id for mark in marks]):
            offset = max(min(ids.index(at) - limit // 2, len(marks) - limit), 0)
        end = offset + limit
        items = [_entry(db, mark, whole) for mark in marks[offset:end]]
        return {
            "session": session,
            "counts": {name: sum(map(each, whole.marks)) for name, each in FILTERS.items()},
            "at": at if any(mark.id == at for mark in whole.marks) else None,
            "words": sorted(parse_query(db, valid_unicode(query), typing=True).marked),
            "items": [each if each["id"] == at else _shortened(each) for each in items],
            "offset": offset,
            "next_offset": end if end < len(marks) else None,
        }


def _locate(db: sqlite3.Connection, id: str | None, at: str | None) -> tuple[int, str | None]:
    """The session's number, and the entry's whole id."""
    if not (id or at):
        raise UsageError("Give a session's `id`, or an entry's as `at`.", field="id")
    for field, given in (("at", at), ("id", id)):
        try:
            table, n = resolve(db, given or "")
        except NotFound:
            continue
        if table == "sessions":
            return n, at
        if table in ("calls", "observations"):
            query = f"""SELECT session, id FROM {table} JOIN origins ON origins.n = origin
                        WHERE {table}.n = ?"""
            session, entry = db.execute(query, (n,)).fetchone()
            return session, entry
        raise NotFound(f"{given!r} is no session, and no part of one.", field=field)
    raise NotFound(f"No session has the id {id or at!r}.", field="id" if id else "at")


def _entry(db: sqlite3.Connection, mark: Mark, whole: Outline) -> Json:
    entry: Json = {"id": mark.id, "kind": mark.kind, "time": clock.iso(mark.at), "cut": []}
    if mark.agent:
        entry |= {"agent": mark.agent, "errand": whole.errands.get(mark.agent)}
    if injection := whole.injections.get(mark.id):
        lines = [injections.described(db, line) for line in injection.lines]
        return entry | {"event": injection.event, "lines": lines}
    if mark.outcome:
        return entry | _call(db, mark)
    query = "SELECT unpacked(text) AS text FROM observations WHERE id = ?"
    return entry | dict(db.execute(query, (mark.id,)).fetchone())


def _shortened(entry: Json) -> Json:
    cut = [name for name, cap in _CAPS.items() if len(entry.get(name, "")) > cap]
    return entry | {name: entry[name][: _CAPS[name]] for name in cut} | {"cut": cut}


def _call(db: sqlite3.Connection, mark: Mark) -> Json:
    row = db.execute(
        """SELECT tool, coalesce(text, target) AS text, detail, status, exit_code, outcome,
                  unpacked(output) AS output, path AS project, cwd, root
           FROM calls LEFT JOIN commands ON key = command JOIN origins ON origins.n = origin
           LEFT JOIN projects ON projects.n = origins.project WHERE calls.id = ?""",
        (mark.id,),
    ).fetchone()
    call = dict(row)
    cwd, root = call.pop("cwd"), call.pop("root")
    if mark.kind in ("edit", "read") and call["text"] and root and "://" not in call["text"]:
        path = project_path(call["text"], cwd, root)
        call["path"] = None if is_outside(path) else path
    return call
