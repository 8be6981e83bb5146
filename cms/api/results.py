"""What the API answers with. Fields may be added, so read them by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Literal, TypeVar

from cms.service.scope import Json

Kind = Literal[
    "note",
    "decision",
    "preference",
    "constraint",
    "guidance",
    "claim",
    "observation",
    "architecture_note",
    "resolved_blocker",
    "risk",
    "artifact",
    "task",
    "summary",
    "work_session",
    "message",
]
HitType = Literal["command", "observation", "instinct", "memory", "document", "session"]
Severity = Literal["info", "low", "medium", "high", "critical"]
Status = Literal["active", "candidate", "stale", "superseded", "retired"]
Verdict = Literal["verified", "moved", "refuted", "uncheckable"]


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Something that a text says about the code, and what the working tree says to it."""

    claim: str
    verdict: Verdict
    reason: str
    place: str | None = None  # where it was found, as PATH or PATH:LINE


@dataclass(frozen=True, kw_only=True)
class Memory:
    """Something that a person or an agent stated."""

    id: str
    kind: Kind
    text: str
    status: Status
    reason: str  # for a status other than active
    stated_by: Literal["user", "agent"]
    author: str | None
    role: str | None  # None: it is shared
    path: str | None  # of the file or folder that it is anchored to
    tags: tuple[str, ...]
    evidence: tuple[str, ...]
    claims: tuple[Claim, ...]
    time: datetime  # of its last change
    scope: Literal["user", "project", "branch", "role"] = "project"
    project: str | None = None  # its folder; None: it holds in every project
    branch: str | None = None
    line: int | None = None
    salience: int = 3
    severity: Severity | None = None
    confidence: float | None = None
    expires: datetime | None = None
    replaces: str | None = None
    verdict: Verdict | None = None  # the worst of its claims'
    # These two only as it is stated.
    warnings: tuple[str, ...] = ()
    merged: bool = field(default=False, compare=False)  # it was there already


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A match in the history or the memories."""

    id: str
    type: HitType
    text: str
    context: str  # what else matched, such as a command's output
    score: float
    session: str | None
    outcome: Literal["passed", "failed", "not_run", "unknown"] | None  # of a command
    time: datetime
    project: str | None = None  # its folder
    branch: str | None = None
    kind: str | None = None  # of an observation or a memory, or an instinct's domain
    status: Status | None = None  # of an instinct or a memory, as is the verdict
    verdict: Verdict | None = None
    count: int = 1  # a command's runs, or the sessions that back an instinct
    passes: int | None = None  # how many of those runs passed


@dataclass(frozen=True, kw_only=True)
class Record:
    """Anything that has an id, opened in its context."""

    id: str
    type: HitType | Literal["call"]
    text: str
    project: str | None
    details: Mapping[str, Any] = field(hash=False)  # all that `cms show --json` gives for its type


@dataclass(frozen=True, kw_only=True)
class Context:
    """Lines for a model's prompt, framed as data and within the budget for an injection."""

    text: str  # '' if nothing is worth saying
    ids: tuple[str, ...]
    reason: str | None  # why the text is empty


@dataclass(frozen=True, kw_only=True)
class Task:
    """An entry of the project's stack of tasks."""

    id: str
    title: str
    state: Literal["current", "open", "parked", "blocked", "done"]
    steps: tuple[str, ...]  # those taken, oldest first
    next: tuple[str, ...]


Result = TypeVar("Result", Claim, Memory, Hit, Record, Context, Task)


def typed(result: type[Result], found: Json) -> Result:
    """From what the service answers, which has these fields among many more."""
    names = (each.name for each in fields(result) if each.name in found)
    return result(**{name: _value(name, found[name]) for name in names})


def _value(name: str, value: Any) -> Any:
    if name in ("time", "expires") and value:
        return datetime.fromisoformat(value)
    if name == "claims":
        return tuple(typed(Claim, each) for each in value)
    return tuple(value) if isinstance(value, list) else value
