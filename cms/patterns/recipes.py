"""Read one session's runs for evidence on which commands work in its project."""

import re
import sqlite3
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from cms.store.checkouts import is_outside, project_path
from cms.store.ids import stable_id
from cms.sync.events import runs_cms
from cms.text.destructive import is_destructive
from cms.text.invocations import Invocation, invocations
from cms.text.shell import split

MAX_COMMAND = 200
# What ties a command to one occasion: a scratch file, a hash or id, or a message in quotes.
_ONE_OFF = re.compile(
    r"/tmp\b|/var/folders/|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b|[\"'][^\"' ]* [^\"' ]+ [^\"' ]+ [^\"' ]+ "
)
_SKIPS_A_CHECK = re.compile(r"\b(?:SKIP(?:_\w*(?:TEST|CHECK|LINT|HOOK)\w*)?=|HUSKY=0)")
_QUERY = re.compile(r"(?:curl|http|kubectl|helm|docker|aws|gcloud|az|terraform|journalctl) ")


@dataclass
class Evidence:
    """A row of `pattern_evidence`."""

    pattern: str
    session: int
    project: int
    folder: str
    command: str
    purpose: str
    passes: int = 0
    failures: int = 0
    at: int = 0
    run: str = ""
    description: str = ""
    prompt: int | None = None


def session_evidence(db: sqlite3.Connection, session: int) -> list[Evidence]:
    prompts = db.execute(
        """SELECT at, observations.n FROM origins JOIN observations ON origin = origins.n
           WHERE session = ? AND kind IN ('prompt', 'denial') ORDER BY at""",
        (session,),
    ).fetchall()
    runs = db.execute(
        """SELECT runs.id, at, command, description, outcome, step_outcomes, cwd, root, project,
                  projects.id AS project_id
           FROM runs JOIN projects ON projects.n = project
           WHERE session = ? AND outcome != 'not_run' ORDER BY at, runs.id""",
        (session,),
    )
    found: dict[str, Evidence] = {}
    answered = 0
    for run in runs:
        steps = _steps(run)
        for step, outcome in steps:
            if outcome not in ("passed", "failed") or not (recipe := _recipe(step, run)):
                continue
            pattern = stable_id("recipe", run["project_id"], *recipe)
            evidence = found.setdefault(
                pattern, Evidence(pattern, session, run["project"], *recipe, step.purpose)
            )
            if outcome == "passed" or not evidence.passes:
                evidence.at, evidence.run = run["at"], run["id"]
            if outcome == "failed":
                evidence.failures += 1
                continue
            evidence.passes += 1
            if len(steps) == 1 and not evidence.description:  # else it describes the whole chain
                evidence.description = run["description"]
            before = bisect_right(prompts, run["at"], key=lambda prompt: prompt["at"])
            # A prompt is about the first command that follows it; the rest are the agent's idea.
            if before > answered:
                evidence.prompt, answered = evidence.prompt or prompts[before - 1]["n"], before
    return list(found.values())


def _steps(run: sqlite3.Row) -> list[tuple[Invocation, str]]:
    """The steps that do the run's work, each with its own outcome."""
    command = run["command"]
    if outcomes := run["step_outcomes"].split():
        work = invocations(command)
        return list(zip(work, outcomes, strict=True)) if len(work) == len(outcomes) else []
    # Asking a service is no work, but its address and options are worth as much as a recipe.
    query = _QUERY.match(command) and "\n" not in command and "$" not in command
    if query and len(steps := split(command)) == 1 and not steps[0].redirects:
        step = Invocation(steps[0].text, steps[0].words, "other", "", True, True)
        return [(step, run["outcome"])]
    return []


def _recipe(step: Invocation, run: sqlite3.Row) -> tuple[str, str] | None:
    """The folder and the command, if someone could use them again."""
    # An agent knows git without being told.
    if not step.portable or step.folder is None or step.words[0] == "git" or runs_cms(step.text):
        return None
    folder = project_path(step.folder or ".", run["cwd"], run["root"])
    command = step.text
    if folder == "." and len(run["root"]) > 1:
        # The same in every clone and worktree.
        inside = re.escape(run["root"] + "/")
        command = re.sub(rf"(?<= ){inside}(?=\S)", "", re.sub(f"^{inside}", "./", command))
    if is_outside(folder) or len(command) > MAX_COMMAND or is_destructive(step.words):
        return None
    if _SKIPS_A_CHECK.search(command):
        return None
    if _ONE_OFF.search(command) or (step.purpose == "other" and _names_a_number(step.words)):
        return None
    return "" if folder == "." else folder, command


def _names_a_number(words: tuple[str, ...]) -> bool:
    """Such as a pull request's. An option's value, such as a port, is no such thing."""
    return any(
        not before.startswith("-") and any(part.isdigit() for part in word.split("/"))
        for before, word in pairwise(words)
    )
