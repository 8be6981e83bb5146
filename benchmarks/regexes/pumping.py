"""Texts that make a pattern work hard, built from the pattern's own structure."""

import re
from collections.abc import Iterator
from functools import cache
from re import _compiler, _parser
from typing import Any, NamedTuple

# One of each sort of character. A class is pumped with the first few that it holds.
CHARACTERS = "a 1A\n._-/\t:=\"'`\\()[]{}<>*#|,;$@!é\0"
PER_CLASS = 4
ENDINGS = ("", "\0", "!\n\0")
REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")


class Pump(NamedTuple):
    head: str
    unit: str
    ending: str

    def text(self, length: int, pattern: re.Pattern[Any]) -> str | bytes:
        text = self.head + self.unit * (length // len(self.unit)) + self.ending
        return text.encode("latin-1", "replace") if isinstance(pattern.pattern, bytes) else text


def pumps(pattern: re.Pattern[Any]) -> list[Pump]:
    """For each repeat: a long run of its body, and many starts that each get as far as it."""
    found = {}
    for head, unit in _repeats(_parser.parse(pattern.pattern, pattern.flags), ""):
        shapes = [(head, unit), (f"{head}x", unit), ("", head + unit), ("", f"{head}{unit} ")]
        for start, repeated in [*shapes, ("", head), ("", f"{head}{unit}\n")]:
            found |= {Pump(start, repeated, ending): None for ending in ENDINGS if repeated}
    return list(found)


def _repeats(items: Any, head: str) -> Iterator[tuple[str, str]]:
    """What leads up to each unbounded repeat, with each thing that it can repeat."""
    for item in items:
        operation, value = item
        if str(operation) in REPEATS and value[1] == _parser.MAXREPEAT:
            yield from ((head, unit) for unit in _samples(value[2], True) if unit)
        for part in _parts(item):
            yield from _repeats(part, head)
        head += _samples([item], False)[0]


def _parts(item: Any) -> list[Any]:
    operation, value = str(item[0]), item[1]
    if operation in (*REPEATS, "SUBPATTERN", "ASSERT", "ASSERT_NOT"):
        return [value[-1]]
    return {"BRANCH": lambda: value[1], "ATOMIC_GROUP": lambda: [value]}.get(operation, list)()


def _samples(items: Any, is_full: bool) -> list[str]:
    """Some texts that match: the shortest kind, or with what is optional if `is_full`."""
    choices = [_choices(item, is_full) or [""] for item in items]
    count = min(max(map(len, choices), default=1), 12)
    return ["".join(each[n % len(each)] for each in choices) for n in range(count)]


def _choices(item: Any, is_full: bool) -> list[str]:
    operation, value = str(item[0]), item[1]
    if operation == "LITERAL":
        return [chr(value)]
    if operation in ("IN", "ANY", "NOT_LITERAL"):
        return _members(item[0], tuple(value) if operation == "IN" else value)
    if operation in REPEATS:
        return [each * max(value[0], is_full) for each in _samples(value[2], is_full)]
    if operation.startswith("ASSERT"):
        return []
    return [each for part in _parts(item) for each in _samples(part, is_full)]


@cache
def _members(operation: Any, value: Any) -> list[str]:
    state = _parser.State()
    state.flags = re.UNICODE
    one = _compiler.compile(_parser.SubPattern(state, [(operation, value)]))
    members = value if type(value) is tuple else ()
    named = [v if isinstance(v, int) else v[0] for _, v in members if v is not None]
    return [c for c in dict.fromkeys([*CHARACTERS, *map(chr, named)]) if one.match(c)][:PER_CLASS]
