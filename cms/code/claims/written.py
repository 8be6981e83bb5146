"""Claims that are written out, as in `@defined-at(parse_cart, shop/cart.py:42)`."""

import re

from cms.code.claims.claim import PATH_EXISTS, PREDICATES, RUNNABLE, Claim
from cms.code.claims.commands import command_claims

# A malformed one has this stance, and the fault as its subject. It is uncheckable for that reason.
MALFORMED = "malformed"

WRITTEN = re.compile(
    rf"(?<![\w.])@({'|'.join(name.replace('-', '[-_]') for name in PREDICATES)}) ?"
    r"\(((?:[^()@]|@(?![\w-]++\()|\([^()]{0,200}+\)){0,1000}+)(\))?",
    re.IGNORECASE,
)
_PLACE = re.compile(r"(.*?)(?:(?::|#L)(\d{1,9})(?:[-:]L?\d+)?)?")


def written_claims(found: re.Match[str]) -> list[Claim]:
    predicate = found[1].lower().replace("_", "-")
    parts = [
        " ".join(part.split()).strip("`'\"“”‘’ ") for part in re.split(r",(?![^(]*\))", found[2])
    ]
    counts = {PATH_EXISTS: (1,), RUNNABLE: (1, 2)}.get(predicate, (2,))
    if not found[3]:
        return [Claim(predicate, "its bracket is not closed", "", stance=MALFORMED)]
    if len(parts) not in counts or not all(parts):
        wanted = {PATH_EXISTS: "a path", RUNNABLE: "a command, and perhaps a folder"}
        fault = f"it takes {wanted.get(predicate, 'a name and a file')}"
        return [Claim(predicate, fault, "", stance=MALFORMED)]
    if predicate == RUNNABLE:
        return _runnable(*parts)
    place = _PLACE.fullmatch(parts[-1])
    assert place
    subject = "" if predicate == PATH_EXISTS else parts[0].partition("(")[0]
    return [Claim(predicate, subject, place[1], int(place[2] or 0))]


def _runnable(command: str, folder: str = "") -> list[Claim]:
    if " " not in command and "/" not in command:
        return [Claim(RUNNABLE, command, folder, folder="." * bool(folder))]
    fault = Claim(RUNNABLE, f"`{command}` names no script, target or task", "", stance=MALFORMED)
    return command_claims(command, folder.rstrip("/")) or [fault]
