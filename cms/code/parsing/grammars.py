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
CHUNK = 4096  # bytes between two looks at the clock
MAX_DEPTH = 400  # of syntax nodes; what lies deeper is not read
MAX_LOOSE_TOKENS = 5000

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
def _patterns(language: str) -> tuple[str, list[bytes], str]:
    """The usual patterns, the words that call for the rare ones, and those."""
    usual, words, rare = "", [], ""
    for name in (*GRAMMARS[language].extends, language):
        path = os.path.join(os.path.dirname(__file__), "queries", f"{name}.scm")
        with open(path, encoding="utf-8") as file:
            above, _, below = file.read().partition("; only with:")
        condition, _, below = below.partition("\n")
        usual, rare = usual + above, rare + below
        words += condition.encode().split()
    return usual, words, rare


@cache
def _query(language: str, patterns: str) -> "Query":
    from tree_sitter import Query

    return Query(_language(language), patterns)


def parse(language: str, data: bytes) -> "Node | None":
    """The root of the syntax tree, or None if there is no grammar or the parse ran away."""
    if language not in GRAMMARS:
        return None
    from tree_sitter import Parser

    allowed = SECONDS_AT_LEAST + SECONDS_PER_BYTE * len(data)
    soonest, deadline = time.monotonic() + allowed, time.thread_time() + allowed

    # A late parser is told that the file ends. Progress callbacks crash tree-sitter before 0.27.
    def read(offset: int, _: object) -> bytes:
        late = time.monotonic() > soonest and time.thread_time() > deadline  # the first is cheaper
        return b"" if late else data[offset : offset + CHUNK]

    root = Parser(_language(language)).parse(read).root_node
    if time.thread_time() > deadline or _is_rubble(root):
        return None
    soonest = float("inf")  # predicates get their text from `read` too
    return root


def _is_rubble(root: "Node") -> bool:
    """Whether errors leave too many loose tokens: a query's cost is the square of their number."""
    cost, waiting = 0, [root] * root.has_error
    while waiting:
        node = waiting.pop()
        if node.is_error:
            cost += (node.child_count - node.named_child_count) ** 2
        waiting += [child for child in node.named_children if child.has_error]
    return cost > MAX_LOOSE_TOKENS**2


def matches(language: str, data: bytes, root: "Node") -> "list[tuple[int, dict[str, list[Node]]]]":
    from tree_sitter import QueryCursor

    usual, words, rare = _patterns(language)
    cursor = QueryCursor(_query(language, usual + rare * any(word in data for word in words)))
    cursor.set_max_start_depth(MAX_DEPTH)
    return cursor.matches(root)
