"""Link items on request, as a job whose status can be read later.

A job holds a lock for as long as it runs. The operating system frees that when the process dies,
which is how a reader knows.
"""

import os
import sqlite3
import threading
from collections import defaultdict
from contextlib import suppress

from cms import clock, paths
from cms.errors import CmsError, NotFound, UsageError
from cms.memory.graph import beliefs, walking
from cms.memory.graph.focus import Focus
from cms.memory.graph.items import item_with_id
from cms.memory.graph.nodes import Node
from cms.memory.records import new_id
from cms.service.graph import describing, linking, terrains
from cms.service.ids import MIN_PREFIX, resolve
from cms.service.memory.access import home_of, is_out_of_reach
from cms.service.scope import ONE_AT_A_TIME, Json, row_limit
from cms.store import database, journal, lock
from cms.store.database import transaction
from cms.text.strings import valid_unicode

KEPT_JOBS = 100
LISTED_ITEMS = 50
_INTERRUPTED = "It was stopped before it was done. What it had not linked is still unlinked."


def contextualize(
    count: int = 1,
    *,
    id: str | None = None,
    project: str | None = None,
    wait: bool = True,
    limit: int = LISTED_ITEMS,
) -> Json:
    """Link the newest unlinked memories, or one item. Without `wait`, a thread does the work."""
    if count < 1:
        raise UsageError(f"The number of items is 1 or more, not {count}.")
    job = new_id()
    with database.opened() as db:
        items = _newest(db, project, count) if id is None else _named(db, id)
        held = lock.wait_for_lock(_lock_name(job))
        try:
            _begin(db, job, items)
        except BaseException:
            _unlock(job, held)
            raise
    if wait:
        _run(job, held, items, project)
    else:
        threading.Thread(target=_run_in_turn, args=(job, held, items, project)).start()
    return status(job, project=project, limit=limit)


def status(job_id: str, *, project: str | None = None, limit: int = LISTED_ITEMS) -> Json:
    """By its id, or the start of that. The links are those that its items have now."""
    job_id = valid_unicode(job_id).strip()
    with database.opened() as db:
        begun = "SELECT id FROM link_jobs WHERE substr(id, 1, length(?1)) = ?1"
        found = db.execute(begun, (job_id,)).fetchall() if len(job_id) >= MIN_PREFIX else []
        if len(found) != 1:
            unknown = f"No job has the id {job_id[:40]!r}. The last {KEPT_JOBS} are kept."
            raise NotFound(unknown, field="job_id")
        _notice_deaths(db)
        job = db.execute("SELECT * FROM link_jobs WHERE id = ?", found[0]).fetchone()
        rows = db.execute(
            """SELECT item, status, error FROM link_job_items WHERE job = ?
               ORDER BY status != 'failed', rowid""",
            (job["id"],),
        ).fetchall()
        items = _items(db, rows[:limit], project)
    errors = [_INTERRUPTED] * (job["status"] == "interrupted") + [row["error"] for row in rows]
    is_failed = job["status"] in ("failed", "interrupted")
    return {
        "job_id": job["id"],
        "status": "failed" if is_failed else job["status"],
        "error": next(filter(None, errors), "`cms doctor` has the cause.") if is_failed else None,
        "started": clock.iso(job["started_at"]),
        "ended": clock.iso(job["ended_at"]) if job["ended_at"] else None,
        "total": len(rows),
        "linked": sum(row["status"] == "linked" for row in rows),
        "items": items,
    }


def _newest(db: sqlite3.Connection, project: str | None, count: int) -> list[str]:
    rows = db.execute(
        """SELECT id FROM memories JOIN link_states ON item = id
           WHERE state != 'linked' AND project IN (0, ?) AND status != 'retired'
           ORDER BY created_at DESC, n DESC LIMIT ?""",
        (home_of(db, project).project, row_limit(count)),
    )
    return [id for (id,) in rows]


