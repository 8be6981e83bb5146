"""What every text goes through before cms keeps it."""

from cms.text.output import plain
from cms.text.redact import drop_blobs, redact

# Read past a cap by this much, so that a secret which straddles it is still recognised.
_OVERLAP = 512


def clean(text: str, cap: int) -> str:
    """The text without control codes, blobs and secrets, in at most `cap` characters."""
    if len(text) > cap + _OVERLAP:
        # Blobs go first: they must not use up the room of the words after them.
        head = drop_blobs(text)
        text = head[: cap + _OVERLAP]
        if len(head) > len(text):
            text = text[: max(text.rfind(" "), text.rfind("\n"), cap)] + " …"
    if "\r" in text:  # in pasted text it ends a line, where in output it redraws one
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = drop_blobs(redact(plain(text)))
    return text if len(text) <= cap else text[: cap - 1] + "…"
