"""Changes that changed bytes alone would seldom make: to a value of JSON, or to a word."""

import json
import re
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

ODD_VALUES = (
    *(None, True, 0, -1, 1.5, 2**31, 2**63, 2**64 - 1, 10**30, 1e308, float("nan")),
    *("", " ", "\0", "\ud83e", "\x1b[31m", "/", "~x", "..", "9" * 5000, "²", "[" * 2000),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "1969-12-31T23:59:59"),
    *([], {}, [[]], [None], [{}], ["a", 1], {"type": []}),
)
ODD_WORDS = (
    *("", "\0", "9" * 5000, "²", "٣", "İ", "ß", "\u2028", "\x85", "a" * 300, "a/" * 2500, "%00"),
    *(
        "$'\\0'",
        "$'\\777'",
        "~",
        "~a",
        "''",
        '""',
        "-",
        "--",
        "=",
        "/",
        "..",
        "*",
        "**",
        "[",
        "[z-a]",
    ),
    *("(", ")", "{", "}", "${", "${}", "$(", "`", "\\", "<<", ";;", "\n", ":", "#", "@", "."),
)
Mutate = Callable[[bytes, int], bytes]


def changed_word(data: bytes, seed: int) -> bytes:
    """An odd word in place of one, or at its end. Empty to ask for changed bytes."""
    random = Random(seed)
    words = list(re.finditer(rb"[A-Za-z]+|\d+|\S+", data))
    if not words or random.random() < 0.5:
        return b""
    start, end = random.choice(words).span()
    return data[: random.choice((start, end))] + random.choice(ODD_WORDS).encode() + data[end:]


def changed_json(data: bytes, seed: int, mutate: Mutate) -> bytes:
    """The document, or one of its lines, with another value. Empty to ask for changed bytes."""
    random = Random(seed)
    lines = [data] if data.startswith(b"{\n") else data.split(b"\n")
    at = random.randrange(len(lines))
    if random.random() < 0.1:
        return b""
    try:
        if random.random() < 0.1:
            lines.insert(random.randrange(len(lines)), lines[at])
        else:
            value = _changed(json.loads(lines[at]), random, mutate)
            lines[at] = json.dumps(value, indent=0 if len(lines) == 1 else None).encode()
    except (ValueError, RecursionError, IndexError):
        return b""
    return b"\n".join(lines)


def _changed(value: Any, random: Random, mutate: Mutate) -> Any:
    places = list(_places(value))
    holder, key = random.choice(places)
    old, chance = holder[key], random.random()
    if isinstance(old, str) and old.startswith('{"') and chance < 0.7:  # JSON within a string
        holder[key] = json.dumps(_changed(json.loads(old), random, mutate))
    elif isinstance(old, str) and chance < 0.4:
        raw = old.encode(errors="replace")
        holder[key] = mutate(raw, len(raw) + 40).decode(errors="replace")
    elif isinstance(old, str) and chance < 0.55:
        cut = random.randint(0, len(old))
        holder[key] = f"{old[:cut]}{random.choice(ODD_VALUES)}{old[cut:]}"
    elif chance < 0.9:
        holder[key] = random.choice(ODD_VALUES)
    else:
        del holder[key]
    return value


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