def _named(db: sqlite3.Connection, id: str) -> list[str]:
    table, n = resolve(db, id)
    if table not in ("memories", "instincts", "documents", "chunks"):
        raise CmsError(f"{id} is no memory, instinct or document, so it needs no linking.")
    rows = "chunks WHERE document" if table == "documents" else f"{table} WHERE n"
    return [id for (id,) in db.execute(f"SELECT id FROM {rows} = ?", (n,))]


def _begin(db: sqlite3.Connection, job: str, items: list[str]) -> None:
    _notice_deaths(db)
    with transaction(db):
        db.execute("INSERT INTO link_jobs VALUES (?, 'running', ?, 0)", (job, clock.now()))
        waiting = "INSERT INTO link_job_items VALUES (?, ?, 'waiting', '')"
        db.executemany(waiting, [(job, item) for item in items])
        db.execute(
            f"""DELETE FROM link_jobs WHERE status != 'running' AND id NOT IN
                (SELECT id FROM link_jobs ORDER BY started_at DESC LIMIT {KEPT_JOBS})"""
        )


def _run_in_turn(job: str, held: int, items: list[str], folder: str | None) -> None:
    with ONE_AT_A_TIME:
        _run(job, held, items, folder)


def _run(job: str, held: int, items: list[str], folder: str | None) -> None:
    def note(outcomes: linking.Outcomes) -> None:
        db.executemany(
            """UPDATE link_job_items SET status = iif(?1 = '', 'linked', 'failed'), error = ?1
               WHERE job = ?2 AND item = ?3""",
            [(error, job, item) for item, error in outcomes.items()],
        )

    try:
        with database.opened() as db:
            linking.link(db, items, folder=folder, on_batch=note)
            db.execute(
                """UPDATE link_jobs SET ended_at = ?2, status = iif(EXISTS (SELECT 1 FROM
                   link_job_items WHERE job = ?1 AND status = 'failed'), 'failed', 'done')
                   WHERE id = ?1""",
                (job, clock.now()),
            )
    except Exception as error:  # the store itself failed, so the job reads as interrupted
        journal.record_error("linking", error)
        if threading.current_thread() is threading.main_thread():
            raise
    finally:
        _unlock(job, held)


def _lock_name(job: str) -> str:
    return f"job-{job}"


def _unlock(job: str, held: int) -> None:
    os.close(held)
    with suppress(OSError):
        os.remove(paths.state(f"{_lock_name(job)}.lock"))


def _notice_deaths(db: sqlite3.Connection) -> None:
    for (job,) in db.execute("SELECT id FROM link_jobs WHERE status = 'running'").fetchall():
        if (held := lock.try_lock(_lock_name(job))) is not None:
            _unlock(job, held)
            db.execute(
                """UPDATE link_jobs SET status = 'interrupted', ended_at = ?
                   WHERE id = ? AND status = 'running'""",  # it may have ended just now
                (clock.now(), job),
            )


def _items(db: sqlite3.Connection, rows: list[sqlite3.Row], folder: str | None) -> list[Json]:
    listed: list[Json] = []
    projects: dict[int, list[tuple[str, Node, Json]]] = defaultdict(list)
    for item, state, error in rows:
        if not (node := item_with_id(db, item)):
            continue
        shown = describing.described(db, [node])[node]
        shown |= {"id": item, "result": state, "error": error or None, "links": []}
        listed.append(shown)
        if state == "linked":
            projects[describing.project_of(db, node)].append((item, node, shown))
    for project, members in projects.items():
        with suppress(CmsError), terrains.opened(db, project, folder) as terrain:  # if excluded
            for item, node, shown in members:
                found = walking.links_of(terrain, Focus(terrain, node), [beliefs.of_mentions])
                shown["links"] = [
                    {"relation": each.relation, "id": each.target.id, "type": each.target.type}
                    | {"name": each.target.name, "how": each.how}
                    for each in found
                    if each.source == node and each.chunk in ("", item)
                    if not (terrain.tree and is_out_of_reach(terrain.tree.root, each.target.file))
                ]
    return describing.shortened(listed)
