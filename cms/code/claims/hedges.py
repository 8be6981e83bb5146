"""Tell where a text does not commit itself: examples, things to make, denials, the past, plans.

The patterns read outlines (see mentions.py), so that no word inside a name or a path counts.
"""

import re


def _any_of(*lists: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(lists)})(?![\w-])")


_GONE = "removed|deleted|renamed|moved|dropped|replaced|retired|merged|split|extracted|migrated"
_MADE = "created|generated|auto-generated|written|produced|saved|emitted|copied|installed|built"
# These cast doubt on their whole sentence.
_DOUBT = _any_of(
    f"{_GONE}|{_MADE}",
    "used to be|used to live|no longer|formerly|previously|originally|anymore|gone|obsolete",
    r"(?:was|were) (?:\w+ )?(?:in|at|from|called|named)|lived",
    r"(?:not|n't|never) (?:\w+ )?(?:exist|exists|present|committed|tracked|checked in|there|yet)",
    r"doesn't exist|don't exist|missing|absent|nonexistent|non-existent",
    r"if (?:\w+ ){0,3}(?:present|exists?|available|any|needed|found)|if [FD] exists|optional(?:ly)?",
    r"git-?ignored|ignored|untracked|local-only|at runtime|temporary",
    r"planned|proposed|todo|future|eventually|someday|hypothetical|imagine|suppose|would",
    r"upstream|(?:other|another|separate|sibling|their|your|user's|target|consumer) "
    r"(?:own )?(?:repo|repository|project|app|application|package|codebase)s?|branch(?:es)?",
    "for example|for instance",
)
# These reach to the end of their clause.
_AHEAD = _any_of(
    r"e\.g|eg|i\.e|such as|like|examples?|say|named|called|ex",
    r"creat(?:e|es|ing)|add(?:s|ing)?|generat(?:e|es|ing)|writ(?:e|es|ing)|sav(?:e|es|ing)|new",
    r"produc(?:e|es|ing)|emits?|outputs?|scaffolds?|cop(?:y|ies)|put|place|renam(?:e|es|ing)|move",
    r"remove|delete|extract|introduce|becomes?",
    r"(?:no|not|never|\w+n't|cannot)(?! (?:\w+ )?(?:edit|modify|touch|change|hand-edit|forget|skip|break))",
    r"neither|nor|without|avoid|instead of|rather than|old|former|legacy",
    r"will|might|could|may|should (?:be|go|live)|plan to|consider|if|unless|whether|your",
)
_CLAUSE_END = re.compile(r"[;)]|, (?:but|then|so|use|run|see)\b| (?:but|because|before|after) ")
_LEAD = _any_of(
    f"{_GONE}|{_MADE}",
    r"examples?|e\.g|such as|like|templates?|samples?|tutorial|for instance",
    r"creat(?:e|es|ing)|add(?:s|ing)?|generat(?:e|es|ing)|writes|outputs?|produces|new|scaffold\w*",
    r"plan|plans|planned|proposed|proposal|roadmap|todo|future|ideas|next steps|optional",
    r"changelog|history|changes|deprecated|legacy|old|migration|migrating|before|previously",
    r"don't|don'ts|do not|never|avoid|bad|wrong|incorrect|anti-?patterns?|forbidden|not",
    r"git-?ignored|ignored|upstream|your (?:own )?(?:repo|repository|project|app)",
)
_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|qux|xyz|xxx+|yyyy|nnn+|your|my|some|new)(?![a-z]))"
    r"|(?<![A-Za-z])(?:[Mm]y|[Yy]our|Foo|Xxx)[A-Z]|\bmy(?:app|module|file|project|package|script)"
    r"|path/to|(?:[-_]name|Name|NAME)(?:[./]|$)|(?<![A-Za-z])[XN](?![A-Za-z])"
    r"|^(?:name|file|path|script|target|task|command)$"
)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\betc)(?<!\bvs)(?<!\bex)(?<!\d)[.!?] ")


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def hedges_what_follows(lead: str) -> bool:
    """Of the outline of a heading or a lead-in."""
    return bool(_LEAD.search(lead))


def hedged(outline: str) -> bytearray:
    """For each place in the outline, whether it is hedged."""
    marks, start = bytearray(len(outline)), 0
    for end in (*(stop.end() for stop in _SENTENCE_END.finditer(outline)), len(outline)):
        at = start
        if _DOUBT.search(outline, start, end):
            marks[start:end], at = b"\1" * (end - start), end
        while cue := _AHEAD.search(outline, at, end):
            stop = _CLAUSE_END.search(outline, cue.end(), end)
            at = stop.start() if stop else end
            marks[cue.start() : at] = b"\1" * (at - cue.start())
        start = end
    return marks
