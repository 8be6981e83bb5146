"""Keep a candidate for each statement of the instruction and auto-memory files."""

import os
import sqlite3
from collections import Counter
from typing import NamedTuple

from cms import clock, paths
from cms.memory import records, stating
from cms.memory.forgotten import Forgotten
from cms.memory.instruction_files import Statement, statements
from cms.memory.limits import tidy
from cms.memory.records import AGENT, EVERYWHERE, USER, Memory
from cms.service.memory.access import home_of, writing
from cms.service.scope import Json
from cms.store import database
from cms.store.identity import id_of_project
from cms.store.ids import stable_id

MAX_STATEMENTS = 2000  # of one file
SOURCE = "file:"
WAITING = "it comes from a file that agents read"
GONE = "its line is gone"
_OUTCOMES = ("added", "unchanged", "retired", "restored", "declined")


class Document(NamedTuple):
    path: str
    name: str  # from the project's root, if it is under that
    kind: str  # "instructions" or "auto-memory"
    text: str | None  # None if it cannot be read


Read = dict[Document, list[Statement]]


def adopt(found: dict[str, list[Document]], warnings: list[str], *, dry_run: bool) -> Json:
    """`found` is by root, with '' for the user's own. `declined` were rejected or forgotten."""
    read = {root: _read(documents, warnings) for root, documents in found.items()}
    counts = Counter(dict.fromkeys(_OUTCOMES, 0))
    if dry_run and not os.path.exists(paths.database()):
        counts["added"] = sum(len(_drafts(each, EVERYWHERE, "")) for each in read.values())
        return {**counts, "dry_run": True}
    with database.opened() as db:
        for root, documents in found.items():
            creates = bool(read[root]) and not dry_run
            project = home_of(db, root, create=creates).project if root else EVERYWHERE
            if root and not project:
                counts["added"] += len(_drafts(read[root], EVERYWHERE, ""))
                continue
            drafts = _drafts(read[root], project, id_of_project(db, project))
            unread = {SOURCE + each.name for each in documents if each not in read[root]}
            with writing(db):
                counts.update(_follow(db, project, drafts, unread, dry_run))
    return {**counts, "dry_run": dry_run}


def _read(documents: list[Document], warnings: list[str]) -> Read:
    read = {}
    for each in (each for each in documents if each.text is not None):
        if len(found := list(statements(each.text or ""))) > MAX_STATEMENTS:
            warnings.append(f"{each.path} has over {MAX_STATEMENTS:,} statements, and is left out.")
        else:
            read[each] = found
    return read


def _drafts(read: Read, project: int, project_id: str) -> list[Memory]:
    """An id derives from the words and the folder, so a line can move within or between files."""
    drafts: dict[str, Memory] = {}
    for document, found in read.items():
        act = stating.Act(clock.now(), AGENT if document.kind == "auto-memory" else USER)
        for line, kind, text in found:
            memory = stating.draft(act, project, kind, text)
            memory.evidence = [f"{document.name}:{line}"]
            tidy(memory).path = _folder_of(document)
            memory.source, memory.confidence = SOURCE + document.name, stating.AGENTS_CONFIDENCE
            memory.status, memory.reason = "candidate", WAITING
            words = str(records.fingerprint(memory.text))
            memory.id = stable_id("statement", project_id, memory.path, words)
            drafts.setdefault(memory.id, memory)
    return list(drafts.values())


def _folder_of(document: Document) -> str:
    """A subfolder's file holds for that folder."""
    is_nested = document.name != document.path and not document.name.startswith(".claude/")
    return document.name.rpartition("/")[0].removesuffix("/.claude") * is_nested


def _follow(
    db: sqlite3.Connection, project: int, drafts: list[Memory], unread: set[str], dry_run: bool
) -> list[str]:
    """What became of each. A memory that a person has decided on is left as it is."""
    act, forgotten = stating.Act(clock.now()), Forgotten(db)
    outcomes, present = [], set()
    for draft in drafts:
        stored = _stored(db, draft)
        present.add((stored or draft).id)
        outcomes.append(outcome := _outcome(draft, stored, forgotten))
        if dry_run:
            continue
        if outcome == "added":
            records.save(db, draft)
        elif stored and outcome != "declined":
            _keep_current(db, stored, draft, act, restored=outcome == "restored")
    waiting = "project = ? AND status = 'candidate' AND source GLOB ?"
    for memory in records.select(db, waiting, project, f"{SOURCE}*"):
        if memory.id not in present and memory.source not in unread:
            outcomes.append("retired")
            if not dry_run:
                stating.retire(db, memory, act, GONE)
    return outcomes


def _stored(db: sqlite3.Connection, draft: Memory) -> Memory | None:
    """Its words may be there under another id: stated, or from a project that was merged in."""
    same = "fingerprint = ? AND project = ? AND path = ? ORDER BY status = 'active' DESC, at DESC"
    twins = records.select(db, same, records.fingerprint(draft.text), draft.project, draft.path)
    return records.load(db, draft.id) or next(twins, None)


def _outcome(draft: Memory, stored: Memory | None, forgotten: Forgotten) -> str:
    if forgotten.bars(draft):
        return "declined"
    if stored is None:
        return "added"
    if stored.status in records.LIVE:
        return "unchanged"
    return "restored" if stored.reason == GONE and not stored.decision else "declined"


def _keep_current(
    db: sqlite3.Connection, stored: Memory, draft: Memory, act: stating.Act, *, restored: bool
) -> None:
    if not stored.source.startswith(SOURCE):
        return
    place = f"{stored.source.removeprefix(SOURCE)}:"
    evidence = draft.evidence + [each for each in stored.evidence if not each.startswith(place)]
    if restored:
        stored.status, stored.reason = "candidate", WAITING
    if restored or set(evidence) != set(stored.evidence):
        stored.source, stored.evidence = draft.source, list(dict.fromkeys(evidence))
        stating.revise(db, stored, act, "restored" if restored else "moved")
