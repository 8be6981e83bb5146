"""Write hints with their cues: the one way in which any belief reaches the hook."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from cms.context.hints import COLUMNS, Hint
from cms.store.database import insert_rows
from cms.text import triggers
from cms.text.stems import stems
from cms.text.topics import topic_words

MAX_CUES = 24
MIN_CUE = 10
_BLANK: dict[str, object] = {name: blank() for name, blank in Hint.__annotations__.items()}
_INSERT = f"REPLACE INTO hints (family, digest, {COLUMNS}) VALUES (?, ?{', ?' * len(_BLANK)})"

_topic_words = lru_cache(maxsize=4096)(partial(topic_words, negated=True))


class Draft(NamedTuple):
    family: int
    digest: int
    row: dict[str, object]  # by the names in Hint; any that is left out is blank
    about: Sequence[tuple[str, float]]  # texts whose words bring it to mind, with their weights
    events: dict[str, int]  # those that do, each with a weight up to 100
    except_in: Sequence[int] = ()  # the projects that overrule it


def as_hint(row: dict[str, object]) -> Hint:
    return Hint(tuple((_BLANK | row).values()))


def write_hints(db: sqlite3.Connection, drafts: Sequence[Draft]) -> None:
    # Stemming is fast only for many words at once.
    texts = (text for each in drafts for text in (each.row.get("doing", ""), *dict(each.about)))
    stem_of = stems({word for text in texts for word in _topic_words(text)})
    cues = []
    for each in drafts:
        row = _BLANK | each.row
        row["doing"] = " ".join(stem_of[word] for word in _topic_words(row["doing"]))
        hint = db.execute(_INSERT, (each.family, each.digest, *row.values())).lastrowid
        weights = _word_cues(each.about, stem_of) | each.events
        cues += [(row["project"], stem, weight, hint) for stem, weight in weights.items()]
        cues += [(project, triggers.OVERRULED, 100, hint) for project in set(each.except_in)]
    insert_rows(db, "INSERT INTO cues VALUES {}", sorted(cues))


def _word_cues(about: Sequence[tuple[str, float]], stem_of: dict[str, str]) -> dict[str, int]:
    """The heaviest stems, scaled so that every hint's vector has the same length: 100."""
    weights: dict[str, float] = defaultdict(float)
    for text, weight in about:
        for stem in dict.fromkeys(map(stem_of.__getitem__, _topic_words(text))):
            weights[stem] = min(weights[stem] + weight, max(weights[stem], weight, 1))
    heaviest = sorted(weights.items(), key=lambda pair: -pair[1])[:MAX_CUES]
    length = math.hypot(*(weight for _, weight in heaviest))
    scaled = {stem: round(100 * weight / length) for stem, weight in heaviest}
    return {stem: weight for stem, weight in scaled.items() if weight >= MIN_CUE}
