"""What has happened to a project's files: commits, agents' edits, and changes seen or announced."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cache

from cms import clock
from cms.code.history import commits
from cms.code.history.events import Event
from cms.code.history.lifelines import CREATED, EDITED
from cms.service.admission.files import ROOT, inside
from cms.service.code.file_history import REQUEST_CAP, request_before
from cms.service.code_view.visits import Visit, visiting
from cms.service.scope import Json
from cms.service.sessions import TITLE
from cms.store.checkouts import is_outside, is_within, project_path
from cms.text.clean import clean
from cms.text.strings import one_line

MAX_ENTRIES = 500
MAX_ROWS = 20_000  # of edits, and of events, that are looked at
NAMED_FILES = 12  # of one entry
# A change that the index sees this soon after an agent's edit is that edit.
ECHO = 600 * clock.SECOND


@dataclass
class _Entry:
    kind: str  # commit, session, lease or change
    last: Event
    files: dict[str, Event] = field(default_factory=dict)
    session: int = 0
    call: str = ""  # its first edit


def activity(folder: str | None = None, *, project: str | None = None, limit: int) -> list[Json]:
    """Newest first. The files of one commit, request or moment make one entry."""
    folder, limit = inside(folder), min(limit, MAX_ENTRIES)
    with visiting(project, fresh=folder == ROOT) as visit:
        edits = _edits(visit, folder)
        logged = commits.latest(visit.root, folder, limit) if visit.root else []
        # Stored commits may be those of another branch, so they only stand in for git.
        stored = [event for event in _stored(visit, folder) if not (event.commit and logged)]
        found = edits + _grouped([*logged[::-1], *_without_echoes(stored, edits)])
        found.sort(key=lambda entry: entry.last.at, reverse=True)
        return [_described(visit, entry) for entry in found[:limit]]


def _edits(visit: Visit, folder: str) -> list[_Entry]:
    @cache
    def prompts(session: int) -> list[int]:
        query = """SELECT at FROM origins JOIN observations ON origin = origins.n
                   WHERE session = ? AND agent = '' AND kind = 'prompt' ORDER BY at"""
        return [at for (at,) in visit.db.execute(query, (session,))]

    rows = visit.db.execute(
        """SELECT id, session, at, target, cwd, root FROM origins JOIN calls ON origin = origins.n
           WHERE project = ? AND action = 'edit' AND status = 'ok' ORDER BY at DESC LIMIT ?""",
        (visit.project, MAX_ROWS),
    )
    entries: dict[tuple[int, int], _Entry] = {}
    path_of = cache(project_path)
    for id, session, at, *place in rows.fetchall():
        if is_within(path := path_of(*place), folder) and not is_outside(path):
            key, event = (session, bisect_right(prompts(session), at)), Event(at, EDITED, path)
            entry = entries.setdefault(key, _Entry("session", event, session=session))
            entry.files.setdefault(path, event)
            entry.call = id
            if len(entries) > MAX_ENTRIES:
                break
    return list(entries.values())


def _stored(visit: Visit, folder: str) -> list[Event]:
    rows = visit.db.execute(
        """SELECT at, event, path, former, reason, commit_hash, lease FROM file_events
           WHERE project = ? ORDER BY at DESC LIMIT ?""",
        (visit.project, MAX_ROWS),
    )
    events = (Event(*row) for row in rows)
    return [event for event in events if event.is_in(folder)]


def _without_echoes(events: list[Event], edits: list[_Entry]) -> list[Event]:
    times: dict[str, list[int]] = {}
    for entry in edits:
        for path, edit in entry.files.items():
            times.setdefault(path, []).append(edit.at)
    return [
        event
        for event in events
        if event.reason
        or event.event not in (CREATED, EDITED)
        or not any(abs(event.at - at) < ECHO for at in times.get(event.path, ()))
    ]


def _grouped(events: list[Event]) -> list[_Entry]:
    entries: dict[object, _Entry] = {}
    for event in events:
        kind = "commit" if event.commit else "lease" if event.lease else "change"
        key = event.commit or (event.at, event.reason, event.lease)
        entries.setdefault(key, _Entry(kind, event)).files.setdefault(event.path, event)
    return list(entries.values())


def _described(visit: Visit, entry: _Entry) -> Json:
    last, session = entry.last, None
    reason = clean(last.reason, commits.REASON_CAP) if last.commit else last.reason
    if entry.session:
        query = f"SELECT id, {TITLE} FROM sessions WHERE n = ?"
        session, title = visit.db.execute(query, (entry.session,)).fetchone()
        reason = request_before(visit.db, entry.session, last.at) or one_line(title, REQUEST_CAP)
    named = [entry.files[path] for path in sorted(entry.files)[:NAMED_FILES]]
    return {
        "kind": entry.kind,
        "reason": reason or None,
        "files": [{"event": e.event, "path": e.path, "from": e.former or None} for e in named],
        "count": len(entry.files),
        "commit": last.commit or None,
        "lease": last.lease or None,
        "session": session,
        "entry": entry.call or None,
        "time": clock.iso(last.at),
    }
