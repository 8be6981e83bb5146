"""The facts of one file: by its grammar if it has one, and else by line patterns."""

from typing import NamedTuple

from cms.code.facts import Fact
from cms.code.parsing import grammars
from cms.code.parsing.languages import language_of
from cms.code.parsing.lines import line_facts
from cms.code.parsing.syntax import syntax_facts


class Outline(NamedTuple):
    parser: str  # "tree-sitter", "regex" or "none"
    facts: list[Fact]
    damaged: bool  # the syntax tree has errors, so a definition may be missing


def outline(path: str, text: str) -> Outline:
    language = language_of(path, text)
    if not language:
        return Outline("none", [], False)
    data = text.encode(errors="replace")
    if language in grammars.GRAMMARS and (root := grammars.parse(language, data)):
        return Outline("tree-sitter", syntax_facts(language, data, root), root.has_error)
    return Outline("regex", line_facts(language, text), False)
