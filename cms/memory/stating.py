"""A memory's way through the lifecycle, and who may move it. The caller holds a transaction."""

import sqlite3
from typing import NamedTuple

from cms.beliefs import lifecycle
from cms.errors import CmsError, NotAllowed
from cms.memory import records
from cms.memory.limits import tidy
from cms.memory.records import AGENT, LIVE, MAX_ITEMS, UPKEEP, USER, Change, Memory

AGENTS_CONFIDENCE = 0.6
MAX_HISTORY = 50
# An agent cannot speak for the user, so these wait for a person.
NEED_A_PERSON = ("preference", "constraint")


class Act(NamedTuple):
    """Who is changing the memory, and when."""

    now: int
    by: str = UPKEEP
    author: str = ""


def draft(act: Act, project: int, kind: str, text: str) -> Memory:
    memory = Memory(records.new_id(), project, kind, text, stated_by=act.by, author=act.author)
    memory.created_at = memory.at = act.now
    if act.by != USER:
        memory.stated_by, memory.confidence = AGENT, AGENTS_CONFIDENCE
    return memory


def state(db: sqlite3.Connection, memory: Memory, act: Act) -> Memory:
    """Store a new memory. If it has been said before, the result is that one."""
    tidy(memory)
    known = "SELECT 1 FROM projects WHERE n = ?"
    if memory.project and not db.execute(known, (memory.project,)).fetchone():
        raise CmsError("The project was merged or forgotten meanwhile. Nothing was stored.")
    if act.by == AGENT and memory.kind in NEED_A_PERSON:
        _hold(memory, f"an agent stated this {memory.kind}")
    if twin := _twin(db, memory, act):
        return _restate(db, twin, memory, act)
    records.save(db, memory)
    _displace(db, memory, act)
    return memory


def _hold(memory: Memory, reason: str) -> None:
    memory.status, memory.reason = "candidate", reason


def _twin(db: sqlite3.Connection, memory: Memory, act: Act) -> Memory | None:
    """An agent that repeats what a person rejected does not bring it up again."""
    if memory.task or memory.log:
        return None
    same = "fingerprint = ? AND id != ? ORDER BY status = 'active' DESC, at DESC"
    for other in records.select(db, same, records.fingerprint(memory.text), memory.replaces):
        stands = other.status in LIVE and not other.has_expired(act.now)
        refused = other.decision == lifecycle.REJECTED and act.by != USER
        if identity(other) == identity(memory) and (stands or refused):
            return other
    return None


def identity(memory: Memory) -> tuple[object, ...]:
    """What two memories of one text must share to be one."""
    holder = memory.parent if memory.attached else ""
    return memory.kind, memory.reach, memory.slot, memory.attached, holder


def _restate(db: sqlite3.Connection, twin: Memory, memory: Memory, act: Act) -> Memory:
    if twin.status not in LIVE or (act.by != USER and twin.is_a_persons_word):
        return twin
    absorb(twin, memory)
    twin.expires_at, twin.replaces = memory.expires_at, memory.replaces or twin.replaces
    if act.by == USER and memory.status == "active":
        return promote(db, twin, act, "restated")
    if memory.status != "active" and memory.replaces:
        _hold(twin, memory.reason)
    revise(db, twin, act, "restated")
    _displace(db, twin, act)
    return twin


def absorb(kept: Memory, other: Memory) -> None:
    """Take over what a duplicate adds."""
    kept.tags = list(dict.fromkeys(kept.tags + other.tags))[:MAX_ITEMS]
    kept.evidence = list(dict.fromkeys(kept.evidence + other.evidence))[:MAX_ITEMS]
    kept.salience = max(kept.salience, other.salience)
    kept.confidence = max(kept.confidence, other.confidence)
    kept.severity = kept.severity or other.severity


def revise(db: sqlite3.Connection, memory: Memory, act: Act, what: str, was: str = "") -> Memory:
    """Save a change. `was` is the text that it had, if that is what changed."""
    memory.history = [*memory.history, Change(act.now, what, act.by, was)][-MAX_HISTORY:]
    # Of two copies the later one wins, so time must advance even if the clock does not.
    memory.revision, memory.at = memory.revision + 1, max(act.now, memory.at + 1000)
    records.save(db, memory)
    return memory


