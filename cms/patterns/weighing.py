"""Give a belief its id, and weigh its evidence together with what people and upkeep decided."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from cms.beliefs import lifecycle
from cms.code.claims.claim import pack
from cms.patterns.grounds import grounds_of
from cms.patterns.miner import Belief, Sighting
from cms.store import tombstones
from cms.store.ids import stable_id

EVERYWHERE = 0  # in place of a project


class Vote(NamedTuple):
    session: int
    signal: str
    passes: int
    failures: int
    at: int
    source: str


@dataclass
class Weighed:
    belief: Belief
    id: str
    aliases: list[str]
    project: int
    votes: list[Vote]  # oldest first
    status: str
    reason: str
    confidence: float
    decision: str | None
    superseded_by: str | None = None
    pruned: bool = False

    @property
    def favouring(self) -> list[Vote]:
        return [vote for vote in self.votes if lifecycle.WEIGHTS[vote.signal] > 0]

    @cached_property
    def claims(self) -> str:
        return pack(grounds_of(self.belief))

    @property
    def anchor(self) -> str:
        return _anchor(self.belief, self.belief.evidence[0])

    @property
    def held_at(self) -> int:
        return (self.favouring or self.votes)[-1].at


class Scales:
    def __init__(self, db: sqlite3.Connection, *, as_mined: bool = False) -> None:
        """`as_mined` leaves out what people and upkeep decided."""
        self.project_ids = dict(map(tuple, db.execute("SELECT n, id FROM projects")))
        self.forgotten = tombstones.load().all
        self.decisions: dict[str, tuple[int, str]] = {}
        self.weakenings: dict[str, tuple[int, int, bool]] = {}
        if not as_mined:
            decisions = db.execute("SELECT instinct, at, verdict FROM decisions")
            self.decisions = {row[0]: row[1:] for row in decisions}
            self.weakenings = {row[0]: row[1:] for row in db.execute("SELECT * FROM weakenings")}

    def weigh(self, beliefs: list[Belief]) -> list[Weighed]:
        """Those of one family, less the pruned and the forgotten."""
        distinct = {each.id: each for each in map(self._weigh, reversed(beliefs))}  # the first wins
        weighed = {
            id(each.belief): each
            for each in reversed(distinct.values())
            if not self._is_forgotten(each)
        }
        for each in weighed.values():
            rival = weighed.get(id(each.belief.superseded_by))
            # What a person rejected displaces nothing, and what they confirmed yields only to
            # their own later words.
            if rival and rival.decision != lifecycle.REJECTED and self._yields(each, rival):
                corrects = each.status == "active" and rival.status == "candidate"
                if corrects and rival.votes[-1].signal == lifecycle.USER_SAID:
                    rival.status, rival.reason = "active", "it replaces what the user had said"
                each.status, each.superseded_by = "superseded", rival.id
        return [each for each in weighed.values() if not each.pruned]

    def _is_forgotten(self, each: Weighed) -> bool:
        if not (self.forgotten.gone or self.forgotten.blank):
            return False
        return any(map(self.forgotten.covers, (each.id, each.anchor, *each.aliases)))

    def _yields(self, each: Weighed, rival: Weighed) -> bool:
        if each.decision != lifecycle.CONFIRMED:
            return each.decision is None
        said = rival.votes[-1].signal == lifecycle.USER_SAID
        return said and rival.held_at > self._decision(each.belief, [each.id, *each.aliases])[0]

    def _id(self, kind: str, project: int, subject: str) -> str:
        return stable_id(kind, self.project_ids.get(project, ""), subject)

    def _decision(self, belief: Belief, ids: list[str]) -> tuple[int, str | None]:
        if not self.decisions:
            return 0, None
        names = ids + [_anchor(belief, each) for each in belief.evidence]
        return max((self.decisions[n] for n in names if n in self.decisions), default=(0, None))

    def _weigh(self, belief: Belief) -> Weighed:
        project = EVERYWHERE if belief.everywhere else belief.evidence[0].project
        id = self._id(belief.kind, project, belief.subject)
        merged = (self._id(belief.kind, *pair) for pair in belief.merged if belief.listed)
        aliases = [alias for alias in dict.fromkeys(merged) if alias != id]
        votes = _votes(belief.evidence)
        signals = [vote.signal for vote in votes]
        decision = self._decision(belief, [id, *aliases])[1]
        status, reason = lifecycle.status(belief.kind, signals, belief.excused), ""
        if decision:
            belief.listed = True
            status = "active" if decision == lifecycle.CONFIRMED else "retired"
            reason = f"it was {decision}"
        elif belief.quarantine and status != "stale":
            status, reason = "quarantined", belief.quarantine
        elif status == "quarantined":
            reason = "it rests on the agent's wording alone"
        weighed = Weighed(belief, id, aliases, project, votes, status, reason, 0, decision)
        held_at, periods, pruned = self.weakenings.get(id, (0, 0, False))
        if decision or held_at < weighed.held_at:
            periods, pruned = 0, False
        weighed.confidence = lifecycle.confidence(signals, periods, decision == lifecycle.CONFIRMED)
        weighed.pruned = bool(pruned)
        return weighed


def _anchor(belief: Belief, sighting: Sighting[Any]) -> str:
    """A name that survives when its session moves to another project, and its folder with it."""
    return stable_id(belief.kind, belief.subject.rpartition("\0")[2], sighting.source)


def _votes(evidence: list[Sighting[Any]]) -> list[Vote]:
    by_session = defaultdict(list)
    for each in evidence:
        by_session[each.session].append(each)
    votes = []
    for session, seen in by_session.items():
        signal = lifecycle.vote([each.signal for each in seen])
        latest = next(each for each in reversed(seen) if each.signal == signal)
        passes = sum(each.times for each in seen if lifecycle.WEIGHTS[each.signal] > 0)
        failures = sum(each.times for each in seen) - passes
        votes.append(Vote(session, signal, passes, failures, latest.at, latest.source))
    return sorted(votes, key=lambda vote: (vote.at, vote.source))
