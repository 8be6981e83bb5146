"""Keep this machine's copies of shared memories and instincts as their files say."""

import sqlite3
from dataclasses import replace

from cms.beliefs.lifecycle import CONFIRMED, REJECTED
from cms.memory import records, stating
from cms.memory.forgotten import Forgotten
from cms.memory.records import LIVE, SHARED, UPKEEP, USER, Change, Memory
from cms.memory.shared import contents, folder, marks
from cms.memory.shared.contents import Record, local_id
from cms.service.scope import Json
from cms.service.sharing import states
from cms.service.sharing.commits import Commits
from cms.service.sharing.places import digest_here
from cms.service.sharing.states import State

_OVERLAID = "replaced by the team's version"
_EDIT_LOST = "replaced by a later shared file"
_FROM_THE_FILE = [name.replace("expires", "expires_at") for name in contents.OF_A_MEMORY]


class Copies:
    def __init__(
        self, db: sqlite3.Connection, project: int, roots: list[str], commits: Commits, now: int
    ) -> None:
        self.db = db
        self.project = project
        self.roots = roots
        self.commits = commits
        self.now = now

    def take(self, found: dict[str, Record]) -> list[Json]:
        """The caller holds a transaction."""
        self.forgotten = Forgotten(self.db)
        self.own, self.declined = (marks.load(self.db, m) for m in (marks.OWN, marks.DECLINED))
        self.digests = self.own | marks.load(self.db, marks.RECEIVED)
        listed = []
        named = {local_id(record.file) for record in found.values()}
        # Of a folder that cannot be read, no file is known to have gone.
        if all(path.count("/") == 2 for path in found):
            for copy in records.select(self.db, "project = ? AND source = ?", self.project, SHARED):
                listed += self._deleted(copy) if copy.id not in named else []
        for record in sorted(found.values(), key=lambda each: not each.withdrawn):
            listed.append(states.as_json(record, self._take(record)))
        return listed

    def _deleted(self, copy: Memory) -> list[Json]:
        path = self.commits.paths.get(copy.id)
        if path and (objection := self.commits.objection(path, None)):
            gone = Record(folder.File(self.roots[0], path, b""), memory=copy)
            return [states.as_json(gone, (states.WAITING, f"It was deleted. {objection}"))]
        self._release(copy)
        return []

    def _take(self, record: Record) -> State:
        file, theirs = record.file, record.memory
        if record.flaw:
            return states.SKIPPED, record.flaw
        copy = records.load(self.db, local_id(file))
        if flaw := self._trespass(record, copy):
            return states.SKIPPED, flaw
        if not theirs:
            if copy and copy.source == SHARED:
                if objection := self.commits.objection(file.path, file):
                    return states.WAITING, f"It was withdrawn. {objection}"
                self._release(copy)
            return states.WITHDRAWN, ""
        is_held = copy and copy.status in LIVE and self.digests.get(copy.id) == record.digest
        if not is_held and any(map(self.forgotten.bars, (theirs, replace(theirs, id=file.id)))):
            record.memory = None  # nor is its text shown
            return states.DECLINED, "It was forgotten here"
        if copy and copy.status not in LIVE:
            return states.put_aside(copy)
        if self._is_known(record, theirs, copy):
            if copy:
                self._release(copy)
            return (states.OWN, "") if file.id in self.own else (states.KNOWN, "")
        if not copy or self._has_news(record, copy):
            if objection := self.commits.objection(file.path, file):
                return states.WAITING, objection
            copy = self._update(copy, theirs, record.digest) if copy else self._add(record, theirs)
        return self._in_force(record, theirs, copy)

    def _trespass(self, record: Record, copy: Memory | None) -> str:
        holder = records.load(self.db, record.memory.parent) if record.memory else None
        if any(each and each.project != self.project for each in (copy, holder)):
            return f"Its {'id' if copy else 'parent'} belongs to a record of another project."
        if copy and record.memory and self._began_here(copy) and _repoints(copy, record.memory):
            return "It would make a memory of yours point to something else."
        mined = self.db.execute("SELECT 1 FROM instincts WHERE id = ?", (local_id(record.file),))
        return "Its id belongs to an instinct." if mined.fetchone() else ""

    def _is_known(self, record: Record, theirs: Memory, copy: Memory | None) -> bool:
        if record.file.folder == folder.INSTINCTS:
            from cms.context.shared import is_mined_here

            if is_mined_here(self.db, self.project, record):
                return True
        if copy:
            return False
        alike = [*records.select(self.db, "fingerprint = ?", records.fingerprint(theirs.text))]
        alike = [each for each in alike if stating.identity(each) == stating.identity(theirs)]
        if theirs.slot:
            in_slot = "project = ? AND kind = 'summary' AND slot = ?"
            alike += records.select(self.db, in_slot, self.project, theirs.slot)
        return any(each.status == "active" and not each.has_expired(self.now) for each in alike)

    def _has_news(self, record: Record, copy: Memory) -> bool:
        if self.digests.get(copy.id) == record.digest:
            return False
        if digest_here(copy, self.roots) != record.digest:
            return True
        self._mark(copy, record.digest)
        return False

    def _add(self, record: Record, theirs: Memory) -> Memory:
        if theirs.id in self.declined:
            theirs.status, theirs.reason, theirs.decision = "retired", "it was rejected", REJECTED
        records.save(self.db, theirs)
        self._mark(theirs, record.digest)
        return theirs

    def _update(self, copy: Memory, theirs: Memory, digest: int) -> Memory:
        """Only the user's own words enter its history, so that switching branches adds nothing."""
        began_here, was = self._began_here(copy), copy.text
        if copy.source != SHARED:  # it is no longer told as the user's word
            copy.history.append(Change(self.now, _OVERLAID, UPKEEP, was))
        elif self._is_edited(copy) and was != theirs.text:
            copy.history.append(Change(self.now, _EDIT_LOST, UPKEEP, was))
        self._mark(copy, digest)
        copy.line_mark *= (copy.path, copy.line) == (theirs.path, theirs.line)
        for name in _FROM_THE_FILE:
            setattr(copy, name, getattr(theirs, name))
        copy.source, copy.author = SHARED, copy.author if began_here else theirs.author
        if began_here and was != theirs.text == _own_text(copy):
            _give_back(copy)
        return self._save(copy)

    def _in_force(self, record: Record, theirs: Memory, copy: Memory) -> State:
        if copy.status not in LIVE:
            return states.put_aside(copy)
        if record.file.folder == folder.INSTINCTS:
            if copy.text != theirs.text or copy.status != "active":
                return states.EDITED, "The copy here differs"
            from cms.context.shared import offer_as_instinct

            offer_as_instinct(self.db, copy, record.fields)
        elif digest_here(copy, self.roots) != record.digest:
            return states.edited(copy)
        return states.USED if copy.source == SHARED else states.OWN, ""

    def _release(self, copy: Memory) -> None:
        """Its file no longer speaks for it. What the user said stays, and the rest goes."""
        restated = any((each.what, each.by) == ("restated", USER) for each in copy.history)
        edited = copy.decision == CONFIRMED and self._is_edited(copy)
        if self._began_here(copy) or (copy.status in LIVE and (restated or edited)):
            if self._began_here(copy) and not edited:
                _give_back(copy)
            copy.source = ""
            marks.put(self.db, marks.OWN, copy.id, digest_here(self._save(copy), self.roots))
            return
        self.db.execute("DELETE FROM memories WHERE id = ?", (copy.id,))
        marks.clear(self.db, copy.id)
        if copy.decision == REJECTED or copy.status == "superseded":
            marks.put(self.db, marks.DECLINED, copy.id)

    def _began_here(self, copy: Memory) -> bool:
        return copy.source != SHARED or copy.id in self.own

    def _is_edited(self, copy: Memory) -> bool:
        """Since its file was last taken in or written."""
        changes = [each for each in copy.history if each.text]
        reworded = bool(changes) and changes[-1].what == "edited"
        return reworded and digest_here(copy, self.roots) != self.digests.get(copy.id)

    def _mark(self, copy: Memory, digest: int) -> None:
        marks.put(self.db, marks.OWN if self._began_here(copy) else marks.RECEIVED, copy.id, digest)

    def _save(self, copy: Memory) -> Memory:
        copy.history = copy.history[-stating.MAX_HISTORY :]
        copy.revision, copy.at = copy.revision + 1, max(self.now, copy.at + 1000)
        records.save(self.db, copy)
        return copy


def _repoints(own: Memory, theirs: Memory) -> bool:
    """Only its text can be given back, so nothing else that is told may change. A file may move."""
    moved = own.attached and theirs.attached and not records.is_address(theirs.attached)
    return own.slot != theirs.slot or (own.attached != theirs.attached and not moved)


def _own_text(copy: Memory) -> str:
    return next((c.text for c in reversed(copy.history) if c.what == _OVERLAID), "") or copy.text


def _give_back(copy: Memory) -> None:
    copy.text, copy.source = _own_text(copy), ""
    copy.history = [change for change in copy.history if change.what != _OVERLAID]