def edit(db: sqlite3.Connection, before: Memory, after: Memory, act: Act) -> Memory:
    refuse_an_agent(before, act, "change")
    _refuse_redacted(before)
    if tidy(after) == before:
        return before
    if act.by == AGENT and after.kind in NEED_A_PERSON and after.status == "active":
        _hold(after, f"an agent stated this {after.kind}")
    if act.by == USER and after.text != before.text and after.status == "active":
        after.decision = lifecycle.CONFIRMED
    return revise(db, after, act, "edited", before.text * (before.text != after.text))


def promote(db: sqlite3.Connection, memory: Memory, act: Act, what: str = "promoted") -> Memory:
    """A person vouches for it. That also brings back one that was retired."""
    _refuse_redacted(memory)
    memory.status, memory.reason, memory.superseded_by = "active", "", ""
    memory.decision = lifecycle.CONFIRMED
    memory.confidence = max(memory.confidence, lifecycle.CONFIRMED_CONFIDENCE)
    memory.expires_at *= not memory.has_expired(act.now)
    if memory.task and memory.task.state == records.DONE:
        memory.task.state = records.OPEN
    revise(db, memory, act, what)
    _displace(db, memory, act)
    return memory


def reject(db: sqlite3.Connection, memory: Memory, act: Act) -> Memory:
    refuse_an_agent(memory, act, "reject")
    memory.decision = lifecycle.REJECTED if act.by == USER else memory.decision
    return retire(db, memory, act, "it was rejected")


def retire(
    db: sqlite3.Connection, memory: Memory, act: Act, reason: str, what: str = "retired"
) -> Memory:
    memory.status, memory.reason = "retired", reason
    return revise(db, memory, act, what)


def supersede(db: sqlite3.Connection, old: Memory, new: Memory, act: Act, reason: str) -> None:
    old.status, old.reason, old.superseded_by = "superseded", reason, new.id
    revise(db, old, act, "superseded")
    for attachment in (part for part in records.parts_of(db, old.id) if part.attached):
        attachment.parent = new.id
        revise(db, attachment, act, "moved")


def _displace(db: sqlite3.Connection, memory: Memory, act: Act) -> None:
    if memory.status != "active":
        return
    rivals = [*records.select(db, "id = ?", memory.replaces)]
    if memory.slot:
        in_slot = "project = ? AND kind = 'summary' AND status = 'active' AND slot = ? AND id != ?"
        rivals += records.select(db, in_slot, memory.project, memory.slot, memory.id)
    rivals = list({each.id: each for each in rivals if each.status in LIVE}.values())
    if act.by == AGENT and any(each.is_a_persons_word for each in rivals):
        _hold(memory, "an agent would replace a person's word with it")
        records.save(db, memory)
        return
    for rival in rivals:
        supersede(db, rival, memory, act, "it was replaced")


def refuse_changed(memory: Memory, seen: int | None) -> None:
    """`seen` is the revision that someone is acting on."""
    if seen not in (None, memory.revision):
        raise CmsError(
            f"{memory.id[:8]} has changed meanwhile: it is at revision {memory.revision}, not "
            f"{seen}. Nothing was saved. `cms show {memory.id[:8]}` shows it as it is."
        )


def _refuse_redacted(memory: Memory) -> None:
    if memory.is_redacted:
        raise CmsError(f"{memory.id[:8]} has been redacted. `cms remember` states something new.")


def refuse_an_agent(memory: Memory, act: Act, deed: str) -> None:
    if act.by == AGENT and memory.is_a_persons_word:
        raise NotAllowed(
            f"{memory.id[:8]} is a person's word, so only a person may {deed} it. "
            f"`cms remember TEXT --replaces {memory.id[:8]}` proposes another wording."
        )


def take_over(db: sqlite3.Connection, theirs: Memory) -> str:
    """A copy from elsewhere; the later of two stands. Gives "added", "updated" or "unchanged"."""
    ours = records.load(db, theirs.id)
    if ours and ours.at >= theirs.at:
        return "unchanged"
    if ours:  # an edit that was begun on our copy must notice
        theirs.revision = max(theirs.revision, ours.revision + 1)
        if ours.text != theirs.text and all(each.text != ours.text for each in theirs.history):
            lost = Change(theirs.at, "replaced by a later copy", UPKEEP, ours.text)
            theirs.history = [*theirs.history, lost][-MAX_HISTORY:]
    records.save(db, theirs)
    return "updated" if ours else "added"
