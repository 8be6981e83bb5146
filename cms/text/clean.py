"""What every text goes through before cms keeps it."""

import re

from cms.text.invocations import invocations
from cms.text.output import GAP, excerpt, plain
from cms.text.redact import drop_blobs, redact
from cms.text.tags import without_injections

# Read past a cap by this much and to the end of that word, so that a secret which straddles the
# cap is still recognised.
_OVERLAP = 64
_BLOBS_MATTER_FROM = 1000
_REST_OF_WORD = re.compile(r"\S{0,4096}")
# Of a longer output, only this many characters at each end are looked at.
OUTPUT_WINDOW = 100_000
LISTING_WINDOW = 600


def clean(text: str, cap: int) -> str:
    """The text without control codes, blobs and secrets, in at most `cap` characters."""
    if len(text) > cap + _OVERLAP:
        # A blob must not use up the room of the words after it.
        text = drop_blobs(text) if cap > _BLOBS_MATTER_FROM else text
        rest = _REST_OF_WORD.match(text, cap + _OVERLAP)
        if rest and rest.end() < len(text):
            text = text[: rest.end()] + " …"
    if "\r" in text:  # in pasted text it ends a line, where in output it redraws one
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = drop_blobs(redact(plain(text)))
    return text if len(text) <= cap else text[: cap - 1] + "…"


def clean_output(text: str, window: int = OUTPUT_WINDOW) -> str:
    """The clean excerpt of a command's output."""
    text = without_injections(text)
    if len(text) > 2 * window:
        # Whole lines or words only: half a secret would not be recognised.
        head, tail = text[:window], text[-window:]
        head = head.rpartition("\n" if "\n" in head else " ")[0]
        tail = tail.partition("\n" if "\n" in tail.rstrip() else " ")[2]
        text = f"{head}\n{GAP}\n{tail}"
    return excerpt(drop_blobs(redact(plain(text))))


def output_window(command: str) -> int:
    """An "error" in the middle of a file or a listing diagnoses nothing, unless it is a log."""
    shows_log = "log" in command.replace("git log", "")
    return OUTPUT_WINDOW if shows_log or invocations(command) else LISTING_WINDOW
