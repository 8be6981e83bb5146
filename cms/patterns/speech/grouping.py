"""Gather the sightings that say the same thing, and find the groups that say the opposite."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic

from cms.patterns.miner import Facts, Sighting
from cms.patterns.speech.claims import Claim, agree, claims, contradict
from cms.patterns.speech.opposites import opposites

# A claim is compared with a bounded number of others, which keeps the work linear.
_RECENT_PER_TERM = 40
_COMPARED = 12


@dataclass(eq=False)
class Group(Generic[Facts]):
    members: list[tuple[Sighting[Facts], Claim]] = field(default_factory=list)  # oldest first
    opponents: "list[Group[Facts]]" = field(default_factory=list)

    @property
    def sightings(self) -> list[Sighting[Facts]]:
        return [sighting for sighting, _ in self.members]

    @property
    def subject(self) -> str:
        return self.members[0][1].subject

    @property
    def merged(self) -> list[tuple[int, str]]:
        """The projects and subjects of the members, apart from the first one's."""
        return list(dict.fromkeys((s.project, claim.subject) for s, claim in self.members))[1:]

    @property
    def latest(self) -> tuple[Any, ...]:
        return order(self.members[-1][0])


def order(sighting: Sighting[Any]) -> tuple[Any, ...]:
    """One prompt may give several sightings, so time and source alone leave ties."""
    return sighting.at, sighting.source, sighting.facts, sighting.signal


def grouped(
    sightings: list[Sighting[Facts]],
    parts: Callable[[Facts], tuple[str, str, str]],
    opposed: Callable[[Claim, Claim], bool] = contradict,
) -> list[Group[Facts]]:
    """A claim must agree with a group's first member, so that likeness does not run in chains."""
    sightings = sorted(sightings, key=order)
    groups: list[Group[Facts]] = []
    homes: dict[Claim, Group[Facts]] = {}
    index = Neighbours()
    for sighting, claim in zip(sightings, claims(parts(s.facts) for s in sightings), strict=True):
        if claim not in homes:
            near = index.neighbours(claim)
            against = dict.fromkeys(homes[other] for other in near if opposed(claim, other))
            allies = (homes[other] for other in near if homes[other] not in against)
            home = next((group for group in allies if agree(claim, group.members[0][1])), None)
            if home is None:
                groups.append(home := Group())
            for opponent in against:
                home.opponents.append(opponent)
                opponent.opponents.append(home)
            homes[claim] = home
            index.add(claim)
        homes[claim].members.append((sighting, claim))
    return groups


class Neighbours:
    def __init__(self) -> None:
        self._claims: list[Claim] = []
        self._by_term: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, claim: Claim) -> None:
        for term in frozenset().union(*claim):
            self._by_term[term].append(len(self._claims))
        self._claims.append(claim)

    def neighbours(self, claim: Claim) -> list[Claim]:
        """Those that share the most terms with it, the newer first among equals."""
        own = frozenset().union(*claim)
        shared: Counter[int] = Counter()
        for term in own.union(*map(opposites, claim.wanted)):
            if term in self._by_term:
                shared.update(self._by_term[term][-_RECENT_PER_TERM:])
        enough = len(own) // 4
        best = sorted(((count, n) for n, count in shared.items() if count >= enough), reverse=True)
        return [self._claims[n] for _, n in best[:_COMPARED]]
