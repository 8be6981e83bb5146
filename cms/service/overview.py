"""The state of the store and of the hook, in numbers."""

import os
import sqlite3
from collections import Counter, defaultdict
from pathlib import Path

from cms import clock, paths
from cms.context import telemetry as hook_telemetry
from cms.service import health, reading, verdicts
from cms.service.clients import select_client
from cms.service.meaning import embedding
from cms.service.scope import Json, select_project
from cms.service.sharing import stage as sharing
from cms.store import database

_PLACED = "CROSS JOIN origins ON origins.n = origin WHERE"
_RUNS = f"calls INDEXED BY runs_by_time {_PLACED} command IS NOT NULL AND"
# Each can be told from an index. `{0}` is the scope.
_COUNTS = {
    "sessions": "count(*) FROM sessions WHERE ended_at IS NOT NULL AND {0}",
    "commands": f"count(DISTINCT command) FROM {_RUNS} {{0}}",
    "runs": f"count(*) FROM {_RUNS} {{0}}",
    "failed_runs": f"count(*) FROM {_RUNS} outcome = 'failed' AND {{0}}",
    "tool_calls": f"count(*) FROM calls {_PLACED} {{0}}",
    "observations": f"""(SELECT count(*) FROM observations {_PLACED} {{0}}) - count(*)
        FROM observations {_PLACED}
        kind IN ('interruption', 'compaction', 'injection') AND {{0}}""",
    "projects": "count(DISTINCT project) FROM origins WHERE {0}",
}
_IN_PROJECT = "(:project IS NULL OR project = :project)"
_OF_CLIENT = "(:client IS NULL OR {} IN (SELECT n FROM sessions WHERE client = :client))"
_BY_AGENT = ("sessions", "runs", "failed_runs", "tool_calls", "observations")
BUSIEST_PROJECTS = 5


def status(*, project: str | None = None, agent: str | None = None, quick: bool = False) -> Json:
    """`agent` narrows what was read from transcripts. What is learned or stated is everyone's.

    With `quick`, the ledger's rows are not counted, which takes long in a large store.
    """
    with reading.opened() as db:
        with database.one_state(db):  # no further, as a check may have to index
            scope: Json = {
                "project": select_project(db, project),
                "client": select_client(db, agent),
            }
            names = ("sessions",) if quick else _COUNTS
            counts: Json = {name: _count(db, name, scope) for name in names}
            counts["agents"] = None if quick else _by_agent(db, scope, counts)
            query = f"SELECT count(*) FROM instincts WHERE {_IN_PROJECT}"
            counts["instincts"] = db.execute(query, scope).fetchone()[0]
            busiest = db.execute(
                f"""SELECT path, count(*) AS sessions
                    FROM sessions JOIN projects ON projects.n = project
                    WHERE {_IN_PROJECT} AND (:client IS NULL OR client = :client)
                    GROUP BY project ORDER BY 2 DESC, 1 LIMIT {BUSIEST_PROJECTS}""",
                scope,
            ).fetchall()
            files, skipped = db.execute(
                "SELECT count(nullif(offset, 0)), total(skipped_lines) FROM indexed_files"
            ).fetchone()
            synced_at = database.meta(db, "synced_at")
            query = f"""SELECT id, text, status FROM instincts
                        WHERE status = 'active' AND {_IN_PROJECT}"""
            proven = [dict(row) for row in db.execute(query, scope)]
        latest = health.latest_sessions(db, scope["project"], scope["client"])
        statuses = [row["status"] for row in verdicts.checked(db, proven, project)]
        stated = f"""SELECT count(*) FILTER (WHERE status = 'active') AS memories,
                            count(*) FILTER (WHERE status = 'candidate') AS candidate_memories
                     FROM memories WHERE {_IN_PROJECT} OR project = 0"""
        counts |= dict(db.execute(stated, scope).fetchone())
        learned = f"SELECT count(*) FROM documents WHERE {_IN_PROJECT} OR project = 0"
        counts["documents"] = db.execute(learned, scope).fetchone()[0]
        counts["meaning"] = embedding.state(db)
        notice = sharing.notice(db, project or ".")
    return counts | {
        "sharing_notice": notice or None,
        "active_instincts": statuses.count("active"),
        "contradicted_instincts": statuses.count("stale"),
        "busiest_projects": [dict(row) for row in busiest],
        "session_health": latest,
        "files": files,
        "skipped_lines": int(skipped),
        "last_sync": clock.iso(synced_at) if synced_at else None,
        "folder": paths.data_folder(),
        "size_bytes": _folder_size(),
        "telemetry": hook_telemetry.summarise(clock.now() - clock.DAY, scope["project"]),
    }


