"""The hook's figures over time, and the failures that come back most."""

import sqlite3
from collections import defaultdict

from cms import clock, settings
from cms.context import hints, offers, telemetry
from cms.context.reactions import remedy_among
from cms.patterns.troubles import cause
from cms.patterns.wording import error_excerpt
from cms.service import overview, reading, verdicts
from cms.service.scope import Json, select_project
from cms.text import triggers
from cms.text.signatures import signature, signatures

MOST_PERIODS = 48
FAILURES_READ = 2000  # the latest ones
_MINUTE = 60 * clock.SECOND
_LENGTHS = (2 * _MINUTE, clock.HOUR, 6 * clock.HOUR, clock.DAY, 7 * clock.DAY)


def trends(*, hours: float = 24, project: str | None = None, utc_offset: int = 0) -> Json:
    """Its `periods` begin on the full hour or day, `utc_offset` minutes east of Greenwich."""
    now = clock.now()
    since = now - int(hours * clock.HOUR)
    length = next((n for n in _LENGTHS if (now - since) / n <= MOST_PERIODS), _LENGTHS[-1])
    first = since - (since + utc_offset * _MINUTE) % length
    with reading.opened() as db:
        chosen = overview.logged_project(db, project)
        use = offers.use_by(db, f"(at - {first}) / {length}", since, chosen)
    requests = defaultdict(list)
    for logged in telemetry.requests(since, chosen):
        requests[(logged[0] - first) // length].append(logged)
    periods = [
        {"time": clock.iso(start)}
        | telemetry.summed(requests[n])
        | {name: use.get(str(n), {}).get(name, 0) for name in ("used", "ignored")}
        for n, start in enumerate(range(first, now + 1, length))
    ]
    about = {"budget_ms": settings.load().budget_ms, "period_minutes": length // _MINUTE}
    return overview.telemetry(hours=hours, project=project) | about | {"periods": periods}


def repeated_failures(*, project: str | None = None, limit: int = 10) -> list[Json]:
    """Errors that several sessions met, most sessions first, each with today's fix if one holds."""
    alike = defaultdict(list)
    with reading.opened() as db:
        for run in db.execute(
            """SELECT runs.id, at, command, status, unpacked(output) AS output, project, session,
                      (SELECT path FROM projects WHERE n = project) AS folder
               FROM runs WHERE n IN (SELECT n FROM runs WHERE outcome = 'failed'
                   AND (?1 IS NULL OR project = ?1) ORDER BY at DESC LIMIT ?2) ORDER BY at DESC""",
            (select_project(db, project), FAILURES_READ),
        ).fetchall():
            if line := cause(run["output"]):
                alike[run["project"], signature(line)].append(run)
        counted = [(len({run["session"] for run in runs}), runs) for runs in alike.values()]
        counted.sort(key=lambda pair: (-pair[0], -len(pair[1])))
        return [_failure(db, runs, sessions) for sessions, runs in counted[:limit] if sessions > 1]


def _failure(db: sqlite3.Connection, runs: list[sqlite3.Row], sessions: int) -> Json:
    latest = runs[0]
    events = list(map(triggers.on_error, signatures(latest["output"])))
    known = hints.triggered(db, latest["project"] or 0, events)
    hint = remedy_among(known, latest["command"], latest["status"] != "ok")
    fix = {"id": hint.id, "text": hint.line, "status": "active"} if hint else None
    return {
        "error": error_excerpt(cause(latest["output"])),
        "command": latest["command"][:200],
        "run": latest["id"],
        "project": latest["folder"],
        "time": clock.iso(latest["at"]),
        "sessions": sessions,
        "runs": len(runs),
        "fix": fix if fix and verdicts.checked(db, [fix])[0]["status"] == "active" else None,
    }
