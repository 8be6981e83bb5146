"""A stored text as it leaves for the clipboard or a shell."""

from typing import NamedTuple

from cms.cli import screen
from cms.text.strings import MARK


class Picked(NamedTuple):
    text: str
    caveat: str  # how it differs from what was run


def pick(stored: str) -> Picked:
    text = screen.harmless(stored)
    caveats = {
        "Its control characters were replaced with \ufffd.": text != stored,
        f"{MARK} stands where a secret was.": MARK in text,
        "Only its start was kept.": text.endswith("…"),
    }
    return Picked(text, " ".join(caveat for caveat, holds in caveats.items() if holds))
