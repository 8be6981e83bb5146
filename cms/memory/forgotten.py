"""What the tombstones say of a memory."""

import sqlite3

from cms.memory.records import REDACTED, UPKEEP, USER, Change, Log, Memory, Task, fingerprint
from cms.store import tombstones
from cms.store.database import meta
from cms.store.identity import id_of_project
from cms.store.tombstones import Tombstones
from cms.text.strings import MARK
from cms.text.traces import Finder, salted


class Forgotten:
    def __init__(self, db: sqlite3.Connection, stones: Tombstones | None = None) -> None:
        self.db = db
        self.stones = tombstones.load(meta(db, tombstones.APPLIED)) if stones is None else stones
        self._finders: dict[tuple[str, ...], Finder] = {}

    def bars(self, memory: Memory) -> bool:
        """Whether one from a bundle, a shared file, a plan or an instruction file must stay out."""
        if not self.stones:
            return False
        return (
            self.is_gone(memory)
            or self.needs_blanking(memory)
            or bool(self.forgotten_past(memory))
            # Only here can a thing be stated anew, whatever time a record from outside bears.
            or wording(self.stones, memory.text) in self.stones.all.wordings
            or self.stones.holds(*texts_of(memory))
        )

    def is_gone(self, memory: Memory) -> bool:
        stone = self.stones.all
        if not stone.gone.isdisjoint((memory.id, memory.parent, source_of(memory))):
            return True
        if memory.at < stone.pasts.get(memory.id, 0):  # its text is an earlier wording
            return True
        if stone.projects and 0 < self._project_forgotten_at(memory) >= memory.created_at:
            return True
        return bool(stone.texts) and self._finder(memory)(*texts_of(memory))

    def needs_blanking(self, memory: Memory) -> bool:
        named = not self.stones.all.blank.isdisjoint((memory.id, source_of(memory)))
        return named and not memory.is_redacted

    def forgotten_past(self, memory: Memory) -> list[Change]:
        """The changes whose earlier wording must go."""
        until = self.stones.all.pasts.get(memory.id, -1)
        holds = self._finder(memory)
        return [c for c in memory.history if c.text and (c.at <= until or holds(c.text))]

    def _project_forgotten_at(self, memory: Memory) -> int:
        return self.stones.all.projects.get(id_of_project(self.db, memory.project), 0)

    def _finder(self, memory: Memory) -> Finder:
        texts, stated = self.stones.all.texts.items(), stated_at(memory)
        traces = tuple(trace for trace, at in texts if stated <= at)
        if traces not in self._finders:
            self._finders[traces] = Finder(self.stones.salt, traces)
        return self._finders[traces]


def stated_at(memory: Memory) -> int:
    """When it was last stated here, or 0. To state a forgotten thing anew is to want it kept."""
    edits = (c.at for c in memory.history if c.by == USER and c.what in ("edited", "restated"))
    return max(edits if memory.source else [memory.at], default=0)


def wording(stones: Tombstones, text: str) -> str:
    return salted(stones.salt, str(fingerprint(text)).encode())


def source_of(memory: Memory) -> str:
    """The id of the plan that it was picked up from or the instinct that it stands for, or ''."""
    kind, _, id = memory.source.partition(":")
    return id if kind in ("plan", "instinct") else ""


def texts_of(memory: Memory) -> list[str]:
    """All that someone wrote in it, but for its earlier wordings."""
    texts = [memory.text, memory.reason, memory.branch, memory.role, memory.path, memory.author]
    texts += [memory.attached, memory.source.partition("file:")[2], *memory.tags, *memory.evidence]
    if task := memory.task:
        texts += [task.blocker, *task.steps, *task.checks, *task.next]
        texts += [phase.title for phase in task.phases]
    if log := memory.log:
        texts += [log.task, *log.files, *log.next]
    return texts


def blank(memory: Memory, now: int) -> Memory:
    """Its id, kind, times and scope stay. Being retired, it is never injected."""
    memory.text, memory.status, memory.reason = MARK, "retired", "it was redacted"
    memory.tags, memory.evidence, memory.attached = [], [], ""
    memory.path, memory.line, memory.line_mark = "", 0, 0
    memory.task = memory.task and Task(memory.task.state, memory.task.moved_at)
    memory.log = memory.log and Log()
    past = [Change(change.at, change.what, change.by) for change in memory.history]
    memory.history = [*past, Change(now, REDACTED, UPKEEP)]
    memory.revision += 1
    return memory
