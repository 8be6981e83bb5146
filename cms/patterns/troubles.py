"""Follow each failure in a session to what the agent did about it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cms.patterns.session import Run, Session, Touch
from cms.patterns.steps import Step, all_steps
from cms.patterns.wording import verb
from cms.sync.events import runs_cms
from cms.text.destructive import is_destructive
from cms.text.effects import FILE_CHANGES, only_looks
from cms.text.signatures import complaints, signature

FOLLOWED_RUNS = 12
MAX_REMEDIES = 3  # past that, no one change can be credited

# Lines that say that something failed, and nothing of why.
_NO_CAUSE_START = re.compile(
    r"\W*+(?:\d+ )?(?:fail(?:ed|ure|ures)?\b|error:? *$|errors?\b\W*+\d+\b|tests?(?: suites)?:"
    r'|warn|note:|at |file "|raise |except |return |if |expect|traceback|skipped|started|completed'
    r"|hint:|usage:|try )"
)
_NO_CAUSE = re.compile(
    r"assert|\d (?:fail\w*|error|problem|issue|passed)s?(?: in | \(|[,.)]|$)"
    r"|exit(?:ed)? (?:with|code|status)|elifecycle"
    r"|(?:task|command|script|build|compilation|tests?) failed|failed (?:to push some| *\[)"
    r"|: \*\*\* \["
)
_EXCEPTION = re.compile(r"(?:E +)?[\w.]+(?:Error|Exception): ")
_PLAIN_CAUSE = re.compile(r"error|fatal|cannot|can't|could not|unable|not found|refused|denied")
_FOUND_FAULTS = re.compile(
    r"[1-9]\d{0,9} (?:failed|failures?|failing|problems?|issues?)\b|--- FAIL|Found \d+ error"
)
_ASKING = frozenset("curl http ssh psql mysql sqlite3 redis-cli gh glab".split())


class Trouble(NamedTuple):
    """A failed step, and what came between it and the next try."""

    step: Step
    error: str  # the line that names the cause; '' if none does
    retry: Step | None  # the next try of the same thing, or else what was run instead
    same_error: bool  # the retry failed in the same way
    between: list[Step]  # those that may have changed something
    edits: list[Touch]
    undisturbed: bool  # the agent only looked, and the user, who can mend things too, was silent


def troubles(session: Session) -> Iterator[Trouble]:
    for agent in dict.fromkeys(run.agent for run in session.runs if run.outcome == "failed"):
        runs = [run for run in session.runs if run.agent == agent]
        for at, run in enumerate(runs):
            if run.outcome != "failed" or runs_cms(run.command):
                continue
            if not (step := _blamed(run, all_steps(run))):
                continue
            following = runs[at + 1 : at + 1 + FOLLOWED_RUNS]
            ran = (each for each in following if each.outcome != "not_run")
            later = (step for each in ran for step in all_steps(each))
            retry, between = _next_try(step, later)
            end = retry.run.at if retry else run.at
            error = cause(run.output)
            again = cause(retry.run.output) if retry and retry.run.outcome == "failed" else ""
            yield Trouble(
                step,
                error,
                retry,
                bool(again) and signature(again) == signature(error),
                [each for each in between if _may_change_things(each)],
                [edit for edit in session.edits if run.at < edit.at < end],
                retry is not None and _is_undisturbed(session, step, retry, following),
            )


def _is_undisturbed(session: Session, step: Step, retry: Step, following: list[Run]) -> bool:
    if retry.text != step.text:
        return False
    said = [each for each in session.said if step.run.at < each.at < retry.run.at]
    # Only words show that a retry ran outside the client's sandbox.
    spoken = " ".join([retry.run.description, *(each.text for each in said)]).lower()
    return (
        "sandbox" not in spoken
        and not any(each.kind == "prompt" for each in said)
        and all(only_looks(run.command) for run in following if run.at < retry.run.at)
    )


@lru_cache(maxsize=64)  # a retry that fails is the next trouble
def cause(output: str) -> str:
    """The line that best says why a run failed."""
    lines = complaints(output)
    if "Traceback (most recent" in output:
        lines = [line for line in lines if _EXCEPTION.match(line)][-1:]
    plain = [line for line in lines if _PLAIN_CAUSE.search(line.lower())]
    telling = (line for line in (*plain, *lines) if _tells_why(line.lower()))
    return next(filter(signature, telling), "")


def found_faults(step: Step) -> bool:
    """Whether a failed check did its job, so that the code is at fault and not the command."""
    return step.purpose in ("test", "lint") and bool(_FOUND_FAULTS.search(step.run.output))


def _tells_why(line: str) -> bool:
    return not (_NO_CAUSE_START.match(line) or _NO_CAUSE.search(line))


def _blamed(run: Run, steps: list[Step]) -> Step | None:
    """The step that failed, where the run leaves no doubt of it."""
    failed = [step for step in steps if step.outcome == "failed"]
    if not failed:
        failed = [step for step in steps if step.outcome == "unknown"]
        alone = not re.search(r"[;&|\n]", run.command.partition(" -m ")[0].replace("2>&1", ""))
        if not alone:
            failed = [step for step in failed if _is_named(step, run.output)]
    return failed[0] if len(failed) == 1 else None


def _is_named(step: Step, output: str) -> bool:
    program, _, rest = step.shape.head.partition(" ")
    if program == "git":
        return rest in "\n".join(complaints(output))
    name = re.escape(step.words[0])
    return bool(re.search(rf"(?m)not found: {name}$|(?:^|: ){name}: ", output))


def _next_try(failed: Step, later: Iterator[Step]) -> tuple[Step | None, list[Step]]:
    between: list[Step] = []
    stand_in = None
    for step in later:
        if step.shape.head == failed.shape.head and not _does_what_was_checked(step, failed):
            # If the old form fails on, the other tool is the answer; if not, it prepared the way.
            return (stand_in, []) if stand_in and step.outcome != "passed" else (step, between)
        if step.outcome == "passed" and not between and _stands_in(step, failed):
            stand_in = step
        between.append(step)
    return stand_in, []


def _does_what_was_checked(step: Step, failed: Step) -> bool:
    """As `cargo fmt` does, after `cargo fmt --check`."""
    return failed.purpose == "lint" and "--check" in failed.text and "--check" not in step.text


def _stands_in(step: Step, failed: Step) -> bool:
    """Whether another tool was given the same job."""
    if step.shape.program == failed.shape.program or step.shape.program in FILE_CHANGES:
        return False
    if failed.purpose in ("test", "lint", "build", "run", "deploy"):
        return verb(step.purpose, step.text) == verb(failed.purpose, failed.text)
    if failed.purpose == step.purpose == "setup" and all(
        map(_installs_the_project, (failed, step))
    ):
        return True
    mine, theirs = (
        [word for word in each.words[1:] if not word.startswith("-")] for each in (failed, step)
    )
    return bool(mine) and mine[-1:] == theirs[-1:] and step.purpose in (failed.purpose, "look")


def _installs_the_project(step: Step) -> bool:
    return bool(re.search(r" (?:install|sync|ci)(?: -\S+)*(?: \.\S*| \S+\.txt)?$", step.text))


def _may_change_things(step: Step) -> bool:
    if step.outcome in ("failed", "not_run"):
        return False
    if step.purpose == "look":
        return step.shape.head != "git add"
    if step.shape.program in _ASKING:
        return is_destructive(step.words) or "create " in step.text.lower()
    if step.purpose == "other" and not step.run.steps:  # a question to a service
        return False
    if step.purpose == "lint":
        return verb("lint", step.text) == "Format" or "--fix" in step.words
    return step.purpose != "test"
