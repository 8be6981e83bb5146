"""The languages that tree-sitter reads. To add one, write its query file and give it a row."""

import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query


class Grammar(NamedTuple):
    # Whether other files see a definition, from its name and the words that stand before it.
    offers: Callable[[str, list[bytes]], bool]
    # If not, a file offers only top-level names, and among them those that it imports.
    offers_members: bool = True
    # Query files that this one adds to.
    extends: tuple[str, ...] = ()


def _unless(*words: bytes) -> Callable[[str, list[bytes]], bool]:
    hiding = frozenset(words)
    return lambda _, head: hiding.isdisjoint(head)


GRAMMARS = {
    "python": Grammar(lambda name, _: name[0] != "_", offers_members=False),
}


@cache
def _language(name: str) -> "Language":
    from tree_sitter_language_pack import get_language

    return get_language(name)  # type: ignore[arg-type]


@cache
def query(language: str) -> "Query":
    from tree_sitter import Query

    source = ""
    for name in (*GRAMMARS[language].extends, language):
        path = os.path.join(os.path.dirname(__file__), "queries", f"{name}.scm")
        with open(path, encoding="utf-8") as file:
            source += file.read()
    return Query(_language(language), source)


def parse(language: str, data: bytes) -> "Node | None":
    from tree_sitter import Parser

    return Parser(_language(language)).parse(data).root_node