def _count(db: sqlite3.Connection, name: str, scope: Json) -> int:
    of_client = _OF_CLIENT.format("n" if name == "sessions" else "session")
    query = "SELECT " + _COUNTS[name].format(f"{_IN_PROJECT} AND {of_client}")
    return int(db.execute(query, scope).fetchone()[0])


def _by_agent(db: sqlite3.Connection, scope: Json, totals: Json) -> dict[str, Json]:
    """Of each that has a session, busiest first."""
    clients = db.execute(
        f"""SELECT client FROM sessions WHERE ended_at IS NOT NULL AND {_IN_PROJECT}
            AND (:client IS NULL OR client = :client) GROUP BY 1 ORDER BY count(*) DESC, 1""",
        scope,
    ).fetchall()
    return {
        client: {
            name: _count(db, name, scope | {"client": client}) if clients[1:] else totals[name]
            for name in _BY_AGENT
        }
        for (client,) in clients
    }


def telemetry(*, hours: float = 24, project: str | None = None) -> Json:
    """Requests count at once; the lines offered, and their use, from the next sync on."""
    from cms.context import offers

    since = clock.now() - int(min(hours, 1e6) * clock.HOUR)
    with reading.opened() as db:
        chosen = logged_project(db, project)
        use = offers.summarise(db, since, chosen)
    return {"hours": hours} | hook_telemetry.summarise(since, chosen) | use


def logged_project(db: sqlite3.Connection, project: str | None) -> int | None:
    """The hook's log has 0 for "none known", so an unknown project must not select that."""
    return None if project is None else select_project(db, project) or -1


def replay(*, project: str | None = None, limit: int = 8) -> Json:
    """What cms would have warned of, had it been there for the whole history."""
    from cms.context import hindsight

    with reading.opened() as db, database.one_state(db):
        chosen = select_project(db, project)
        repeats = list(hindsight.repeats(db, chosen))
        known = [dict(row) for row in hindsight.rediscoveries(db, chosen)]
        folders = dict(map(tuple, db.execute("SELECT n, path FROM projects")))
    by_error = defaultdict(list)
    for each in repeats:
        by_error[each.project, each.signature].append(each)
    failures = [
        {
            "error": alike[-1].error,
            "project": folders.get(alike[-1].project),
            "run": alike[-1].run,
            "repeats": len(alike),
            "warned": sum(each.warned for each in alike),
            "offered": sum(bool(each.offered) for each in alike),
            "fix": next((each.offered for each in reversed(alike) if each.offered), None),
        }
        for alike in sorted(
            by_error.values(), key=lambda alike: (not any(e.offered for e in alike), -len(alike))
        )
    ]
    verdicts = Counter(each.verdict for each in repeats)
    return {
        "repeated_errors": len(repeats),
        "warned": sum(each.warned for each in repeats),
        "offered": sum(bool(each.offered) for each in repeats),
        **{verdict: verdicts[verdict] for verdict in ("right", "wrong", "untried")},
        "failures": failures[:limit],
        "rediscoveries": sum(row["again"] for row in known),
        "rediscovered": known[:limit],
    }


def _folder_size() -> int:
    size = 0
    for path in Path(paths.data_folder()).rglob("*"):
        try:
            size += os.path.getsize(path) if path.is_file() else 0
        except FileNotFoundError:
            continue  # a running sync removed it
    return size
