"""Claims that are written out, as in `@defined-at(parse_cart, shop/cart.py:42)`."""

import re

from cms.code.claims.claim import (
    HEDGED,
    MALFORMED,
    PATH_EXISTS,
    PREDICATES,
    RUNNABLE,
    STATED,
    Claim,
)
from cms.code.claims.commands import command_claims
from cms.code.claims.spelling import LINE

WRITTEN = re.compile(
    rf"(?<![\w.])@({'|'.join(name.replace('-', '[-_]') for name in PREDICATES)}) ?"
    r"\(((?:[^()@]|@(?![\w-]++\()|\([^()]{0,200}+\)){0,1000}+)(\))?",
    re.IGNORECASE,
)
_COMMA = r",(?![^()]{0,200}+\))"  # outside inner brackets
_STAND_INS = ("file", "path", "...", "…", "command")  # in a text that explains the form


def written_claims(found: re.Match[str]) -> list[Claim]:
    predicate = found[1].lower().replace("_", "-")
    parts = [" ".join(part.split()).strip("`'\"“”‘’ ") for part in re.split(_COMMA, found[2])]
    counts = {PATH_EXISTS: (1,), RUNNABLE: (1, 2)}.get(predicate, (2,))
    if not found[3]:
        return [Claim(predicate, "its bracket is not closed", "", stance=MALFORMED)]
    if len(parts) not in counts or not all(parts):
        wanted = {PATH_EXISTS: "a path", RUNNABLE: "a command, and perhaps a folder"}
        fault = f"it takes {wanted.get(predicate, 'a name and a file')}"
        return [Claim(predicate, fault, "", stance=MALFORMED)]
    if predicate == RUNNABLE:
        return _runnable(*parts)
    line = re.search(f"{LINE}$", parts[-1])
    path = parts[-1][: line.start()] if line else parts[-1]
    subject = "" if predicate == PATH_EXISTS else parts[0].partition("(")[0]
    stance = HEDGED if path.lower() in _STAND_INS or path.startswith("<") else STATED
    return [Claim(predicate, subject, path, int(line["line"]) if line else 0, stance)]


def _runnable(command: str, folder: str = "") -> list[Claim]:
    if " " not in command and "/" not in command:
        return [Claim(RUNNABLE, command, folder, folder="." * bool(folder))]
    fault = Claim(RUNNABLE, f"`{command}` names no script, target or task", "", stance=MALFORMED)
    return command_claims(command, folder.rstrip("/")) or [fault]
