"""What every text goes through before cms keeps it."""

import re

from cms.text.invocations import invocations
from cms.text.output import GAP, excerpt, plain
from cms.text.redact import MARK, drop_blobs, redact
from cms.text.tags import without_injections

# Read past a cap by this much and to the end of that word, so that a secret which straddles the
# cap is still recognised.
_OVERLAP = 64
_BLOBS_MATTER_FROM = 1000
_REST_OF_WORD = re.compile(r"\S{0,4096}")
# Of a longer output, only this many characters at each end are looked at.
OUTPUT_WINDOW = 100_000
LISTING_WINDOW = 600
_SECRET_NAME = re.compile(
    r"pass(?:w|phrase)|pgpass|secret|token(?![is])|credential|api.?key|\.env\b"
)
_PRINTS = re.compile(r"\b(?:echo|printf|printenv|cat|head|tail|jq|cut|get|show)\b")
_PRINTS_TOKEN = re.compile(r"auth token|access-token")
# Not a variable's name or an assignment, which `redact` judges, and not a line of code or JSON.
_BARE_VALUE = re.compile(
    r"(?m)^[ \t]*+(?!\w++=[^=\n]|[A-Z_]++$|[<{\[])\S{6,}+(?<![;,{(:)])[ \t]*+$"
)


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


def output_kind(command: str) -> str:
    """A "log", a "listing" (where an "error" diagnoses nothing), or a bare "secret"."""
    if invocations(command):
        return "secret" if "token" in command and _PRINTS_TOKEN.search(command) else "log"
    if names_a_secret(command) and _PRINTS.search(command):
        return "secret"
    return "log" if "log" in command.replace("git log", "") else "listing"


def clean_output(text: str, kind: str) -> str:
    """The clean excerpt of a command's output."""
    text = without_injections(text)
    window = LISTING_WINDOW if kind == "listing" else OUTPUT_WINDOW
    if len(text) > 2 * window:
        # Whole lines or words only: half a secret would not be recognised.
        head, tail = text[:window], text[-window:]
        head = head.rpartition("\n" if "\n" in head else " ")[0]
        tail = tail.partition("\n" if "\n" in tail.rstrip() else " ")[2]
        text = f"{head}\n{GAP}\n{tail}"
    text = drop_blobs(redact(plain(text)))
    return excerpt(without_bare_values(text) if kind == "secret" else text)


def names_a_secret(text: str) -> bool:
    """Whether a command, a file's name or a question is about one."""
    return bool(_SECRET_NAME.search(text.lower()))


def without_bare_values(text: str) -> str:
    """Where something else has named a secret, a line of one word may be its value."""
    return _BARE_VALUE.sub(MARK, text)
