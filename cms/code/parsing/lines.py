"""Facts by line patterns."""

import re

from cms.code.facts import DEFINITION, Fact

_DEFINES = r"[ \t]*(?:\w+ ){0,4}?(def|function|func|fn|fun|class|struct|interface|enum) (\w{1,200})"


def line_facts(language: str, text: str) -> list[Fact]:
    return [
        Fact(DEFINITION, found[2], number, detail="function" if found[1][0] in "df" else "class")
        for number, line in enumerate(text.split("\n"), 1)
        if (found := re.match(_DEFINES, line[:400]))
    ]
