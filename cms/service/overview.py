"""The state of the store and of the hook, in numbers."""

import os
from pathlib import Path

from cms import clock, paths
from cms.context import telemetry as hook_telemetry
from cms.service.scope import Json, select_project
from cms.store import database

_COUNTS = {
    "sessions": "count(*) FROM sessions WHERE ended_at IS NOT NULL AND",
    "commands": "count(DISTINCT key) FROM runs WHERE",
    "runs": "count(*) FROM runs WHERE",
    "failed_runs": "count(*) FROM runs WHERE outcome = 'failed' AND",
    "tool_calls": "count(*) FROM calls JOIN origins ON origins.n = origin WHERE",
    "observations": """count(*) FROM observations JOIN origins ON origins.n = origin
                       WHERE kind NOT IN ('interruption', 'compaction', 'injection') AND""",
    "instincts": "count(*) FROM instincts WHERE",
    "active_instincts": "count(*) FROM instincts WHERE status = 'active' AND",
    "projects": "count(DISTINCT project) FROM origins WHERE",
}
_IN_PROJECT = "(:project IS NULL OR project = :project)"
BUSIEST_PROJECTS = 5


def status(*, project: str | None = None) -> Json:
    with database.opened() as db:
        db.execute("BEGIN")
        scope = {"project": select_project(db, project)}
        counts = {
            name: db.execute(f"SELECT {query} {_IN_PROJECT}", scope).fetchone()[0]
            for name, query in _COUNTS.items()
        }
        busiest = db.execute(
            f"""SELECT path, count(*) AS sessions
                FROM sessions JOIN projects ON projects.n = project
                WHERE {_IN_PROJECT} GROUP BY project ORDER BY 2 DESC, 1 LIMIT {BUSIEST_PROJECTS}""",
            scope,
        ).fetchall()
        files, skipped = db.execute(
            "SELECT count(nullif(offset, 0)), total(skipped_lines) FROM indexed_files"
        ).fetchone()
        synced_at = database.meta(db, "synced_at")
    return counts | {
        "busiest_projects": [dict(row) for row in busiest],
        "files": files,
        "skipped_lines": int(skipped),
        "last_sync": clock.iso(synced_at) if synced_at else None,
        "folder": paths.data_folder(),
        "size_bytes": _folder_size(),
        "telemetry": hook_telemetry.summarise(clock.now() - clock.DAY, scope["project"]),
    }


def telemetry(*, hours: float = 24, project: str | None = None) -> Json:
    chosen = None
    if project is not None:
        with database.opened() as db:
            chosen = select_project(db, project) or -1  # the log has 0 for "none known"
    since = clock.now() - int(min(hours, 1e6) * clock.HOUR)
    return {"hours": hours} | hook_telemetry.summarise(since, chosen)


def _folder_size() -> int:
    size = 0
    for path in Path(paths.data_folder()).rglob("*"):
        try:
            size += os.path.getsize(path) if path.is_file() else 0
        except FileNotFoundError:
            continue  # a running sync removed it
    return size
