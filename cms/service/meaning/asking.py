"""A query's meaning, for whatever ranks by it."""

import sqlite3
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from cms.errors import CmsError
from cms.search import scoring
from cms.search.fusion import Near, Nearest
from cms.search.kinds import Kind
from cms.search.meaning import embedder
from cms.store.database import unless_locked
from cms.store.failures import explained

QUERY_CHARS = 1000
_AROUND = "`'\"()[]{}<>,.;:!?*_-"
AT_ONCE = 16  # of the memories and documents that no sync has embedded yet


class Meaning(NamedTuple):
    nearest: Nearest | None = None  # None when the words alone must do
    warning: str = ""  # why, if search by meaning is on


def meaning_of(db: sqlite3.Connection, text: str) -> Meaning:
    """Call it outside a transaction, and `nearest` inside the one that ranks."""
    if not _has_language(text) or not (recorded := embedder.current(db)):
        return Meaning()
    from cms.search.meaning import gists
    from cms.service.meaning import backlog, models
    from cms.text.clean import clean

    try:
        model = models.maker_of(recorded, threads=1)  # more only get in NumPy's way
        from cms.search.meaning import matrix, vectors

        (query,) = vectors.unit(model.embed([clean(text, QUERY_CHARS)]))
        if len(query) != len(recorded.probe):
            raise models.swapped(recorded)
    except CmsError as error:
        return Meaning(None, f"Going by the words alone. {error}")
    # What was just remembered is found by meaning at once, as the model is loaded anyway.
    with suppress(CmsError), explained(), unless_locked(db, seconds=0):  # a sync reports a fault
        gists.follow(db)
        due = backlog.due(db, most=AT_ONCE, urgency=gists.URGENCY[Kind.DOCUMENT])
        list(vectors.fill(db, model, recorded, due, AT_ONCE))

    def nearest(kinds: Collection[int], origins: Collection[int], most: int) -> list[Near]:
        if embedder.current(db) != recorded:  # another model has taken over meanwhile
            return []
        held = matrix.matrix(db, len(query))
        return held.nearest(query, recorded.chance, kinds, origins, scoring.MIN_LIKENESS, most)

    return Meaning(nearest)


def _has_language(text: str) -> bool:
    """A hash, a path or `parse_cart` is wanted as it is spelt. A model would find other noise."""
    words = (word.strip(_AROUND).replace("-", "") for word in text[:QUERY_CHARS].split())
    return any(word.isalpha() or (not word.isascii() and word[0].isalpha()) for word in words)
