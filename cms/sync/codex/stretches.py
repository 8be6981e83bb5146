"""Join what polls return of a command's output. Their cuts may run through a secret.

A stretch waits for the next one in the reader's state, so it is cleaned by itself. Its marks then
tell where the next one goes on with a secret.
"""

import re

from cms.text.clean import clean_output
from cms.text.output import plain
from cms.text.redact import MARK, redact

_LONGEST_WORD = 4096
# Too little of a token or a URL's password to be recognised, and too much to be kept.
_CUT_WORD = re.compile(r"(?<![\w+/=-])[\w+/=-]{12,}+\Z")
_RANDOM = re.compile(r"[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]")
_CUT_PASSWORD = re.compile(r"(://[^\s/:@]{0,200}+:)(?!\d++\Z)[^\s/@]++\Z")
_OPEN_KEY = re.compile(r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?!.*-----END)", re.S)
_KEY_LINE = "Zq0" * 21  # stands in for those that are gone


def fit_to_wait(text: str, kind: str) -> str:
    """The output so far, clean, and with its end as the next stretch must meet it."""
    text = plain(text)
    kept = clean_output(text, kind).rstrip()
    if gap := text[len(text.rstrip()) :]:
        return kept and kept + gap[-80:]
    word = _CUT_WORD.search(kept, max(len(kept) - _LONGEST_WORD, 0))
    if word and _RANDOM.search(word[0]):
        return kept[: word.start()] + MARK
    return _CUT_PASSWORD.sub(rf"\1{MARK}", kept)


def joined(kept: str, stretch: str) -> str:
    if kept.endswith(MARK):  # there is no telling where in the line that secret ends
        stretch = "".join(stretch.partition("\n")[1:])
    if key := _OPEN_KEY.search(kept):
        lines = kept[key.start() :].replace(MARK, _KEY_LINE) + stretch
        return kept[: key.start()] + redact(plain(lines)).replace(_KEY_LINE, MARK)
    return kept + stretch
