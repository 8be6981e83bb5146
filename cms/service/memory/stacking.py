"""Work with a project's stack of tasks. Each operation answers with the task that it changed."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy

from cms import clock
from cms.errors import CmsError, NotFound, UsageError
from cms.memory import records, stating, tasks
from cms.memory.limits import tidy
from cms.memory.records import BLOCKED, CURRENT, DONE, OPEN, PARKED, Memory, Phase, Task
from cms.memory.tasks import task_of
from cms.memory.wording import title_of
from cms.service.ids import MIN_PREFIX
from cms.service.memory import views
from cms.service.memory.access import acting, home_of, project_home, writing
from cms.service.scope import Json, row_limit
from cms.store import database
from cms.text.strings import valid_unicode


class _Stack:
    def __init__(self, db: sqlite3.Connection, project: int) -> None:
        self.db, self.project, self.act = db, project, acting()
        self.tasks = tasks.stack(db, project, self.act.now)

    def find(self, given: str | None, *states: str) -> Memory:
        """By the start of its id or by words of its title; else the top one in these states."""
        if given is None:
            for memory in self.tasks:
                if task_of(memory).state in states:
                    return memory
            raise CmsError(f"No task is {' or '.join(states)}. See `cms task list`.")
        given = valid_unicode(given).strip().strip("[]").casefold()
        by_id = "project = ? AND kind = 'task' AND instr(id, ?) = 1"
        found = [*records.select(self.db, by_id, self.project, given)] * (len(given) >= MIN_PREFIX)
        found = found or [m for m in self.tasks if title_of(m).casefold() == given]
        found = found or [
            m for m in self.tasks if all(w in m.text.casefold() for w in given.split())
        ]
        if len(found) != 1:
            fault = f"{len(found)} tasks fit" if found else "No task fits"
            refusal = CmsError if found else NotFound
            raise refusal(f"{fault} {given!r}. `cms task list` gives their ids.")
        return found[0]

    def unfinished(self, given: str | None) -> Memory:
        if (memory := self.find(given, CURRENT, BLOCKED)).status != "active":
            state = DONE if task_of(memory).state == DONE else memory.status
            raise CmsError(f'"{title_of(memory)}" is {state}.')
        return memory

    def answer(self, memory: Memory, **others: Memory | None) -> Json:
        named = {name: each and _shown(self.db, [each])[0] for name, each in others.items()}
        return _shown(self.db, [memory])[0] | named


@contextmanager
def _changing(project: str | None) -> Iterator[_Stack]:
    with database.opened() as db:
        home = project_home(db, project)
        with writing(db):
            yield _Stack(db, home.project)


def _shown(db: sqlite3.Connection, memories: list[Memory]) -> list[Json]:
    """The task's own fields stand beside the memory's."""
    rows = [views.as_json(db, memory, clock.now()) for memory in memories]
    return [row | row.pop("task") | {"title": row["text"].partition("\n")[0]} for row in rows]


def _extend(
    task: Task, phases: Iterable[Phase], checks: Sequence[str], next: Sequence[str]
) -> None:
    """New next actions replace the old ones."""
    titles = {phase.title for phase in task.phases}
    task.phases += [phase for phase in phases if phase.title not in titles]
    task.checks += [check for check in checks if check not in task.checks]
    task.next = list(next) or task.next


def start(
    title: str = "",
    *,
    plan: str = "",
    phases: Sequence[str] = (),
    checks: Sequence[str] = (),
    next: Sequence[str] = (),
    project: str | None = None,
) -> Json:
    """`plan` is Markdown. A task of that title that is on the stack already is resumed."""
    outline = Task()
    if plan:
        from cms.memory.outlines import read_plan

        heading, outline = read_plan(plan)
        title = title or heading
    if not title.strip():
        raise UsageError("Give the task a title.")
    with _changing(project) as stack:
        fresh = tidy(stating.draft(stack.act, stack.project, "task", title))
        same = records.fingerprint(fresh.text)
        memory = [*(m for m in stack.tasks if records.fingerprint(m.text) == same), fresh][0]
        task, before = task_of(memory), deepcopy(memory.task)
        _extend(task, outline.phases, outline.checks, outline.next)
        _extend(task, map(Phase, phases), checks, next)
        if memory is not fresh and task != before:
            stating.revise(stack.db, tidy(memory), stack.act, "step")
        return stack.answer(memory, parked=tasks.take_up(stack.db, memory, stack.act))


def step(
    text: str = "",
    *,
    task: str | None = None,
    phase_done: bool = False,
    phases: Sequence[str] = (),
    checks: Sequence[str] = (),
    next: Sequence[str] = (),
    project: str | None = None,
) -> Json:
    if not (text.strip() or phase_done or phases or checks or next):
        raise UsageError("Say what was done, or what is next with --next.")
    with _changing(project) as stack:
        memory = stack.unfinished(task)
        plan = task_of(memory)
        left = [phase for phase in plan.phases if not phase.done]
        if phase_done and not left:
            raise CmsError(f'"{title_of(memory)}" has no phase left to complete.')
        if phase_done:
            left[0].done = True
        if text.strip():
            tasks.note_step(plan, text)
        _extend(plan, map(Phase, phases), checks, next)
        plan.returned = False
        plan.moved_at = stack.act.now if plan.state == CURRENT else plan.moved_at
        return stack.answer(stating.revise(stack.db, tidy(memory), stack.act, "step"))


def block(reason: str, *, task: str | None = None, project: str | None = None) -> Json:
    if not reason.strip():
        raise UsageError("Say what blocks it.")
    with _changing(project) as stack:
        memory = stack.unfinished(task)
        task_of(memory).blocker = reason
        tasks.move(stack.db, memory, BLOCKED, stack.act)
        return stack.answer(memory)


def park(task: str | None = None, *, next: Sequence[str] = (), project: str | None = None) -> Json:
    with _changing(project) as stack:
        memory = stack.unfinished(task)
        if next:
            _extend(task_of(memory), (), (), next)
            stating.revise(stack.db, tidy(memory), stack.act, "step")
        tasks.move(stack.db, memory, PARKED, stack.act)
        return stack.answer(memory)


def resume(task: str | None = None, *, project: str | None = None) -> Json:
    """By default the one that was set aside last. By its id, also one that is done."""
    with _changing(project) as stack:
        memory = stack.find(task, PARKED, BLOCKED, OPEN)
        unreviewed = memory.source == records.IMPORTED and not memory.decision
        reopens = task_of(memory).state == DONE and not (memory.is_redacted or unreviewed)
        if memory.status != "active" and not reopens:
            raise CmsError(f'"{title_of(memory)}" is {memory.status}. See `cms review`.')
        return stack.answer(memory, parked=tasks.take_up(stack.db, memory, stack.act))


def done(task: str | None = None, *, project: str | None = None) -> Json:
    with _changing(project) as stack:
        memory = stack.unfinished(task)
        return stack.answer(memory, resumed=tasks.finish(stack.db, memory, stack.act))


def listed(
    *,
    with_done: bool = False,
    project: str | None = None,
    everywhere: bool = False,
    limit: int = 50,
) -> list[Json]:
    """From the top of the stack, and then those that are done, the latest first.

    With `everywhere`, one project's stack follows another's, the latest in use first.
    """
    with database.opened() as db:
        chosen = None if everywhere else home_of(db, project).project
        wanted = "(?1 IS NULL OR project = ?1) AND kind = 'task'"
        busy = f"SELECT project FROM memories WHERE {wanted} GROUP BY 1 ORDER BY max(at) DESC"
        stacks = [tasks.stack(db, n, clock.now()) for (n,) in db.execute(busy, (chosen,))]
        found = [memory for stack in stacks for memory in stack]
        finished = f"{wanted} AND task ->> 'state' = '{DONE}' ORDER BY at DESC"
        found += records.select(db, f"{finished} LIMIT ?2", chosen, row_limit(limit) * with_done)
        return _shown(db, found[:limit])
