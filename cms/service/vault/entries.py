"""A memory, an instinct or a session as an entry of a list. Its first line ends in its id."""

import sqlite3
from collections.abc import Iterable

from cms.context.items import SHORT_ID
from cms.memory.records import DONE, Memory, Task
from cms.memory.wording import BY_THE_USER, speaker
from cms.service.vault.markup import FACTS, code, inline
from cms.service.vault.sources import Link, day_of
from cms.text.strings import count

TEXT_CAP = 600
FILES = 8


def facts(*parts: object) -> str:
    return FACTS.join(str(part) for part in parts if part)


def section(title: str, entries: Iterable[str]) -> list[str]:
    return ["", f"## {title}", "", *found] if (found := list(entries)) else []


def memory_line(memory: Memory, link: Link, *, with_kind: bool = False) -> str:
    """The id links to the note."""
    is_open = memory.task and memory.task.state != DONE and not memory.is_bare_plan
    line = f":{memory.line}" * bool(memory.line)
    return "- " + facts(
        inline(memory.text, TEXT_CAP),
        memory.slot or (with_kind and memory.kind != "note" and memory.kind.replace("_", " ")),
        is_open and memory.task and inline(memory.task.state),
        memory.severity,
        memory.path and f"on {code(memory.path + line)}",
        memory.branch and f"on branch {code(memory.branch)}",
        memory.role and f"for {code(memory.role)}",
        memory.attached not in ("", memory.text) and f"at {code(memory.attached)}",
        speaker(memory) != BY_THE_USER and inline(speaker(memory)),
        memory.reason != "it is done" and inline(memory.reason),
        day_of(memory.created_at),
        link(memory.id, memory.id[:SHORT_ID]),
    )


def memory_entry(memory: Memory, link: Link, *, with_kind: bool = False) -> str:
    below = _progress(memory.task) if memory.task else []
    if log := memory.log:
        below += [f"Task: {inline(log.task)}"] * bool(log.task)
        below += [f"Files: {files(log.files)}"] * bool(log.files)
        below += [f"Next: {inline(step)}" for step in log.next]
    lines = [memory_line(memory, link, with_kind=with_kind), *(f"    - {each}" for each in below)]
    return "\n".join(lines)


def _progress(task: Task) -> list[str]:
    """No checkboxes: a click on one would be an edit to a page, which is not read back."""
    phases = enumerate(task.phases, 1)
    return [
        *[f"Blocked by: {inline(task.blocker)}"] * bool(task.blocker),
        *(f"Phase {n}: {inline(phase.title)}{' ✓' * phase.done}" for n, phase in phases),
        *(f"Step taken: {inline(step)}" for step in task.steps),
        *(f"Next: {inline(action)}" for action in task.next),
        *(f"Done when: {inline(check)}" for check in task.checks),
    ]


def instinct_line(row: sqlite3.Row) -> str:
    return "- " + facts(
        inline(row["text"], TEXT_CAP),
        row["decision"],
        row["sessions"] > 1 and count(row["sessions"], "session"),
        (row["kind"], row["status"]) == ("rule", "candidate") and "not yet borne out",
        inline(row["reason"]),
        day_of(row["at"]),
        f"`{row['id'][:SHORT_ID]}`",
    )


def session_title(row: sqlite3.Row) -> str:
    changed = row["changed"].partition("\n")[0]
    fallback = f"Work on {code(changed)}" if changed else "A session with no request"
    return inline(row["title"] or row["asked"], 90) or fallback


def files(paths: list[str]) -> str:
    more = f" and {len(paths) - FILES:,} more" * (len(paths) > FILES)
    return ", ".join(map(code, paths[:FILES])) + more
