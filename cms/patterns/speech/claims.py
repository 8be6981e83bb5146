"""What a sentence asks for, reduced so that two wordings can be compared."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cms.patterns.speech.opposites import exclude, opposites, with_settings_joined
from cms.patterns.speech.tools import TOOLS
from cms.text.stems import stems
from cms.text.strings import word_table
from cms.text.words import STOPWORDS

_DECISIVE = frozenset(("before", "after", "without"))  # one of these changes a rule's meaning
_FILLER = (STOPWORDS - _DECISIVE) | frozenset(
    """always never ever please use uses using used run runs running directly straight
    instead rather really actually anymore every time everything everywhere anywhere project repo
    repository codebase code must need needs want like prefer dont thanks ok okay yourself itself
    first new whenever""".split()
)
_USUAL = word_table(
    add="adding write writing put putting include including insert leave leaving",
    edit="editing modify modifying change changing touch touching",
    format="formatter formatters fmt",
    lint="linter linters",
    database="db",
    merge="merges merged merging",
    rebase="rebases rebased rebasing",
    venv="virtualenv",
    pr="prs",
    postgres="postgresql",
    production="prod",
    dependencies="deps",
)
_WORD = re.compile(r"\w+[+#]*")
_TYPO_FROM_CHARS = 6  # shorter words one letter apart are different words: npm and pnpm

Terms = frozenset[str]


class Claim(NamedTuple):
    """Of "use tabs, not spaces, in Go": tabs, spaces and Go. A prohibition wants nothing."""

    wanted: Terms
    unwanted: Terms
    scope: Terms

    @property
    def subject(self) -> str:
        signed = zip("+-@", self, strict=True)
        return " ".join(sign + term for sign, part in signed for term in sorted(part))


def terms(text: str) -> str:
    """The words that carry its meaning, spaced. Unlike topics, they include verbs and numbers."""
    text = text.lower().replace("main branch", "main").replace("pull request", "pr")
    found = _WORD.findall(with_settings_joined(text).replace("make sure", ""))
    kept = (word for word in found if word not in _FILLER or f"`{word}`" in text)
    return " ".join(dict.fromkeys(_USUAL.get(word, word) for word in kept))


def claims(parts: Iterable[tuple[str, str, str]]) -> list[Claim]:
    """From the `terms` of each part. All are stemmed at once, since each call opens a database."""
    parts = list(parts)
    found = {word for three in parts for part in three for word in part.split()}
    plain = {word for word in found if word.isascii() and word.isalpha() and not opposites(word)}
    stem = stems(plain)
    return [
        Claim(*(frozenset(stem.get(word, word) for word in part.split()) for part in three))
        for three in parts
    ]


def agree(one: Claim, other: Claim) -> bool:
    if one.wanted or other.wanted:
        same = alike(one.wanted, other.wanted)
    else:
        same = alike(one.unwanted, other.unwanted)
    if not same:
        return False
    return one.scope <= other.scope or other.scope <= one.scope or alike(one.scope, other.scope)


def contradict(one: Claim, other: Claim) -> bool:
    """A claim with a narrower scope is an exception, and contradicts nothing."""
    if one.scope != other.scope and not equal(one.scope, other.scope):
        return False
    if equal(one.wanted, other.unwanted) or equal(one.unwanted, other.wanted):
        return True
    return exclude(one.wanted, other.wanted)


def equal(one: Terms, other: Terms) -> bool:
    """But for a typo."""
    return bool(one) and len(one) == len(other) and _differences(one, other) == (set(), set())


def alike(one: Terms, other: Terms) -> bool:
    """One may add a word for every three that they share. Only long ones may swap words."""
    if not one or not other:
        return False
    ours, theirs = _differences(one, other)
    shared, odd = len(one) - len(ours), ours | theirs
    if ours and theirs and (shared < 7 or not odd.isdisjoint(TOOLS)):
        return False
    return len(odd) <= shared // 3 and odd.isdisjoint(_DECISIVE)


def _differences(one: Terms, other: Terms) -> tuple[set[str], set[str]]:
    ours, theirs = set(one - other), set(other - one)
    if len(ours) == len(theirs) == 1 and _is_typo(min(ours), min(theirs)):
        return set(), set()
    return ours, theirs


def _is_typo(one: str, other: str) -> bool:
    if max(len(one), len(other)) < _TYPO_FROM_CHARS or abs(len(one) - len(other)) > 1:
        return False
    if one[0] != other[0] or not (one + other).isalpha() or len(set(one) ^ set(other)) > 2:
        return False
    from rapidfuzz.distance import OSA  # slow to import, and most syncs never get here

    return OSA.distance(one, other, score_cutoff=1) <= 1
