"""One session's rows in one project, as the miners read them."""

import sqlite3
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import NamedTuple

from cms.beliefs import lifecycle
from cms.patterns.commits import Commit, commits_after
from cms.store.checkouts import is_outside, project_path
from cms.store.identity import id_of_project
from cms.store.packing import unpacked
from cms.text.invocations import Invocation, invocations
from cms.text.strings import MARK
from cms.text.topics import subject_words

PROMPT_CHARS = 800  # a request states its subject early; a pasted log may follow
OWN_SUBJECT_TOPICS = 2
_IN_ORDER = attrgetter("at", "id")


@dataclass(eq=False, slots=True)
class Run:
    id: str
    at: int
    agent: str
    command: str
    description: str
    status: str
    outcome: str
    step_outcomes: str
    stored_output: str | bytes
    cwd: str
    root: str
    branch: str
    task: str | None = None  # set if it ran in the background
    # Those that do its work, each with its own outcome. Most git commands are none.
    steps: list[tuple[Invocation, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if outcomes := self.step_outcomes.split():
            work = invocations(self.command)
            self.steps = (
                list(zip(work, outcomes, strict=True)) if len(work) == len(outcomes) else []
            )

    @property
    def output(self) -> str:
        self.stored_output = unpacked(self.stored_output)
        return self.stored_output


class Touch(NamedTuple):
    """A file of the project was read or edited."""

    id: str
    at: int
    agent: str
    path: str  # from the project's root
    change: str  # of an edit: its first lines, as a diff shows them


class Said(NamedTuple):
    id: str
    at: int
    agent: str
    kind: str  # see Observation in cms/sync/events.py
    stored_text: str | bytes

    @property
    def text(self) -> str:
        return unpacked(self.stored_text)


class Turn(NamedTuple):
    """A request with all that follows it, until the next that has a subject of its own."""

    id: str
    at: int
    topics: list[str]


@dataclass(eq=False)
class Session:
    """Every list is oldest first."""

    n: int
    project: int
    scripted: bool  # a program wrote its prompts
    runs: list[Run] = field(default_factory=list)
    edits: list[Touch] = field(default_factory=list)
    reads: list[Touch] = field(default_factory=list)
    said: list[Said] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)  # from git, while it ran and soon after
    id: str = ""
    project_id: str = ""

    @cached_property
    def prompts(self) -> list[Said]:
        """What the user asked for, in whatever way."""
        return [s for s in self.said if s.kind in ("prompt", "plan", "denial") and not s.agent]

    @cached_property
    def turns(self) -> list[Turn]:
        turns: list[Turn] = []
        for said in self.prompts:
            topics = subject_words(said.text[:PROMPT_CHARS])
            if len(topics) >= OWN_SUBJECT_TOPICS or not turns:
                turns.append(Turn(said.id, said.at, topics))
        return turns

    def turn_at(self, at: int) -> Turn | None:
        before = bisect_right(self.turns, at, key=attrgetter("at"))
        return self.turns[before - 1] if before else None

    def sequel(self, at: int, files: Collection[str] = ()) -> str:
        """What became of the work done at that time, as a signal; '' if nothing shows.

        Without `files`, the work is whatever the session edited from then on.
        """
        files = set(files) or {edit.path for edit in self.edits if edit.at >= at}
        kept = [c for c in self.commits if c.at >= at and not files.isdisjoint(c.files)]
        if kept:
            return lifecycle.REVERTED if kept[0].reverted else lifecycle.USER_COMMIT
        later = self._proofs[bisect_right(self._proofs, at, key=lambda proof: proof[0]) :]
        signals = [signal for _, signal in later]
        if lifecycle.USER_COMMIT in signals and files:
            following = signals[signals.index(lifecycle.USER_COMMIT) + 1 :]
            undone = [s for s in following if s in (lifecycle.USER_COMMIT, lifecycle.REVERTED)]
            return undone[0] if undone else lifecycle.USER_COMMIT
        return next((s for s in (lifecycle.TEST_PASS, lifecycle.BUILD_OK) if s in signals), "")

    @cached_property
    def _proofs(self) -> list[tuple[int, str]]:
        proofs = []
        for run in self.runs:
            proofs += [
                (run.at, lifecycle.PASS_SIGNALS[step.purpose])
                for step, outcome in run.steps
                if outcome == "passed" and step.purpose in lifecycle.PASS_SIGNALS
            ]
            if run.outcome == "passed" and "git commit" in run.command:
                proofs.append((run.at, lifecycle.USER_COMMIT))
            elif run.outcome == "passed" and "git revert" in run.command:
                proofs.append((run.at, lifecycle.REVERTED))
        return proofs


def read_session(db: sqlite3.Connection, n: int) -> Iterator[Session]:
    """One for each project in which it worked."""
    id, entrypoint = db.execute("SELECT id, entrypoint FROM sessions WHERE n = ?", (n,)).fetchone()
    origins = db.execute(
        """SELECT n, project, agent, cwd, root, branch FROM origins
           WHERE session = ? AND project IS NOT NULL""",
        (n,),
    ).fetchall()
    for project in sorted({origin["project"] for origin in origins}):
        project_id = id_of_project(db, project)
        session = Session(n, project, entrypoint.startswith("sdk"), id=id, project_id=project_id)
        _fill(db, session, {row["n"]: tuple(row)[2:] for row in origins if row[1] == project})
        if session.edits:
            session.commits = commits_after(db, project, session.edits[0].at, session.edits[-1].at)
        yield session


def _fill(db: sqlite3.Connection, session: Session, origins: dict[int, tuple[str, ...]]) -> None:
    among = f"origin IN ({','.join(map(str, origins))})"
    rows = db.cursor()
    rows.row_factory = None  # plain tuples are faster
    for origin, id, at, command, detail, status, outcome, steps, output, task in rows.execute(
        f"""SELECT origin, id, at, text, detail, status, outcome, step_outcomes, output, task
            FROM calls JOIN commands ON key = command WHERE {among} AND text != '{MARK}'"""
    ):
        agent, cwd, root, branch = origins[origin]
        session.runs.append(
            Run(
                id,
                at,
                agent,
                command,
                detail,
                status,
                outcome,
                steps,
                output,
                cwd,
                root,
                branch,
                task,
            )
        )
    for origin, id, at, action, target, detail in rows.execute(
        f"""SELECT origin, id, at, action, target, detail FROM calls
            WHERE {among} AND action IN ('read', 'edit') AND outcome = 'passed' AND target > ''
            """
    ):
        agent, cwd, root, _ = origins[origin]
        if path := _inside(target, cwd, root):
            touches = session.edits if action == "edit" else session.reads
            touches.append(Touch(id, at, agent, path, detail))
    rows.execute(
        f"""SELECT id, at, agent, kind, text FROM observations JOIN origins ON origins.n = origin
            WHERE {among} AND (agent = '' OR kind NOT IN ('reply', 'thinking'))
            AND text != '{MARK}'"""
    )
    session.said = list(map(Said._make, rows))
    for found in (session.runs, session.edits, session.reads, session.said):
        found.sort(key=_IN_ORDER)


@lru_cache(maxsize=4096)
def _inside(target: str, cwd: str, root: str) -> str:
    path = project_path(target, cwd, root)
    return "" if is_outside(path) or "://" in target else path
