"""Tell where a text does not commit itself: examples, things to make, denials, the past, plans.

The cues are looked for in outlines (see mentions.py), so no word inside a name or a path counts.
"""

import re
from enum import IntFlag


class Doubt(IntFlag):
    NONE = 0
    MAKING = 1  # "create F", "F is generated"
    DENIAL = 2  # "never use C", "if F", "will be in F"
    BEFORE = 4  # "such as F", "we removed F"
    AFTER = 8  # "F was removed", "F (optional)"
    ANY = 15


def _cues(*lists: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(lists)})(?![\w-])")


_MADE = "created|(?:auto-?|re)?generated|written|produced|saved|emitted|copied|rendered|stored"
_GONE_OR_TO_COME = (
    "removed|deleted|renamed|moved|dropped|replaced|retired|split|extracted|migrated|merged into",
    "used to(?= be| live| have| contain)|no longer|formerly|previously|originally|obsolete|lived",
    r"(?:was|were) (?:defined |located )?(?:in|at|called|named)|deprecated|superseded",
    "planned|proposed|todo|future|eventually|someday|hypothetical|not yet|upstream|optional(?:ly)?",
    r"(?:other|another|separate|sibling|their|your|user's|target|consumer|that|[NCDW]) "
    r"(?:own )?(?:repo|repository|project|codebase)s?",
)
_ABSENT = (
    r"(?:not|never|\w+n't) (?:\w+ )?(?:exist|present|committed|tracked|checked in|there)",
    r"(?:if|when|where) (?:\w+ ){0,3}(?:present|exists?|available|any|found)",
    r"git-?ignored|untracked|local-only|(?:is|are) (?:gone|missing|absent|ignored)|anymore",
    r"to be (?:added|created|written)|for example|for instance|tbd",
)
_EXAMPLES = (
    r"e\.g|eg|such as|like|examples?(?=:| [FDNC])|for example|for instance|say|imagine|suppose",
    r"(?:single|specific|individual|particular|one) (?:test|file|spec|module)s?",
    r"(?:add|create|define) (?:an? )?(?:new )?C",
)
_MAKING = (
    r"creat(?:e|es|ing)|add(?:s|ing)?|generat(?:e|es|ing)|writ(?:e|es|ing)|sav(?:e|es|ing)|new",
    r"produc(?:e|es|ing)|emits?|outputs?|scaffolds?|cop(?:y|ies)|put|place|renam(?:e|es|ing)",
    r"mov(?:e|ing)|remove|delete|extract|introduce|becomes?|named|called|your|looks? for|loads",
    rf"(?:{_MADE}|installed|built)(?= (?:to|in|into|at|under|as|[FD]))|defaults?|branch(?:es)?",
)
_DENIALS = (
    r"(?:no|not|never|\w+n't|cannot)"
    r"(?! (?:\w+ )?(?:(?:hand-)?edit|modify|touch|change|forget|skip|break|bypass|only))",
    r"neither|nor|without(?! running)|avoid|instead of|rather than|old|former|legacy|missing",
    r"will|would|might|could|may|should (?:be|go|live)|plan to|consider|if|unless|whether",
)
_STOP = r"; |(?<!e\.g)(?<!i\.e)(?<!\betc)(?<!\bvs)[.!?] "
_CLAUSE = rf"{_STOP}|\)| (?:but|because|before|after|so|then|now|without running) |, (?:use|run) "
# A comma ends a denial, unless a list goes on.
_PHRASE = rf"{_CLAUSE}| [-–—] |, (?!or |and |nor |[A-Z](?! is | lives ))"
_REACH = 90  # characters of an outline

# A doubt, its cues, and where it stops.
_AHEAD = (
    (Doubt.MAKING, _cues(*_MAKING), re.compile(_CLAUSE)),
    (Doubt.DENIAL, _cues(*_DENIALS), re.compile(_PHRASE)),
    (Doubt.BEFORE, _cues(*_EXAMPLES, *_GONE_OR_TO_COME, *_ABSENT), re.compile(_CLAUSE)),
)
_AFTERTHOUGHT = _cues(*_GONE_OR_TO_COME, *_ABSENT)
_BEHIND = (
    (Doubt.MAKING, _cues(_MADE, "artifacts?|outputs?|caches?|branch(?:es)?|at runtime|temporary")),
    (Doubt.AFTER, _AFTERTHOUGHT),
    (Doubt.AFTER, re.compile(r"\?(?!\S)")),
)
_SENTENCE_END = re.compile(_STOP)
_TITLES = _cues(
    r"examples?|templates?|tutorial|plans?|proposal|roadmap|ideas|next steps|backlog",
    r"changelog|history|release notes|migrating|don'ts|bad|wrong|incorrect|anti-?patterns?",
)
_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|qux|xyz|xxx+|yyyy|nnn+|your|my|some(?:thing)?)(?![a-z]))"
    r"|(?<![A-Za-z])(?:[Mm]y|[Yy]our|Foo|Xxx)[A-Z]|\bmy(?:app|module|file|project|package|script)"
    r"|path/to|(?:[-_]name|Name|NAME)[./]|(?<![A-Za-z])[XN](?![A-Za-z])|(?:^|/)x/|/(?:test_)?new[-_]"
    r"|(?:/|\btest_)(?:file(?:name)?|example|module|feature|name|x|y)\.(?!rs)"
    r"|^(?:(?:script|task|target)[-_]?name|script|target|task|command)$"
    r"|\.local\b"  # each person's own, and often ignored by their own git settings
)


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


class Doubts:
    """Those that an outline casts on each of its places."""

    def __init__(self, outline: str) -> None:
        self.marks = {doubt: bytearray(len(outline)) for doubt in Doubt}
        for doubt, cues, stops in _AHEAD:
            for cue in cues.finditer(outline):
                end = min(cue.end() + _REACH, len(outline))
                stop = stops.search(outline, cue.end(), end)
                self._mark(doubt, cue.start(), stop.start() if stop else end)
        for doubt, cues in _BEHIND:
            for cue in cues.finditer(outline):
                start = max(cue.start() - _REACH // 2, 0)
                stops_before = (
                    s.end() for s in _SENTENCE_END.finditer(outline, start, cue.start())
                )
                self._mark(doubt, max(stops_before, default=start), cue.start())

    def _mark(self, doubt: Doubt, start: int, end: int) -> None:
        self.marks[doubt][start:end] = b"\1" * (end - start)

    def at(self, place: int) -> Doubt:
        return Doubt(sum(doubt for doubt, marks in self.marks.items() if marks[place]))


def doubt_on_what_follows(lead: str) -> Doubt:
    """From the outline of a heading, a lead-in or a comment."""
    titled = _TITLES.search(lead) or _AFTERTHOUGHT.search(lead)
    return Doubts(f"{lead.rstrip(':. ')} F").at(-1) | (Doubt.BEFORE if titled else Doubt.NONE)
