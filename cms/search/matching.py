"""Score passages and sessions against a query by BM25, from the index's raw occurrences.

FTS5's own `bm25()` is not used: it cannot weigh a query's words, knows nothing of projects or
sessions, and scores zero for a word that half of a small history holds.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter

from cms.search import resident, scoring
from cms.search.kinds import Kind
from cms.search.query import Query, Term
from cms.search.resident import Row, Sizes

Key = tuple[int, int]  # a passage's kind and ref; a run's output counts under its command


@dataclass
class Matches:
    passages: dict[Key, float]
    sessions: dict[int, float]
    best_in_session: dict[int, Key]
    whole: float = 0  # the score of an ordinary passage that has each of the query's words
    # For each word, its part in that, and the passages that have it.
    holders: list[tuple[float, dict[Key, float]]] = field(default_factory=list)
    likeness: dict[Key, float] = field(default_factory=dict)  # see fusion.py


class Collection:
    """The passages that one search looks at."""

    def __init__(
        self,
        db: sqlite3.Connection,
        kinds: set[Kind],
        project: int | None,
        branch: str | None,
        client: str | None,
    ) -> None:
        self.db = db
        self.kinds = ",".join(map(str, kinds))
        self._resident = resident.kept()
        if self._resident:
            self._resident.catch_up(db)
        # Only those of the whole store are kept: an origin can move to another project unnoticed.
        is_whole = (project, branch, client) == (None, None, None)
        known = self._resident.sizes if self._resident and is_whole else {}
        if self.kinds not in known:
            known[self.kinds] = self._measure(project, branch, client)
        self.session_of, self.session_length, self.size, self.average_length = known[self.kinds]

    def _measure(self, project: int | None, branch: str | None, client: str | None) -> Sizes:
        totals = self.db.execute(
            f"""SELECT origin, session, kind, passages, words
                FROM passage_totals LEFT JOIN origins ON n = origin
                WHERE kind IN ({self.kinds}) AND passages > 0
                AND (:project IS NULL OR coalesce(project, -origin) = :project OR origin = 0)
                AND (:branch IS NULL OR branch = :branch)
                AND (:client IS NULL
                     OR session IN (SELECT n FROM sessions WHERE client = :client))""",
            {"project": project, "branch": branch, "client": client},
        )
        session_of: dict[int, int] = {}
        session_length: dict[int, float] = defaultdict(float)
        counts: dict[int, int] = defaultdict(int)
        lengths: dict[int, int] = defaultdict(int)
        for origin, session, kind, passages, words in totals:
            session_of[origin] = session
            session_length[session] += words * scoring.IN_SESSION.get(kind, 0)
            counts[kind] += passages
            lengths[kind] += words
        size = sum(count for kind, count in counts.items() if kind != Kind.OUTPUT)
        averages = {kind: lengths[kind] / count for kind, count in counts.items()}
        return session_of, session_length, size, averages

    def match(self, query: Query, by_session: bool) -> Matches:
        passages: dict[Key, float] = {}
        sessions: dict[int, float] = defaultdict(float)
        holder: dict[Key, int] = {}
        saturation = scoring.SATURATION
        holders: list[tuple[float, dict[Key, float]]] = []
        for term in query.terms:
            in_session: dict[int, float] = defaultdict(float)
            work_out = partial(self._frequencies, term, in_session, holder if by_session else None)
            if self._resident and not by_session:
                asked = (self.kinds, hash(tuple(self.session_of)), term.phrase, *term.forms.items())
                in_passage = self._resident.frequencies(asked, work_out)
            else:
                in_passage = work_out()
            weight = term.weight * scoring.rarity(len(in_passage), self.size)
            holders += [] if term.phrase else [(weight, in_passage)]
            weight *= saturation + 1
            scores = {key: weight * f / (f + saturation) for key, f in in_passage.items()}
            if len(scores) > len(passages):  # the fewer are added to the more
                scores, passages = passages, scores
            for key, score in scores.items():
                passages[key] = passages.get(key, 0) + score
            self._add_to_sessions(sessions, in_session, term.weight)
        best: dict[int, Key] = {}
        for key, session in holder.items():
            if session not in best or passages[key] > passages[best[session]]:
                best[session] = key
        blended = _blend(sessions, {s: passages[k] for s, k in best.items()})
        whole = query.unknown * scoring.rarity(0, self.size) + sum(each for each, _ in holders)
        return Matches(passages, blended, best, whole, holders)

    def _frequencies(
        self, term: Term, in_session: dict[int, float], holder: dict[Key, int] | None
    ) -> dict[Key, float]:
        """In each passage. With `holder`, it fills that and `in_session` too."""
        in_passage: dict[Key, float] = {}
        session_of, in_session_weight = self.session_of, scoring.IN_SESSION
        # The loop below runs for every passage that holds a word, so all else is worked out here.
        kinds = {
            kind: (
                int(Kind.COMMAND) if kind == Kind.OUTPUT else kind,
                *scoring.length_cost(kind, average),
            )
            for kind, average in self.average_length.items()
        }
        for (kind, ref, origin, length), count in self._occurrences(term):
            if kind in kinds and origin in session_of:
                counted_as, fixed, per_word = kinds[kind]
                key, share = (counted_as, ref), count / (fixed + per_word * length)
                if in_passage.setdefault(key, share) is not share:  # a command and its output
                    in_passage[key] += share
                if holder is not None:
                    holder[key] = session = session_of[origin]
                    in_session[session] += count * in_session_weight[kind]
        return in_passage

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
        matches = Matches({}, {}, {})
        for kind, ref, origin, length in found:
            if session := self.session_of.get(origin):
                matches.passages[kind, ref] = matches.sessions[session] = 1 / length**0.5
                matches.best_in_session[session] = (kind, ref)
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

    def _occurrences(self, term: Term) -> Iterator[tuple[Row, float]]:
        if self._resident and not term.phrase:
            return self._resident.occurrences(self.db, term.forms)
        if term.phrase:
            found = "SELECT rowid AS doc, 1 AS count FROM passage_words(?)"
            value = f'"{term.phrase}"'
        else:
            found = """SELECT doc, sum(value) AS count
                       FROM json_each(?) CROSS JOIN occurrences ON term = key GROUP BY doc"""
            value = json.dumps(term.forms, ensure_ascii=False)
        cursor = self.db.cursor()
        cursor.row_factory = None
        rows = cursor.execute(
            f"""SELECT kind, ref, origin, length, count
                FROM ({found}) CROSS JOIN passages ON n = doc WHERE kind IN ({self.kinds})""",
            (value,),
        )
        return map(itemgetter(slice(4), 4), rows)


def _blend(whole: dict[int, float], best_passage: dict[int, float]) -> dict[int, float]:
    if not whole:
        return {}
    share = scoring.BEST_PASSAGE_SHARE
    scale = max(whole.values()) / max(best_passage.values())
    return {s: (1 - share) * whole[s] + share * scale * best_passage[s] for s in whole}
