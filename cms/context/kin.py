"""Find what is already believed that a new memory repeats or contradicts."""

import sqlite3
from collections import Counter

from cms.beliefs.lifecycle import USERS_WORDS
from cms.context import hints
from cms.memory import records
from cms.memory.records import Memory
from cms.text.stems import stems
from cms.text.topics import topic_words

MAX_TOPICS = 16
HINTS_PER_TOPIC = 60
COMPARED = 12
MIN_SHARE = 0.4  # of its topics, for a text to be worth comparing


def kin_of(db: sqlite3.Connection, memory: Memory) -> list[tuple[str, str, str, str]]:
    """Each one's relation (cms/memory/likeness.py), type, id and text."""
    from cms.patterns.speech.opposites import opposites

    topics = topic_words(memory.text, negated=True)[:MAX_TOPICS]
    sought = stems({*topics, *(rival for topic in topics for rival in opposites(topic))})
    cues = hints.cued(db, memory.project, list(set(sought.values())), HINTS_PER_TOPIC)
    shared = Counter(hint for hint, _, _ in set(cues))
    near = [n for n, count in shared.most_common(COMPARED) if count >= MIN_SHARE * len(topics)]
    others = [
        (hint.type, hint.id, text)
        for hint in hints.load(db, near).values()
        if hint.id not in (memory.id, memory.replaces) and (text := _words_of(db, hint, memory))
    ]
    if not others:
        return []
    from cms.memory.likeness import relation, stances  # slow to import

    own, *theirs = stances([memory.text, *(text for *_, text in others)])
    found = [(relation(own, stance), *other) for stance, other in zip(theirs, others, strict=True)]
    return [each for each in found if each[0]]


def _words_of(db: sqlite3.Connection, hint: hints.Hint, memory: Memory) -> str:
    """'' for one that speaks to another audience, or is no statement."""
    if hint.type != "memory":
        return hint.quotation() if hint.kind in USERS_WORDS else ""
    other = records.load(db, hint.id)
    if not other or not other.is_plain or other.has_expired(memory.at):
        return ""
    places = ((other.branch, memory.branch), (other.role, memory.role), (other.path, memory.path))
    return other.text if all(a == b or not (a and b) for a, b in places) else ""
