"""Find the rules, causes, decisions and warnings in what the agent wrote."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from cms.patterns.speech.choices import is_for_now, stands_alone
from cms.patterns.speech.claims import terms
from cms.patterns.speech.rule_wording import is_imperative
from cms.patterns.speech.sentences import LINE_CHARS, split_sentences
from cms.text.strings import MARK

# Each cue costs a pass over all that the agent ever wrote, so it leaves out what varies, such as
# a capital. Its value lists what must come just before it.
_OBLIGING = ("should ", "must ", "need to ")
_CUES = {
    "oot cause": None,
    " is that ": ("issue", "problem", "bug"),
    "lways ": ("A", ": a", *(f"{word}a" for word in _OBLIGING)),
    "ever ": ("N", ": n", *(f"{word}n" for word in _OBLIGING)),
    "ecided ": None,
    "ecision:": None,
    "arning:": None,
}
_LINE_CHARS_READ = 2000
_LEAD_IN_CHARS = 200
_MIN_TERMS = {"rule": 2, "cause": 4, "decision": 2, "warning": 3}
_FORM = re.compile(
    r"(?:(?:so|and|but|also|note|important|remember|i see|found it)[,:!]? (?:- )?)*"
    r"(?:(?P<rule>(?:(?:we|you|i) (?:should|must|need to) )?(?:always|never) "
    r"|(?P<subject>[^,:]{1,60}) must (?:always|never) )"
    r"|(?P<cause>(?:the )?root cause(?: of [^,:]{1,60}?)?(?::| is:?| was:?)(?: that)? "
    r"|the (?:real |actual |underlying )?(?:issue|problem|bug) is that )"
    r"|(?P<decision>(?:i|we)(?:'ve| have)? decided (?:to|on|against) |(?:design )?decision: )"
    r"|(?P<warning>warning: ))"
)
# A guess, a remark on the conversation, or somebody else's words.
_UNFIT = re.compile(
    r"\b(?:might|maybe|may|probably|likely|perhaps|seems?|could|would|let me|i|i'm|my|your|still"
    r"|now|the user|clear|here|line \d+|actually|wait)\b|\.\.\."
)
_ATTRIBUTED = re.compile(
    r"claude\.md|agents\.md|\bcms\b|memory says|according to|user (?:said|want)"
)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|against)\b|n't\b")
_NAMES_CODE = re.compile(r"`|\w[_./]\w|[a-z][A-Z]|[A-Z]{2}")


class Remark(NamedTuple):
    form: str  # rule, cause, decision or warning
    words: str
    terms: str
    negated: bool


def read_remarks(texts: list[str]) -> Iterator[tuple[int, Remark]]:
    """Each with the place of its text. One search of them all is faster than one of each."""
    texts = [text.replace("**", "") if "*" in text else text for text in texts]
    whole = "\n".join(texts)
    starts = [0, *accumulate(len(text) + 1 for text in texts)]
    fenced = counted = 0
    for start, line in _cued_lines(whole):
        place = bisect_right(starts, start) - 1
        if counted < starts[place]:
            fenced, counted = 0, starts[place]
        fenced, counted = fenced + whole.count("```", counted, start), start
        if fenced % 2 or line.startswith(("    ", "\t", ">", "|")):
            continue
        for sentence in split_sentences(line):
            if remark := _read(sentence):
                lead_in = whole[max(start - _LEAD_IN_CHARS, starts[place]) : start]
                if not _ATTRIBUTED.search((lead_in + line).lower()):
                    yield place, remark


def _cued_lines(text: str) -> list[tuple[int, str]]:
    lines = {}
    for cue, needs in _CUES.items():
        end = 0
        while (found := text.find(cue, end)) >= 0:
            end = found + len(cue)
            if needs is None or text.endswith(needs, 0, found):
                start = text.rfind("\n", 0, found) + 1
                end = text.find("\n", found)
                end = len(text) if end < 0 else end
                lines[start] = text[start : min(end, start + _LINE_CHARS_READ)]
    return sorted(lines.items())


def _read(sentence: str) -> Remark | None:
    lower = sentence.lower()
    found = _FORM.match(lower) if len(lower) == len(sentence) <= LINE_CHARS - 20 else None
    if not found or sentence.endswith((":", "?")) or MARK in sentence or sentence.count("`") % 2:
        return None
    form = next(name for name in _MIN_TERMS if found[name])
    body = f"{found['subject'] or ''} {lower[found.end() :]}".strip().rstrip(".!")
    if _UNFIT.search(body) or not stands_alone(body) or is_for_now(body):
        return None
    if form == "rule" and not found["subject"] and not is_imperative(body):
        return None
    # "The issue is that ..." is said at every turn of a debugging session.
    if form == "cause" and "root cause" not in found[0] and not _NAMES_CODE.search(sentence):
        return None
    said = terms(_NEGATION.sub("", body))
    if len(said.split()) < _MIN_TERMS[form]:
        return None
    words = sentence[found.start(form) :].rstrip(".!")
    negated = bool(_NEGATION.search(found[form] if form == "rule" else lower))
    return Remark(form, words, said, negated)
