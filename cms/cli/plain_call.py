"""Read a command line that is plainly right. Help, mistakes and rarer forms are left to Typer."""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from cms.cli.parameters import Argument, Option, declared

_UNDERSTOOD = {"help", "metavar", "min"}


class _NotPlain(Exception):
    pass


def values_of(command: Callable[..., None], words: list[str]) -> dict[str, Any] | None:
    """What Typer would call the command with, less its defaults. None unless that is certain."""
    options: dict[str, tuple[str, Any, Option]] = {}
    argument = None
    for name, hint in command.__annotations__.items():
        kind, parameter = declared(hint)
        if isinstance(parameter, Option) and _UNDERSTOOD.issuperset(parameter.details):
            flags = parameter.flags or [f"--{name.replace('_', '-')}"]
            options |= dict.fromkeys(flags, (name, kind, parameter))
        elif isinstance(parameter, Argument) and kind == list[str]:
            argument = name
        elif name != "return":
            return None
    try:
        values, rest = _take_options(options, words)
    except _NotPlain:
        return None
    if bool(rest) != bool(argument):
        return None
    return values | {argument: rest} if argument else values


def _take_options(
    options: dict[str, tuple[str, Any, Option]], words: list[str]
) -> tuple[dict[str, Any], list[str]]:
    values: dict[str, Any] = {}
    rest: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            rest += remaining
        elif not word.startswith("-"):
            rest.append(word)
        elif word in options:
            name, kind, option = options[word]
            values[name] = kind is bool or _value(kind, option, next(remaining, None))
        else:
            raise _NotPlain
    return values, rest


def _value(kind: Any, option: Option, word: str | None) -> str | int:
    if word is None:
        raise _NotPlain
    if kind in (str, str | None) or (get_origin(kind) is Literal and word in get_args(kind)):
        return word
    is_number = kind is int and word.isascii() and word.isdigit() and len(word) < 20
    if is_number and int(word) >= option.details.get("min", 0):
        return int(word)
    raise _NotPlain
