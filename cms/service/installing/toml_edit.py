"""Change a TOML text so that whatever did not change keeps its comments and layout."""

import json
import re
import tomllib
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

Table = dict[str, Any]


def edit(text: str, wanted: Table) -> str | None:
    """`text`, which is valid TOML, changed to mean `wanted`. None if its layout forbids that."""
    is_crlf = "\r\n" in text and not re.search(r"(?<!\r)\n", text)
    plain, old = text.replace("\r\n", "\n") if is_crlf else text, tomllib.loads(text)
    # tomlkit takes the comments above a table for the one before, so whole tables go by hand.
    for way in (_appended, _cut, _rewritten):
        with suppress(ValueError, TOMLKitError):
            edited = way(plain, old, wanted)
            if _comparable(tomllib.loads(edited)) == _comparable(wanted):
                return edited.replace("\n", "\r\n") if is_crlf else edited
    return None


def _appended(text: str, old: Table, wanted: Table) -> str:
    """The file ends as it did, so that cutting the table undoes this."""
    tables = tomlkit.dumps(_beyond(wanted, old))
    if not text or text.endswith("\n"):
        return text + "\n" * bool(text) + tables
    return f"{text}\n\n{tables.rstrip()}"


def _cut(text: str, old: Table, wanted: Table) -> str:
    """Without the tables that are not wanted, each with the blank line above it. Comments stay."""
    kept: list[str] = []
    is_cutting = False
    for line in text.split("\n"):
        if re.match(r"(?s)\s*+\[.*\]\s*+(#.*)?$", line):
            is_cutting = bool(_beyond(tomllib.loads(line), wanted))
            if is_cutting and kept[-1:] == [""]:
                kept.pop()
        if not is_cutting or line.lstrip()[:1] in ("", "#"):
            kept.append(line)
    return "\n".join(kept)


def _beyond(table: Table, other: Table) -> Table:
    """The part of a table whose keys the other lacks."""
    found = {}
    for key, value in table.items():
        if key not in other:
            found[key] = value
        elif isinstance(value, dict) and isinstance(other[key], dict):
            found |= {key: inner} if (inner := _beyond(value, other[key])) else {}
    return found


def _rewritten(text: str, old: Table, wanted: Table) -> str:
    document = tomlkit.parse(text)
    _change(document, old, wanted)
    return document.as_string()


def _change(table: Any, old: Table, new: Table) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _change(table[key], old[key], value)
        elif isinstance(value, dict):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        elif _comparable(old.get(key)) != _comparable(value):
            table[key] = value


def _comparable(value: Any) -> str:
    """A `nan` equals nothing, not even itself."""
    return json.dumps(value, sort_keys=True, default=str)
