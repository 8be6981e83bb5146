"""What the files of instincts and guard rules may hold. A memory's has the fields of its record."""

from typing import Annotated, Literal

from pydantic import Field

from cms.code.guard.entries import MAX_HOPS
from cms.memory.records import MAX_ITEMS
from cms.memory.shapes import MAX_COUNT, InnerPath, Line, Lines, Shape, Wording, matching
from cms.text import triggers

MAX_WORD_WEIGHT = 10
# The moments that mean the same on any machine.
MOMENTS = (triggers.BRIEFING, triggers.FORBIDS, "error:", "run:", "language:", "edit:")
Moment = Annotated[
    str,
    matching(f"(?:{'|'.join(MOMENTS)}).*", f"must begin with one of {', '.join(MOMENTS)}", 5000),
]
Weight = Annotated[int, Field(ge=1, le=MAX_WORD_WEIGHT)]


class InstinctFile(Shape):
    """Most fields are those of Offer, in cms/patterns/miner.py."""

    kind: Literal["recipe", "fix", "rule", "decision", "fact", "lint", "place", "statement"]
    text: Wording
    command: Line = ""
    folder: InnerPath | None = None
    purpose: Line = ""
    program: Line = ""
    avoid: Line = ""
    files: list[InnerPath] = Field(max_length=MAX_ITEMS, default_factory=list)
    domain: Line = "reminder"
    doing: Lines
    words: dict[Line, Weight] = Field(max_length=MAX_ITEMS, default_factory=dict)
    when: list[Moment] = Field(max_length=MAX_ITEMS, default_factory=list)
    sessions: int = Field(2, ge=1, le=MAX_COUNT)


class RuleFile(Shape):
    kind: Literal["protect", "exclude"]
    path: InnerPath
    reason: Wording
    hops: int = Field(0, ge=0, le=MAX_HOPS)
