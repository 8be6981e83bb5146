"""Take in memories from elsewhere. The caller holds a transaction."""

import sqlite3
from collections import Counter, defaultdict
from dataclasses import replace

from cms.memory import records, stand_ins, stating, tasks
from cms.memory.forgotten import Forgotten
from cms.memory.records import AGENT, CURRENT, IMPORTED, LIVE, OPEN, Memory
from cms.memory.stating import Act
from cms.service.carrying.placing import Placing
from cms.service.memory.access import acting
from cms.store.ids import stable_id

OUTCOMES = ("added", "updated", "unchanged", "forgotten", "excluded")
_UNMADE = -1  # in place of a project that is not here yet
_LINKS = ("parent", "replaces", "superseded_by")


class Arrivals:
    def __init__(
        self, db: sqlite3.Connection, placing: Placing, forgotten: Forgotten, *, as_candidates: bool
    ) -> None:
        self.db, self.placing, self.as_candidates = db, placing, as_candidates
        self.act = acting()
        self.outcomes: Counter[str] = Counter(dict.fromkeys(OUTCOMES, 0))
        self.stored: dict[int, list[Memory]] = defaultdict(list)  # by project
        self._forgotten, self._instincts = forgotten, stand_ins.Known(db)
        self._projects = dict(map(tuple, db.execute("SELECT id, project FROM memories")))
        self._ids: dict[str, str] = {}  # theirs, where they go by another here

    def take(self, memories: list[Memory]) -> None:
        """Each has the number of its project in `placing.theirs`."""
        excluded = set(filter(self.placing.is_excluded, self.placing.theirs))
        due = []
        for memory in memories:
            their = memory.project
            if outcome := "excluded" if their in excluded else self._turned_away(memory):
                self.outcomes[outcome] += 1
            else:
                due.append((their, memory))
        for their, memory in due:
            for link in _LINKS:
                setattr(memory, link, self._ids.get(named := getattr(memory, link), named))
            if memory.project == _UNMADE:
                memory.project = self.placing.project(their)
            outcome = self._store(memory)
            self.outcomes[outcome] += 1
            if outcome != "unchanged":
                self.stored[memory.project].append(memory)
        self._settle_slots()
        for project in self.stored:
            tasks.settle(self.db, project, Act(self.act.now))

    def _turned_away(self, memory: Memory) -> str:
        """Give it the project and the id that it has here. The result is why not to store it."""
        theirs = self.placing.theirs.get(memory.project)
        if theirs and memory.created_at <= self._forgotten.stones.all.projects.get(theirs.id, -1):
            return "forgotten"
        project = self.placing.found(memory.project)
        memory.project = _UNMADE if project is None else project
        their_id = memory.id
        if self.placing.chosen and memory.project:
            memory.id = self._ids[their_id] = self._free_id(memory)
        elif memory.project and self._projects.get(memory.id):
            memory.project = self._projects[memory.id]  # where it lives is this store's matter
        original = [replace(memory, id=their_id)] if their_id != memory.id else []
        if any(map(self._forgotten.bars, (memory, *original))):
            return "forgotten"
        if self._instincts.outranks(memory) and not (memory.history or self._is_copied(memory)):
            return "unchanged"
        if self.as_candidates and memory.id in self._projects:
            return "unchanged"
        if self.as_candidates and (twin := self._twin(memory)):
            self._ids[their_id] = twin.id
            return "unchanged"
        return ""

    def _free_id(self, memory: Memory) -> str:
        """A record that lives in another project stays there, and this one is a copy of it."""
        query = "SELECT id FROM projects WHERE n = ?"
        copy = stable_id("copy", memory.id, self.db.execute(query, (memory.project,)).fetchone()[0])
        is_taken = self._projects.get(memory.id, memory.project) != memory.project
        return copy if is_taken or copy in self._projects else memory.id

    def _is_copied(self, memory: Memory) -> bool:
        """Whether it stands in for an instinct of another project than the one chosen for it."""
        query = "SELECT 1 FROM instincts WHERE id = ? AND project != ?"
        values = (stand_ins.instinct_of(memory), memory.project)
        return bool(self.placing.chosen and self.db.execute(query, values).fetchone())

    def _twin(self, memory: Memory) -> Memory | None:
        """What has been said here, or put aside here, needs no review."""
        if not memory.is_plain:
            return None
        alike = records.select(self.db, "fingerprint = ?", records.fingerprint(memory.text))
        return next((o for o in alike if stating.identity(o) == stating.identity(memory)), None)

    def _store(self, memory: Memory) -> str:
        if self.as_candidates:
            return stating.take_over(self.db, self._as_candidate(memory))
        if ours := memory.id in self._projects and records.load(self.db, memory.id):
            if stand_ins.instinct_of(memory) and ours.history and not memory.history:
                return "unchanged"  # more evidence there does not undo what was done to it here
            is_waiting = (ours.source, ours.status, ours.at) == (IMPORTED, "candidate", memory.at)
            if is_waiting and memory.source != IMPORTED:  # it had come as a candidate before
                memory.revision = ours.revision + 1
                records.save(self.db, memory)
                return "updated"
        return stating.take_over(self.db, memory)

    def _as_candidate(self, memory: Memory) -> Memory:
        memory.source, memory.decision = IMPORTED, ""
        if memory.replaces in self._projects:
            memory.replaces = ""
        if self.act.by == AGENT:  # it could have written the file itself
            memory.stated_by = AGENT
        if memory.status in (*LIVE, "quarantined"):
            memory.status, memory.reason = "candidate", "it was imported"
            if memory.task and memory.task.state == CURRENT:
                memory.task.state = OPEN
        return memory

    def _settle_slots(self) -> None:
        """A project has one objective and one summary: the later of two."""
        filled = {(m.project, m.slot) for each in self.stored.values() for m in each if m.slot}
        in_slot = "project = ? AND slot = ? AND status = 'active' ORDER BY at DESC, id"
        for place in () if self.as_candidates else filled:
            rivals = list(records.select(self.db, in_slot, *place))
            for rival in rivals[1:]:
                stating.supersede(self.db, rival, rivals[0], Act(self.act.now), "it was replaced")
