"""Show and list projects, and set one's objective and summary."""

import os
import sqlite3

from cms import clock, paths
from cms.errors import CmsError, UsageError
from cms.memory import records, stating
from cms.memory.limits import tidy
from cms.memory.records import SLOTS, Memory
from cms.service import beside, reading
from cms.service.admission.projects import own_home
from cms.service.memory import views
from cms.service.memory.access import Home, acting, home_of, project_home, writing
from cms.service.memory.remembering import prepare_tree
from cms.service.scope import Json, row_limit
from cms.store import database
from cms.store.checkouts import find_checkout

_COUNTS = {
    "sessions": "sessions WHERE ended_at IS NOT NULL",
    "instincts": "instincts WHERE status = 'active'",
    "memories": "memories WHERE status = 'active'",
    "candidates": "memories WHERE status = 'candidate'",
}


def show(project: str | None = None) -> Json:
    """Of a folder that cms does not know yet, `id` is null."""
    with reading.opened() as db:
        home = home_of(db, project)
        if not (home.project or home.root):
            folder = paths.absolute(project or ".")
            raise CmsError(f"{folder} is no project. `cms project list` has those that cms knows.")
        found = described(db, home)
    return found | {"existing_memory": beside.survey([home.root] * bool(home.root))}


def list_projects(*, limit: int = 50) -> list[Json]:
    """The latest in use first."""
    with reading.opened() as db:
        rows = db.execute(
            """SELECT n FROM projects ORDER BY max(
                   coalesce((SELECT max(ended_at) FROM sessions WHERE project = projects.n), 0),
                   coalesce((SELECT max(at) FROM memories WHERE project = projects.n), 0)
               ) DESC, path LIMIT ?""",
            (row_limit(limit),),
        )
        return [described(db, Home(n, "")) for (n,) in rows.fetchall()]


def current() -> Json | None:
    """That of the current folder, if cms knows it or it is a repository."""
    with reading.opened() as db:
        return described(db, home) if (home := own_home(db)) else None


def current_folder() -> str | None:
    """The current folder, if it has a project in that sense."""
    with reading.opened() as db:
        return paths.absolute(".") if own_home(db) else None


def described(db: sqlite3.Connection, home: Home) -> Json:
    n = home.project or -1  # 0 would select the user's own
    row = db.execute("SELECT id, path FROM projects WHERE n = ?", (n,)).fetchone()
    id, path = row or (None, home.root)
    known = db.execute("SELECT kind, value FROM project_aliases WHERE project = ?", (n,)).fetchall()
    checkout = find_checkout(path) if os.path.isdir(path) else None
    remotes = [checkout.remote()] if checkout else [v for kind, v in known if kind == "remote"]
    folders = {value for kind, value in known if kind in ("checkout", "tree", "folder", "stated")}
    (last,) = db.execute("SELECT max(ended_at) FROM sessions WHERE project = ?", (n,)).fetchone()
    counts = {
        name: db.execute(f"SELECT count(*) FROM {rows} AND project = ?", (n,)).fetchone()[0]
        for name, rows in _COUNTS.items()
    }
    return {
        "id": id,
        "name": path.rpartition("/")[2] or path,
        "path": path,
        "on_disk": os.path.isdir(path),
        "remote": next(filter(None, remotes), None),
        "checkouts": sorted(folders or {path}),
        **counts,
        "last_session": clock.iso(last) if last else None,
        **{slot: next((each.text for each in in_slot(db, n, slot)), None) for slot in SLOTS},
    }


def in_slot(db: sqlite3.Connection, project: int, slot: str) -> list[Memory]:
    """The latest first. There is one at most, except after an import."""
    held = "project = ? AND kind = 'summary' AND status = 'active' AND slot = ? ORDER BY at DESC"
    found = records.select(db, held, project, slot)
    return [memory for memory in found if not memory.has_expired(clock.now())]


def set_purpose(
    *, objective: str | None = None, summary: str | None = None, project: str | None = None
) -> Json:
    """An empty text clears one. `changes` has the memories that were stated or retired."""
    if objective is None and summary is None:
        raise UsageError("Give --objective TEXT, --summary TEXT, or both.")
    act, given = acting(), dict(zip(SLOTS, (objective, summary), strict=True))
    with database.opened() as db:
        home = project_home(db, project)
        drafts = {
            slot: tidy(stating.draft(act, home.project, "summary", text))
            for slot, text in given.items()
            if text and text.strip()
        }
        for slot, draft in drafts.items():
            draft.slot = slot
        prepare_tree(db, home, list(drafts.values()))
        changes = []
        with writing(db):
            for slot in (slot for slot, text in given.items() if text is not None):
                changes += _fill(db, in_slot(db, home.project, slot), drafts.get(slot), act)
        return described(db, home) | {"changes": views.shown(db, changes, home.root)}


def _fill(
    db: sqlite3.Connection, held: list[Memory], draft: Memory | None, act: stating.Act
) -> list[Memory]:
    if draft is None:
        for memory in held:
            stating.refuse_an_agent(memory, act, "clear")
        return [stating.retire(db, memory, act, "it was cleared") for memory in held]
    others = sorted(
        (m for m in held if m.text != draft.text), key=lambda m: not m.is_a_persons_word
    )
    draft.replaces = others[0].id if others else ""
    return [stating.state(db, draft, act)]
