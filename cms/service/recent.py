"""Where a project stands: what was done last, what was decided, and what is in the way."""

from cms import clock, paths
from cms.errors import no_project
from cms.memory.records import BLOCKED, SLOTS
from cms.service import projects, reading
from cms.service.memory import browsing, stacking
from cms.service.memory.access import home_of
from cms.service.scope import Json, row_limit

MAX_TASKS = 200


def project_state(*, project: str | None = None, limit: int = 5) -> Json:
    """`limit` is for each list but `blockers`. The latest come first, and tasks as stacked."""
    with reading.opened() as db:
        home = home_of(db, project)
        if not (home.project or home.root):
            raise no_project(paths.absolute(project or "."))
        about = projects.described(db, home)
        sessions = db.execute(
            """SELECT id, title, asked, ending, branch, client, ended_at FROM sessions
               WHERE project = ? AND ended_at IS NOT NULL ORDER BY ended_at DESC LIMIT ?""",
            (home.project, row_limit(limit)),
        ).fetchall()

    def latest(kind: str) -> list[Json]:
        found = browsing.memories(kind=kind, project=project, limit=limit + len(SLOTS))
        return [memory for memory in found if not memory["slot"]][:limit]

    tasks = stacking.listed(project=project, limit=MAX_TASKS)
    summaries = sorted(latest("work_session") + latest("summary"), key=lambda m: m["time"])
    return {
        "project": about["path"],
        **{slot: about[slot] for slot in SLOTS},
        "blockers": [task for task in tasks if task["state"] == BLOCKED],
        "tasks": [task for task in tasks if task["state"] != BLOCKED][:limit],
        "summaries": summaries[::-1][:limit],
        "decisions": latest("decision"),
        "risks": latest("risk"),
        "sessions": [dict(row) | {"time": clock.iso(row["ended_at"])} for row in sessions],
    }
