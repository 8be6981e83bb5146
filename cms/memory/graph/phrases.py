"""Plain words that may name code: runs of them, and packages, which are often words themselves."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from cms.code.claims.mentions import KIND, Mention
from cms.code.packages import normal
from cms.text.words import STOPWORDS

MAX_WORDS = 4
PURPOSES = ("test", "lint", "build", "run", "deploy", "setup")  # of commands worth a node
_EVERYDAY = frozenset(
    """type string object error exception value name list file data id key code text path number
    info result option message request response state status time date line""".split()
)
_LOOK_BACK = 40  # characters
_OPENS = re.compile(
    r"(?:\b(?:the|an?|our|its|this|one|each|every)\s|[\n.:;(`*\"]\s*+|- )(?:\w++\s)?\Z"
)
_AFTER = re.compile(r"\b(?:in|of|to|for|from|on|by|with|through|via|and|use)\s\Z")
_CLOSES = re.compile(r"[.,;:)`]|\s*+\Z| (?:for|to|in|as|and|because|when|is|instead|with)\b")
_RUN = re.compile(r"(?<![\w./-])[^\W\d_]++(?:(?:[ -]|\n[ \t]*+)[^\W\d_]++(?![\w/]|\.\w))++")
_KIND_FOLLOWS = re.compile(rf"[`*]*\s(?:{KIND.removesuffix('(?:e?s)?')}|module)\b")
_TOKEN = re.compile(r"(?<![\w./@-])@?[A-Za-z][\w-]*+(?:[./][\w-]++)*+(?![/(])")
_CHOSEN = re.compile(
    r"\b(?:us(?:e|es|ed|ing)|cho(?:se|ose)|adopt(?:ed)?|install(?:ed)?|upgraded?|pin(?:ned)?|prefer"
    r"|(?:switch|switched|migrated?) (?:to|from)|depends? on|go with|via) $",
    re.I,
)
_ENDS_A_NAME = re.compile(r"[.,;:)]|$| (?:for|to|in|as|and|over|instead|because|rather|when|not)\b")
_SAID_TO_BE_ONE = re.compile(r" (?:package|library|crate|gem|dependency|v?\d++\.\d)|[=><@~]=?\d")
_NO_WORD = re.compile(r"[@/.\d]|^py[a-z]{3}|(?:js|db|lib|ql|json|ml|api|py|lint|zz|px|kit|css)$")
_ERROR = re.compile(
    r"(?:Error|Exception|\berror|\bfatal|\bpanic)\b[^ ]{0,200}+(?<=:) |\bE(?:RR_)?[A-Z_]{5,}\b"
    r"|(?i:not found|no such|no module|refused|denied|timed out|cannot |failed to|unable to)"
)


class Phrase(NamedTuple):
    parts: tuple[str, ...]
    start: int
    end: int


def phrases_in(text: str, marked: list[Mention]) -> Iterator[Phrase]:
    """In order, and the longest first. What is written as code is no part of one."""
    pieces: list[str] = []
    done = 0
    for mention in marked:
        if not text[mention.start : mention.end].isupper():  # as in "the HTTP client"
            pieces += (text[done : mention.start], "\0" * (mention.end - mention.start))
            done = mention.end
    for run in _RUN.finditer("".join(pieces) + text[done:]):
        words = list(re.finditer(r"\w+", run[0]))
        lowered = tuple(word[0].lower() for word in words)
        # `change-list view` has no `list view`.
        starts = [at for at, word in enumerate(words) if run[0][word.start() - 1] != "-"]
        for first in starts:
            for last in range(min(first + MAX_WORDS, len(words)) - 1, first, -1):
                if lowered[first] not in STOPWORDS and lowered[last] not in STOPWORDS:
                    span = run.start() + words[first].start(), run.start() + words[last].end()
                    yield Phrase(lowered[first : last + 1], *span)


def says_kind(text: str, end: int) -> bool:
    """Whether `class`, `function` or the like follows."""
    return _KIND_FOLLOWS.match(text, end) is not None


def names_a_thing(text: str, phrase: Phrase) -> bool:
    """`a content type` and `already registered` are plain English, whatever classes there are."""
    if says_kind(text, phrase.end):
        return True
    if text.startswith(" of ", phrase.end):  # `the date format of` is a quality of something else
        return False
    before, last = f"\n{text[: phrase.start]}"[-_LOOK_BACK:].lower(), phrase.parts[-1]
    if last in _EVERYDAY or last.endswith(("ed", "s")):
        return before.endswith(("the ", "our "))
    # Two words from the middle of a longer name, as in `admin change form view`, name nothing.
    return bool(
        _OPENS.search(before) or (_AFTER.search(before) and _CLOSES.match(text, phrase.end))
    )


def packages_in(text: str, known: Container[str]) -> Iterator[str]:
    """`requests` is a package if it is quoted, chosen or called one, and else a word."""
    for token in _TOKEN.finditer(text):
        if (name := normal(token[0])) not in known:
            continue
        before, end = text[max(token.start() - 20, 0) : token.start()], token.end()
        if (
            _NO_WORD.search(name)
            or "-" in name
            or (before[-1:], text[end : end + 1]) == ("`", "`")
            or _SAID_TO_BE_ONE.match(text, end)
            or (_CHOSEN.search(before) and _ENDS_A_NAME.match(text, end))
        ):
            yield name


def is_an_error(quoted: str) -> bool:
    """As a program words one. Many a quoted sentence has `must` or `not`."""
    return _ERROR.search(quoted) is not None
