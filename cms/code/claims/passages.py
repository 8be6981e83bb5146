"""Split Markdown into the passages that can make claims, each with what introduces it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PROSE = "prose"
SHELL = "shell"
UNLABELLED = "unlabelled"  # a code block that may hold commands, output or a drawing
CODE = "code"  # in another language, or a comment
MAX_LEAD = 200
MAX_NESTING = 12

_ITEM, _ROW, _HEADER, _RULE, _SWITCH = "item", "row", "header", "rule", "switch"
_SHELLS = frozenset("sh bash zsh fish shell console shell-session shellsession terminal".split())
_FENCE = re.compile(r"(?:[-*+] |\d++\. )?(`{3,}+(?!.*`)|~{3,}+)\s*+\{?([\w-]*)|<!--(?!.*-->)")
_HEADING = re.compile(r"(#{1,6})\s|(?:\*\*[^*]++\*\*|__[^_]++__):?$")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,4}[.)])\s")
_SWITCHES = re.compile(r"<!--\s*+cms:\s*+(ignore|off|on)\b[^<>]*+>")


class Passage(NamedTuple):
    kind: str
    line: int
    text: str
    leads: tuple[str, ...]  # the headings, lead-in, outer list items or table header above it


class _Block(NamedTuple):
    kind: str  # a heading's is its hashes
    line: int
    indent: int
    text: str


def passages(text: str) -> Iterator[Passage]:
    headings: dict[int, str] = {}
    outer: dict[int, str] = {}  # by indentation; -1 is the paragraph before a list or block
    header = ""
    for kind, line, indent, body in _switched_on(_blocks(text)):
        if kind == PROSE and indent >= 4 and line > 2 and max(outer, default=-1) < 0:
            kind = UNLABELLED  # code by its indentation
        if kind.startswith("#"):
            headings = {level: each for level, each in headings.items() if level < len(kind)}
            outer = {}
        elif kind in (_ITEM, PROSE):
            indent = indent if kind == _ITEM or indent else -1
            outer = {level: each for level, each in outer.items() if level < indent}
        leads = (*headings.values(), *outer.values(), header * (kind == _ROW))
        shown = kind if kind in (SHELL, UNLABELLED, CODE) else PROSE
        yield Passage(shown, line, body, tuple(filter(None, leads)))
        if kind.startswith("#"):
            headings[len(kind)] = body[:MAX_LEAD]
        elif kind == _HEADER:
            header = body[:MAX_LEAD]
        elif kind in (_ITEM, PROSE) and len(outer) < MAX_NESTING:
            leads_in = kind == _ITEM or body.rstrip("*_")[-1:] in (":", "：")
            outer[indent] = re.split(r"(?<!e\.g)[.!?]\s", body[-MAX_LEAD:])[-1] * leads_in


def _switched_on(blocks: Iterator[_Block]) -> Iterator[_Block]:
    on, ignored = True, ""  # the kind of block that is being ignored, or _SWITCH for the next
    for block in blocks:
        if block.kind == _SWITCH:
            on = {"on": True, "off": False}.get(block.text, on)
            ignored = _SWITCH * (block.text == "ignore")
            continue
        whole = _ROW if block.kind == _HEADER else block.kind
        goes_on = whole == ignored and whole in (_ITEM, _ROW)  # a list or table counts as one
        ignored = whole * (ignored == _SWITCH or goes_on)
        if on and not ignored:
            yield block


def _blocks(text: str) -> Iterator[_Block]:
    kind, start, indent = "", 0, 0
    held: list[str] = []
    lines = enumerate([*text.split("\n"), ""], 1)
    for number, whole in lines:
        line, switch = _without_switch(whole.lstrip(" \t>").rstrip())
        opening = _FENCE.match(line)
        new = "" if opening else _kind(line)
        if new == _RULE and len(held) == 1 and kind in (PROSE, _ROW):
            kind = _HEADER if "|" in line else "#" if line[0] == "=" else "##"
        if held and (switch or new != PROSE or kind not in (PROSE, _ITEM)):
            yield _Block(kind, start, indent, "\n".join(held))
            held = []
        if switch:
            yield _Block(_SWITCH, number, 0, switch)
        if opening:
            yield _fenced(opening, number, lines, quoted=whole.lstrip().startswith(">"))
        elif new not in ("", _RULE):
            if not held:
                kind, start = new, number
                indent = len(whole.expandtabs(4)) - len(whole.expandtabs(4).lstrip())
            held.append(line)


def _without_switch(line: str) -> tuple[str, str]:
    """An `ignore` with other words on its line takes that line alone."""
    switch = _SWITCHES.search(line) if "cms:" in line else None
    if not switch or line.count("`", 0, switch.start()) % 2:  # only quoted
        return line, ""
    if switch[1] == "ignore" and switch[0] != line:
        return "- ." if _BULLET.match(line) else "| ." if line[0] == "|" else ".", ""
    return line[switch.end() :].lstrip(), switch[1]


def _fenced(
    opening: re.Match[str], number: int, lines: Iterator[tuple[int, str]], quoted: bool
) -> _Block:
    fence, label = opening[1], (opening[2] or "").lower()
    held = ["" if fence else opening.string]
    for _, whole in lines:
        line = whole.lstrip(" \t>" if quoted else " \t").rstrip()
        if fence and line.startswith(fence) and not line.strip("`~"):
            break
        held.append("#" if "cms: ignore" in line else line)
        if not fence and "-->" in line:
            break
    kind = SHELL if label in _SHELLS else UNLABELLED if fence and not label else CODE
    return _Block(kind, number, 0, "\n".join(held))


def _kind(line: str) -> str:
    if heading := _HEADING.match(line):
        return heading[1] or "#" * 7  # a bold line is the least of headings
    if not line.strip("-=|:+*_ "):
        return _RULE * (len(line) >= 3)
    return _ITEM if _BULLET.match(line) else _ROW if line[0] == "|" else PROSE
