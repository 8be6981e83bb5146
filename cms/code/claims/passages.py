"""Split Markdown into the passages that can make claims, each with what introduces it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PROSE = "prose"
SHELL = "shell"
UNLABELLED = "unlabelled"  # a code block that may hold commands, output or a drawing

_SHELLS = frozenset("sh bash zsh fish shell console shell-session shellsession terminal".split())
_FENCE = re.compile(r"(?:[-*+] |\d+\. )?(`{3,}+(?!.*`)|~{3,}+)\s*+\{?([\w-]*)")
_HEADING = re.compile(r"(#{1,6})\s|(?:\*\*[^*]++\*\*|__[^_]++__):?$")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,4}[.)])\s")
_SWITCH = re.compile(r"<!--\s*+cms:\s*+(ignore|off|on)\b[^<>]*+>")
_RULE = re.compile(r"[-=|:+*_\s]{3,}$")
_MAX_LEADS = 8


class Passage(NamedTuple):
    kind: str
    line: int
    text: str
    leads: tuple[str, ...]  # the headings, lead-in, outer list items or table header above it


def passages(text: str) -> Iterator[Passage]:
    headings: dict[int, str] = {}
    items: dict[int, str] = {}  # by indentation; -1 is the paragraph before the list
    for kind, line, indent, body in _switched_on(_blocks(text)):
        if kind.startswith("#"):
            headings = {level: each for level, each in headings.items() if level < len(kind)}
            items = {}
        elif kind in ("item", PROSE):
            indent = indent if kind == "item" or indent else -1
            items = {level: each for level, each in items.items() if level < indent}
        leads = (*headings.values(), *list(items.values())[-_MAX_LEADS:])
        if kind != "code":
            yield Passage(kind if kind in (SHELL, UNLABELLED) else PROSE, line, body, leads)
        if kind.startswith("#"):
            headings[len(kind)] = body[:200]
        elif kind == "header":
            items[1000] = body[:200]
        elif kind in ("item", PROSE) and len(items) < 4 * _MAX_LEADS:
            items[indent] = re.split(r"(?<!e\.g)[.!?]\s", body[-300:])[-1]


_Block = tuple[str, int, int, str]  # kind, line, indentation, text


def _switched_on(blocks: Iterator[_Block]) -> Iterator[_Block]:
    on, ignored, ignored_kind = True, False, ""
    for kind, line, indent, body in blocks:
        if kind == "switch":
            on, ignored, ignored_kind = body == "on" or (on and body != "off"), body == "ignore", ""
            continue
        whole = "row" if kind == "header" else kind  # a list or table is ignored as one
        ignored = ignored and (
            not ignored_kind or (whole == ignored_kind and whole in ("item", "row"))
        )
        ignored_kind = whole
        if on and not ignored:
            yield kind, line, indent, body


def _blocks(text: str) -> Iterator[_Block]:
    kind, start, indent, fence = "", 0, 0, ""
    held: list[str] = []
    for number, whole in enumerate([*text.split("\n"), ""], 1):
        line = whole.lstrip(" \t>" if not fence or ">" in fence else " \t").rstrip()
        switch = _SWITCH.search(line) if "cms:" in line else None
        if switch and line.count("`", 0, switch.start()) % 2:
            switch = None  # it is only quoted
        alone = bool(switch and switch[0] == line)
        if switch and switch[1] == "ignore" and not alone:
            line, switch = "- ." if _ITEM.match(line) and not fence else ".", None
        if fence:
            if line.startswith(fence.lstrip(">")) and not line.strip("`~"):
                yield kind, start, indent, "\n".join(held)
                held, fence = [], ""
            else:
                held.append(line)
            continue
        opening = _FENCE.match(line)
        new = _kind(line) if not (opening or switch) else ""
        if held and new == "rule" and kind in (PROSE, "row"):
            kind = (
                "header"
                if kind == "row"
                else "#"
                if line[0] == "="
                else "##"
                if len(held) == 1
                else kind
            )
        if held and (new != PROSE or kind not in (PROSE, "item")):
            yield kind, start, indent, "\n".join(held)
            held = []
        if switch:
            yield "switch", number, 0, switch[1]
        elif opening:
            label = opening[2].lower()
            kind = SHELL if label in _SHELLS else "code" if label else UNLABELLED
            start, fence = number + 1, ">" * whole.lstrip().startswith(">") + opening[1]
        elif new and new != "rule":
            if not held:
                kind, start, indent = new, number, len(whole) - len(whole.lstrip())
            held.append(line)
    if held:
        yield kind, start, indent, "\n".join(held)


def _kind(line: str) -> str:
    if heading := _HEADING.match(line):
        return heading[1] or "#" * 7  # a bold line is the least of headings
    if not line or _RULE.match(line):
        return line and "rule"
    return "item" if _ITEM.match(line) else "row" if line[0] == "|" else PROSE
