"""The languages that tree-sitter reads. To add one, write its query file and give it a row."""

import os
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

# Processor time for a parse. Real code takes a tenth of this or less.
SECONDS_AT_LEAST = 0.5
SECONDS_PER_BYTE = 4e-6
CHUNK = 1024  # bytes between two looks at the clock
MAX_DEPTH = 400  # of syntax nodes; what lies deeper is not read
MAX_LOOSE_TOKENS = 2000  # in a row; a query's time grows with the square of their number

Offers = Callable[[str, list[bytes]], bool]


class Grammar(NamedTuple):
    # Whether other files see a definition, from its name and the words that stand before it.
    offers: Offers
    # If not, only top-level names are exports.
    offers_members: bool = True
    # Whether a name that it imports is one of its own, as far as other files can tell.
    offers_imports: bool = False
    # A top-level definition with which a file can export any name.
    catch_all: str = ""
    # Query files that this one adds to.
    extends: tuple[str, ...] = ()


def _unless(*words: bytes) -> Offers:
    hiding = frozenset(words)
    return lambda _, head: hiding.isdisjoint(head)


def _script(*extends: str) -> Grammar:
    return Grammar(lambda *_: False, offers_members=False, extends=("ecmascript", *extends))


GRAMMARS = {
    "python": Grammar(
        lambda name, _: name[0] != "_",
        offers_members=False,
        offers_imports=True,
        catch_all="__getattr__",
    ),
    "javascript": _script(),
    "typescript": _script(),
    "tsx": _script("typescript"),
    "go": Grammar(lambda name, _: name[0].isupper()),
    "rust": Grammar(lambda _, head: bool(head) and head[0].partition(b"(")[0] == b"pub"),
    "java": Grammar(_unless(b"private")),
    "c": Grammar(_unless(b"static")),
    "cpp": Grammar(_unless(b"static"), extends=("c",)),
    "ruby": Grammar(lambda name, _: name[0] != "@"),
    "kotlin": Grammar(_unless(b"private")),
    "swift": Grammar(_unless(b"private", b"fileprivate")),
    "php": Grammar(_unless(b"private")),
    "scala": Grammar(_unless(b"private", b"private[this]")),
}


@cache
def _language(name: str) -> "Language":
    from tree_sitter_language_pack import get_language

    return get_language(name)  # type: ignore[arg-type]


@cache
def _query(language: str) -> "Query":
    from tree_sitter import Query

    source = ""
    for name in (*GRAMMARS[language].extends, language):
        path = os.path.join(os.path.dirname(__file__), "queries", f"{name}.scm")
        with open(path, encoding="utf-8") as file:
            source += file.read()
    return Query(_language(language), source)


def parse(language: str, data: bytes) -> "Node | None":
    """The root of the syntax tree, or None if there is no grammar or the parse ran away."""
    if language not in GRAMMARS:
        return None
    from tree_sitter import Parser

    deadline = time.thread_time() + SECONDS_AT_LEAST + SECONDS_PER_BYTE * len(data)

    # A late parser is told that the file ends. Progress callbacks crash tree-sitter before 0.27.
    def read(offset: int, _: object) -> bytes:
        return data[offset : offset + CHUNK] if time.thread_time() < deadline else b""

    parser = Parser(_language(language))
    tree = parser.parse(read)
    if time.thread_time() >= deadline:
        return None
    deadline = float("inf")  # predicates get their text from `read` too
    return tree.root_node


def matches(language: str, root: "Node") -> "list[tuple[int, dict[str, list[Node]]]]":
    from tree_sitter import QueryCursor

    cursor = QueryCursor(_query(language))
    cursor.set_max_start_depth(MAX_DEPTH)
    return cursor.matches(root)
