"""Leave out the passages that have only one of a query's common words, before any is scored.

They are most of the matches in a large history, and seldom among the best. A set of passages is
one integer with a byte for each place in the columns, so that Python combines sets at C's speed.
"""

import sys
from collections.abc import Collection, Iterable, Sequence

from cms.search.columns import Columns
from cms.search.kinds import REF_BITS, Kind

Places = Sequence[int]


class Shortlist:
    def __init__(
        self,
        columns: Columns,
        kinds: Collection[int],
        rare: Iterable[Places],
        common: Iterable[Iterable[Places]],
    ) -> None:
        """`rare` has the places of all other terms; `common` those of each word's forms."""
        self._size = len(columns.shapes)
        high_bytes = columns.shapes.tobytes()[3 * (sys.byteorder == "little") :: 4]
        self._sought = _of_kinds(high_bytes, kinds)
        self._outputs = _of_kinds(high_bytes, [Kind.OUTPUT])
        self.holders: list[int] = []  # of each common word, listed or not
        listed, seen = self._set_of(rare), 0
        for forms in common:
            having = self._set_of(forms)
            self.holders.append(having.bit_count())
            listed |= seen & having
            seen |= having
        listed |= listed << 8 & self._outputs
        self._listed = listed.to_bytes(self._size, "little")

    def among(self, places: Places) -> Places:
        listed = self._listed
        return [place for place in places if listed[place]]

    def _set_of(self, lists: Iterable[Places]) -> int:
        """An output counts as its command, which is the passage before it."""
        marks = bytearray(self._size)
        for places in lists:
            for place in places:
                marks[place] = 1
        found = int.from_bytes(marks, "little") & self._sought
        outputs = found & self._outputs
        return found ^ outputs | outputs >> 8


def _of_kinds(high_bytes: bytes, kinds: Collection[int]) -> int:
    table = bytes(byte >> REF_BITS - 24 in kinds for byte in range(256))
    return int.from_bytes(high_bytes.translate(table), "little")
