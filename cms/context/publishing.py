"""Precompute what the hook looks up: a hint for each command that works, and the cues to it."""

import math
import sqlite3
from collections import Counter

from cms.context.topics import topic_words
from cms.patterns.mining import Pattern
from cms.text.stems import stems
from cms.text.strings import one_line

RECENT_SESSIONS = 5  # whose wording makes the cues
DESCRIPTION_CAP = 90
PROMPT_CHARS = 600
MAX_CUES = 24
# How much a word says about a command, by where it stands.
IN_COMMAND = 1.0
IN_DESCRIPTION = 1.0
IN_PURPOSE = 0.8
IN_PROMPT = 1.2  # shared among the prompt's words
PURPOSE_WORDS = {
    "test": "test",
    "lint": "lint linter",
    "build": "build compile",
    "run": "start launch",
    "deploy": "deploy",
    "setup": "setup",
}


def publish(db: sqlite3.Connection, patterns: list[Pattern]) -> None:
    db.executemany("DELETE FROM hints WHERE pattern = ?", [(pattern.id,) for pattern in patterns])
    weighed = [(pattern, _word_weights(db, pattern)) for pattern in patterns if pattern.passed]
    stem_of = stems({word for _, weights in weighed for word in weights})
    for pattern, weights in weighed:
        latest = pattern.passed[0]
        description = next((each.description for each in pattern.passed if each.description), "")
        hint = db.execute(
            "INSERT INTO hints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                pattern.id,
                latest.project,
                *(("instinct", pattern.id) if pattern.active else ("command", latest.run)),
                latest.folder,
                latest.command,
                latest.purpose,
                one_line(description, DESCRIPTION_CAP),
                len(pattern.passed),
                latest.at,
            ),
        ).lastrowid
        cues = _unit_vector(weights, stem_of)
        rows = [(latest.project, stem, weight, hint) for stem, weight in cues.items()]
        db.executemany("INSERT INTO cues VALUES (?, ?, ?, ?)", rows)


def _word_weights(db: sqlite3.Connection, pattern: Pattern) -> dict[str, float]:
    recent = pattern.passed[:RECENT_SESSIONS]
    latest = recent[0]
    weights: dict[str, float] = {}

    def add(found: list[str], weight: float) -> None:
        for word in found:
            weights[word] = weights.get(word, 0) + weight

    add(topic_words(f"{latest.command} {latest.folder}"), IN_COMMAND)
    add(PURPOSE_WORDS.get(latest.purpose, "").split(), IN_PURPOSE)
    for evidence in recent:
        add(topic_words(evidence.description), IN_DESCRIPTION / len(recent))
        query = "SELECT substr(unpacked(text), 1, ?) FROM observations WHERE n = ?"
        for (prompt,) in db.execute(query, (PROMPT_CHARS, evidence.prompt)):
            asked = topic_words(prompt)
            add(asked, IN_PROMPT / math.sqrt(len(asked) or 1) / len(recent))
    return weights


def _unit_vector(weights: dict[str, float], stem_of: dict[str, str]) -> dict[str, int]:
    """The heaviest stems, scaled so that every hint has the same length: 100."""
    by_stem: Counter[str] = Counter()
    for word, weight in weights.items():
        by_stem[stem_of[word]] += round(1000 * weight)
    heaviest = by_stem.most_common(MAX_CUES)
    length = math.hypot(*(weight for _, weight in heaviest))
    scaled = {stem: round(100 * weight / length) for stem, weight in heaviest}
    return {stem: weight for stem, weight in scaled.items() if weight >= 5}
