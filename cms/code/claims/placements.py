"""The ways in which a sentence puts a name in a file, as patterns over its outline."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cms.code.claims import claim as claims
from cms.code.claims.claim import DEFINED_AT, IMPLIED, STATED, USED
from cms.code.claims.mentions import FILE, NAME, SOURCE_ENDINGS, WORD, Mention

_NOUN = (
    r"(?:function|method|class|type|interface|struct|enum|trait|constant|helper|component|hook|"
    r"macro|decorator|fixture|dataclass|model|test|(?:environment |env )?var(?:iable)?|"
    r"(?:feature )?flag|option)(?:e?s)?"
)
_PARTS = {
    "names": rf"(?:the )?(?:{_NOUN} )?(?P<names>[NW](?:(?:,? and |, | ?/ ?| & )(?:the )?[NW]){{0,12}})(?: {_NOUN})?",
    "file": r"(?:the )?(?:file |module )?(?P<file>F)(?:,? (?:at |on |\()?line (?P<line>\d{1,7}))?",
    "is": r"(?:,? \(?(?:which |that )?(?:(?:is|are) )?(?:(?:now|still|also|all|both|only) )?)",
    "end": r"(?=$|[.,;:)]| [-–—(]| (?:and|which|for|to|from|at|as|with|via)\b)",
}
_FORMS = [
    (re.compile(pattern.format_map(_PARTS)), predicate, stance)
    for pattern, predicate, stance in (
        (
            "{names}{is}re-?exported (?:via|from|by|through|in) {file}",
            claims.REEXPORTED_VIA,
            STATED,
        ),
        ("{file} re-?exports {names}", claims.REEXPORTED_VIA, STATED),
        ("{names}{is}exported (?:from|by|in) {file}", claims.EXPORTED_FROM, STATED),
        ("{file} exports {names}", claims.EXPORTED_FROM, STATED),
        ("{names}{is}(?:read|checked) (?:in|by|at) {file}", claims.ENV_READ_AT, STATED),
        ("{file} reads {names}", claims.ENV_READ_AT, STATED),
        (
            "{names}{is}(?:defined|declared|implemented|located) (?:in|at) {file}",
            DEFINED_AT,
            STATED,
        ),
        ("{names}(?: now| still)? (?:lives?|resides?|sits?) (?:in|at) {file}", DEFINED_AT, STATED),
        ("{file} (?:defines|declares) {names}", DEFINED_AT, STATED),
        ("{names}{is}(?:used|called|set|referenced) (?:in|by|from|at) {file}", DEFINED_AT, USED),
        ("{file} (?:calls|uses|contains|has|holds|provides) {names}{end}", DEFINED_AT, USED),
        ("{names}{is}(?:in|at) {file}", DEFINED_AT, IMPLIED),
        ("{names} from {file}", DEFINED_AT, USED),
        (r"{names} \((?:see )?{file}\)", DEFINED_AT, IMPLIED),
        ("{file}'s {names}", DEFINED_AT, IMPLIED),
    )
]
_IMPORTS = re.compile(
    r"(?P<importer>F) (?:also |still )?imports (?:from )?(?P<imported>F(?:(?:,? and |, )F){0,12})"
    r"|(?P<module>F) is imported (?:by|in) (?P<importers>F(?:(?:,? and |, )F){0,12})"
)
_USE = re.compile(
    r"\b(?:calls?|calling|uses?|using|usages?|imports?|references?|sets?|setting|via|with|through"
    r"|pass(?:es)?|raises?|throws?|returns?|catch(?:es)?)(?: to| of)? (?:an? )?$"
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
    for found in _IMPORTS.finditer(outline):
        importers, modules = (
            ("importer", "imported") if found["importer"] else ("importers", "module")
        )
        for importer in _places(found, importers):
            for module in _places(found, modules):
                yield Placement(claims.IMPORTS, STATED, importer, module, 0)
    taken: set[int] = set()
    for pattern, predicate, stance in _FORMS if NAME in outline or WORD in outline else ():
        for found in pattern.finditer(outline):
            file = found.start("file")
            for at in _places(found, "names"):
                if at not in taken and (
                    meant := _meant(found, mentions[at], mentions[file], predicate, stance)
                ):
                    taken.add(at)
                    yield Placement(*meant, at, file, int(found["line"] or 0))


def _places(found: re.Match[str], group: str) -> list[int]:
    return [at for at in range(*found.span(group)) if found.string[at].isupper()]


def _meant(
    found: re.Match[str], name: Mention, file: Mention, predicate: str, stance: str
) -> tuple[str, str] | None:
    if name.kind == WORD and stance != STATED and not re.search(_NOUN, found[0]):
        return None
    if name.text.startswith("--") or (predicate == claims.ENV_READ_AT and "flag" in found[0]):
        return claims.FLAG_READ_AT, stance if predicate == claims.ENV_READ_AT else USED
    if predicate == claims.ENV_READ_AT and not name.text.isupper():
        return DEFINED_AT, USED
    used = stance == IMPLIED and _USE.search(
        found.string[max(found.start() - 20, 0) : found.start()]
    )
    if used or (predicate == DEFINED_AT and file.text.rpartition(".")[2] not in SOURCE_ENDINGS):
        return predicate, USED
    return predicate, stance
