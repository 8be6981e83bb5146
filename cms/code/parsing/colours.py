"""Part a file's lines into pieces by what they are, for showing them in colour."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from cms.code.parsing import grammars
from cms.code.parsing.languages import language_of
from cms.code.parsing.source import comments_and_strings

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_BYTES = 300_000  # a longer file stays plain
Piece = tuple[str, str]  # its kind, or '', and its text
Span = tuple[int, int, str]

# Files of settings, and a language whose comments and strings look the same.
_LIKE = {"toml": "shell", "yaml": "shell", "yml": "shell", "json": "json", "jsonc": "json"}
# The grammars name their nodes much alike.
_CONSTANTS = frozenset(
    """integer float number true false none null nil undefined int_literal float_literal
    integer_literal number_literal real_literal boolean boolean_literal null_literal
    decimal_integer_literal decimal_floating_point_literal""".split()
)
_TYPES = ("type_identifier", "primitive_type", "predefined_type", "constant")
_STRINGS = (
    "string",
    "string_literal",
    "char_literal",
    "character_literal",
    "regex",
    "heredoc_body",
)
_DEFINING = ("function", "method", "class")


def coloured(path: str, lines: list[str]) -> list[list[Piece]]:
    """The kinds are comment, string, constant, keyword, type and name."""
    text = "\n".join(lines)
    data = text.encode(errors="replace")
    language = language_of(path, text) or _LIKE.get(path.rpartition(".")[2], "")
    if not (language and lines) or len(data) > MAX_BYTES:
        return [[("", line)] for line in lines]
    root = grammars.parse(language, data + b"\n")
    spans = _by_tree(root) if root else _by_patterns(language, data)
    shown: list[list[Piece]] = [[]]
    done = 0
    for start, end, kind in (*spans, (len(data), len(data), "")):
        if start >= done:
            _add(shown, "", data[done:start])
            _add(shown, kind, data[start:end])
            done = end
    return shown


def _add(shown: list[list[Piece]], kind: str, data: bytes) -> None:
    for number, text in enumerate(data.decode(errors="replace").split("\n")):
        if number:
            shown.append([])
        if text:
            shown[-1].append((kind, text))


def _by_patterns(language: str, data: bytes) -> Iterator[Span]:
    for each in comments_and_strings(language, data):
        yield *each.span(), "comment" if each[1] else "string"


def _by_tree(root: "Node") -> Iterator[Span]:
    cursor, around = root.walk(), [""]
    while node := cursor.node:
        is_name = cursor.field_name == "name" and any(word in around[-1] for word in _DEFINING)
        if kind := "name" if is_name else _kind(node.type, node.is_named):
            yield node.start_byte, node.end_byte, kind
        elif cursor.goto_first_child():
            around.append(node.type)
            continue
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return
            around.pop()


@cache
def _kind(type: str, is_named: bool) -> str:
    if not is_named:
        return "keyword" if type.lstrip("#").isalpha() else ""
    if type.endswith("comment"):
        return "comment"
    if type.endswith(_STRINGS):
        return "string"
    return "constant" if type in _CONSTANTS else "type" if type in _TYPES else ""
