"""Whether two texts say the same, nearly the same, or the opposite."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cms.patterns.speech.claims import Claim, agree, claims, contradict, terms
from cms.patterns.speech.rule_wording import read_rule
from cms.text.stems import stems

SAME, SIMILAR, OPPOSED = "same", "similar", "opposed"
SIMILAR_SHARE = 0.6  # of all their terms, the share that both have
COMPARED_CHARS = 1000
RULE_CHARS = 300
HOLDERS = 3  # of the texts that make one claim, the latest are compared
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|dont)\b|n['’]t\b")
_TOKEN = re.compile(r"--?\w[\w-]*|\w+|[^\w\s`'\"’*]")
_CLAUSE_ENDS = frozenset(",;:.(—")
# Words that add nothing, wherever they stand.
_HARMLESS = frozenset("a an the our we always please just really".split())
_HERE = re.compile(r"\b(?:in|for) this (?:repo|repository|project|codebase)\b")
_EXCEPTIONS = frozenset("but except unless until without only if when although though".split())
_NUMBER = re.compile(r"\d+")


class Stance(NamedTuple):
    claim: Claim  # what it asks for, if it is a rule; else what it affirms or denies
    is_rule: bool
    terms: frozenset[str]
    numbers: list[str]
    tokens: list[str]  # all its words and signs, in order; none of a text too long to compare


def stances(texts: list[str]) -> list[Stance]:
    lowered = [text[:COMPARED_CHARS].lower() for text in texts]
    plain = [terms(_NEGATION.sub(" ", text)) for text in lowered]
    rules = [read_rule(text) if len(text) <= RULE_CHARS else None for text in texts]
    parts = [
        rule.parts if rule else ("", said, "") if _NEGATION.search(text) else (said, "", "")
        for rule, text, said in zip(rules, lowered, plain, strict=True)
    ]
    found = claims([*parts, *((said, "", "") for said in plain)])
    tokens = [_tokens(text) if len(text) <= COMPARED_CHARS else [] for text in texts]
    stem_of = stems({t for each in tokens for t in each if t.isascii() and t.isalpha()})
    return [
        Stance(
            claim=found[n],
            is_rule=rules[n] is not None,
            terms=found[len(texts) + n].wanted,
            numbers=_NUMBER.findall(text),
            tokens=[stem_of.get(token, token) for token in tokens[n]],
        )
        for n, text in enumerate(texts)
    ]


def _tokens(text: str) -> list[str]:
    found = _TOKEN.findall(_HERE.sub("", text).rstrip(" .!,"))
    lowered = (token if token[0] == "-" else token.casefold() for token in found)
    return [token for token in lowered if token not in _HARMLESS]


def relation(one: Stance, other: Stance) -> str:
    """SAME only if nothing is lost by keeping the longer; '' if they are unrelated."""
    # "Use 2 spaces" opposes "use 4 spaces", but ticket 12 and ticket 13 can both be closed.
    comparable = one.numbers == other.numbers or (one.is_rule and other.is_rule)
    if comparable and contradict(one.claim, other.claim):
        return OPPOSED
    shared, both = one.terms & other.terms, one.terms | other.terms
    if len(shared) < max(SIMILAR_SHARE * len(both), 2) and not agree(one.claim, other.claim):
        return ""
    return SAME if _says_all_of(*sorted((one.tokens, other.tokens), key=len)) else SIMILAR


def _says_all_of(shorter: list[str], longer: list[str]) -> bool:
    """One small word or sign can turn a sentence round, so only a whole clause may be added."""
    added = longer[len(shorter) :]
    if not shorter or longer[: len(shorter)] != shorter:
        return False
    rest = " ".join(added)
    narrows = (
        _NEGATION.search(rest)
        or "t" in added
        or not set(stems([*_EXCEPTIONS]).values()).isdisjoint(added)
    )
    is_clause = added[:1] and added[0] in _CLAUSE_ENDS
    return not added or bool(is_clause and not narrows and not _NUMBER.search(rest))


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
