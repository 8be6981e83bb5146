"""What happened to a file and why, from its lifeline, git and the sessions."""

import sqlite3
from functools import cache, partial

from cms import clock
from cms.code.history import commits
from cms.code.history.events import Chronicle, Event
from cms.code.history.lifelines import CREATED, EDITED
from cms.service.scope import Json, row_limit
from cms.service.sessions import TITLE
from cms.store.checkouts import is_within, project_path
from cms.text.clean import clean
from cms.text.strings import one_line

REQUEST_CAP = 200
TELLING_CHARS = 25  # a shorter prompt ("yes, go on") says little of why
# How long before an index a session's call may have made the change that the index saw.
CAUSE_WINDOW = clock.DAY


def events_of(chronicle: Chronicle, root: str, names: list[str], limit: int) -> list[Json]:
    """Newest first. `names` are all of the file's, the present one first."""
    stored = chronicle.events(chronicle.id_of(names[0]))
    logs = (commits.commits_of(root, name, row_limit(limit)) for name in names if root)
    logged = [
        e._replace(reason=clean(e.reason, commits.REASON_CAP)) for e in next(filter(None, logs), [])
    ]
    # Stored commits may be those of another branch, so they only stand in for git.
    events = [event for event in stored if not (event.commit and logged)] + logged
    listed = []
    for event in sorted(events, key=lambda event: event.at, reverse=True):
        session, reason = None, event.reason
        if not reason and not event.commit:
            if any(_tells_more(later, event) for later in events):
                continue
            session, reason = _cause(chronicle.db, chronicle.project, event)
        listed.append(
            {
                "event": event.event,
                "path": event.path,
                "from": event.former or None,
                "reason": reason or None,
                "commit": event.commit or None,
                "lease": event.lease or None,
                "session": session,
                "time": clock.iso(event.at),
            }
        )
    return listed[:limit]


def _tells_more(commit: Event, seen: Event) -> bool:
    """Whether it is the commit of a change that an index had only seen."""
    same = commit.event == seen.event or (seen.event, commit.event) == (EDITED, CREATED)
    return bool(commit.commit) and same and commit.at // clock.SECOND >= seen.at // clock.SECOND


def _cause(db: sqlite3.Connection, project: int, event: Event) -> tuple[str | None, str]:
    """The session that last edited the file, or named it in a command, and its request."""
    names = [event.path, event.former or event.path]
    calls = db.execute(
        """SELECT session, sessions.id, at, target, cwd, root, text FROM origins
           JOIN calls ON origin = origins.n LEFT JOIN commands ON key = command
           JOIN sessions ON sessions.n = session
           WHERE origins.project = ?1 AND last_at >= ?2 AND at BETWEEN ?2 AND ?3
           AND action IN ('edit', 'run') AND status = 'ok' ORDER BY at DESC""",
        (project, event.at - CAUSE_WINDOW, event.at),
    )
    for call in calls:
        if call["text"] is None:
            caused = event.event in (CREATED, EDITED) and _path_of(call) in names
        else:
            caused = _changes(call["text"], names[1].rpartition("/")[2])
        if caused:
            return call["id"], request_before(db, call["session"], call["at"])
    return None, ""


def _changes(command: str, name: str) -> bool:
    if name not in command:
        return False
    from cms.text.effects import changes
    from cms.text.shell import split

    return any(
        name in f"{step.text} {step.redirects}" and (changes(step) or {"mv", "rm"} & {*step.words})
        for step in split(command)
        if step.words[:2] not in (("git", "add"), ("git", "commit"))
    )


def _path_of(call: sqlite3.Row) -> str:
    return project_path(call["target"], call["cwd"], call["root"])


def sessions_of(db: sqlite3.Connection, project: int, names: list[str], limit: int) -> list[Json]:
    """Those that edited it, or anything in it, newest first, each with the request behind that."""
    edits = db.execute(
        """SELECT id, session, at, target, cwd, root FROM origins JOIN calls ON origin = origins.n
           WHERE project = ? AND action = 'edit' AND status = 'ok' ORDER BY at DESC""",
        (project,),
    )
    times: dict[int, list[int]] = {}
    first_edits: dict[int, str] = {}

    @cache
    def is_meant(target: str, cwd: str, root: str) -> bool:
        return any(map(partial(is_within, project_path(target, cwd, root)), names))

    for id, session, at, *place in edits:
        if is_meant(*place):
            times.setdefault(session, []).append(at)
            first_edits[session] = id
    query = f"SELECT id, {TITLE} AS title, branch FROM sessions WHERE n = ?"
    return [
        dict(db.execute(query, (n,)).fetchone())
        | {"request": request_before(db, n, at[-1]), "edits": len(at), "time": clock.iso(at[0])}
        | {"entry": first_edits[n]}
        for n, at in list(times.items())[:limit]
    ]


def request_before(db: sqlite3.Connection, session: int, at: int) -> str:
    row = db.execute(
        f"""SELECT unpacked(text) FROM origins JOIN observations ON origin = origins.n
            WHERE session = ? AND agent = '' AND kind = 'prompt' AND at <= ?
            ORDER BY length(text) >= {TELLING_CHARS} DESC, at DESC LIMIT 1""",
        (session, at),
    ).fetchone()
    return one_line(row[0], REQUEST_CAP) if row else ""
