"""Change a JSON text so that whatever did not change keeps its exact spelling and layout."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    """An array's item or an object's pair, with its text in three parts."""

    gap: str
    label: str  # `"key": ` in an object
    source: str
    key: str | None
    value: Any


@dataclass(frozen=True)
class _Layout:
    newline: str
    step: str

    def write(self, value: Any, gap: str) -> str:
        """`value` as text, for a place that follows the white space `gap`."""
        if self.newline not in gap:
            return json.dumps(value, ensure_ascii=False)
        text = json.dumps(value, ensure_ascii=False, indent=self.step)
        return text.replace("\n", self.newline + gap.rpartition(self.newline)[2])


def edit(text: str, wanted: Any) -> str:
    """`text`, which is valid JSON, changed as little as possible to mean `wanted`.

    Of a repeated key only the last counts, so the others are kept as they are.
    """
    source = text.strip(" \t\r\n")
    before, _, after = text.partition(source)
    newline = re.search(r"\r\n?|\n", text)
    indent = re.search(r'[\r\n]([ \t]*)"', source)
    layout = _Layout(newline[0] if newline else "\n", indent[1] if indent else "  ")
    return before + _edit(source, json.loads(source), wanted, layout.newline, layout) + after


def _edit(source: str, old: Any, new: Any, gap: str, layout: _Layout) -> str:
    if old == new:
        return source
    if not (old and type(old) is type(new) and isinstance(old, dict | list)):
        return layout.write(new, gap)
    members = _members(source)
    if isinstance(old, dict):
        edited = _edit_object(members, new, layout)
    else:
        edited = _edit_array(members, new, layout)
    if not edited:
        return source[0] + source[-1]
    edited[0] = replace(edited[0], gap=members[0].gap)
    inside = source[:-1]
    closing = source[len(inside.rstrip(" \t\r\n")) :]
    return source[0] + ",".join(each.gap + each.label + each.source for each in edited) + closing


def _edit_object(members: list[_Member], new: dict[str, Any], layout: _Layout) -> list[_Member]:
    counting = {member.key: member for member in members}
    edited = []
    for member in members:
        if member is not counting[member.key]:
            edited.append(member)
        elif member.key in new:
            edited.append(_changed(member, new[member.key], layout))
    return edited + [
        _added(members[-1], key, value, layout) for key, value in new.items() if key not in counting
    ]


def _edit_array(members: list[_Member], new: list[Any], layout: _Layout) -> list[_Member]:
    waiting = list(members)
    edited = []
    for value in new:
        values = [member.value for member in waiting]
        if value in values:
            del waiting[: values.index(value)]
            edited.append(waiting.pop(0))
        elif waiting and values[0] not in new:
            edited.append(_changed(waiting.pop(0), value, layout))
        else:
            edited.append(_added(members[-1], None, value, layout))
    return edited


def _changed(member: _Member, value: Any, layout: _Layout) -> _Member:
    source = _edit(member.source, member.value, value, member.gap, layout)
    return replace(member, source=source, value=value)


def _added(sibling: _Member, key: str | None, value: Any, layout: _Layout) -> _Member:
    gap = sibling.gap or " "
    label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    return _Member(gap, label, layout.write(value, gap), key, value)


def _members(source: str) -> list[_Member]:
    """The members of an object or array that has at least one."""

    def past_space(at: int) -> int:
        space = _SPACE.match(source, at)
        return space.end() if space else at

    members = []
    at = 1
    while at < len(source):
        start = value_start = past_space(at)
        key = None
        if source[0] == "{":
            key, key_end = _DECODER.raw_decode(source, start)
            value_start = past_space(past_space(key_end) + len(":"))
        value, end = _DECODER.raw_decode(source, value_start)
        label = source[start:value_start]
        members.append(_Member(source[at:start], label, source[value_start:end], key, value))
        at = past_space(end) + len(",")
    return members
