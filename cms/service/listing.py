"""Lists of what the store holds: runs and instincts."""

from cms import clock
from cms.beliefs.lifecycle import DOMAINS, STATUSES
from cms.errors import UsageError
from cms.service import reading
from cms.service.scope import Json, moment, row_limit, select_project

RUN_COLUMNS = """runs.id, call_id, command, outcome, sessions.id AS session, path AS project,
                 description, cwd, runs.branch, agent, exit_code, at"""
RUN_TABLES = """runs JOIN sessions ON sessions.n = runs.session
                LEFT JOIN projects ON projects.n = runs.project"""
INSTINCT_SELECT = """SELECT instincts.id, domain, text, confidence, status, sessions, at, kind,
                            reason, decision, superseded_by, path AS project
                     FROM instincts LEFT JOIN projects ON projects.n = project"""
_IN_PROJECT = "(:project IS NULL OR project IN (:project, 0))"  # 0 is every project
_BY_STATUS = f"instr('{' '.join(STATUSES)}', status)"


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
) -> list[Json]:
    """Shell runs, newest first."""
    with reading.opened() as db:
        rows = db.execute(
            f"""SELECT {RUN_COLUMNS} FROM {RUN_TABLES}
                WHERE (:project IS NULL OR runs.project = :project)
                AND (:branch IS NULL OR runs.branch = :branch)
                AND (:session IS NULL OR instr(sessions.id, :session) = 1)
                AND at >= :since AND (NOT :failed OR outcome = 'failed')
                ORDER BY at DESC, runs.id LIMIT :limit""",
            {
                "project": select_project(db, project),
                "branch": branch,
                "session": session,
                "since": moment(since, clock.now()) or 0,
                "failed": failed,
                "limit": row_limit(limit),
            },
        )
        return [timed(row) for row in rows]


def instinct_domains(*, project: str | None = None) -> list[Json]:
    """The domains that have instincts, fullest first."""
    with reading.opened() as db:
        rows = db.execute(
            f"""SELECT domain, count(*) AS count, sum(status = 'active') AS active,
                       sum(status = 'candidate') AS candidates,
                       sum(status = 'quarantined') AS quarantined
                FROM instincts WHERE {_IN_PROJECT}
                GROUP BY domain ORDER BY active DESC, count DESC, domain""",
            {"project": select_project(db, project)},
        )
        return [dict(row) for row in rows]


def instincts(
    domain: str = "all", *, project: str | None = None, limit: int = 50, status: str | None = None
) -> list[Json]:
    """Active ones first, then by confidence."""
    if domain not in (*DOMAINS, "all"):
        raise UsageError(f"The domain is one of {', '.join(DOMAINS)} or all, not {domain!r}.")
    if status not in (*STATUSES, None):
        raise UsageError(f"The status is one of {', '.join(STATUSES)}, not {status!r}.")
    with reading.opened() as db:
        rows = db.execute(
            f"""{INSTINCT_SELECT}
                WHERE :domain IN ('all', domain) AND coalesce(:status = status, true)
                AND {_IN_PROJECT}
                ORDER BY {_BY_STATUS}, confidence DESC, at DESC, instincts.id LIMIT :limit""",
            {
                "domain": domain,
                "status": status,
                "project": select_project(db, project),
                "limit": row_limit(limit),
            },
        )
        return [timed(row) for row in rows]
