"""The one stack of a project's tasks and topics. The caller holds a transaction."""

import sqlite3

from cms.memory import records, stating
from cms.memory.limits import tidy
from cms.memory.records import BLOCKED, CURRENT, DONE, OPEN, PARKED, Memory, Task
from cms.memory.stating import Act

INTERRUPTED = "interrupted"
_RANK = {CURRENT: 0, BLOCKED: 1, PARKED: 1, OPEN: 2, DONE: 3}


def task_of(memory: Memory) -> Task:
    assert memory.task  # `tidy` gives every memory of that kind one
    return memory.task


def stack(db: sqlite3.Connection, project: int, now: int) -> list[Memory]:
    """From the top: the current one, those set aside (the latest first), those not begun."""
    active = records.select(db, "project = ? AND kind = 'task' AND status = 'active'", project)
    found = [memory for memory in active if not memory.has_expired(now)]
    found.sort(key=lambda m: (_RANK[task_of(m).state], -task_of(m).moved_at))
    return found


def current(db: sqlite3.Connection, project: int, now: int) -> Memory | None:
    top = stack(db, project, now)[:1]
    return top[0] if top and task_of(top[0]).state == CURRENT else None


def settle(db: sqlite3.Connection, project: int, act: Act) -> None:
    """An import or a merge can bring a second current task. The one worked on last stays so."""
    for memory in stack(db, project, act.now)[1:]:
        if task_of(memory).state == CURRENT:
            move(db, memory, PARKED, act, INTERRUPTED)


def take_up(db: sqlite3.Connection, memory: Memory, act: Act) -> Memory | None:
    """Make it the current one, new or not. The result is the one that it interrupts."""
    rivals = "project = ? AND kind = 'task' AND status = 'active' AND id != ?"
    rivals += f" AND task ->> 'state' = '{CURRENT}' ORDER BY task ->> 'moved_at' DESC"
    interrupted = list(records.select(db, rivals, memory.project, memory.id))
    for other in interrupted:
        move(db, other, PARKED, act, INTERRUPTED)
    task_of(memory).blocker = ""
    if records.load(db, memory.id):
        memory.status, memory.reason = "active", ""
        move(db, memory, CURRENT, act, "resumed")
    else:
        task_of(memory).state, task_of(memory).moved_at = CURRENT, act.now
        stating.state(db, memory, act)
    return next(iter(interrupted), None)


def move(db: sqlite3.Connection, memory: Memory, state: str, act: Act, what: str = "") -> None:
    task = task_of(memory)
    task.state, task.moved_at, task.returned = state, act.now, what == "returned to"
    stating.revise(db, tidy(memory), act, what or state)


def finish(
    db: sqlite3.Connection, memory: Memory, act: Act, why: str = "it is done"
) -> Memory | None:
    """The result is the task that it had interrupted, which is now the current one again."""
    was_on_top = task_of(memory).state in (CURRENT, BLOCKED)
    memory.status, memory.reason, task_of(memory).blocker = "retired", why, ""
    move(db, memory, DONE, act)
    left = stack(db, memory.project, act.now) if was_on_top else []
    if any(task_of(each).state == CURRENT for each in left):
        return None
    if beneath := next(filter(_was_interrupted, left), None):
        move(db, beneath, CURRENT, act, "returned to")
    return beneath


def _was_interrupted(memory: Memory) -> bool:
    """One that was parked on purpose stays parked."""
    moves = [change.what for change in memory.history if change.what in (INTERRUPTED, PARKED)]
    return task_of(memory).state == PARKED and moves[-1:] == [INTERRUPTED]


def note_step(task: Task, step: str) -> None:
    """A step that is worded like a next action or a phase completes it."""
    done = records.fingerprint(step)
    task.steps.append(step)
    task.next = [action for action in task.next if records.fingerprint(action) != done]
    for phase in task.phases:
        phase.done |= records.fingerprint(phase.title) == done
