"""Bash's quoting rules: where quoted text ends, and what it stands for."""

import re

# A word, or the start of one, in which nothing nests. It matches the empty string too.
SIMPLE_WORD = (
    r"""(?:[^ \t\r\n;&|<>()'"\\`$]+|'[^']*'|\\.?|\$(?![({'])"""
    r"""|"[^"\\`$]*(?:(?:\\.|\$(?![({]))[^"\\`$]*)*")*"""
)

# These are rarely needed, so they are left for `re` to compile on first use.
_QUOTED = r"""(?s)\\(.)|\$'((?:[^'\\]|\\.)*)'|'([^']*)'|\$?"((?:[^"\\]|\\.)*)\""""
_BRACKET = r"""(?s)\\.|[(){}'"]"""
_C_ESCAPE = r"(?s)\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)"
_C_ESCAPES = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))


def unquote(word: str) -> str:
    """The word without its quotes and escapes. Nothing is expanded."""
    quote = word[:1]
    if quote in ('"', "'") and word.find(quote, 1) == len(word) - 1:
        return word[1:-1] if quote == "'" else _unescape(word[1:-1])
    if "\\" in word or '"' in word or "'" in word:
        return re.sub(_QUOTED, _unquote_part, word)
    return word


def end_of_quote(source: str, start: int) -> int:
    """The position after the '...', $'...', "..." or `...` at `start`; -1 if it never closes."""
    escapes = source[start] != "'"
    at = start + (source[start] == "$")
    quote = source[at]
    while (at := source.find(quote, at + 1)) >= 0:
        before = at
        while escapes and source[before - 1] == "\\":
            before -= 1
        if (at - before) % 2 == 0:
            return at + 1
    return -1


def end_of_brackets(source: str, start: int) -> int:
    """The position after the bracket that matches the `(` or `{` at `start`, or the end."""
    opening = source[start]
    closing = ")" if opening == "(" else "}"
    search = re.compile(_BRACKET).search
    at, depth = start, 0
    while at >= 0 and (found := search(source, at)):
        at = end_of_quote(source, found.start()) if found[0] in "'\"" else found.end()
        depth += (found[0] == opening) - (found[0] == closing)
        if not depth:
            return at
    return len(source)


def end_of_heredoc(source: str, at: int, delimiter: str, indented: bool, nested: bool) -> int:
    """Where commands go on after the body that starts at `at`.

    `indented` is for `<<-`. Inside a substitution (`nested`), bash also accepts `EOF)`.
    """
    while (found := source.find(delimiter, at)) >= 0 and at < len(source):
        start = max(at, source.rfind("\n", at, found) + 1)
        end = source.find("\n", found)
        at = len(source) if end < 0 else end + 1
        if found == start or (indented and not source[start:found].strip("\t")):
            after = found + len(delimiter)
            if nested and source.startswith(")", after):
                return after
            if after <= at and not source[after:at].strip("\r\n"):
                return at
    return len(source)


def _unescape(quoted: str) -> str:
    if "\\" not in quoted:
        return quoted
    parts = quoted.split("\\\\")
    for escape, meaning in (('\\"', '"'), ("\\$", "$"), ("\\`", "`"), ("\\\n", "")):
        if escape in quoted:
            parts = [part.replace(escape, meaning) for part in parts]
    return "\\".join(parts)


def _unquote_part(part: re.Match[str]) -> str:
    escaped, c_style, single, double = part.groups()
    if escaped is not None:
        return "" if escaped == "\n" else escaped
    if c_style is not None:
        return re.sub(_C_ESCAPE, _c_character, c_style)
    return single if single is not None else _unescape(double)


def _c_character(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else _C_ESCAPES.get(code, escape[0])
