"""Change a JSON text so that whatever did not change keeps its exact spelling and layout."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

_SPACE = re.compile(r"[ \t\r\n]*")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    """An array's item or an object's pair, with its text in parts. A comment is white space."""

    gap: str
    label: str  # `"key": ` in an object
    source: str
    key: str | None
    value: Any
    tail: str = ""  # before its comma
    place: int | None = None  # in the text; a new member has none


@dataclass(frozen=True)
class _Layout:
    newline: str
    step: str

    def write(self, value: Any, gap: str) -> str:
        """`value` as text, for a place that follows the white space `gap`."""
        if self.newline not in gap:
            return json.dumps(value, ensure_ascii=False)
        text = json.dumps(value, ensure_ascii=False, indent=self.step)
        return text.replace("\n", self.newline + _blank(gap).rpartition(self.newline)[2])


def without_comments(text: str) -> str:
    """Each comment is blanked, so that all else keeps its place."""
    return _STRING_OR_COMMENT.sub(lambda m: re.sub(r"[^\r\n]", " ", m[0]) if m[1] else m[0], text)


def _blank(gap: str) -> str:
    """The last line break of a gap, with the indent after it."""
    if not gap.strip():
        return gap
    breaks: list[str] = re.findall(r"\r?\n[ \t]*", gap)
    return breaks[-1] if breaks else " "


def _comments(*parts: str) -> str:
    """Those in these parts, each still with the line break that ends it."""
    return "".join(part for part in parts if part.strip())


def edit(text: str, wanted: Any) -> str:
    """`text`, which is valid JSON, changed as little as possible to mean `wanted`.

    Of a repeated key only the last counts, so the others are kept as they are.
    """
    bare = without_comments(text)
    start, end = len(bare) - len(bare.lstrip(" \t\r\n")), len(bare.rstrip(" \t\r\n"))
    before, source, after = text[:start], text[start:end], text[end:]
    newline = re.search(r"\r\n?|\n", text)
    indent = re.search(r'[\r\n]([ \t]*)"', source)
    layout = _Layout(newline[0] if newline else "\n", indent[1] if indent else "  ")
    return before + _edit(source, json.loads(bare), wanted, layout.newline, layout) + after


def _edit(source: str, old: Any, new: Any, gap: str, layout: _Layout) -> str:
    if old == new:
        return source
    if not (type(old) is type(new) and isinstance(old, dict | list)):
        return layout.write(new, gap)
    inside = source[:-1]
    closing = source[len(without_comments(inside).rstrip(" \t\r\n")) :]
    if not old:
        return layout.write(new, gap)[:-1] + _comments(closing[:-1]) + source[-1]
    members = _members(source)
    if isinstance(old, dict):
        edited = _edit_object(members, new, layout)
    else:
        edited = _edit_array(members, new, layout)
    orphans = _orphans(members, edited, layout)
    if not edited:
        return source[0] + _comments(orphans, closing[:-1]) + source[-1]
    if not (edited[0].gap + members[0].gap).strip():
        edited[0] = replace(edited[0], gap=members[0].gap)
    if (remark := closing[:-1].rstrip()) and len(edited) > len(members):
        # It is about what was the last member, so it stays beside that.
        closing, first = closing[len(remark) :], edited[len(members)]
        gap = first.gap if layout.newline in first.gap else closing[:-1]
        edited[len(members)] = replace(first, gap=remark + gap)
    parts = (each.gap + each.label + each.source + each.tail for each in edited)
    orphans = orphans.rstrip() if closing.startswith(layout.newline) else orphans
    return source[0] + ",".join(parts) + orphans + closing


def _orphans(members: list[_Member], edited: list[_Member], layout: _Layout) -> str:
    """The comments before and inside the members that go. They are the user's, so they stay."""
    kept, found = {member.place for member in edited}, ""
    for member in (each for each in members if each.place not in kept):
        inside = filter(None, _STRING_OR_COMMENT.findall(member.label + member.source))
        found += _comments(member.gap, member.tail)
        found += "".join(f"{_blank(member.gap)}{comment}{layout.newline}" for comment in inside)
    return found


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
    gap = _blank(sibling.gap) or " "
    label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    return _Member(gap, label, layout.write(value, gap), key, value)


def _members(source: str) -> list[_Member]:
    """The members of an object or array that has at least one."""

    bare = without_comments(source)

    def past_space(at: int) -> int:
        space = _SPACE.match(bare, at)
        return space.end() if space else at

    members = []
    at = 1
    while at < len(source):
        start = value_start = past_space(at)
        key = None
        if source[0] == "{":
            key, key_end = _DECODER.raw_decode(bare, start)
            value_start = past_space(past_space(key_end) + len(":"))
        value, end = _DECODER.raw_decode(bare, value_start)
        label = source[start:value_start]
        comma = past_space(end)
        tail = source[end:comma] if bare[comma] == "," else ""
        members.append(
            _Member(source[at:start], label, source[value_start:end], key, value, tail, at)
        )
        at = comma + len(",")
    return members
