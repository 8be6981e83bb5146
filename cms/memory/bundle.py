"""A bundle's bytes, and the checks that take in more than one record."""

import json
import re
from collections import Counter
from typing import TYPE_CHECKING, Any

from cms.errors import CmsError
from cms.text.json_size import has_more_values
from cms.text.strings import decoded

if TYPE_CHECKING:
    from cms.memory.bundle_shapes import Bundle

FORMAT, VERSION = "cms-bundle", 1
LISTS = ("projects", "memories", "instincts", "decisions", "rules")
MAX_BYTES = 200_000_000
MAX_VALUES = 20_000_000  # more than fit into MAX_BYTES as `rendered` indents them
MAX_RECORDS = 200_000  # in a list
MAX_PROJECTS = 2000
MAX_RULES = 10_000
MAX_DEPTH = 6  # what the shapes allow: a task's phase is the deepest


def rendered(bundle: dict[str, Any]) -> bytes:
    content = json.dumps(bundle, ensure_ascii=False, indent=2).encode(errors="replace") + b"\n"
    if len(content) > MAX_BYTES or max(len(bundle[name]) for name in LISTS) > MAX_RECORDS:
        raise CmsError(
            f"A bundle holds at most {MAX_BYTES // 10**6} MB and {MAX_RECORDS:,} memories. "
            "Export one project at a time, or carry a `cms snapshot`."
        )
    return content


def read(data: bytes) -> "Bundle":
    """Sound in every record, or a CmsError that names the first one that is not."""
    value = _parsed(data)
    if not isinstance(value, dict):
        raise CmsError("It is JSON, but a bundle is one object, as `cms export` writes it.")
    version = value.get("version")
    if value.get("format") == FORMAT and type(version) is int and version > VERSION:
        raise CmsError(
            f"It was written by a newer cms (version {version} of the bundle; this one knows up "
            f"to {VERSION}). Upgrade cms."
        )
    from cms.memory.bundle_shapes import Bundle
    from cms.memory.shapes import Fault, validated

    try:
        bundle = validated(Bundle, value)
    except Fault as fault:
        if len(fault.place) < 2:
            raise
        name, index, *within = fault.place
        record = value[name][index]
        id = record.get("id") if isinstance(record, dict) else None
        raise CmsError(f"{naming(name, index, id)} {Fault(within, fault.fault)}") from None
    _check_ids(bundle)
    return bundle


def naming(list_name: object, index: object, id: object) -> str:
    is_plain = isinstance(id, str) and re.fullmatch(r"[\w.-]{1,40}", id, re.ASCII)
    return f"{list_name}[{index}]{f' (id {id})' if is_plain else ''} is not valid."


def _parsed(data: bytes) -> object:
    if len(data) > MAX_BYTES:
        raise CmsError(f"It is larger than {MAX_BYTES // 10**6} MB, the most for a bundle.")
    text = decoded(data)
    if not text.strip():
        raise CmsError("It is empty.")
    if has_more_values(text, MAX_VALUES):
        raise CmsError(f"It has more than {MAX_VALUES:,} values, the most for a bundle.")
    try:
        value = json.loads(text, object_pairs_hook=_object, parse_int=_number, parse_float=_number)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise CmsError(
            f"It is neither a cms database nor JSON: {cause} at line {error.lineno}, "
            f"column {error.colno}."
        ) from None
    except RecursionError:
        raise CmsError(f"It is nested too deeply. A bundle has {MAX_DEPTH} levels.") from None
    if "\ufffd" in text and b"\0" not in data:  # it is UTF-8, and may have lost letters
        try:
            data.decode()
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise CmsError(f"Line {line} is not valid UTF-8. Save the file as UTF-8.") from None
    return value


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A repeated key gets a value that no field takes, so that its record is named."""
    found = dict(pairs)
    if len(found) < len(pairs):
        from cms.memory.shapes import REPEATED

        found |= {key: REPEATED for key, n in Counter(key for key, _ in pairs).items() if n > 1}
    return found


def _number(digits: str) -> float:
    """4.0 is a whole number, as it is to JSON Schema. A very long one is left to its field."""
    number = float(digits)
    return int(number) if number.is_integer() else number


def _check_ids(bundle: "Bundle") -> None:
    projects = {None, *(each.id for each in bundle.projects)}
    seen: dict[tuple[str, str], str] = {}
    for name in LISTS:
        family = "memories" if name == "instincts" else name
        for index, record in enumerate(getattr(bundle, name)):
            place, fault = f"{name}[{index}]", ""
            if (first := seen.setdefault((family, record.id), place)) != place:
                fault = f'Its field "id" repeats that of {first}.'
            elif getattr(record, "project", None) not in projects:
                fault = 'Its field "project" names none of the bundle\'s projects.'
            if fault:
                raise CmsError(f"{naming(name, index, record.id)} {fault}")
