"""Whether two texts say the same, nearly the same, or the opposite."""

import re
from typing import NamedTuple

from cms.patterns.speech.claims import Claim, agree, claims, contradict, terms
from cms.patterns.speech.rule_wording import read_rule

SAME, SIMILAR, OPPOSED = "same", "similar", "opposed"
SIMILAR_SHARE = 0.6  # of all their terms, the share that both have
COMPARED_CHARS = 1000
RULE_CHARS = 300
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|dont)\b|n['’]t\b")
_NUMBER = re.compile(r"\d+")


class Stance(NamedTuple):
    claim: Claim  # what it asks for, if it is a rule; else what it affirms or denies
    terms: frozenset[str]
    numbers: list[str]
    whole: bool  # all of the text was read


def stances(texts: list[str]) -> list[Stance]:
    starts = [text[:COMPARED_CHARS] for text in texts]
    plain = [terms(_NEGATION.sub(" ", start.lower())) for start in starts]
    found = claims([*map(_parts, starts, plain), *((each, "", "") for each in plain)])
    return [
        Stance(claim, everything.wanted, _NUMBER.findall(text), len(text) <= COMPARED_CHARS)
        for text, claim, everything in zip(texts, found, found[len(texts) :], strict=False)
    ]


def _parts(text: str, plain: str) -> tuple[str, str, str]:
    if len(text) <= RULE_CHARS and (rule := read_rule(text)):
        return rule.parts
    return ("", plain, "") if _NEGATION.search(text.lower()) else (plain, "", "")


def relation(one: Stance, other: Stance) -> str:
    """SAME only if nothing is lost by keeping the one with more terms; '' if they are unrelated."""
    if contradict(one.claim, other.claim):
        return OPPOSED
    shared, both = one.terms & other.terms, one.terms | other.terms
    if not agree(one.claim, other.claim):
        return SIMILAR if len(shared) >= max(SIMILAR_SHARE * len(both), 2) else ""
    nested = shared in (one.terms, other.terms) and one.claim.scope == other.claim.scope
    return (
        SAME if nested and one.numbers == other.numbers and one.whole and other.whole else SIMILAR
    )
