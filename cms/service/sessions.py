"""List sessions, each with its sums."""

import sqlite3

from cms import clock
from cms.service import reading
from cms.service.clients import select_client
from cms.service.scope import Json, moment, row_limit, select_project

MAX_BRANCHES = 200

# What a session goes by, in SQL. The second is for where it has no other words beside it.
TITLE = "iif(title != '', title, asked)"
TITLE_OR_ENDING = "iif(title != '', title, iif(asked != '', asked, ending))"

_SELECT = f"""
    SELECT sessions.n, sessions.id, path AS project, branch, client, asked, ending, changed,
           {TITLE_OR_ENDING} AS title,
           coalesce(started_at, opened_at) AS started, coalesce(ended_at, opened_at) AS ended
    FROM sessions LEFT JOIN projects ON projects.n = project"""
_OWN = "SELECT n FROM origins WHERE session = :n"
_SUMS = f"""SELECT (SELECT count(*) FROM observations
                    WHERE origin IN ({_OWN}) AND kind = 'prompt') AS prompts,
                   count(command) AS commands,
                   count(command) FILTER (WHERE outcome = 'failed') AS failed,
                   count(*) FILTER (WHERE action = 'edit') AS edits
            FROM calls WHERE origin IN ({_OWN})"""


def latest(
    *,
    project: str | None = None,
    limit: int = 20,
    offset: int = 0,
    since: str | None = None,
    failed: bool = False,
    branch: str | None = None,
    agent: str | None = None,
) -> list[Json]:
    """The last to end comes first. `failed` selects those in which a command failed."""
    with reading.opened() as db:
        rows = db.execute(
            f"""{_SELECT} WHERE ended_at >= :since AND (:project IS NULL OR project = :project)
                AND (:client IS NULL OR client = :client)
                AND (:branch IS NULL
                     OR sessions.n IN (SELECT session FROM origins WHERE branch = :branch))
                AND (NOT :failed OR EXISTS
                     (SELECT 1 FROM runs WHERE session = sessions.n AND outcome = 'failed'))
                ORDER BY ended_at DESC, sessions.id LIMIT :limit OFFSET :offset""",
            {
                "project": select_project(db, project),
                "client": select_client(db, agent),
                "branch": branch,
                "since": max(moment(since, clock.now()) or 0, 0),
                "failed": failed,
                "limit": row_limit(limit),
                "offset": offset,
            },
        )
        return [_summed(db, row) for row in rows.fetchall()]


def described(db: sqlite3.Connection, n: int) -> Json:
    return _summed(db, db.execute(f"{_SELECT} WHERE sessions.n = ?", (n,)).fetchone())


def filter_choices(*, project: str | None = None) -> Json:
    """The agents and branches that have sessions, the latest in use first."""
    with reading.opened() as db:
        chosen = select_project(db, project), MAX_BRANCHES

        def values(column: str, table: str, time: str) -> list[str]:
            query = f"""SELECT {column} FROM {table} WHERE (?1 IS NULL OR project = ?1)
                        AND {column} != '' GROUP BY 1 ORDER BY max({time}) DESC LIMIT ?2"""
            return [value for (value,) in db.execute(query, chosen)]

        return {
            "agents": values("client", "sessions", "ended_at"),
            "branches": values("branch", "origins", "last_at"),
        }


def _summed(db: sqlite3.Connection, row: sqlite3.Row) -> Json:
    fields = dict(row)
    sums = dict(db.execute(_SUMS, {"n": fields.pop("n")}).fetchone())
    times = {name: clock.iso(row[name]) for name in ("started", "ended")}
    return fields | times | {"changed": row["changed"].splitlines()} | sums
