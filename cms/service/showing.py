"""Open anything that has an id, with what happened around it."""

import sqlite3

from cms import clock
from cms.beliefs.lifecycle import APPLIED, WEIGHTS
from cms.context.hints import key_is_of
from cms.service import reading, verdicts
from cms.service.ids import resolve
from cms.service.listing import INSTINCT_SELECT, RUN_COLUMNS, RUN_TABLES, timed
from cms.service.scope import Json, row_limit
from cms.service.sessions import TITLE

_TIMELINE = """
    SELECT calls.id, at, agent, iif(command IS NULL, tool, 'command') AS kind,
           coalesce(text, iif(target != '', target, detail)) AS text, outcome
    FROM origins JOIN calls ON origin = origins.n LEFT JOIN commands ON key = command
    WHERE session = :session
    UNION ALL
    SELECT observations.id, at, agent, kind, unpacked(text), NULL
    FROM origins JOIN observations ON origin = origins.n WHERE session = :session"""


def show(id: str, *, limit: int | None = None) -> Json:
    """`id` may be cut short. `limit` is the entries of context on each side, or in all."""
    with reading.opened() as db:
        table, n = resolve(db, id)
        if table == "sessions":
            return _session(db, n, 40 if limit is None else limit)
        if table == "instincts":
            return _instinct(db, n, 10 if limit is None else limit)
        if table == "memories":
            return _memory(db, n)
        if table in ("documents", "chunks"):
            from cms.service.documents import views

            if table == "documents":
                return views.show_document(db, n, 40 if limit is None else limit)
            return views.show_chunk(db, n, 1 if limit is None else limit)
        found = _call(db, n) if table == "calls" else _observation(db, n)
        return found | _surroundings(db, table, n, 4 if limit is None else limit)


def _call(db: sqlite3.Connection, n: int) -> Json:
    run = db.execute(
        f"""SELECT {RUN_COLUMNS}, status, unpacked(output) AS output, command AS text
            FROM {RUN_TABLES} WHERE runs.n = ?""",
        (n,),
    ).fetchone()
    if run is None:
        columns = """id, call_id, at, tool, target AS text, detail, status, outcome,
                     unpacked(output) AS output"""
        call = db.execute(f"SELECT {columns} FROM calls WHERE n = ?", (n,)).fetchone()
        return {"type": "call"} | timed(call)
    key, project = db.execute("SELECT key, project FROM runs WHERE n = ?", (n,)).fetchone()
    frequency, last_used_at = db.execute(
        "SELECT frequency, last_used_at FROM command_usage WHERE key = ? AND project IS ?",
        (key, project),
    ).fetchone()
    usage = {"count": frequency, "last_used": clock.iso(last_used_at)}
    return {"type": "command"} | timed(run) | usage


def _observation(db: sqlite3.Connection, n: int) -> Json:
    row = db.execute(
        "SELECT id, at, kind, unpacked(text) AS text FROM observations WHERE n = ?", (n,)
    ).fetchone()
    return {"type": "observation"} | timed(row)


def _surroundings(db: sqlite3.Connection, table: str, n: int, count: int) -> Json:
    place = db.execute(
        f"""SELECT at, agent, origins.session AS n, sessions.id AS session, path AS project,
                   origins.branch, {TITLE} AS session_title
            FROM {table} JOIN origins ON origins.n = origin
            JOIN sessions ON sessions.n = origins.session
            LEFT JOIN projects ON projects.n = origins.project WHERE {table}.n = ?""",
        (n,),
    ).fetchone()

    def side(comparison: str, order: str) -> list[Json]:
        rows = db.execute(
            f"""SELECT * FROM ({_TIMELINE}) WHERE agent = :agent AND at {comparison} :at
                AND kind != 'thinking' ORDER BY at {order} LIMIT :count""",
            dict(place) | {"session": place["n"], "count": row_limit(count)},
        )
        return [timed(row) for row in rows]

    names = ("session", "session_title", "project", "branch", "agent")
    around = {"before": side("<", "DESC")[::-1], "after": side(">", "ASC")}
    return {name: place[name] for name in names} | around


def _instinct(db: sqlite3.Connection, n: int, count: int) -> Json:
    found = timed(db.execute(f"{INSTINCT_SELECT} WHERE instincts.n = ?", (n,)).fetchone())
    verdicts.checked(db, [found])
    evidence = db.execute(
        f"""SELECT sessions.id AS session, source AS run, signal, passes, failures, at,
                  {TITLE} AS session_title
           FROM pattern_evidence JOIN sessions ON sessions.n = session
           WHERE pattern = ? ORDER BY at DESC LIMIT ?""",
        (found["id"], row_limit(count)),
    )
    votes = [timed(row) | {"holds": WEIGHTS[row["signal"]] > 0} for row in evidence]
    return {"type": "instinct"} | found | _use(db, found["id"]) | {"evidence": votes}


def _memory(db: sqlite3.Connection, n: int) -> Json:
    from cms.memory import records
    from cms.service.memory.views import in_full

    memory = records.at_row(db, n)
    return {"type": "memory"} | in_full(db, memory) | _use(db, memory.id)


def _use(db: sqlite3.Connection, id: str) -> Json:
    use = db.execute(
        f"""SELECT count(*) AS offered, count(*) FILTER (WHERE result IN {APPLIED}) AS applied
            FROM offers WHERE {key_is_of("?1")}""",
        (id,),
    )
    return dict(use.fetchone())


def _session(db: sqlite3.Connection, n: int, count: int) -> Json:
    row = db.execute(
        f"""SELECT sessions.id, sessions.id AS session, path AS project, branch, client,
                  {TITLE} AS title, asked, changed, ending,
                  coalesce(started_at, opened_at) AS started, coalesce(ended_at, opened_at) AS ended
           FROM sessions LEFT JOIN projects ON projects.n = project WHERE sessions.n = ?""",
        (n,),
    ).fetchone()
    entries = db.execute(f"{_TIMELINE} ORDER BY 2, 3", {"session": n}).fetchall()
    milestones = db.execute(
        """SELECT text FROM pattern_evidence JOIN instincts ON id = pattern
           WHERE session = ? AND kind = 'milestone' ORDER BY pattern_evidence.at""",
        (n,),
    )
    total = len(entries)
    if total > count:  # then the user's words tell the story best
        entries = [e for e in entries if e["kind"] in ("prompt", "plan", "denial")] or entries
    return (
        {"type": "session", "text": row["title"]}
        | dict(row)
        | {name: clock.iso(row[name]) for name in ("started", "ended")}
        | {"changed": row["changed"].splitlines(), "milestones": [m["text"] for m in milestones]}
        | {"entries": total, "timeline": [timed(entry) for entry in entries[:count]]}
    )
