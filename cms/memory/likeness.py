"""Whether two texts say the same, nearly the same, or the opposite."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cms.patterns.speech.claims import Claim, agree, claims, contradict, terms
from cms.patterns.speech.rule_wording import read_rule

SAME, SIMILAR, OPPOSED = "same", "similar", "opposed"
SIMILAR_SHARE = 0.6  # of all their terms, the share that both have
COMPARED_CHARS = 1000
RULE_CHARS = 300
HOLDERS = 3  # of the texts that make one claim, the latest are compared
_ORDER_CHARS = 4
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|dont)\b|n['’]t\b")
_DECISIVE = frozenset(("before", "after", "without", "except", "unless", "until"))
_NUMBER = re.compile(r"\d+")


class Stance(NamedTuple):
    claim: Claim  # what it asks for, if it is a rule; else what it affirms or denies
    is_rule: bool
    terms: frozenset[str]
    order: list[str]  # of its terms, each cut short
    numbers: list[str]
    whole: bool  # all of the text was read


def stances(texts: list[str]) -> list[Stance]:
    lowered = [text[:COMPARED_CHARS].lower() for text in texts]
    plain = [terms(_NEGATION.sub(" ", text)) for text in lowered]
    rules = [read_rule(text) if len(text) <= RULE_CHARS else None for text in texts]
    parts = [
        rule.parts if rule else ("", said, "") if _NEGATION.search(text) else (said, "", "")
        for rule, text, said in zip(rules, lowered, plain, strict=True)
    ]
    found = claims([*parts, *((said, "", "") for said in plain)])
    return [
        Stance(
            claim=found[n],
            is_rule=rules[n] is not None,
            terms=found[len(texts) + n].wanted,
            order=[*dict.fromkeys(term[:_ORDER_CHARS] for term in plain[n].split())],
            numbers=_NUMBER.findall(text),
            whole=len(text) <= COMPARED_CHARS,
        )
        for n, text in enumerate(texts)
    ]


def relation(one: Stance, other: Stance) -> str:
    """SAME only if nothing is lost by keeping the one with more terms; '' if they are unrelated."""
    # "Use 2 spaces" opposes "use 4 spaces", but ticket 12 and ticket 13 can both be closed.
    comparable = one.numbers == other.numbers or (one.is_rule and other.is_rule)
    if comparable and contradict(one.claim, other.claim):
        return OPPOSED
    shared, both = one.terms & other.terms, one.terms | other.terms
    if len(shared) < max(SIMILAR_SHARE * len(both), 2) and not agree(one.claim, other.claim):
        return ""
    nested = shared in (one.terms, other.terms) and _DECISIVE.isdisjoint(both - shared)
    bearings = {(bool(s.claim.wanted), s.claim.scope, *s.numbers) for s in (one, other)}
    same = nested and len(bearings) == 1 and one.whole and other.whole
    return SAME if same and _in_one_order(one.order, other.order) else SIMILAR


def _in_one_order(one: list[str], other: list[str]) -> bool:
    """A phrase may move to the front, but "A calls B" is not "B calls A"."""
    ours, theirs = (" ".join(t for t in a if t in b) for a, b in ((one, other), (other, one)))
    return ours in f"{theirs} {theirs}"


def pairs(texts: list[str]) -> Iterator[tuple[int, int, str]]:
    """The places of each two that are related, the earlier first, and their relation."""
    from cms.patterns.speech.grouping import Neighbours  # it loads the miners

    found, index = stances(texts), Neighbours()
    holders: dict[Claim, list[int]] = defaultdict(list)
    for place, stance in enumerate(found):
        for claim in index.neighbours(stance.claim):
            for other in holders[claim][-HOLDERS:]:
                if related := relation(found[other], stance):
                    yield other, place, related
        if not holders[stance.claim]:
            index.add(stance.claim)
        holders[stance.claim].append(place)
