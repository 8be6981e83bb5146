"""The facts of one file: by its grammar if it has one, and else by line patterns."""

from typing import NamedTuple

from cms.code.facts import DEFINITION, ENV, IMPORT, Fact
from cms.code.parsing.grammars import GRAMMARS
from cms.code.parsing.languages import language_of
from cms.code.parsing.lines import line_facts
from cms.code.parsing.reads import reads
from cms.code.parsing.source import Source
from cms.code.parsing.syntax import Walk


class Outline(NamedTuple):
    parser: str  # "tree-sitter", "regex" or "none"
    facts: list[Fact]
    damaged: bool  # the grammar could not read all of it, so a definition may be missing


def outline(path: str, text: str) -> Outline:
    if not language_of(path):
        return Outline("none", [], False)
    source = Source(path, text)
    if source.root is None:
        facts = line_facts(source)
        return Outline("regex", facts + _outside_reads(source, facts), source.language in GRAMMARS)
    walk = Walk(source.language, source.data, source.root)
    facts = walk.facts + walk.exports.facts(walk.facts)
    damaged = source.root.has_error
    if damaged or walk.unparsed:
        facts += _missed(source, facts, None if damaged else walk.unparsed)
    return Outline("tree-sitter", facts + reads(source), damaged)


def _missed(source: Source, known: list[Fact], unparsed: set[int] | None) -> list[Fact]:
    """What the line patterns add to a tree's facts, on these lines or on any."""
    modules = {fact.detail for fact in known if fact.kind == IMPORT}
    taken = {fact.line for fact in known if fact.kind in (DEFINITION, IMPORT)}
    found = line_facts(source, lambda line: line not in taken and line in (unparsed or (line,)))
    return [fact for fact in found if fact.kind != IMPORT or fact.detail not in modules]


def _outside_reads(source: Source, facts: list[Fact]) -> list[Fact]:
    """A shell script reads its own variables as it reads the environment's."""
    set_at = {f.name: f.line for f in reversed(facts) if source.language == "shell"}
    return [f for f in reads(source) if f.kind != ENV or f.line <= set_at.get(f.name, f.line)]
