"""Lists of what the store holds: runs and instincts."""

import sqlite3
from collections import defaultdict

from cms import clock
from cms.beliefs.lifecycle import DOMAINS, STATUSES
from cms.errors import UsageError, check_choice
from cms.service import reading, verdicts
from cms.service.clients import select_client
from cms.service.scope import Json, moment, row_limit, select_project

RUN_COLUMNS = """runs.id, call_id, command, outcome, sessions.id AS session, path AS project,
                 description, cwd, runs.branch, agent, client, exit_code, at"""
RUN_TABLES = """runs JOIN sessions ON sessions.n = runs.session
                LEFT JOIN projects ON projects.n = runs.project"""
INSTINCT_SELECT = """SELECT instincts.id, domain, text, confidence, status, sessions, at, kind,
                            reason, decision, superseded_by, path AS project
                     FROM instincts LEFT JOIN projects ON projects.n = project"""
_IN_PROJECT = "(:project IS NULL OR project IN (:project, 0))"  # 0 is every project
_COUNTED = {
    "active": "active",
    "candidates": "candidate",
    "quarantined": "quarantined",
    "stale": "stale",
}


def timed(row: Json) -> Json:
    """A row with its `at` as an ISO 8601 `time`."""
    fields = dict(row)
    fields["time"] = clock.iso(fields.pop("at"))
    return fields


def history(
    *,
    project: str | None = None,
    limit: int = 20,
    since: str | None = None,
    failed: bool = False,
    branch: str | None = None,
    session: str | None = None,
    agent: str | None = None,
) -> list[Json]:
    """Shell runs, newest first. `agent` selects by `client`; a run's own `agent` is a subagent."""
    with reading.opened() as db:
        rows = db.execute(
            f"""SELECT {RUN_COLUMNS} FROM {RUN_TABLES}
                WHERE (:project IS NULL OR runs.project = :project)
                AND (:branch IS NULL OR runs.branch = :branch)
                AND (:session IS NULL OR instr(sessions.id, :session) = 1)
                AND (:client IS NULL OR client = :client)
                AND at >= :since AND (NOT :failed OR outcome = 'failed')
                ORDER BY at DESC, runs.id LIMIT :limit""",
            {
                "project": select_project(db, project),
                "branch": branch,
                "session": session,
                "client": select_client(db, agent),
                "since": max(moment(since, clock.now()) or 0, 0),
                "failed": failed,
                "limit": row_limit(limit),
            },
        )
        return [timed(row) for row in rows]


def instinct_domains(*, project: str | None = None) -> list[Json]:
    """The domains that have instincts, fullest first."""
    statuses: dict[str, list[str]] = defaultdict(list)
    with reading.opened() as db:
        for row in _checked_instincts(db, project, "all"):
            statuses[row["domain"]].append(row["status"])
    rows: list[Json] = [
        {"domain": domain, "count": len(found)}
        | {name: found.count(status) for name, status in _COUNTED.items()}
        for domain, found in statuses.items()
    ]
    return sorted(rows, key=lambda row: (-row["active"], -row["count"], row["domain"]))


def instincts(
    domain: str = "all", *, project: str | None = None, limit: int = 50, status: str | None = None
) -> list[Json]:
    """Active ones first, then by confidence. What the working tree refutes is stale."""
    if domain not in (*DOMAINS, "all"):
        raise UsageError(f"The domain is one of {', '.join(DOMAINS)} or all, not {domain!r}.")
    check_choice("status", status, STATUSES)
    with reading.opened() as db:
        rows = _checked_instincts(db, project, domain)
    rows.sort(key=lambda row: STATUSES.index(row["status"]))
    return [row for row in rows if status in (None, row["status"])][:limit]


def _checked_instincts(db: sqlite3.Connection, project: str | None, domain: str) -> list[Json]:
    rows = db.execute(
        f"""{INSTINCT_SELECT} WHERE :domain IN ('all', domain) AND {_IN_PROJECT}
            ORDER BY confidence DESC, at DESC, instincts.id""",
        {"domain": domain, "project": select_project(db, project)},
    )
    return verdicts.checked(db, [timed(row) for row in rows], project)
