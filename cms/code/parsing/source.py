"""A file's bytes, with the means to tell its code from its comments and strings."""

import re
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from cms.code.parsing import grammars
from cms.code.parsing.languages import language_of
from cms.text.strings import by_name

# A look-up in a tree costs as much as the place is deep. After this long, the patterns answer.
LOOKUP_SECONDS = 1.0

_PROSE_NODE = r"comment|string|(?:^|_)text$|heredoc|regex|char(?:acter)?_literal|shebang"
_SLASHES = rb"//.*|/\*(?s:.*?)(?:\*/|\Z)"
_COMMENTS = by_name(
    {
        "python ruby cmake coffeescript crystal cython elixir gdscript graphql julia nim perl "
        "powershell r shell starlark tcl": rb'(?<![^\s;(])#.*|"""(?s:.*?)(?:"""|\Z)',
        "nix terraform php": rb"#(?!\[).*|" + _SLASHES,
        "elm haskell": rb"--.*|\{-(?s:.*?)(?:-\}|\Z)",
        "lua": rb"--\[\[(?s:.*?)(?:\]\]|\Z)|--.*",
        "sql": rb"--.*|/\*(?s:.*?)(?:\*/|\Z)",
        "fsharp ocaml": rb"//.*|\(\*(?!\))(?s:.*?)(?:\*\)|\Z)",
        "astro svelte vue": rb"<!--(?s:.*?)(?:-->|\Z)|" + _SLASHES,
        "clojure lisp": rb";.*",
        "erlang": rb"%.*",
        "fortran": rb"!.*",
        "vim": rb'(?m:^[ \t]*+".*)',
    }
)
# Passed over, so that the `//` of a URL starts no comment.
_STRING = rb""""(?:[^"\\\n]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.){0,200}+'"""


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.language = language_of(path, text)
        self.data = text.encode(errors="replace")
        self.root = grammars.parse(self.language, self.data)
        self._lookups = 0.0

    def is_code(self, offset: int) -> bool:
        """Without a tree, strings pass for code: in a shell script they are."""
        if self.root is None or self._lookups > LOOKUP_SECONDS:
            return not bisect_right(self._comment_edges, offset) % 2
        start = time.thread_time()
        node = self.root.descendant_for_byte_range(offset, offset + 1)
        self._lookups += time.thread_time() - start
        return not (node and node.is_named and re.search(_PROSE_NODE, node.type))

    def line_counter(self) -> Callable[[int], int]:
        """Gives an offset's line, at the cost of its distance from the one before."""
        at, line = 0, 1

        def line_of(offset: int) -> int:
            nonlocal at, line
            line += self.data.count(b"\n", at, offset) - self.data.count(b"\n", offset, at)
            at = offset
            return line

        return line_of

    @cached_property
    def _comment_edges(self) -> list[int]:
        found = comments_and_strings(self.language, self.data)
        return [edge for each in found if each[1] for edge in each.span()]


def comments_and_strings(language: str, data: bytes) -> Iterator[re.Match[bytes]]:
    """By patterns alone. A comment is the match's first group."""
    return re.finditer(b"(%s)|%s" % (_COMMENTS.get(language, _SLASHES), _STRING), data)
