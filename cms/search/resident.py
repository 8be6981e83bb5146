"""What a process that searches many times keeps in memory: where the common words occur.

A passage never changes and its number is never used again, so catching up with a sync means
adding the words of the new ones. One that is gone has no kind in the columns, and scores nothing.
"""

import os
import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cms.search import postings
from cms.search.columns import Columns, load
from cms.search.query import starting_with
from cms.store.database import last_number, one_state
from cms.text.words import STOPWORDS, words

COMMON_FROM = 1000  # passages; a rarer word is read from the index in a moment
COMMONEST_SHARE = 0.02  # of all passages; such a word is kept before it is asked for
MAX_PASSAGES = 4_000_000  # of all words together, at 8 bytes each
MAX_NEW_PASSAGES = 5000  # past these, reading the words anew is quicker


class Tally(NamedTuple):
    places: "array[int]"
    counts: "array[int]"


class Resident:
    def __init__(self) -> None:
        self._tallies: dict[str, Tally] = {}  # the latest used last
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
            self._tallies.clear()
        if self._tallies and last > self._last:
            from cms.search.passages import texts_after  # `cms search` need not load it

            for number, text in texts_after(db, self._last):
                for word, count in Counter(words(text)).items():
                    if tally := self._tallies.get(word):
                        tally.places.append(number - columns.first)
                        tally.counts.append(count)
        self._store, self._columns, self._last = store, columns, last

    def _goes_on_in(self, now: Columns) -> bool:
        """A copy of the file that was put back has given the same numbers to other passages."""
        before, known = self._columns, self._last - self._columns.first + 1
        return before.first == now.first and all(
            old[:known] == new[:known]
            or all(is_ in (0, was) for was, is_ in zip(old[:known], new, strict=False))
            for old, new in zip(before[1:], now[1:], strict=True)
        )

    def counted(self, db: sqlite3.Connection, word: str) -> Iterator[tuple[int, int]]:
        """Each place that has the word, with how often."""
        tallies = self._tallies
        if not (tally := tallies.pop(word, None)):
            found = Counter(postings.of_word(db, word, self._columns.first))
            if len(found) < COMMON_FROM:
                return iter(found.items())
            tally = Tally(array("i", found), array("i", found.values()))
            while tallies and self._size() + len(found) > MAX_PASSAGES:
                del tallies[next(iter(tallies))]
        tallies[word] = tally
        return zip(*tally, strict=True)

    def fetch(self, db: sqlite3.Connection, word: str) -> None:
        with one_state(db):
            self.catch_up(db, load(db))
            self.counted(db, word)

    def _size(self) -> int:
        return sum(len(tally.places) for tally in self._tallies.values())


def commonest_words(db: sqlite3.Connection, letter: str) -> list[str]:
    """Those that begin so and take longest to look up."""
    (passages,) = db.execute("SELECT total(passages) FROM passage_totals").fetchone()
    least = max(COMMON_FROM, passages * COMMONEST_SHARE)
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
