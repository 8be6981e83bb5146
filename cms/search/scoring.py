"""The ranking's arithmetic and all of its weights. Nothing here reads a clock or a file."""

import math

from cms.clock import DAY
from cms.search.kinds import Kind

# BM25: how fast repeats of a word stop counting, and how much length counts against a text.
SATURATION = 1.2
LENGTH_PENALTY = 0.75
SESSION_SATURATION = 3.0
SESSION_LENGTH_PENALTY = 0.75

# What one occurrence of a word counts for.
IN_PASSAGE: dict[int, float] = {
    Kind.COMMAND: 1.0,
    Kind.OUTPUT: 0.4,
    Kind.EDIT: 0.5,
    Kind.PROMPT: 1.0,
    Kind.REPLY: 0.9,
    Kind.THINKING: 0.6,
    Kind.TITLE: 1.2,
    Kind.INSTINCT: 1.5,
    Kind.MEMORY: 2.0,
    Kind.DOCUMENT: 1.2,
}
IN_SESSION: dict[int, float] = {
    Kind.COMMAND: 0.3,
    Kind.OUTPUT: 0.1,
    Kind.EDIT: 0.5,
    Kind.PROMPT: 3.0,
    Kind.REPLY: 1.0,
    Kind.THINKING: 0.3,
    Kind.TITLE: 6.0,
}
# A session's score is its best passage's to this share, and its whole text's for the rest.
# A giant session holds every word somewhere; only a passage shows that they belong together.
BEST_PASSAGE_SHARE = 0.3

# Meaning. Likeness is a cosine, rescaled so that unrelated texts have 0 with any model.
MIN_LIKENESS = 0.25  # only what lies above it counts
MEANING = 5.0  # what a likeness of 1 adds, against 1 for having each of the query's words
MEANING_FROM_WORDS = 4  # a shorter query is mostly a name, and wanted as it is spelt
# A passage with most of the words is taken to be alike, as the model may not have read them.
IMPLIES_FROM, IMPLIED = 0.85, 0.75
SESSION_MEANING = 0.2  # of that weight, against the best session's score by words
SESSION_BEST = (0.5, 0.3, 0.2)  # the shares of its three nearest passages
ABOUT_SESSION: dict[int, float] = {
    Kind.TITLE: 1.0,
    Kind.PROMPT: 1.0,
    Kind.REPLY: 0.9,
    Kind.COMMAND: 0.7,
}

# Frecency decides between near-equal matches and no more.
RECENCY_BOOST = 0.05
FREQUENCY_BOOST = 0.07
MAX_BOOST = 1 + RECENCY_BOOST + FREQUENCY_BOOST
HALF_LIFE = 30 * DAY
HALF_FREQUENCY = 4


def rarity(holders: int, total: int) -> float:
    """IDF in the form that stays positive, so that a history of two sessions still ranks."""
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def occurrence(kind: int, relative_length: float) -> float:
    """What one counts for in a passage that is so many times as long as is usual for its kind."""
    return IN_PASSAGE[kind] / (1 - LENGTH_PENALTY + LENGTH_PENALTY * relative_length)


def meaning_weight(words: int) -> float:
    return MEANING * min(words / MEANING_FROM_WORDS, 1)


def implied_likeness(share_of_words: float) -> float:
    """It rises from MIN_LIKENESS at IMPLIES_FROM to IMPLIED for all of them."""
    rise = (share_of_words - IMPLIES_FROM) / (1 - IMPLIES_FROM)
    return MIN_LIKENESS + (IMPLIED - MIN_LIKENESS) * rise


def frecency(uses: int, age: int) -> float:
    """A smooth factor from 1 to MAX_BOOST. A time in the future counts as now."""
    recency: float = 0.5 ** (max(age, 0) / HALF_LIFE)
    repeats = max(uses - 1, 0)
    return 1 + RECENCY_BOOST * recency + FREQUENCY_BOOST * repeats / (repeats + HALF_FREQUENCY)
