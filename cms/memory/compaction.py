"""Find the memories that have expired, repeat or contradict another, or say too little."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cms import clock
from cms.beliefs.upkeep import ProjectClock
from cms.memory import records, stating
from cms.memory.records import LIVE, USUAL_SALIENCE, Memory
from cms.text.topics import topic_words
from cms.text.words import words

EXPIRED, DUPLICATE, CONFLICT, LOW_SIGNAL = "expired", "duplicate", "conflict", "low-signal"
_HAS_EXPIRED = "it has expired"
FAINT_CONFIDENCE = 0.25  # the hook does not offer it
FEW_WORDS = 3
IDLE_DAYS = 90  # on the project's clock


class Step(NamedTuple):
    why: str
    memory: Memory
    reason: str
    heir: Memory | None = None  # what takes its place
    safe: bool = False  # nothing that holds is lost by it


def plan(
    db: sqlite3.Connection, project: int | None, now: int, *, only_safe: bool = False
) -> list[Step]:
    """What came by sharing is left alone: the repository decides on that."""
    live = f"status IN {LIVE} AND source != 'shared' AND (?1 IS NULL OR project IN (?1, 0))"
    if only_safe:  # a sync runs this, so most memories are not even loaded
        twice = f"""SELECT fingerprint FROM memories WHERE status IN {LIVE}
                    GROUP BY 1 HAVING count(*) > 1"""
        live += f" AND (expires_at BETWEEN 1 AND {now} OR fingerprint IN ({twice}))"
    left = {m.id: m for m in records.select(db, f"{live} ORDER BY created_at, id", project)}
    steps: list[Step] = []

    def take(found: Iterable[Step]) -> None:
        for step in found:
            if step.memory.id in left and (not step.heir or step.heir.id in left):
                steps.append(step)
                del left[step.memory.id]

    expired = [memory for memory in left.values() if memory.has_expired(now)]
    take(Step(EXPIRED, memory, _HAS_EXPIRED, safe=True) for memory in expired)
    take(_twins(list(left.values())))
    if not only_safe:
        take(_rivals([memory for memory in left.values() if memory.is_plain]))
        take(_faint(db, list(left.values())))
    return steps


def apply(db: sqlite3.Connection, steps: list[Step], act: stating.Act) -> None:
    for step in steps:
        if not step.heir:
            was_in_force = step.why == EXPIRED and step.memory.status == "active"
            stating.retire(
                db, step.memory, act, step.reason, EXPIRED if was_in_force else "retired"
            )
            continue
        if step.why == DUPLICATE:
            stating.absorb(step.heir, step.memory)
            lasting = (step.heir.expires_at, step.memory.expires_at)
            if step.memory.status == "active":
                step.heir.expires_at = max(lasting) if all(lasting) else 0
            stating.revise(db, step.heir, act, f"took in {step.memory.id[:8]}")
        stating.supersede(db, step.memory, step.heir, act, step.reason)


def revive_unexpired(db: sqlite3.Connection, now: int) -> None:
    """Those that a clock which was ahead has retired. No candidate becomes active by it."""
    early = "status = 'retired' AND reason = ? AND expires_at > ?"
    for memory in list(records.select(db, early, _HAS_EXPIRED, now)):
        if [change.what for change in memory.history[-1:]] == [EXPIRED] and not memory.slot:
            memory.status, memory.reason = "active", ""
        else:
            memory.status, memory.reason = "candidate", "it expired by a clock that was ahead"
        stating.revise(db, memory, stating.Act(now), "revived, as the clock was set back")


def _standing(memory: Memory) -> tuple[bool, bool]:
    return memory.status == "active", memory.is_a_persons_word


def _twins(memories: list[Memory]) -> Iterator[Step]:
    """Two machines, or a merge of projects, can bring the very same text twice."""
    alike = defaultdict(list)
    for memory in memories:
        if not (memory.task or memory.log or (memory.replaces and memory.status != "active")):
            alike[records.fingerprint(memory.text), stating.identity(memory)].append(memory)
    for group in alike.values():
        kept = max(group, key=_standing)
        for memory in group:
            if memory is not kept:
                yield Step(DUPLICATE, memory, f"{kept.id[:8]} says the same", kept, safe=True)


def _rivals(memories: list[Memory]) -> Iterator[Step]:
    from cms.memory.likeness import OPPOSED, SAME, pairs

    audiences = defaultdict(list)
    for memory in memories:
        if memory.status == "active" or not memory.replaces:  # a proposal resembles its target
            audiences[memory.reach].append(memory)
    for group in audiences.values():
        for first, second, relation in pairs([memory.text for memory in group]):
            older, newer = group[first], group[second]
            if relation == SAME and older.kind == newer.kind:
                loser, heir = sorted((newer, older), key=lambda m: (_standing(m), len(m.text)))
                yield Step(DUPLICATE, loser, f"{heir.id[:8]} says the same", heir)
            elif relation == OPPOSED and older.status == newer.status == "active":
                loser, heir = sorted((older, newer), key=lambda m: (_standing(m), m.at))
                yield Step(CONFLICT, loser, f"{heir.id[:8]} says the opposite", heir)


def _faint(db: sqlite3.Connection, memories: list[Memory]) -> Iterator[Step]:
    clocks = {project: ProjectClock(db, project) for project in {m.project for m in memories}}
    for memory in memories:
        if memory.salience > USUAL_SALIENCE or not memory.is_plain:
            continue
        idle = clocks[memory.project].since(memory.at) >= IDLE_DAYS * clock.DAY
        if memory.confidence < FAINT_CONFIDENCE:
            yield Step(LOW_SIGNAL, memory, f"its confidence is {memory.confidence:.0%}")
        elif len(words(memory.text)) < FEW_WORDS and not (topic_words(memory.text) or memory.path):
            yield Step(LOW_SIGNAL, memory, "it names nothing")
        elif idle and memory.status == "candidate":
            yield Step(LOW_SIGNAL, memory, f"no one has promoted it in {IDLE_DAYS} days")
        elif idle and memory.salience == 1:
            yield Step(LOW_SIGNAL, memory, f"its salience is 1, and it is {IDLE_DAYS} days old")
