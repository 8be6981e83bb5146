"""The lasting record of what the hook injected, and the sums over it."""

import sqlite3

import orjson

from cms import clock
from cms.beliefs.lifecycle import APPLIED
from cms.context.telemetry import FILE_SEPARATOR
from cms.store import journal
from cms.store.database import meta, set_meta
from cms.sync.ledger import touch_sessions

OVERLAP = 60 * clock.SECOND  # hooks that run at once may log out of order
_TOTALS = ("offered", "used", "ignored", "passed", "failed", "used_share")


def take_offers(db: sqlite3.Connection) -> None:
    """Move the hook's log into the store, where it lasts."""
    # A clock that was set back must not hide new lines.
    if meta(db, "offers_read") > (now := clock.now()):
        set_meta(db, "offers_read", 0)
    since = meta(db, "offers_read") - OVERLAP
    sessions = set()
    for at, session, key, event, project, domain, chars, command, files in journal.read(
        "offers", since, 8
    ):
        if project.isdecimal() and chars.isdecimal():
            paths = orjson.dumps(files.split(FILE_SEPARATOR) if files else []).decode()
            result = "pending" if command or files else "unmeasured"
            row = (session, at, key, event, project, domain, chars, command, paths, result)
            if db.execute(
                "INSERT OR IGNORE INTO offers VALUES (?,?,?,?,?,?,?,?,?,?)", row
            ).rowcount:
                sessions.add(session)
                set_meta(db, "offers_read", min(int(at), now))
    known = "SELECT n FROM sessions WHERE id = ?"
    touch_sessions(db, [row["n"] for id in sessions for row in db.execute(known, (id,))])


def summarise(db: sqlite3.Connection, since: int, project: int | None) -> dict[str, object]:
    whole = use_by(db, "''", since, project).get("", {})
    totals: dict[str, object] = {name: whole.get(name, 0) for name in _TOTALS}
    return totals | {f"by_{name}": use_by(db, name, since, project) for name in ("event", "domain")}


def use_by(
    db: sqlite3.Connection, expression: str, since: int, project: int | None
) -> dict[str, dict[str, float]]:
    """For each value of an SQL expression over the offers."""
    rows = db.execute(
        f"""SELECT {expression} AS name, count(*) AS offered, sum(chars) AS chars,
                   sum(result IN {APPLIED}) AS used, sum(result = 'ignored') AS ignored,
                   sum(result = 'passed') AS passed, sum(result = 'failed') AS failed
            FROM offers WHERE at >= :since AND (:project IS NULL OR project = :project)
            GROUP BY 1 ORDER BY 3 DESC""",
        {"since": since, "project": project},
    )
    return {str(row["name"]): _with_share(dict(row)) for row in rows}


def _with_share(row: dict[str, float]) -> dict[str, float]:
    del row["name"]
    judged = row["used"] + row["ignored"]
    return row | {"used_share": round(row["used"] / judged, 3) if judged else 0.0}
