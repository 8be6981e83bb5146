"""Reads of environment variables and flags, in any language.

Few lines have one, so a quick search for a cue picks the stretches on which a pattern runs.
"""

import re
from collections.abc import Iterator
from functools import cache

from cms.code.facts import Fact
from cms.code.parsing.names import MAX_NAME
from cms.code.parsing.rules import REACH, RULES, Rule
from cms.code.parsing.source import Source


def reads(source: Source) -> list[Fact]:
    lowered = source.data.lower()
    facts: dict[tuple[str, str, int], Fact] = {}
    for rule, cues in _rules(source.language):
        hits = [hit.start() for cue in cues for hit in cue.finditer(lowered)]
        if not hits:
            continue
        line_of = source.line_counter()
        for start, end in _stretches(sorted(hits), rule.reach):
            for name, offset in _names(rule, source, start, end):
                line = line_of(offset)
                facts[rule.kind, name, line] = Fact(rule.kind, name, line)
    return list(facts.values())


@cache
def _rules(language: str) -> list[tuple[Rule, list[re.Pattern[bytes]]]]:
    return [
        (rule, [_compiled(cue) for cue in rule.cues.split()])
        for rule in RULES
        if not rule.languages or language in rule.languages.split()
    ]


@cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())


def _stretches(hits: list[int], reach: int) -> list[list[int]]:
    stretches: list[list[int]] = []
    for hit in hits:
        if stretches and hit - reach <= stretches[-1][1]:
            stretches[-1][1] = hit + reach
        else:
            stretches.append([max(hit - reach, 0), hit + reach])
    return stretches


def _names(rule: Rule, source: Source, start: int, end: int) -> Iterator[tuple[str, int]]:
    data = source.data
    # To the end of the line, so that no name is cut in two.
    end += len(data[end : end + 2 * REACH].partition(b"\n")[0])
    for found in _compiled(rule.pattern).finditer(data, start, end):
        first, last = found.span(found.lastindex or 0)
        # One end of a read is code, and the other may be a string.
        if not source.is_code(found.end() - 1 if found[0][0] in b"\"'`" else found.start()):
            continue
        if not rule.each:
            yield data[first:last].decode(), first
            continue
        for each in _compiled(rule.each).finditer(data[first:last]):
            group = each.lastindex or 0
            yield each[group].decode().replace("[no-]", "")[:MAX_NAME], first + each.start(group)
