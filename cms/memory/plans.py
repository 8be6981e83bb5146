"""Put the plans that a user approved in a transcript on the task stack, and take them off again."""

import sqlite3

from cms.memory import records, tasks
from cms.memory.records import AGENT, Memory
from cms.memory.stating import Act
from cms.store.ids import stable_id

CONFIDENCE = 0.8
LATER_SESSIONS = 3  # after this many that changed files, work has moved on
_HANDED_OVER = "Implement the following plan:"  # how the client opens a session for a plan


def pick_up(db: sqlite3.Connection, sessions: list[int], now: int) -> None:
    """From these sessions, which have changed. The caller holds a transaction."""
    approved = sorted((row for n in sessions for row in _approved(db, n)), key=lambda r: r["at"])
    if approved:
        _store(db, approved)
    picked = "kind = 'task' AND status = 'active' AND source GLOB 'plan:*'"
    for memory in records.select(db, f"project IN (SELECT n FROM projects) AND {picked}"):
        if memory.is_bare_plan and (ending := _ending(db, memory)):
            tasks.finish(db, memory, Act(min(ending[0], now)), ending[1])


def _store(db: sqlite3.Connection, approved: list[sqlite3.Row]) -> None:
    from cms.memory.forgotten import Forgotten
    from cms.memory.outlines import read_plan

    forgotten = Forgotten(db)
    for row in approved:
        if known := records.load(db, id := stable_id("plan", row["id"])):
            if known.project != row["project"] and known.is_bare_plan:
                known.project = row["project"]
                records.save(db, known)
            continue
        title, task = read_plan(row["text"])
        memory = Memory(id, row["project"], "task", title, task=task, source=f"plan:{row['id']}")
        memory.stated_by, memory.confidence, memory.evidence = AGENT, CONFIDENCE, [row["id"]]
        memory.created_at = memory.at = task.moved_at = row["at"]
        if title and not forgotten.bars(memory):
            records.save(db, memory)


def _approved(db: sqlite3.Connection, session: int) -> list[sqlite3.Row]:
    own = "origins JOIN {} ON origin = origins.n WHERE session = ? AND agent = '' AND project"
    plans = db.execute(
        f"""SELECT id, at, project, unpacked(text) AS text
            FROM {own.format("observations")} AND kind = 'plan'""",
        (session,),
    ).fetchall()
    exits = f"SELECT call_id FROM {own.format('calls')} AND tool = 'ExitPlanMode' AND status = 'ok'"
    accepted = {stable_id(row[0], "plan") for row in db.execute(exits, (session,))} if plans else ()
    return [row for row in plans if row["id"] in accepted or row["text"].startswith(_HANDED_OVER)]


def _ending(db: sqlite3.Connection, memory: Memory) -> tuple[int, str] | None:
    """When and why it ceased to be open, if it has. No transcript says so outright."""
    session = """SELECT session FROM observations JOIN origins ON origins.n = origin
                 WHERE id = :plan"""
    own = f"origins JOIN calls ON origin = origins.n WHERE session = ({session})"
    endings = {
        "its session committed the work": f"""
            SELECT min(at) FROM runs WHERE session = ({session}) AND outcome = 'passed'
            AND command LIKE '%git commit%'
            AND at > (SELECT min(at) FROM {own} AND action = 'edit' AND at > :at)""",
        "a later plan took its place": f"""
            SELECT min(created_at) FROM memories WHERE project = :project AND kind = 'task'
            AND created_at > :at AND source IN (SELECT 'plan:' || id FROM origins
                JOIN observations ON origin = origins.n WHERE session = ({session}))""",
        "it was approved again": """
            SELECT min(other.created_at) FROM memories AS other JOIN memories AS own USING
                (fingerprint, project, kind) WHERE own.id = :id AND other.source GLOB 'plan:*'
            AND (other.created_at, other.id) > (own.created_at, own.id)""",
        "work has moved on": f"""
            SELECT started_at FROM sessions WHERE project = :project AND changed != ''
            AND started_at > (SELECT ended_at FROM sessions WHERE n = ({session}))
            ORDER BY started_at LIMIT 1 OFFSET {LATER_SESSIONS - 1}""",
    }
    values = {"plan": memory.source[5:], "at": memory.created_at, "project": memory.project}
    values["id"] = memory.id
    for why, query in endings.items():
        if (row := db.execute(query, values).fetchone()) and row[0]:
            return row[0], why
    return None
