"""The steps of a run that miners reason about, each placed in its project."""

import re
from functools import lru_cache
from typing import NamedTuple

from cms.patterns.session import Run
from cms.store.checkouts import is_outside, project_path
from cms.text.effects import changes, may_have_changes, written
from cms.text.invocations import Invocation
from cms.text.shapes import Shape, shape
from cms.text.shell import split
from cms.text.vocabulary import INTERPRETERS, PROGRAMS, SUBCOMMANDS, TASK_RUNNERS
from cms.text.wrappers import SHELLS

MAX_COMMAND = 200
_SERVICES = frozenset("curl http kubectl helm aws gcloud az terraform journalctl".split())
_WELL_KNOWN = frozenset(
    (*PROGRAMS, *SUBCOMMANDS, *TASK_RUNNERS, *INTERPRETERS, *SHELLS)
) | frozenset("git npx uvx sudo ssh for if while".split())
_SCRATCH = re.compile(r"/tmp\b|/var/folders/")


class Step(NamedTuple):
    run: Run
    text: str  # the same in every clone and worktree
    words: tuple[str, ...]
    purpose: str
    folder: str  # from the project's root; '' for the root
    outcome: str
    repeatable: bool  # someone else could run it as it stands
    shape: Shape


@lru_cache(maxsize=1024)  # several miners ask
def work_steps(run: Run) -> list[Step]:
    """Those that do the run's work, each with its own outcome."""
    if run.steps:
        return [_placed(run, *pair) for pair in run.steps]
    command = run.command
    if "\n" in command or "$" in command:
        return []
    if not ("curl " in command or _is_query(command.partition(" ")[0])):
        return []
    steps = split(command)
    outcome = "unknown" if len(steps) > 1 and run.outcome != "not_run" else run.outcome
    return [
        _placed(run, Invocation(step.text, step.words, "other", "", True, False), outcome)
        for before, step in zip([None, *steps], steps, strict=False)
        if step.words
        and (before is None or (step.words[0] == "curl" and before.after != "|"))
        and _is_query(step.words[0])
        and all(target in ("1", "/dev/null") for _, target in step.redirects)
    ]


def _is_query(program: str) -> bool:
    """Asking a service, or a tool of the project's, is no work. But its address, or that the tool
    is there at all, is worth as much as a recipe."""
    return program in _SERVICES or (program.isalpha() and program not in _WELL_KNOWN)


@lru_cache(maxsize=1024)  # each failure before it asks, and so does each offer
def all_steps(run: Run) -> list[Step]:
    """With the everyday steps that change something, in order. Those share the run's outcome,
    but only a pass is known to hold for each."""
    work = list(work_steps(run))
    if not may_have_changes(run.command):
        return work
    found = []
    for step in split(run.command):
        if work and step.words == work[0].words:
            found.append(work.pop(0))
        elif step.words and changes(step):
            text = f"{step.text} {written(step)}".rstrip()
            alone = "$" not in text and step.words[0] not in ("cat", "xargs")
            if step.words[0] == "xargs" and "\n" not in run.command:
                text, alone = run.command, "$" not in run.command  # it needs what feeds it
            plain = Invocation(text, step.words, "look", "", alone, False)
            found.append(_placed(run, plain, "passed" if run.outcome == "passed" else "unknown"))
    return found + work


def _placed(run: Run, step: Invocation, outcome: str) -> Step:
    at_root = not step.folder and run.cwd == run.root
    folder = "." if at_root else project_path(step.folder or ".", run.cwd, run.root)
    text, words = step.text, step.words
    if folder == "." and len(run.root) > 1 and (inside := f"{run.root}/") in text:
        text = text.replace(f" {inside} ", " . ").replace(f" {inside}", " ").rstrip()
        text = f"./{text.removeprefix(inside)}" if text.startswith(inside) else text
        first = f"./{words[0].removeprefix(inside)}" if words[0].startswith(inside) else words[0]
        words = (first, *(word.removeprefix(inside) for word in words[1:]))
    repeatable = (
        step.portable
        and step.folder is not None
        and not is_outside(folder)
        and len(text) <= MAX_COMMAND
        and not _SCRATCH.search(text)
    )
    place = "" if folder == "." else folder
    general = shape(text, words, step.purpose)
    return Step(run, text, words, step.purpose, place, outcome, repeatable, general)
