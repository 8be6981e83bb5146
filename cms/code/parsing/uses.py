"""Where a name occurs as code."""

import re


def uses(path: str, text: str, name: str) -> list[int]:
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return [number for number, line in enumerate(text.split("\n"), 1) if word.search(line)]
