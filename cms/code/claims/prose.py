"""Find the claims that prose or Markdown makes about the code. Time is linear in its length."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from cms.code.claims.claim import (
    Claim,
)
from cms.code.claims.passages import PROSE, SHELL, UNLABELLED, Passage, passages
from cms.code.claims.written import WRITTEN, written_claims

_MAY_CLAIM = re.compile(r"[`/\]]|\.\w|file\b|npm |[Rr]un ")


class Found(NamedTuple):
    claim: Claim
    line: int  # of the text, from 1
    words: str  # the stretch of it that makes the claim


def claims_in(text: str, folder: str = "") -> list[Found]:
    """`folder` is the document's, from the root: '.' is the root, and '' is for no file."""
    found: dict[tuple[str, int], Found] = {}
    text = re.sub(r"\r\n?", "\n", re.sub(r"\A\ufeff|\x1b\[[\d;]*+m", "", text))  # colours too
    for passage in passages(text):
        located = sorted(_in_passage(passage, folder), key=lambda each: each[1])
        breaks = [end.start() for end in re.finditer("\n", passage.text)] if located else []
        for claim, start, end in located:
            line = passage.line + bisect_left(breaks, start)
            found.setdefault((claim.stored(), line), Found(claim, line, passage.text[start:end]))
    return list(found.values())


def _in_passage(passage: Passage, folder: str) -> Iterator[tuple[Claim, int, int]]:
    """The patterns are slow to load, and most stated memories name no code."""
    for written in WRITTEN.finditer(passage.text):
        yield from ((claim, *written.span()) for claim in written_claims(written))
    if passage.kind == PROSE and _MAY_CLAIM.search(passage.text):
        from cms.code.claims.sentences import in_prose

        yield from in_prose(passage, folder)
    elif passage.kind in (SHELL, UNLABELLED):
        from cms.code.claims.sentences import in_commands

        yield from in_commands(passage)
