"""Where a name occurs as code."""

import re

from cms.code.parsing.source import Source

_LETTER = rb"[\w\x80-\xff]"


def uses(path: str, text: str, name: str) -> list[int]:
    """The lines, leaving out comments and, where there is a grammar, plain strings."""
    if not name or name not in text:
        return []
    source = Source(path, text)
    line_of = source.line_counter()
    word = re.escape(name.encode(errors="replace"))
    lines: list[int] = []
    for found in re.finditer(b"(?<!%s)%s(?!%s)" % (_LETTER, word, _LETTER), source.data):
        line = line_of(found.start())
        if line not in lines[-1:] and source.is_code(found.start()):
            lines.append(line)
    return lines
