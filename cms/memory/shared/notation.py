"""A shared file's TOML: written always the same way, and read however people have saved it."""

import json
import re
import tomllib
from datetime import date
from typing import Any

from cms.errors import CmsError
from cms.memory.shared.folder import FORMAT
from cms.text.strings import source_text

Fields = dict[str, Any]

_CONFLICT = re.compile(r"^(?:<{7,}|>{7,})(?: |$)", re.MULTILINE)
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_NO_LITERAL = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")


class NewerFormat(CmsError):
    pass


def render(fields: Fields) -> str:
    """Blank lines keep the fields apart, so that git can merge edits of two of them."""
    lines = (f"{name} = {_value(value)}\n" for name, value in fields.items())
    return "\n".join((f"format = {FORMAT}\n", *lines))


def _value(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list):
        return "[\n" + "".join(f"  {_value(each)},\n" for each in value) + "]"
    if isinstance(value, dict):
        keys = (key if _BARE_KEY.fullmatch(key) else _value(key) for key in value)
        return "{ " + ", ".join(map("{} = {}".format, keys, value.values())) + " }"
    if isinstance(value, str) and not (_NO_LITERAL.search(value) or _CONFLICT.search(value)):
        if "\n" in value:
            return f"'''\n{value}\n'''"
        if "'" not in value and ('"' in value or "\\" in value):
            return f"'{value}'"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def has_conflict(data: bytes) -> bool:
    return bool(_CONFLICT.search(source_text(data) or ""))


def parse(data: bytes) -> Fields:
    """The fields, less `format`."""
    if (text := source_text(data)) is None:
        raise CmsError("It is no text file.")
    if has_conflict(data):  # inside a string of several lines, they would pass for text
        raise CmsError("It has git's conflict markers.")
    try:
        fields = tomllib.loads(text)
    except ValueError as error:
        hint = ". Put text with a backslash in 'single quotes'" * ("\\" in text)
        raise CmsError(f"It is not valid TOML: {str(error)[:200]}{hint}.") from None
    except RecursionError:
        raise CmsError("It is nested too deeply.") from None
    version = fields.pop("format", None)
    if type(version) is int and version > FORMAT:
        raise NewerFormat(f"Its format is {version}, and this cms reads {FORMAT}. Upgrade cms.")
    if version != FORMAT:
        raise CmsError(f'Its field "format" must be {FORMAT}.')
    return fields
