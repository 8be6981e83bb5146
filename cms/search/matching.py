"""Score passages and sessions against a query by BM25, from the index's raw occurrences.

FTS5's own `bm25()` is not used: it cannot weigh a query's words, knows nothing of projects or
sessions, and scores zero for a word that half of a small history holds.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property

from cms.search import columns, postings, resident, scoring
from cms.search.kinds import REF_BITS, Key, Kind, key_of, kind_and_ref
from cms.search.query import Query, Term
from cms.search.shortlist import Places, Shortlist

# For each form of a term: its weight, and its places in the columns.
Occurrences = list[tuple[float, Places]]
Counted = list[tuple[float, Counter[int]]]
COMMON_FROM = 5000  # occurrences; fewer are scored sooner than they are sifted
MOST_COMMON_WORDS = 8  # of more, most passages have two
_IN_SELECTION = """LEFT JOIN origins ON n = origin
    WHERE (:project IS NULL OR coalesce(project, -origin) = :project OR origin = 0)
    AND (:branch IS NULL OR branch = :branch)
    AND (:client IS NULL OR session IN (SELECT n FROM sessions WHERE client = :client))"""


class Matches:
    def __init__(self) -> None:
        self.passages: dict[Key, float] = {}
        self.sessions: dict[int, float] = {}
        self.best_in_session: dict[int, Key] = {}
        self.floor = 0.0  # no passage that was left out scores more
        self.whole = 0.0  # the score of an ordinary passage that has each of the query's words
        # For each word, its part in that, and the passages that have it.
        self.holders: list[tuple[float, dict[Key, float]]] = []
        self.likeness: dict[Key, float] = {}  # see fusion.py


class _Shares(dict[int, float]):
    """What one occurrence counts for in a passage of each shape; 0 if its kind is not sought."""

    def __init__(self, average_length: dict[int, float]) -> None:
        self.average_length = average_length

    def __missing__(self, shape: int) -> float:
        kind, length = kind_and_ref(shape)
        average = self.average_length.get(kind)
        self[shape] = share = scoring.occurrence(kind, length / average) if average else 0
        return share


class Collection:
    """The passages that one search looks at."""

    def __init__(
        self,
        db: sqlite3.Connection,
        kinds: set[Kind],
        project: int | None,
        branch: str | None,
        client: str | None,
        by_session: bool,
    ) -> None:
        self.db = db
        self.kinds = ",".join(map(str, kinds))
        self._selection = {"project": project, "branch": branch, "client": client}
        self._is_whole = (project, branch, client) == (None, None, None)
        self._by_session = by_session
        self._read: dict[str, Places] = {}
        self._resident = resident.kept()
        with_origins = by_session or not self._is_whole or bool(self._resident)
        self._columns = columns.load(db, with_origins=with_origins)
        if self._resident:
            self._resident.catch_up(db, self._columns)
        totals = self._totals("kind, sum(passages), sum(words)", "kind").fetchall()
        self.size = sum(passages for kind, passages, _ in totals if kind != Kind.OUTPUT)
        self._shares = _Shares({kind: words / passages for kind, passages, words in totals})

    def _totals(self, sums: str, group: str) -> sqlite3.Cursor:
        rows = f"passage_totals {_IN_SELECTION} AND"
        if self._is_whole and group == "kind":  # an index has all of that
            rows = "passage_totals WHERE"
        return self.db.execute(
            f"SELECT {sums} FROM {rows} kind IN ({self.kinds}) AND passages > 0 GROUP BY {group}",
            self._selection,
        )

    @cached_property
    def session_of(self) -> dict[int, int]:
        """Of each origin in the collection."""
        return dict(map(tuple, self._totals("origin, session", "origin")))

    @cached_property
    def session_length(self) -> dict[int, float]:
        weights = " ".join(f"WHEN {kind} THEN {each}" for kind, each in scoring.IN_SESSION.items())
        lengths = f"session, total(words * CASE kind {weights} END)"
        return dict(map(tuple, self._totals(lengths, "session")))

    def match(self, query: Query, *, in_full: bool = True) -> Matches:
        """Unless `in_full`, it may leave out passages that score no more than its `floor`."""
        matches = Matches()
        found = [self._occurrences(term) for term in query.terms]
        shortened = {} if in_full else self._shorten(query, found)
        sessions: dict[int, float] = defaultdict(float)
        session_of_key: dict[Key, int] = {}
        for at, term in enumerate(query.terms):
            counted = [(weight, Counter(places)) for weight, places in found[at]]
            if self._by_session:
                self._add_to_sessions(
                    sessions, self._in_sessions(counted, session_of_key), term.weight
                )
            in_passage = self._in_passages(counted)
            weight = term.weight * scoring.rarity(shortened.get(at, len(in_passage)), self.size)
            if at in shortened:
                matches.floor = max(matches.floor, weight * (scoring.SATURATION + 1))
            matches.holders += [] if term.phrase else [(weight, in_passage)]
            matches.passages = _sum(matches.passages, _saturated(in_passage, weight))
        passages, best = matches.passages, matches.best_in_session
        for key, session in session_of_key.items():
            if session not in best or passages[key] > passages[best[session]]:
                best[session] = key
        matches.sessions = _blend(sessions, {s: passages[k] for s, k in best.items()})
        matches.whole = query.unknown * scoring.rarity(0, self.size)
        matches.whole += sum(weight for weight, _ in matches.holders)
        return matches

    def _occurrences(self, term: Term) -> Occurrences:
        """In the selected origins."""
        if term.phrase:
            return [(1, self._places(term.phrase, postings.of_phrase))]
        read = self._resident.of_word if self._resident else postings.of_word
        return [(weight, self._places(form, read)) for form, weight in term.forms.items()]

    def _places(self, text: str, read: Callable[[sqlite3.Connection, str, int], Places]) -> Places:
        if text not in self._read:
            places = read(self.db, text, self._columns.first)
            if not self._is_whole:
                origins, selected = self._columns.origins, self.session_of
                places = [place for place in places if origins[place] in selected]
            self._read[text] = places
        return self._read[text]

    def _shorten(self, query: Query, found: list[Occurrences]) -> dict[int, int]:
        """Cut down the common words' places, and give how many passages each of them was in."""
        sizes = {
            at: sum(len(places) for _, places in found[at])
            for at, term in enumerate(query.terms)
            if not term.phrase
        }
        # The rarest stays whole, or the floor would be too high to be of use.
        common = [at for at in sorted(sizes, key=sizes.__getitem__)[1:] if sizes[at] >= COMMON_FROM]
        if not 0 < len(common) <= MOST_COMMON_WORDS:
            return {}
        shortlist = Shortlist(
            self._columns,
            self._shares.average_length,
            (places for at, each in enumerate(found) if at not in common for _, places in each),
            ((places for _, places in found[at]) for at in common),
        )
        for at in common:
            found[at] = [(weight, shortlist.among(places)) for weight, places in found[at]]
        return dict(zip(common, shortlist.holders, strict=True))

    def _in_passages(self, counted: Counted) -> dict[Key, float]:
        frequencies: dict[Key, float] = {}
        keys, shapes, shares = self._columns.keys, self._columns.shapes, self._shares
        so_far = frequencies.get
        for weight, counts in counted:
            for place, count in counts.items():  # for a common word, tens of thousands
                if share := shares[shapes[place]]:
                    key = keys[place]
                    frequencies[key] = so_far(key, 0.0) + weight * count * share
        return frequencies

    def _in_sessions(self, counted: Counted, session_of_key: dict[Key, int]) -> dict[int, float]:
        """It notes each passage's session in `session_of_key` too."""
        frequencies: dict[int, float] = defaultdict(float)
        _, keys, shapes, origins = self._columns
        session_of, shares, worth = self.session_of, self._shares, scoring.IN_SESSION
        for weight, counts in counted:
            for place, count in counts.items():
                if shares[shape := shapes[place]]:
                    session_of_key[keys[place]] = session = session_of[origins[place]]
                    frequencies[session] += weight * count * worth[shape >> REF_BITS]
        return frequencies

    def match_literally(self, text: str) -> Matches:
        """For a query of signs alone, such as `&&` or `->`, of which the index knows nothing."""
        found = self.db.execute(
            f"""SELECT kind, ref, origin, length FROM passages WHERE kind IN ({self.kinds}) AND (
                kind = {Kind.COMMAND} AND ref IN
                    (SELECT n FROM runs WHERE instr(command, :text))
                OR kind IN ({Kind.PROMPT}, {Kind.REPLY}, {Kind.THINKING}) AND ref IN
                    (SELECT n FROM observations WHERE instr(unpacked(text), :text))
                ) AND :text != '' ORDER BY length DESC""",
            {"text": text},
        )
        matches = Matches()
        for kind, ref, origin, length in found:
            if session := self.session_of.get(origin):
                matches.best_in_session[session] = key = key_of(kind, ref)
                matches.passages[key] = matches.sessions[session] = 1 / length**0.5
        return matches

    def _add_to_sessions(
        self, scores: dict[int, float], frequencies: dict[int, float], weight: float
    ) -> None:
        if not frequencies:
            return
        lengths, penalty = self.session_length, scoring.SESSION_LENGTH_PENALTY
        average = sum(lengths.values()) / len(lengths)
        saturation = scoring.SESSION_SATURATION
        weight *= scoring.rarity(len(frequencies), len(lengths)) * (saturation + 1)
        for session, frequency in frequencies.items():
            norm = 1 - penalty + penalty * lengths[session] / average
            scores[session] += weight * frequency / (frequency + saturation * norm)


def _saturated(frequencies: dict[Key, float], weight: float) -> dict[Key, float]:
    saturation = scoring.SATURATION
    weight *= saturation + 1
    return {key: weight * each / (each + saturation) for key, each in frequencies.items()}


def _sum(scores: dict[Key, float], others: dict[Key, float]) -> dict[Key, float]:
    """The fewer are added to the more, in place."""
    fewer, more = sorted((scores, others), key=len)
    for key, score in fewer.items():
        more[key] = more.get(key, 0.0) + score
    return more


def _blend(whole: dict[int, float], best_passage: dict[int, float]) -> dict[int, float]:
    if not whole:
        return {}
    share = scoring.BEST_PASSAGE_SHARE
    scale = max(whole.values()) / max(best_passage.values())
    return {s: (1 - share) * whole[s] + share * scale * best_passage[s] for s in whole}
