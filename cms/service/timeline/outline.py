"""The order of a session's entries. It reads no text, so that a long session opens at once."""

import sqlite3
from collections.abc import Callable
from typing import Literal, NamedTuple

from cms.service.timeline.injections import Injection, injections
from cms.sync.claude.reader import INLINE_AGENT

Only = Literal["all", "prompts", "conversation", "commands", "failures", "edits", "injections"]

_ROWS = """
    SELECT at, id, agent, iif(command IS NULL, action, 'command'), outcome
    FROM origins JOIN calls ON origin = origins.n WHERE session = :n
    UNION ALL
    SELECT at, id, agent, kind, '' FROM origins JOIN observations ON origin = origins.n
    WHERE session = :n"""
_DELEGATIONS = """SELECT task, at, iif(detail != '', detail, target)
                  FROM origins JOIN calls ON origin = origins.n
                  WHERE session = ? AND action = 'delegate' AND task IS NOT NULL ORDER BY at DESC"""
_SPOKEN = ("prompt", "answer", "denial", "interruption", "reply", "plan")


class Mark(NamedTuple):
    at: int
    id: str
    agent: str
    kind: str  # an observation's, a call's action, or "command"
    outcome: str  # '' for what is no call


class Outline(NamedTuple):
    marks: list[Mark]
    injections: dict[str, Injection]  # by the id of their mark
    errands: dict[str, str]  # what each subagent was sent to do


FILTERS: dict[Only, Callable[[Mark], bool]] = {
    "all": lambda mark: True,
    "prompts": lambda mark: mark.kind == "prompt",
    "conversation": lambda mark: not mark.agent and mark.kind in _SPOKEN,
    "commands": lambda mark: mark.kind == "command",
    "failures": lambda mark: mark.kind == "command" and mark.outcome == "failed",
    "edits": lambda mark: mark.kind == "edit",
    "injections": lambda mark: mark.kind == "injection",
}


def outline(db: sqlite3.Connection, n: int, session: str) -> Outline:
    """By time, except that a subagent's work stands together, after the call that started it."""
    cursor = db.cursor()
    cursor.row_factory = None
    rows = sorted(map(Mark._make, cursor.execute(_ROWS, {"n": n})))
    prompts = [mark.at for mark in rows if mark.kind == "prompt"]
    injected = {each.id: each for each in injections(db, n, session, prompts)}
    marks = [mark for mark in rows if mark.kind != "injection"]
    marks += [Mark(each.at, each.id, each.agent, "injection", "") for each in injected.values()]

    delegations = cursor.execute(_DELEGATIONS, (n,)).fetchall()
    starts = {mark.agent: mark.at for mark in reversed(rows)}
    starts |= {agent: at for agent, at, _ in delegations}
    for mixed in ("", INLINE_AGENT):  # the latter is many subagents under one name
        starts.pop(mixed, None)
    marks.sort(key=lambda mark: (starts.get(mark.agent, mark.at), mark.agent, mark.at))
    return Outline(marks, injected, {agent: errand for agent, _, errand in delegations})
