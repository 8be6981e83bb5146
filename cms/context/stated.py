"""Precompute the hint of each active memory: its line, and what brings it to mind."""

import sqlite3

from cms.context.cueing import Draft, write_hints
from cms.memory import anchors, records
from cms.memory.records import BLOCKED, CURRENT, OPEN, PARKED, USUAL_SALIENCE, Memory
from cms.memory.wording import line_of, speaker, title_of
from cms.store.ids import stable_key
from cms.text import triggers
from cms.text.topics import topic_words

ABOUT_CHARS = 2000
SUBJECT_TOPICS = 3  # a statement opens with what it is about
REST_WEIGHT = 0.6
TAG_WEIGHT = 1.3
PATH_WEIGHT = 0.6
# What a session should know before it acts, in the order of the briefing.
_STANDING = ("constraint", "preference", "message", "risk", "guidance", "decision")
_BACKGROUND = ("architecture_note", "note", "claim")
_URGENT = ("high", "critical")
# What is attached to a memory comes with that one.
_OFFERED = "status = 'active' AND (attached = '' OR parent = '')"
_BY_STATE = {CURRENT: 100, BLOCKED: 60, PARKED: 60, OPEN: 30}


def publish_memories(db: sqlite3.Connection) -> None:
    """Those that have changed. Oldest first, as a bounded lookup finds the latest hints."""
    if not (due := db.execute("SELECT id FROM unpublished").fetchall()):
        return
    db.executemany("DELETE FROM hints WHERE family = ?", [(stable_key(id),) for (id,) in due])
    claims = dict(
        map(tuple, db.execute("SELECT id, claims FROM unpublished JOIN memories USING (id)"))
    )
    active = records.select(db, f"id IN unpublished AND {_OFFERED} ORDER BY at")
    write_hints(db, [_draft(db, memory, claims[memory.id]) for memory in active])
    db.execute("DELETE FROM unpublished")


def _draft(db: sqlite3.Connection, memory: Memory, claims: str) -> Draft:
    parts = sorted(records.parts_of(db, memory.id), key=lambda part: part.at)
    attachments = [part for part in parts if part.attached and part.status == "active"]
    row: dict[str, object] = {
        "key": f"{memory.id}.{memory.revision}",  # so that a session hears of a correction
        "project": memory.project,
        "kind": memory.slot or memory.kind,
        "type": "memory",
        "id": memory.id,
        "domain": "stated",
        "text": line_of(memory, attachments),
        "line": speaker(memory),
        "purpose": memory.task.state if memory.task else "",
        "doing": title_of(memory) if memory.task else "",
        "avoid": _ruled_out(memory),
        "active": True,
        "confidence": memory.confidence,
        "sessions": 1,
        # A shared file has only the day of its first sharing, so no age is told of it.
        "at": memory.task.moved_at
        if memory.task
        else memory.at * (memory.source != records.SHARED),
        "claims": claims,
        "branch": memory.branch,
        "role": memory.role.casefold(),
        "expires_at": memory.expires_at,
        "anchor": anchors.pack(memory.path, memory.line, memory.line_mark),
        "salience": memory.salience,
    }
    events = dict.fromkeys(_events(memory), _weight(memory))
    events |= {triggers.STATED_CLAIMS: _weight(memory)} if claims else {}
    events |= {triggers.FORBIDS: 100} if row["avoid"] else {}
    return Draft(stable_key(memory.id), 0, row, _about(memory), events)


def _weight(memory: Memory) -> int:
    """Salience comes first, then the kind, then whose word it is."""
    if memory.task:
        return _BY_STATE.get(memory.task.state, 1)
    ranked = (*_STANDING, *_BACKGROUND)
    kind = len(ranked) - ranked.index(memory.kind) if memory.kind in ranked else 0
    return (
        14 * memory.salience + 10 * (memory.severity in _URGENT) + kind + memory.is_a_persons_word
    )


def _about(memory: Memory) -> list[tuple[str, float]]:
    """What the briefing says needs no words to bring it up."""
    is_current = memory.task is not None and memory.task.state == CURRENT
    if is_current or memory.slot or memory.is_bare_plan:
        return []
    text = memory.text.partition("\n")[0] if memory.task else memory.text[:ABOUT_CHARS]
    name = memory.path.rpartition("/")[2].partition(".")[0]
    subject = " ".join(topic_words(text, negated=True)[:SUBJECT_TOPICS])
    return [
        (subject, 1),
        (text, REST_WEIGHT),
        (" ".join(memory.tags), TAG_WEIGHT),
        (name, PATH_WEIGHT),
    ]


def _events(memory: Memory) -> list[str]:
    events = [triggers.on_path(memory.path)] if memory.path else []
    if part := _part_of_briefing(memory):
        events.append(triggers.stated(part, memory.branch, memory.role.casefold()))
    if memory.task and (memory.task.state in (PARKED, BLOCKED) or memory.task.returned):
        events.append(triggers.SET_ASIDE)
    return events


def _part_of_briefing(memory: Memory) -> str:
    """Anything else waits for a prompt or a file that calls for it."""
    if memory.slot:
        return triggers.PURPOSE
    if memory.task:
        return triggers.TASKS
    if memory.path and memory.salience < 5:
        return ""
    if memory.role:  # a subagent gets no prompt event, so this is its one chance
        return triggers.STANDING
    if memory.kind in ("work_session", "summary"):
        return triggers.LAST_WORK
    stressed = memory.salience > USUAL_SALIENCE or memory.severity in _URGENT
    if stressed or (memory.kind in _STANDING and memory.salience > 1):
        return triggers.STANDING
    return triggers.BACKGROUND * (memory.kind in _BACKGROUND and memory.salience == USUAL_SALIENCE)


def _ruled_out(memory: Memory) -> str:
    """The command that it forbids, which is then not recommended either."""
    if memory.kind not in ("constraint", "preference") or memory.path:
        return ""
    from cms.patterns.speech.rule_wording import read_rule, ruled_out

    rule = read_rule(memory.text) if len(memory.text) < ABOUT_CHARS else None
    return ruled_out(rule, rule.choice.rejected) if rule and rule.choice else ""
