"""Read a plan in Markdown: its title, phases, acceptance checks and next actions."""

import re
from typing import NamedTuple

from cms.memory.records import Phase, Task
from cms.text.strings import one_line

MAX_ENTRIES = 20
ENTRY_CAP = 200
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_ITEM = re.compile(r"(?:(\d{1,3})[.)]|[-*+]) +(?:\[([ xX])\] +)?(\S.*)")
_NUMBERED = re.compile(
    r"(?i)^(?:(?:phase|step|stage|part|task|change|fix) +\w{1,3}\b *[:.)—–-]+|\d{1,2}[a-z]?[.):]) +"
)
_TITLED = re.compile(r"(?i)^(?:implementation )?plan *(?:[:—–-] *|$)")
_CHECKS = re.compile(
    r"(?i)verif|acceptance|validat|test(?:ing| plan)|success|done when|definition of done|checks$"
)
_NEXT = re.compile(r"(?i)next\b|follow.?ups?\b")
_WORK = re.compile(r"(?i)(?:\w+ )?(?:steps|phases|changes|implementation|tasks|plan|approach|fix)")


class _Section(NamedTuple):
    level: int
    title: str
    items: list[tuple[bool, Phase]]  # each with whether it is numbered or has a box


def read_plan(text: str) -> tuple[str, Task]:
    text = text.strip().removeprefix("Implement the following plan:")
    sections = _sections(text)
    heading = sections[1] if _has_title(sections[1:]) else None
    body = [each for each in sections if each is not heading]
    opening = next((line for line in text.split("\n") if line.strip() and line[:1] != "#"), "")
    title = _TITLED.sub("", heading.title) if heading else ""
    task = Task(phases=_phases(sections, body)[:MAX_ENTRIES])
    task.checks, task.next = _listed_under(_CHECKS, body), _listed_under(_NEXT, body)
    return title or _plain(opening), task


def _has_title(headed: list[_Section]) -> bool:
    """Not if the first heading is one among equals, as "## Context" is."""
    levels = [each.level for each in headed]
    return bool(levels) and (levels[0] == 1 or levels.count(levels[0]) == 1)


def _sections(text: str) -> list[_Section]:
    sections, fenced = [_Section(0, "", [])], False
    for line in text.split("\n"):
        line = line.rstrip()[: 8 * ENTRY_CAP]
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif fenced:
            if line.strip() and line[0] not in "# " and _CHECKS.match(sections[-1].title):
                sections[-1].items.append((False, Phase(f"`{_plain(line)}`")))
        elif heading := _HEADING.match(line):
            sections.append(_Section(len(heading[1]), _plain(heading[2]), []))
        elif item := _ITEM.match(line):
            entry = Phase(_plain(item[3]), item[2] in ("x", "X"))
            sections[-1].items.append((bool(item[1] or item[2]), entry))
    return sections


def _plain(text: str) -> str:
    return one_line(text.replace("**", ""), ENTRY_CAP).rstrip(":")


def _within(place: int, sections: list[_Section]) -> list[_Section]:
    """The sections below a heading."""
    later = sections[place + 1 :]
    ends = (n for n, each in enumerate(later) if each.level <= sections[place].level)
    return later[: next(ends, len(later))] if sections[place].level else []


def _listed_under(pattern: re.Pattern[str], sections: list[_Section]) -> list[str]:
    for place, section in enumerate(sections):
        if pattern.match(_NUMBERED.sub("", section.title, count=1)):
            parts = (section, *_within(place, sections))
            return [entry.title for part in parts for _, entry in part.items][:MAX_ENTRIES]
    return []


def _phases(sections: list[_Section], body: list[_Section]) -> list[Phase]:
    """Numbered headings; else what stands under "Changes" or its kin; else a numbered list."""
    if numbered := [(each, found) for each in body if (found := _NUMBERED.match(each.title))]:
        top = min(each.level for each, _ in numbered)
        return [Phase(e.title[f.end() :] or e.title) for e, f in numbered if e.level == top]
    for place, section in enumerate(body):
        if _WORK.match(section.title) and not _CHECKS.match(section.title):
            below = [each for each in _within(place, body) if each.level == section.level + 1]
            if parts := [Phase(each.title) for each in below] or [e for _, e in section.items]:
                return parts
    listed = [e for e in sections if not _CHECKS.match(e.title) and not _NEXT.match(e.title)]
    return [entry for each in listed[:2] for counted, entry in each.items if counted]
