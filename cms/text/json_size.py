"""Measure JSON before it is parsed: `[{},{},…` takes thirty times its length in memory."""

import re

# Up to the next comma or opening bracket outside a string.
_TO_A_VALUE = r'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+"?+)*+[,\[{]'


def has_more_values(text: str | bytes, most: int) -> bool:
    """Each comma and each opening bracket counts as one. It need not be valid JSON."""
    if len(text) <= most:
        return False
    pattern = f"(?s)(?:{_TO_A_VALUE}){{{most + 1}}}+"
    if isinstance(text, str):
        return sum(map(text.count, ",[{")) > most and bool(re.match(pattern, text))
    return sum(map(text.count, b",[{")) > most and bool(re.match(pattern.encode(), text))
