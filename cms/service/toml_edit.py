"""Change a TOML text so that whatever did not change keeps its comments and layout."""

import json
import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError


def edit(text: str, wanted: dict[str, Any]) -> str | None:
    """`text`, which is valid TOML, changed to mean `wanted`. None if its layout forbids that."""
    # Among dotted keys, a new table's header would take in the keys that follow it.
    if (edited := _tried(text, wanted, False)) is None:
        edited = _tried(text, wanted, True)
    if edited is None:
        return None
    if "\r\n" in text and not re.search(r"(?<!\r)\n", text):
        edited = re.sub(r"\r?\n", "\r\n", edited)
    # The file ends as it did, so that taking a table out undoes putting it in.
    ending = text[len(text.rstrip("\r\n")) :] if text else "\n"
    return body + ending if (body := edited.rstrip("\r\n")) else ""


def _tried(text: str, wanted: dict[str, Any], inline: bool) -> str | None:
    try:
        document = tomlkit.parse(text)
        _edit(document, tomllib.loads(text), wanted, inline)
        edited = document.as_string()
        return edited if _comparable(tomllib.loads(edited)) == _comparable(wanted) else None
    except (ValueError, TOMLKitError):
        return None


def _edit(table: Any, old: dict[str, Any], new: dict[str, Any], inline: bool) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if _comparable(old.get(key)) == _comparable(value):
            continue
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _edit(table[key], old[key], value, inline)
        elif isinstance(value, dict) and inline:
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        else:
            table[key] = value


def _comparable(value: Any) -> str:
    """A `nan` equals nothing, not even itself."""
    return json.dumps(value, sort_keys=True, default=str)
