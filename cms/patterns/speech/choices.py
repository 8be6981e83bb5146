"""Take apart "X, not Y, for Z", as rules and decisions both put it."""

import re
from typing import NamedTuple

from cms.patterns.speech.claims import terms

# What follows one of these explains the choice, or is the next request.
_AFTERTHOUGHT = re.compile(
    r" (?:because|since|cause|so|otherwise|as (?:it|the|we|they|that)|and then|then|but(?! not))\b"
    r"|[;:] | [-–—]+ | \((?!not )|, (?:it|its|that|this|they|we|i|you|which|just|please|ok)\b"
)
_CONTRAST = re.compile(
    r"(?:,? (?:and |but )?\(?(?:not|never|don't)|,? instead of|,? rather than| over)"
    r" (?:use |using |run )?"
)
_SCOPE = re.compile(r" (?:for|in|when|to|as|on|with|before|after) ")
_NEXT_REQUEST = re.compile(r", | and ")
# Scopes that add nothing: nobody uses tabs for anything but indentation.
_IMPLIED_SCOPE = frozenset(
    """indentation indent indenting install installs installing package packages dependencies
    management manager manage commands files things stuff""".split()
)
_HERE = re.compile(r"\bhere\b|\bthis (?:project|repo|repository|codebase|machine|app|team)\b")
_POINTS = re.compile(
    r"\b(?:this|these|those|above|below|same|option|the (?:other|former|latter|second))\b"
    r"|^(?:\S+ ){0,2}(?:it|them|that(?! the | all | you )|there|anything|something)\b"
    r"|\b(?:that|there|one)$|#\d"
)
_FOR_NOW = re.compile(
    r"\b(?:yet|for now|right now|this time|today|for the moment|at the moment|temporarily"
    r"|until (?:i|we)|just (?:let me know|tell|explain|answer|show|list|review|plan|report))\b"
)


class Choice(NamedTuple):
    chosen: str
    rejected: str
    scope: str

    @property
    def parts(self) -> tuple[str, str, str]:
        scope = " ".join(word for word in terms(self.scope).split() if word not in _IMPLIED_SCOPE)
        return terms(self.chosen), terms(self.rejected), scope


def main_clause(text: str) -> str:
    return _AFTERTHOUGHT.split(text, maxsplit=1)[0].rstrip(".!,) ")


def read_choice(clause: str) -> Choice:
    """From the lower-case words that follow "use" or "go with"."""
    chosen, *rest = _CONTRAST.split(clause.removesuffix(" instead"), maxsplit=1)
    if clause.startswith("either "):
        return Choice("", "", "")
    chosen, scope = _scoped(chosen)
    rejected, later_scope = _scoped(rest[0]) if rest else ("", "")
    return Choice(chosen, rejected, f"{scope} {later_scope}".strip())


def names_its_place(text: str) -> bool:
    return bool(_HERE.search(text))


def stands_alone(clause: str) -> bool:
    """Whether it can be understood without the conversation."""
    return not _POINTS.search(_HERE.sub("", clause).strip())


def is_for_now(sentence: str) -> bool:
    return bool(_FOR_NOW.search(sentence))


def _scoped(text: str) -> tuple[str, str]:
    thing, *scope = _SCOPE.split(_NEXT_REQUEST.split(text, maxsplit=1)[0], maxsplit=1)
    return thing.strip(), "".join(scope)
