"""The sentences that a person typed, without what they pasted around them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache

from cms.patterns.session import Said, Session
from cms.text.strings import MARK

LINE_CHARS = 220
SENTENCE_CHARS = 400  # this also bounds the work of every pattern that reads a sentence
_TESTED_WHOLE_CHARS = 1000
_TYPED_CHARS = 4000  # of a longer prompt, only the first and last paragraphs are its author's

_USER_KINDS = frozenset(("prompt", "denial", "answer"))
_CLIENT_REASONS = ("The user ", "Permission ", "Hook ", "PreToolUse", "Tool use ", "<")
_PASTED_STARTS = (*'>|+$#{}<["“│┃└├╭╰⎿●⏺❯✓✗⚠\t', "    ", "//", "/*", "@@", "Traceback")
_PASTED_LINE = re.compile(
    r"\d+[:.|-]\d|\d+ {2}|(?:\w*Error|error|ERROR|[Ww]arning|WARN\w*|INFO|DEBUG|hint|fatal)[:\[ ]"
    r"(?<![a-z] )|npm (?:ERR|WARN|error|warn)|Comment on |In @?\S+ (?:around|at) line"
)
_ANNOUNCES_PASTE = re.compile(
    r"\b(?:review\w*|comments?|feedback|logs?|output|errors?|docs?|readme|says?|said|wrote|got"
    r"|message|issue|ticket|email|article|text|prompt|translate|summari[sz]e)(?: \S+){0,4}:$"
)
_SENTENCE_END = re.compile(r" (?<=[.!?] )(?<!e\.g\. )(?<!i\.e\. )(?<! vs\. )(?<!etc\. )")
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)]|/[\w:-]+) ")
_EMPHASIS = re.compile(r"(?<![\w/.*])\*{1,2}(\w[\w ',-]{0,80})\*{1,2}(?![\w/*])")


@lru_cache(maxsize=1)  # every miner asks
def user_turns(session: Session) -> list[Said]:
    """Each time that a person spoke."""
    if session.scripted:
        return []
    return [said for said in session.said if said.kind in _USER_KINDS and _is_typed(said)]


def _is_typed(said: Said) -> bool:
    if said.kind == "denial":
        return not said.text.startswith(_CLIENT_REASONS)
    return not said.agent or said.kind != "prompt"


def own_sentences(said: Said, may_matter: Callable[[str], bool] = bool) -> list[str]:
    """Those that pass a quick test of their lower case. Most texts fail it whole, unsplit."""
    text = question_and_answer(said)[1] if said.kind == "answer" else said.text
    if len(text) < _TESTED_WHOLE_CHARS and not may_matter(_plain(text).replace("*", "").lower()):
        return []
    return [sentence for sentence in _typed_sentences(text) if may_matter(sentence.lower())]


def said_before(session: Session, said: Said) -> Said | None:
    place = bisect_left(session.said, said.at, key=lambda each: each.at)
    return session.said[place - 1] if place else None


def question_and_answer(said: Said) -> tuple[str, str]:
    question, _, answer = said.text.partition("\n→ ")
    return question, answer


@lru_cache(maxsize=2048)  # three miners read each prompt
def _typed_sentences(text: str) -> tuple[str, ...]:
    """Questions are left out, and so is any sentence that held a secret."""
    return tuple(
        sentence
        for line in _typed_lines(text)
        for sentence in split_sentences(line)
        if len(sentence) <= SENTENCE_CHARS and "?" not in sentence[-3:] and MARK not in sentence
    )


def split_sentences(line: str) -> list[str]:
    """Without the line's bullet and emphasis."""
    line = " ".join(line.split()) if "  " in line or "\t" in line else line.strip()
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    if "*" in line:
        line = _EMPHASIS.sub(r"\1", line)
    return _SENTENCE_END.split(_plain(line))


def _plain(text: str) -> str:
    return text if text.isascii() else text.replace("’", "'").replace("‘", "'").replace("´", "'")


def is_quoted(sentence: str, position: int) -> bool:
    before = sentence[:position]
    return bool(before.count('"') % 2 or before.count("`") % 2) or "“" in before


def _typed_lines(text: str) -> Iterator[str]:
    paragraphs = "\n\n".join(text.split("```")[::2]).strip().split("\n\n")
    if text.startswith("#") and "\n#" in text:  # a document, or a command's expansion
        return
    if len(text) > _TYPED_CHARS or "\n## " in text or text.count("**") > 4:
        closing = paragraphs[-1]
        is_aside = len(paragraphs) > 1 and "\n" not in closing and not _BULLET.match(closing)
        paragraphs = [paragraphs[0], closing] if is_aside else paragraphs[:1]
    for paragraph in paragraphs:
        for line in paragraph[:_TYPED_CHARS].strip("\n").split("\n"):
            if line.startswith(_PASTED_STARTS) or _PASTED_LINE.match(line):
                break
            line = line.strip()
            yield line
            announces = line.endswith(":") and _ANNOUNCES_PASTE.search(line[-60:].lower())
            if announces and "```" not in text:  # nothing shows where the paste ends
                return
