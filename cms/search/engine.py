"""Answer a search: match by words and meaning, filter, add frecency, and keep the best."""

import heapq
import sqlite3
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cms.search import columns, fusion, scoring
from cms.search.hits import Hit, is_older, load_passage, load_session
from cms.search.kinds import Key, Kind
from cms.search.matching import Collection, Matches
from cms.search.query import MAX_QUERY_CHARS, Query, parse_query
from cms.store.database import one_state
from cms.store.failures import damage
from cms.text.words import words

KINDS_OF_TYPE = {
    "command": {Kind.COMMAND, Kind.OUTPUT},
    "observation": {Kind.PROMPT, Kind.REPLY, Kind.THINKING},
    "instinct": {Kind.INSTINCT},
    "memory": {Kind.MEMORY},
    "document": {Kind.DOCUMENT},
    "session": set(Kind) - {Kind.INSTINCT, Kind.MEMORY, Kind.DOCUMENT},
    "all": set(Kind) - {Kind.EDIT},
}
LEADING_SHARE = 0.6  # of the best score; few searches load a candidate below it


class Filters(NamedTuple):
    type: str = "all"
    project: int | None = None
    branch: str | None = None
    since: int | None = None
    failed: bool = False
    kinds: frozenset[Kind] = frozenset()  # if any, only these of the type's
    client: str | None = None  # the agent in whose sessions it happened


class Found(NamedTuple):
    hits: list[Hit]
    query: Query


def search(
    db: sqlite3.Connection,
    text: str,
    filters: Filters,
    limit: int,
    now: int,
    nearest: fusion.Nearest | None = None,
    *,
    typing: bool = False,
) -> Found:
    with one_state(db):
        try:
            return _search(db, text[:MAX_QUERY_CHARS], filters, limit, now, nearest, typing)
        except (LookupError, TypeError, ValueError) as error:
            if columns.wrong_blocks(db):  # their numbers have led nowhere
                raise damage("a block of the search index is wrong") from error
            raise


def _search(
    db: sqlite3.Connection,
    text: str,
    filters: Filters,
    limit: int,
    now: int,
    nearest: fusion.Nearest | None,
    typing: bool,
) -> Found:
    kinds = KINDS_OF_TYPE[filters.type]
    kinds = kinds & filters.kinds if filters.kinds else kinds
    by_session = filters.type == "session"
    if filters.failed and not by_session:
        kinds = kinds & KINDS_OF_TYPE["command"]
    query = parse_query(db, text, by_meaning=bool(nearest), typing=typing)
    collection = Collection(db, kinds, filters.project, filters.branch, filters.client, by_session)
    if words(text):
        # Meaning adds to any score, and the other three need most passages anyway.
        in_full = bool(nearest or by_session or filters.since or filters.failed)
        matches = collection.match(query, in_full=in_full)
        if matches.floor:
            if hits := _Ranking(db, filters, now, {}).best_if_certain(matches, limit):
                return Found(hits, query)
            matches = collection.match(query)
        if nearest and matches.whole:
            near = nearest(kinds, collection.session_of, max(limit, fusion.CANDIDATES))
            if by_session:
                fusion.fuse_sessions(matches, near, query.size, collection.session_of)
            else:
                fusion.fuse_passages(matches, near, query.size)
    else:
        matches = collection.match_literally(text.strip())
    ranking = _Ranking(db, filters, now, matches.likeness)
    if by_session:
        hits = ranking.best(
            matches.sessions, lambda n: ranking.session(n, matches.best_in_session[n]), limit
        )
    else:
        hits = ranking.best(matches.passages, ranking.passage, limit)
    return Found(hits, query)


class _Ranking:
    def __init__(
        self, db: sqlite3.Connection, filters: Filters, now: int, likeness: dict[Key, float]
    ) -> None:
        self.db = db
        self.filters = filters
        self.likeness = likeness
        # Ages count from the last activity, so idle months do not flatten a project's recency.
        latest = db.execute(
            "SELECT max(ended_at) FROM sessions WHERE :project IS NULL OR project = :project",
            {"project": filters.project},
        ).fetchone()[0]
        self.now = min(now, latest or now)
        self.usage: dict[tuple[int, int], tuple[int, int]] = {}

    def best(
        self, scores: dict[int, float], load: Callable[[int], Hit | None], limit: int
    ) -> list[Hit]:
        """Load candidates, best first, until no boost could lift another into the result."""
        hits: dict[object, Hit] = {}
        leaders: list[float] = []
        for candidate in _best_first(scores):
            if limit <= len(leaders) and (
                not leaders or scores[candidate] * scoring.MAX_BOOST < leaders[0]
            ):
                break
            hit = load(candidate)
            if hit is None or hit.at < (self.filters.since or 0):
                continue
            hit.score = scores[candidate] * scoring.frecency(hit.count, self.now - hit.at)
            rival = hits.setdefault(hit.group or hit.id, hit)
            if rival is hit:
                (heapq.heappush if len(leaders) < limit else heapq.heappushpop)(leaders, hit.score)
            elif _order(hit) < _order(rival):
                hits[hit.group] = hit
        return sorted(hits.values(), key=_order)[:limit]

    def best_if_certain(self, matches: Matches, limit: int) -> list[Hit]:
        """No hits, if a passage that was left out could be among them."""
        floor = matches.floor
        above = {key: score for key, score in matches.passages.items() if score > floor}
        hits = self.best(above, self.passage, limit)
        is_certain = len(hits) == limit and all(h.score > floor * scoring.MAX_BOOST for h in hits)
        return hits if is_certain else []

    def passage(self, key: Key) -> Hit | None:
        if self.filters.since and is_older(self.db, key, self.filters.since):
            return None
        hit = load_passage(self.db, key)
        if hit is None or (self.filters.failed and hit.outcome != "failed"):
            return None
        if hit.status not in (None, "active") and self.filters.type == "all":
            return None  # it is unproven or put aside, and its own type finds it
        hit.likeness = round(self.likeness[key], 3) if key in self.likeness else None
        if hit.group:
            hit.count, hit.passes = self._usage(hit.group)
        return hit

    def session(self, n: int, best: Key) -> Hit | None:
        failures = "SELECT 1 FROM runs WHERE session = ? AND outcome = 'failed'"
        if self.filters.failed and not self.db.execute(failures, (n,)).fetchone():
            return None
        hit, passage = load_session(self.db, n), load_passage(self.db, best)
        if hit and passage and passage.type != "session":
            hit.context = f"{passage.text}\n{passage.context}".strip()
            hit.passage = passage.id
        return hit

    def _usage(self, group: tuple[int, int]) -> tuple[int, int]:
        if group not in self.usage:
            count = """SELECT count(*), sum(outcome = 'passed') FROM runs
                       WHERE project IS ?1 AND key = ?2
                       AND (?3 IS NULL OR (SELECT client FROM sessions WHERE n = session) = ?3)"""
            self.usage[group] = self.db.execute(count, (*group, self.filters.client)).fetchone()
        return self.usage[group]


def _best_first(scores: dict[int, float]) -> Iterator[int]:
    least = LEADING_SHARE * max(scores.values(), default=0)
    leading = [candidate for candidate, score in scores.items() if score >= least]
    yield from sorted(leading, key=scores.__getitem__, reverse=True)
    yield from sorted(scores, key=scores.__getitem__, reverse=True)[len(leading) :]


def _order(hit: Hit) -> tuple[float, int, str]:
    return (-round(hit.score, 9), -hit.at, hit.id)
