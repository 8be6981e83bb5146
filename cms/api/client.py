"""One project's memory, as one agent or person sees it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Literal

from cms import paths
from cms.api.results import (
    Claim,
    Context,
    Hit,
    HitType,
    Kind,
    Memory,
    Record,
    Severity,
    Task,
    typed,
)
from cms.errors import UsageError, checked_limit
from cms.service import previewing
from cms.service.memory import browsing, remembering, roles, stacking, worklog
from cms.service.memory.access import home_of
from cms.service.scope import DECLARED_AGENT
from cms.store import database


class Client:
    """It holds nothing open, so it needs no closing and threads may share it.

    `project` is a folder or a known project's name; by default, the current folder.
    `agent` is the author of what it states. With None it speaks for the user, whose word wins.
    `role` adds that role's private memories to the shared ones.

    Every method raises CmsError for a failure, or one of its subclasses: UsageError for a wrong
    request, NotFound, NotAllowed or StoreFault.
    """

    def __init__(
        self,
        project: str | os.PathLike[str] = ".",
        *,
        agent: str | None = "a Python program",
        role: str | None = None,
    ) -> None:
        for name, value in (("agent", agent), ("role", role)):
            if value is not None and not value.strip():
                raise UsageError(f"The {name} is empty. Give a name, or None.")
        given = os.fspath(project)
        folder = paths.absolute(given)  # now, as the program may change its folder
        self._project = folder if os.path.isdir(folder) else given
        if not os.path.isdir(folder):
            with database.opened() as db:
                home_of(db, given)  # refuses a mistyped one, of which a search would say nothing
        self._agent, self._role = agent or "", roles.as_stored(role or "")

    @contextmanager
    def _acting(self) -> Iterator[None]:
        token = DECLARED_AGENT.set(self._agent)
        try:
            yield
        finally:
            DECLARED_AGENT.reset(token)

    def remember(
        self,
        text: str,
        *,
        kind: Kind | None = None,
        private: bool = False,
        on: str | os.PathLike[str] | None = None,
        tags: Sequence[str] = (),
        evidence: Sequence[str] = (),
        salience: int | None = None,
        expires: str | date | None = None,
        replaces: str | None = None,
        scope: Literal["user", "project", "branch"] | None = None,
        branch: str | None = None,
        severity: Severity | None = None,
        confidence: float | None = None,
        propose: bool = False,
    ) -> Memory:
        """State something, by default a note. The same words again give the memory that is there.

        `private` keeps it to this role. `on` is a PATH[:LINE] in the project, `salience` is from 1
        to 5, `expires` is a span such as "3d" or a date, and `replaces` is an id. With `propose` it
        waits for a person's review.
        """
        role = roles.for_stating(self._role, private=private, kind=kind, replaces=replaces)
        if scope and replaces and not role and self.show(replaces).details["role"]:
            role = self._role  # a new scope would otherwise make a private memory shared
        with self._acting():
            found = remembering.remember(
                text,
                kind=kind,
                role=role,
                on=None if on is None else os.fspath(on),
                tags=_listed(tags),
                evidence=_listed(evidence),
                salience=salience,
                expires=_spelled(expires),
                replaces=replaces,
                scope=scope,
                branch=branch,
                severity=severity,
                confidence=confidence,
                propose=propose,
                project=self._project,
            )
        return typed(Memory, found)

    def memories(
        self,
        query: str = "",
        *,
        kind: Kind | None = None,
        tags: Sequence[str] = (),
        limit: int = 20,
    ) -> list[Memory]:
        """The active ones: the best matches of a query, or else the latest first."""
        found = roles.first_seen(
            lambda most: browsing.memories(
                query, kind=kind, tags=_listed(tags), project=self._project, limit=most
            ),
            lambda memory: roles.sees(self._role, memory),
            limit,
        )
        return [typed(Memory, each) for each in found]

    def search(
        self,
        query: str,
        *,
        type: HitType | Literal["all"] = "all",
        since: str | date | None = None,
        failed: bool = False,
        branch: str | None = None,
        agent: str | None = None,
        exact: bool = False,
        everywhere: bool = False,
        limit: int = 20,
    ) -> list[Hit]:
        """The project's history, instincts, memories and documents, best first.

        `failed` keeps to failed runs, and `agent` to the sessions of claude, codex or gemini.
        `exact` goes by the words alone, and `everywhere` takes in every project.
        """
        from cms.service.searching import search

        found = roles.first_seen(
            lambda most: (
                search(
                    query,
                    type=type,
                    since=_spelled(since),
                    failed=failed,
                    branch=branch,
                    agent=agent,
                    exact=exact,
                    project=None if everywhere else self._project,
                    limit=most,
                ).hits
            ),
            lambda hit: roles.sees_hit(self._role, hit),
            limit,
        )
        return [typed(Hit, each) for each in found]

    def show(self, id: str) -> Record:
        """Open what has this id, or its start: a hit, a memory, a task or a session."""
        from cms.service.showing import show

        found = show(id)
        if found["type"] == "memory":
            roles.seen_id(self._role, found["id"])  # refuses another role's
            for name in ("attachments", "parts"):
                found[name] = [each for each in found[name] if roles.sees(self._role, each)]
        return typed(Record, found | {"details": found})

    def context(self, prompt: str | None = None, *, exact: bool = False) -> Context:
        """What bears on a prompt; or without one, the briefing that opens a session."""
        found = previewing.context(prompt, project=self._project, role=self._role, exact=exact)
        return typed(Context, found | {"ids": [item["id"] for item in found["items"]]})

    def fact_check(self, text: str) -> list[Claim]:
        """What a text says of files, symbols and commands, checked against the working tree."""
        from cms.service.code.claims import fact_check

        return [typed(Claim, each) for each in fact_check(text, project=self._project)]

    def forget(self, id: str) -> list[str]:
        """Erase a memory for good. An agent may erase only what agents stated.

        For the user it clears the snapshots too. It gives a warning for each copy that is left.
        """
        from cms.service.erasing.copies import HOLDS
        from cms.service.erasing.requests import forget

        with self._acting():
            done = forget([roles.seen_id(self._role, id)], clear_snapshots=True)
        held = (each["path"] for each in done["snapshots"] if each["state"] == HOLDS)
        remedy = "still holds it. `cms snapshot scrub` clears that."
        return [*done["warnings"], *(f"{path} {remedy}" for path in held)]

    def start_task(self, title: str, *, next: Sequence[str] = ()) -> Task:
        """It parks the current one. An unfinished task of that title is resumed, with its steps."""
        with self._acting():
            return typed(Task, stacking.start(title, next=_listed(next), project=self._project))

    def checkpoint(self, step: str, *, next: Sequence[str] = (), task: str | None = None) -> Task:
        """Record a step of the current task, or of the one with that id, and what comes next."""
        with self._acting():
            found = stacking.step(step, next=_listed(next), task=task, project=self._project)
        return typed(Task, found)

    def finish_task(self, task: str | None = None) -> Task:
        """The current one, or the one with that id. What it interrupted is current again."""
        with self._acting():
            return typed(Task, stacking.done(task, project=self._project))

    def tasks(self, *, limit: int = 20) -> list[Task]:
        """The unfinished ones, from the top of the stack."""
        found = stacking.listed(project=self._project, limit=checked_limit(limit))
        return [typed(Task, each) for each in found]

    def log(
        self,
        summary: str,
        *,
        decisions: Sequence[str] = (),
        resolved_blockers: Sequence[str] = (),
        files: Sequence[str] = (),
        next: Sequence[str] = (),
        task: str | None = None,
    ) -> Memory:
        """Record a stretch of work for the next briefing, by default under the current task.

        Each decision and each resolved blocker becomes a memory too.
        """
        with self._acting():
            found = worklog.log_work(
                summary,
                task=task,
                decisions=_listed(decisions),
                blockers=_listed(resolved_blockers),
                files=_listed(files),
                next=_listed(next),
                project=self._project,
            )
        return typed(Memory, found)


def _listed(given: Sequence[str]) -> list[str]:
    """A string passes for a sequence of strings, and would be taken letter by letter."""
    return [given] if isinstance(given, str) else list(given)


def _spelled(when: str | date | None) -> str | None:
    return when.isoformat() if isinstance(when, date) else when
