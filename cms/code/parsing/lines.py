"""Definitions, imports and exports by the line patterns."""

import re
from collections.abc import Callable
from functools import cache

from cms.code.facts import ASSIGNED, DEFINITION, EXPORT, IMPORT, Fact
from cms.code.parsing.names import MAX_NAME, module_name
from cms.code.parsing.patterns import HIDDEN, MORE_LETTERS, PATTERNS, SHOWN
from cms.code.parsing.source import Source

_QUALIFIER = r"::|[.:]"
_CLASSES = ("class", "type")


def line_facts(source: Source, wanted: Callable[[int], bool] = bool) -> list[Fact]:
    """Of the wanted lines. A definition ends before the next line that is indented no deeper."""
    pattern, details = _pattern(source.language)
    line_of = source.line_counter()
    facts: list[Fact] = []
    around: list[tuple[int, Fact]] = []  # with the offset at which each ends
    for found in pattern.finditer(source.data):
        group = found.lastindex or 0
        offset, detail = found.start(group), details[group - 1]
        if not wanted(line := line_of(offset)):
            continue
        head = source.data[found.start() : offset]
        indent = len(head) - len(head.lstrip())
        if not source.is_code(found.start() + indent):
            continue
        name = found[group].decode(errors="ignore")
        if detail == "import":
            facts.append(Fact(IMPORT, "", line, detail=module_name(name.rstrip("."))))
            continue
        while around and around[-1][0] <= offset:
            around.pop()
        outer = around[-1][1] if around else None
        fact = _definition(name, line, detail, outer, source.language)
        in_function = outer and outer.detail in ("function", "method")
        if in_function and source.language not in SHOWN and _is_typed_local(head, detail):
            continue
        last = offset if detail in ASSIGNED else _end(source.data, offset, indent)
        fact.end = line + source.data.count(b"\n", offset, last)
        around.append((last, fact))
        facts.append(fact)
        if not in_function and _is_exported(fact.name, head.split(), source.language):
            facts.append(Fact(EXPORT, fact.name, line, 0, fact.scope))
    return facts


@cache
def _pattern(language: str) -> tuple[re.Pattern[bytes], list[str]]:
    """One pattern for the language, and what each of its groups is."""
    word = rf"[A-Za-z_\x80-\xff][\w\x80-\xff{MORE_LETTERS.get(language, '')}]{{0,{MAX_NAME - 1}}}+"
    rows = [row for row in PATTERNS if not row[0] or language in row[0].split()]
    pattern = "|".join(pattern for _, _, pattern in rows)
    pattern = pattern.replace("NAME", f"({word})")
    pattern = pattern.replace("QUALIFIED", f"({word}(?:(?:{_QUALIFIER}){word}){{0,8}}+)")
    pattern = pattern.replace("MODULE", rf"([\w.:/@~$+-]{{1,{MAX_NAME}}}+)")
    return re.compile(rf"(?m)^[ \t]{{0,80}}+(?:{pattern})".encode()), [row[1] for row in rows]


def _definition(written: str, line: int, detail: str, outer: Fact | None, language: str) -> Fact:
    *owners, name = [written] if language == "r" else re.split(_QUALIFIER, written)
    owner = owners[-1] if owners and owners[-1] != "self" else ""
    if detail == "function" and (owner or (outer and outer.detail in _CLASSES)):
        detail = "method"
    return Fact(DEFINITION, name, line, 0, owner or (outer.name if outer else ""), detail)


def _is_typed_local(head: bytes, detail: str) -> bool:
    """Inside a function, `Cart cart(1)` declares no function. One with a keyword does."""
    return detail == "function" and not re.search(rb"def|fun|fn|sub|proc|^\s*$", head)


def _end(data: bytes, offset: int, indent: int) -> int:
    """An offset on the last line: the one that closes the block, or the last that is deeper."""
    after = _shallower(indent).search(data, offset)
    if after and after["closes"]:
        return after.end()
    return offset + len(data[offset : after.start() if after else len(data)].rstrip())


@cache
def _shallower(indent: int) -> re.Pattern[bytes]:
    closes = rb"(?P<closes>[ \t]{%d}(?:\}|\);|end\w{0,10}\b))" % indent
    return re.compile(rb"\n(?:%s|[ \t]{0,%d}+(?!#[a-z])[^\s{)])" % (closes, indent))


def _is_exported(name: str, head: list[bytes], language: str) -> bool:
    if shown := SHOWN.get(language):
        return bool(head) and head[0].startswith(shown.encode())
    return name[0] != "_" and HIDDEN.isdisjoint(head)
