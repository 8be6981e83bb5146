"""The claims of one passage, each with how far its wording commits itself."""

import re
from collections.abc import Iterator
from functools import lru_cache

from cms.code.claims.blocks import in_block, in_line
from cms.code.claims.claim import (
    DEFINED_AT,
    HEDGED,
    IMPLIED,
    IMPORTS,
    PATH_EXISTS,
    RUNNABLE,
    STATED,
    TENTATIVE,
    Claim,
)
from cms.code.claims.hedges import Doubt, Doubts, doubt_on_what_follows, is_placeholder
from cms.code.claims.mentions import FILE, FOLDER, OTHER, Mention, outline
from cms.code.claims.passages import MAX_LEAD, SHELL, Passage
from cms.code.claims.placements import placements
from cms.code.claims.written import WRITTEN

# Which doubts hedge a claim. A command is run, not made, and a link must lead somewhere.
_ON_COMMAND = ~Doubt.MAKING
_ON_LINK = _FROM_COMMENT = Doubt.BEFORE | Doubt.AFTER
_ON_STATEMENT = Doubt.BEFORE | Doubt.DENIAL
_SAID_OUTRIGHT = re.compile(r"\b(?:is|are|lives?|defined|located|implemented) (?:in|at) $")

Located = tuple[Claim, int, int]  # with its start and end in the passage


def in_commands(passage: Passage) -> Iterator[Located]:
    for claim, start, end, comment in in_block(passage.text, passage.kind == SHELL):
        doubt = _from_leads(passage.leads) | _from_leads((comment[:MAX_LEAD],)) & _FROM_COMMENT
        heeded = _ON_COMMAND if claim.predicate == RUNNABLE else Doubt.ANY
        yield _weighed(claim, doubt & heeded), start, end


def in_prose(passage: Passage, folder: str) -> Iterator[Located]:
    words, mentions = outline(WRITTEN.sub(lambda written: "…" * len(written[0]), passage.text))
    if not any(each.kind in (FILE, FOLDER) or " " in each.text for each in mentions.values()):
        return
    doubts, above, placed = Doubts(words), _from_leads(passage.leads), set()
    for predicate, stance, at, file_at, line in placements(words, mentions):
        subject, file = mentions[at], mentions[file_at]
        claim = Claim(predicate, subject.text, file.text, line, stance, _seen_from(file, folder))
        doubt = above | doubts.at(at) | doubts.at(file_at)
        doubt &= _ON_STATEMENT if stance == STATED else Doubt.ANY
        yield _weighed(claim, doubt), min(subject.start, file.start), max(subject.end, file.end)
        if stance != HEDGED:  # else the name may be a mere word, but the path is still meant
            placed |= {at, file_at}
    for at, mention in mentions.items():
        span = mention.start, mention.end
        if mention.kind == OTHER and " " in mention.text:
            doubt = (above | doubts.at(at)) & _ON_COMMAND
            yield from ((_weighed(claim, doubt), *span) for claim in in_line(mention.text))
        elif mention.kind in (FILE, FOLDER) and at not in placed:
            doubt = doubts.at(at) & _ON_LINK if mention.linked else above | doubts.at(at)
            claim = _about_path(mention, words[max(at - 20, 0) : at], folder)
            yield _weighed(claim, doubt), *span


def _about_path(path: Mention, before: str, folder: str) -> Claim:
    # A path with a line and a folder is often a library's, and then the tree lacks that folder.
    said = _SAID_OUTRIGHT.search(before) if "/" in path.text else path.line
    stance = STATED if path.kind == FILE and (path.linked or said) else IMPLIED
    predicate = DEFINED_AT if path.name else PATH_EXISTS
    return Claim(predicate, path.name, path.text, path.line, stance, _seen_from(path, folder))


def _seen_from(path: Mention, folder: str) -> str:
    return folder if path.linked or path.text.startswith(("./", "../")) else ""


def _weighed(claim: Claim, doubt: Doubt) -> Claim:
    package = "".join(claim.runner.split()[2:3])
    name = claim.subject * (claim.stance != STATED)  # a real file makes `my_total` a real claim
    may_be_command = " " in claim.path and (claim.stance != STATED or bool(claim.subject))
    may_be_new = doubt == Doubt.MAKING and claim.predicate == PATH_EXISTS
    if (doubt and not may_be_new) or any(map(is_placeholder, (name, package))):
        claim.stance = HEDGED
    elif claim.stance != HEDGED and (may_be_new or is_placeholder(claim.path) or may_be_command):
        claim.stance = HEDGED if claim.predicate in (RUNNABLE, IMPORTS) else TENTATIVE
    return claim


@lru_cache(maxsize=256)
def _from_leads(leads: tuple[str, ...]) -> Doubt:
    if not leads:
        return Doubt.NONE
    return _from_leads(leads[:-1]) | doubt_on_what_follows(outline(leads[-1])[0])
