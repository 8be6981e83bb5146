"""The ways in which a sentence puts a name in a file, as patterns over its outline."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from cms.code.claims.claim import (
    DEFINED_AT,
    ENV_READ_AT,
    EXPORTED_FROM,
    FLAG_READ_AT,
    HEDGED,
    IMPLIED,
    IMPORTS,
    REEXPORTED_VIA,
    STATED,
    USED,
)
from cms.code.claims.mentions import FILE, KIND, WORD, Mention
from cms.code.claims.spelling import is_code

_AND = r"(?:,? and |, | ?/ ?| & )"
_PARTS = {
    "names": rf"(?:the )?(?:{KIND} )?(?P<names>[NW](?:{_AND}(?:the )?[NW]){{0,12}})(?: {KIND})?",
    "file": r"(?:the )?(?:file |module )?(?P<file>F)(?:,? (?:at |on |\()?line (?P<line>\d{1,7}))?",
    "is": r",? \(?(?:which |that )?(?:is |are )?(?:now |still |also |all |both |only )?",
    "also": r"(?:(?:defined|declared|lives) in F,? and (?:is )?)?",
    "end": r"(?=$|[.,;:)]| [-–—(|]| (?:and|which|for|to|from|at|as|with|via|when|on|in)\b)",
}
# Compiling them all takes as long as Python's start, so each waits for a word that it needs.
_FORMS = [
    (needs.split("|"), pattern.format_map(_PARTS), predicate, stance)
    for needs, pattern, predicate, stance in (
        (
            "exported",
            "{names}{is}{also}re-?exported (?:via|from|by|through|in) {file}",
            REEXPORTED_VIA,
            STATED,
        ),
        ("exports", "{file} (?:also )?re-?exports {names}{end}", REEXPORTED_VIA, STATED),
        ("exported", "{names}{is}{also}exported (?:from|by|in) {file}", EXPORTED_FROM, STATED),
        ("exports", "{file} (?:also )?exports {names}{end}", EXPORTED_FROM, STATED),
        ("read |checked", "{names}{is}(?:read|checked) (?:in|by|at) {file}", ENV_READ_AT, STATED),
        ("reads", "{file} (?:also )?reads {names}{end}", ENV_READ_AT, STATED),
        (
            "defined|declared|live|reside",
            "{names}{is}(?:defined|declared|lives?|resides?) (?:in|at) {file}",
            DEFINED_AT,
            STATED,
        ),
        (
            "defines|declares",
            "{file} (?:also )?(?:defines|declares) {names}{end}",
            DEFINED_AT,
            STATED,
        ),
        (
            "used|called|set |referenced|implemented",
            "{names}{is}(?:used|called|set|referenced|implemented) (?:in|by|from|at) {file}",
            DEFINED_AT,
            USED,
        ),
        (
            "calls|contains|has |holds|provides",
            "{file} (?:calls|contains|has|holds|provides) {names}{end}",
            DEFINED_AT,
            USED,
        ),
        (" from ", "{names} from {file}", DEFINED_AT, USED),
        ("added", "added {names} to {file}", DEFINED_AT, USED),
        (
            "in |at ",
            "{names}{is}(?:located |(?:can be )?found )?(?:in|at) {file}",
            DEFINED_AT,
            IMPLIED,
        ),
        (" (", r"{names} \({file}\)", DEFINED_AT, IMPLIED),
        ("F's", "{file}'s {names}", DEFINED_AT, IMPLIED),
    )
]
_FILES = rf"F(?:{_AND}F){{0,12}}"
_IMPORTING = (
    rf"(?P<importer>F) (?:also |still )?imports (?:(?:N )?from )?(?P<module>{_FILES})",
    rf"(?P<module>F) is imported (?:by|in) (?P<importer>{_FILES})",
)
# After these, the file may be that of the whole phrase: "the tests for N in F".
_USE = re.compile(
    r"\b(?:calls?|calling|uses?|using|imports?|references?|sets?|setting|implements?|extends?"
    r"|pass(?:es)?|raises?|throws?|returns?|catch(?:es)?|for|of|on|to|with|an?) $"
)


class Placement(NamedTuple):
    predicate: str
    stance: str
    subject: int  # places in the outline
    file: int
    line: int


def placements(outline: str, mentions: dict[int, Mention]) -> Iterator[Placement]:
    if FILE not in outline:
        return
    importing = _IMPORTING if "import" in outline else ()
    for found in (found for form in importing for found in re.finditer(form, outline)):
        for importer, module in product(_places(found, "importer"), _places(found, "module")):
            if is_code(mentions[importer].text) and is_code(mentions[module].text):
                yield Placement(IMPORTS, STATED, importer, module, 0)
    taken: set[tuple[int, int]] = set()
    for needs, form, *reading in _FORMS if re.search("[NW]", outline) else ():
        for found in re.finditer(form, outline) if any(map(outline.__contains__, needs)) else ():
            file = found.start("file")
            for at in _places(found, "names"):
                meant = _meant(found, mentions[at], mentions[file], *reading)
                if meant and (at, file) not in taken:
                    taken.add((at, file))
                    line = int(found["line"] or mentions[file].line) * (meant[1] != USED)
                    yield Placement(*meant, at, file, line)


def _places(found: re.Match[str], group: str) -> list[int]:
    return [at for at in range(*found.span(group)) if found.string[at].isupper()]


def _meant(
    found: re.Match[str], name: Mention, file: Mention, predicate: str, stance: str
) -> tuple[str, str] | None:
    """The predicate and stance, given what stands in the form. None if it places nothing."""
    words = found[0]
    if name.kind == WORD:  # "OAuth lives in auth.py", "Routing is defined in app.py"
        said = re.search("defin|declar|export", words)
        sure = re.search("class|struct|interface|enum|trait|var|function W|method W", words)
        if not (sure or (said and re.search("[a-z][A-Z.]", name.text))):
            return (predicate, HEDGED) if said else None
    if not is_code(file.text) and stance != STATED:
        return None  # a setting in a file of the reader's own, or data of some type
    if predicate == ENV_READ_AT:
        if name.text.startswith("--") or "flag" in words:
            return FLAG_READ_AT, stance
        return (predicate, stance) if name.text.isupper() or "env" in words else (DEFINED_AT, USED)
    if name.text.startswith("--"):
        return FLAG_READ_AT, USED
    before = found.string[max(found.start() - 20, 0) : found.start()]
    if stance == IMPLIED and " is " not in words and _USE.search(before):
        return None if "(" in words else (predicate, USED)
    return predicate, stance
