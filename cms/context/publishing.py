"""Precompute what the hook looks up: a hint for each command that works, and the cues to it."""

import math
import sqlite3
from collections import Counter, defaultdict

from cms.context.topics import purpose_word, topic_words
from cms.patterns.mining import Pattern
from cms.text.stems import stems
from cms.text.strings import one_line

RECENT_SESSIONS = 5  # whose wording makes the cues
DESCRIPTION_CAP = 90
PROMPT_CHARS = 600
MAX_CUES = 24
MIN_CUE = 10
# How much a word says about a command, by where it stands. It counts where it says the most.
IN_PURPOSE = 1.4
IN_DESCRIPTION = 1.0
IN_COMMAND = 0.5
IN_PROMPT = 0.8  # shared among the prompt's words

Source = list[tuple[list[str], float]]  # texts of one kind, as their words and a weight


def publish(db: sqlite3.Connection, patterns: list[Pattern]) -> None:
    db.executemany("DELETE FROM hints WHERE pattern = ?", [(pattern.id,) for pattern in patterns])
    worded = [(pattern, _sources(db, pattern)) for pattern in patterns if pattern.passed]
    texts = (found for _, sources in worded for source in sources for found, _ in source)
    stem_of = stems({word for found in texts for word in found})
    for pattern, sources in worded:
        latest = pattern.passed[0]
        hint = db.execute(
            "INSERT INTO hints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                pattern.id,
                latest.project,
                *(("instinct", pattern.id) if pattern.active else ("command", latest.run)),
                latest.folder,
                latest.command,
                latest.purpose,
                one_line(_label(pattern), DESCRIPTION_CAP),
                len(pattern.passed),
                latest.at,
            ),
        ).lastrowid
        cues = _cues(sources, stem_of)
        rows = [(latest.project, stem, weight, hint) for stem, weight in cues.items()]
        db.executemany("INSERT INTO cues VALUES (?, ?, ?, ?)", rows)


def _label(pattern: Pattern) -> str:
    """The usual description. Where sessions differ, the shortest says least about one occasion."""
    counts = Counter(each.description for each in pattern.passed if each.description)
    return min(counts, key=lambda text: (-counts[text], len(text), text), default="")


def _sources(db: sqlite3.Connection, pattern: Pattern) -> list[Source]:
    latest = pattern.passed[0]
    descriptions = [each.description for each in pattern.passed if each.description]
    prompts = [
        topic_words(text)
        for each in pattern.passed[:RECENT_SESSIONS]
        for (text,) in db.execute(
            "SELECT substr(unpacked(text), 1, ?) FROM observations WHERE n = ?",
            (PROMPT_CHARS, each.prompt),
        )
    ]
    return [
        [(topic_words(purpose_word(latest.purpose, latest.command)), IN_PURPOSE)],
        [(topic_words(text), IN_DESCRIPTION) for text in descriptions[:RECENT_SESSIONS]],
        # Without a description, the command's own words are all that there is to go by.
        [(topic_words(f"{latest.command} {latest.folder}"), IN_COMMAND if descriptions else 1)],
        [(asked, IN_PROMPT / math.sqrt(len(asked))) for asked in prompts if len(asked) > 1],
    ]


def _cues(sources: list[Source], stem_of: dict[str, str]) -> dict[str, int]:
    """The heaviest stems, scaled so that every hint's vector has the same length: 100."""
    weights: dict[str, float] = {}
    for source in sources:
        mean: dict[str, float] = defaultdict(float)
        for found, weight in source:
            for stem in dict.fromkeys(stem_of[word] for word in found):
                mean[stem] += weight / len(source)
        for stem, weight in mean.items():
            weights[stem] = max(weights.get(stem, 0), weight)
    heaviest = sorted(weights.items(), key=lambda pair: -pair[1])[:MAX_CUES]
    length = math.hypot(*(weight for _, weight in heaviest))
    scaled = {stem: round(100 * weight / length) for stem, weight in heaviest}
    return {stem: weight for stem, weight in scaled.items() if weight >= MIN_CUE}
