"""What a process that searches many times keeps in memory: where the common words occur.

A passage never changes and its number is never used again, so catching up with a sync means
adding the words of the new ones. One that is gone has no kind in the columns, and scores nothing.
"""

import os
import sqlite3
from array import array
from bisect import bisect_right
from collections.abc import Sequence

from cms.search import postings
from cms.search.columns import Columns
from cms.search.vocabulary import starting_with
from cms.store.database import last_number
from cms.text.words import STOPWORDS, words

KEPT_FROM = 1000  # occurrences; a rarer word is read from the index in a moment
COMMONEST_SHARE = 0.02  # of all passages; such a word is kept before it is asked for
MAX_OCCURRENCES = 8_000_000  # of all words together, at 4 bytes each
MAX_NEW_PASSAGES = 5000  # past these, reading the words anew is quicker


class Resident:
    def __init__(self) -> None:
        self._places: dict[str, array[int]] = {}  # the latest used last
        self._columns = Columns(0, array("i"), array("i"), array("i"))
        self._last = 0
        self._store: object = None

    def catch_up(self, db: sqlite3.Connection, columns: Columns) -> None:
        """Call it inside the transaction that searches."""
        last = last_number(db, "passages")
        # A restore changes the schema's count, and a repair the file.
        file = db.execute("PRAGMA database_list").fetchone()[2]
        store = db.execute("PRAGMA schema_version").fetchone()[0], os.stat(file).st_ino
        is_near = store == self._store and 0 <= last - self._last <= MAX_NEW_PASSAGES
        if not (is_near and self._goes_on_in(columns)):
            self._places.clear()
        if self._places and last > self._last:
            from cms.search.passages import texts_after  # `cms search` need not load it

            for number, text in texts_after(db, self._last):
                for word in filter(self._places.__contains__, words(text)):
                    self._places[word].append(number - columns.first)
        self._store, self._columns, self._last = store, columns, last

    def _goes_on_in(self, now: Columns) -> bool:
        """A copy of the file that was put back has given the same numbers to other passages."""
        before, known = self._columns, self._last - self._columns.first + 1
        return before.first == now.first and all(
            old[:known] == new[:known]
            or all(is_ in (0, was) for was, is_ in zip(old[:known], new, strict=False))
            for old, new in zip(before[1:], now[1:], strict=True)
        )

    def of_word(self, db: sqlite3.Connection, word: str, first: int) -> Sequence[int]:
        """As in postings.py."""
        kept = self._places
        if (places := kept.pop(word, None)) is None:
            if len(found := postings.of_word(db, word, first)) < KEPT_FROM:
                return found
            places = array("i", found)
            while kept and sum(map(len, kept.values())) + len(places) > MAX_OCCURRENCES:
                del kept[next(iter(kept))]
        kept[word] = places
        return places

    def fetch(self, db: sqlite3.Connection, word: str) -> None:
        """Outside a search. What a sync has added since the last one is left to the next."""
        first = self._columns.first
        self.of_word(db, word, first)
        if places := self._places.get(word):
            del places[bisect_right(places, self._last - first) :]


def commonest_words(db: sqlite3.Connection, letter: str) -> list[str]:
    """Those that begin so and take longest to look up."""
    (passages,) = db.execute("SELECT total(passages) FROM passage_totals").fetchone()
    least = max(KEPT_FROM, passages * COMMONEST_SHARE)
    found = starting_with(db, letter).items()
    return [word for word, holders in found if holders >= least and word not in STOPWORDS]


_kept: Resident | None = None


def keep() -> Resident:
    """From now on, in this process. Its searches must run one at a time."""
    global _kept
    _kept = _kept or Resident()
    return _kept


def kept() -> Resident | None:
    return _kept
