"""An error's signature: the words of its line, without paths, numbers and ids.

The hook and sync must agree on it, so it uses no `re`. Sync picks one line of a failure; the hook
looks up every line that complains, and so need not pick the same one.
"""

SCANNED_CHARS = 12_000  # at each end of an output
MAX_LINES = 30  # likewise
MAX_WORDS = 12
MIN_WORDS = 2
_LINE_CHARS = 240

_COMPLAINTS = (
    *"error fail fatal cannot can't couldn't unable denied refused missing invalid abort".split(),
    *"exception unknown unrecogni undefined already required reject panic unsupported".split(),
    *("not ", "no such", "no module", "no rule", "has no", "timed out", "must ", "err!"),
)
_PUNCTUATION = str.maketrans(dict.fromkeys("\"'`‘’“”()[]{}<>,;=*!?|", " "))
# The shell's name and place, which differ between two machines that have the same trouble.
_PREAMBLE = frozenset(("eval", "bash", "zsh", "sh", "line"))


def complaints(output: str) -> list[str]:
    """The lines that may state an error, each once."""
    if len(output) > 2 * SCANNED_CHARS:
        output = f"{output[:SCANNED_CHARS]}\n{output[-SCANNED_CHARS:]}"
    if not (present := list(filter(output.lower().__contains__, _COMPLAINTS))):
        return []
    if "\x1b[" in output:  # colours
        first, *rest = output.split("\x1b[")
        output = first + "".join(piece.lstrip("0123456789;")[1:] for piece in rest)
    lines = dict.fromkeys(line.strip()[:_LINE_CHARS] for line in output.splitlines())
    found = [line for line in lines if any(map(line.lower().__contains__, present))]
    return found if len(found) <= 2 * MAX_LINES else found[:MAX_LINES] + found[-MAX_LINES:]


def signatures(output: str) -> list[str]:
    """Of every line that may state an error, each once."""
    return list(dict.fromkeys(filter(None, map(signature, complaints(output)))))


def signature(line: str) -> str:
    """'' for a line that says too little."""
    kept: list[str] = []
    tokens = line.translate(_PUNCTUATION).split()
    for before, token in zip(["", *tokens], tokens, strict=False):
        is_a_place = "/" in token or "\\" in token or before == "branch"
        for word in () if is_a_place else token.split(":"):
            word = word.strip(".-")
            if _is_lasting(word) and (kept or word not in _PREAMBLE):
                kept.append(word.lower())
    return " ".join(kept[:MAX_WORDS]) if len(kept) >= MIN_WORDS else ""


def _is_lasting(word: str) -> bool:
    """Whether the same error would have this word on another day, in another file."""
    if word.isalpha():
        return word != "REDACTED"
    if not any(map(str.isalpha, word)):
        return False
    ending = word.rpartition(".")[2]
    if "." in word and len(ending) <= 4 and ending.islower():
        return False  # a file's name
    digits = sum(map(str.isdigit, word))
    is_code = word.isupper() and word[0].isalpha() and len(word) <= 8  # such as TS2304
    return is_code or not digits or (digits == 1 and len(word) > 3 and word[0].isalpha())
