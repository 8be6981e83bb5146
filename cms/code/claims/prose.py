"""Find the claims that prose or Markdown makes about the code. Time is linear in its length."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cms.code.claims.claim import DEFINED_AT, HEDGED, IMPLIED, PATH_EXISTS, STATED, Claim
from cms.code.claims.commands import Shell
from cms.code.claims.hedges import hedged, hedges_what_follows, is_placeholder
from cms.code.claims.mentions import FILE, FOLDER, OTHER, Mention, outline
from cms.code.claims.passages import PROSE, SHELL, Passage, passages
from cms.code.claims.placements import placements
from cms.code.claims.written import WRITTEN, written_claims

_UNQUOTED_COMMAND = re.compile(
    r"(?<![\w`-])(?:(?:npm|pnpm|yarn|bun|mise) run|(?<=[Rr]un )(?:make|just|pnpm|yarn|npm)) "
    r"[a-z][\w:-]*+(?<!:)"
)
_ENGLISH = frozenset(
    "a an the it this that these them sure to and or in on for with is are of as by from use "
    "run your any all one some changes commands scripts script targets".split()
) - {"all", "run"}
_SAID_OUTRIGHT = re.compile(r"\b(?:is|are|lives?|defined|located|implemented) (?:in|at) $")

_Located = tuple[Claim, int, int]  # with its start and end in the passage


class Found(NamedTuple):
    claim: Claim
    line: int  # of the text, from 1
    words: str  # the stretch of it that makes the claim


def claims_in(text: str, folder: str = "") -> list[Found]:
    """`folder` is the document's, from the root: '.' is the root, and '' is for no file."""
    found: dict[tuple[str, int], Found] = {}
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    for passage in passages(text):
        located = (
            [*_in_prose(passage.text, folder)] if passage.kind == PROSE else [*_in_block(passage)]
        )
        doubted = bool(located) and any(map(_hedges, passage.leads))
        for claim, _, _ in located:
            if doubted or is_placeholder(claim.subject) or is_placeholder(claim.path):
                claim.stance = HEDGED
        for written in WRITTEN.finditer(passage.text):
            located += [(claim, *written.span()) for claim in written_claims(written)]
        breaks = [end.start() for end in re.finditer("\n", passage.text)] if located else []
        for claim, start, end in sorted(located, key=lambda each: each[1]):
            line = passage.line + bisect_left(breaks, start)
            found.setdefault((claim.stored(), line), Found(claim, line, passage.text[start:end]))
    return list(found.values())


@lru_cache(maxsize=64)
def _hedges(lead: str) -> bool:
    return hedges_what_follows(outline(lead)[0])


def _in_prose(text: str, folder: str) -> Iterator[_Located]:
    text = WRITTEN.sub(lambda written: " " * len(written[0]), text)
    text = _UNQUOTED_COMMAND.sub(lambda command: command[0], text)
    words, mentions = outline(text)
    if not mentions:
        return
    doubts, placed = hedged(words), set()
    for predicate, stance, at, file_at, line in placements(words, mentions):
        subject, file = mentions[at], mentions[file_at]
        stance = HEDGED if doubts[at] or doubts[file_at] else stance
        claim = Claim(
            predicate, subject.text, file.text, line or file.line, stance, _seen_from(file, folder)
        )
        yield claim, min(subject.start, file.start), max(subject.end, file.end)
        placed |= {at, file_at}
    for at, mention in mentions.items():
        if mention.kind == OTHER and " " in mention.text:
            for claim in _commands(Shell(""), mention.text, HEDGED if doubts[at] else IMPLIED):
                yield claim, mention.start, mention.end
        elif mention.kind in (FILE, FOLDER) and at not in placed:
            stance = HEDGED if doubts[at] else _stance(mention, words[max(at - 20, 0) : at])
            predicate = DEFINED_AT if mention.name else PATH_EXISTS
            claim = Claim(
                predicate,
                mention.name,
                mention.text,
                mention.line,
                stance,
                _seen_from(mention, folder),
            )
            yield claim, mention.start, mention.end


def _seen_from(path: Mention, folder: str) -> str:
    return folder if path.linked or path.text.startswith(("./", "../")) else ""


def _stance(path: Mention, before: str) -> str:
    outright = path.linked or path.line or ("/" in path.text and _SAID_OUTRIGHT.search(before))
    return STATED if path.kind == FILE and outright else IMPLIED


def _in_block(passage: Passage) -> Iterator[_Located]:
    shell = Shell("")
    for line in re.finditer(r"(?m)^(?:.*\\\n)*+.*", passage.text):
        command = line[0].removeprefix("$ ")
        if passage.kind == SHELL or " " in command:
            for claim in _commands(shell, command, IMPLIED):
                yield claim, *line.span()


def _commands(shell: Shell, command: str, stance: str) -> list[Claim]:
    claims = shell.claims(command, stance)
    return [] if any(claim.subject in _ENGLISH for claim in claims) else claims
