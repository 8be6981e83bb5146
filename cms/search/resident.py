"""What a process that searches many times keeps in memory: the passages, and the latest terms.

A passage's row holds no text. It never changes and its number is never used again, so catching up
with a sync means adding the new rows and dropping those that are gone.
"""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import repeat

Row = tuple[int, int, int, int]  # kind, ref, origin, length
Sizes = tuple[dict[int, int], dict[int, float], int, dict[int, float]]  # of a Collection
Frequencies = dict[tuple[int, int], float]  # of a term, by a passage's kind and ref
MAX_TERMS = 200
MAX_FREQUENCIES = 300_000  # of all terms together; about 40 MB
_GONE = (-1, 0, 0, 0)  # of no kind: the index still has the words of a passage that was replaced
_TOTALS = """SELECT total(passages), total(words), total(1.0 * words * (origin + kind))
             FROM passage_totals"""


class Resident:
    def __init__(self) -> None:
        self._rows: dict[int, Row] = {}
        self._totals = [0, 0, 0]  # of the rows, as _TOTALS has them
        self._last = 0
        self._store = (0, 0)
        self._terms: dict[object, Frequencies] = {}  # the latest last
        self.sizes: dict[str, Sizes] = {}  # by kinds, for as long as the index stays as it is

    def catch_up(self, db: sqlite3.Connection) -> None:
        """Call it inside the transaction that searches."""
        cursor = db.cursor()
        cursor.row_factory = None
        # A restore changes the schema's count, and a repair the file.
        file = cursor.execute("PRAGMA database_list").fetchone()[2]
        store = cursor.execute("PRAGMA schema_version").fetchone()[0], os.stat(file).st_ino
        if store != self._store:
            self._store, self._rows, self._totals, self._last = store, {}, [0, 0, 0], 0
            self._terms.clear()
            self.sizes.clear()
        totals = list(cursor.execute(_TOTALS).fetchone())
        last = "SELECT n, kind, ref, origin, length FROM passages ORDER BY n DESC LIMIT 1"
        newest = cursor.execute(last).fetchone()
        if totals == self._totals and (not newest or self._rows.get(newest[0]) == newest[1:]):
            return
        self.sizes.clear()
        self._terms.clear()
        self._follow(cursor, totals[0])
        if totals != self._totals or (newest and self._rows.get(newest[0]) != newest[1:]):
            # A copy of the file that was put back has given the same numbers to other rows.
            self._rows, self._totals, self._last = {}, [0, 0, 0], 0
            self._follow(cursor, totals[0])

    def _follow(self, cursor: sqlite3.Cursor, count: int) -> None:
        added = "SELECT n, kind, ref, origin, length FROM passages WHERE n > ?"
        new = {row[0]: row[1:] for row in cursor.execute(added, (self._last,))}
        self._rows |= new
        self._last = max(new, default=self._last)
        self._count(list(new.values()), 1)
        if len(self._rows) != count:
            (kept,) = cursor.execute("SELECT json_group_array(n) FROM passages").fetchone()
            self._count([self._rows.pop(n) for n in self._rows.keys() - json.loads(kept)], -1)

    def _count(self, rows: list[Row], sign: int) -> None:
        self._totals[0] += sign * len(rows)
        self._totals[1] += sign * sum(row[3] for row in rows)
        self._totals[2] += sign * sum(words * (origin + kind) for kind, _, origin, words in rows)

    def frequencies(self, key: object, work_out: Callable[[], Frequencies]) -> Frequencies:
        """Each key that is typed searches again for all the words before it."""
        terms = self._terms
        terms[key] = found = terms.pop(key) if key in terms else work_out()
        while len(terms) > MAX_TERMS or sum(map(len, terms.values())) > MAX_FREQUENCIES:
            del terms[next(iter(terms))]
        return found

    def occurrences(
        self, db: sqlite3.Connection, forms: Mapping[str, float]
    ) -> Iterator[tuple[Row, float]]:
        """The row of each passage with any of a word's forms, and their weighted count in it."""
        import orjson  # here, as `cms search` keeps nothing and need not load it

        counts: dict[int, float] = {}
        listed = "SELECT json_group_array(doc) FROM occurrences WHERE term = ?"
        for form, weight in forms.items():
            found = Counter(orjson.loads(db.execute(listed, (form,)).fetchone()[0]))
            if not counts and weight == 1:
                counts.update(found)
                continue
            for n, count in found.items():
                counts[n] = counts[n] + count * weight if n in counts else count * weight
        # Without a loop in Python, as a common word is in tens of thousands of passages.
        return zip(map(self._rows.get, counts, repeat(_GONE)), counts.values(), strict=True)


_kept: Resident | None = None


def keep() -> None:
    """From now on, in this process. Its searches must run one at a time."""
    global _kept
    _kept = _kept or Resident()


def kept() -> Resident | None:
    return _kept
