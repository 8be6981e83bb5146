"""Say what changed between a failing run and the next: a command, a flag, an edit, or nothing."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from cms.beliefs import lifecycle
from cms.patterns.miner import Sighting
from cms.patterns.session import Session
from cms.patterns.steps import Step, work_steps
from cms.patterns.troubles import MAX_REMEDIES, Trouble, found_faults, troubles
from cms.patterns.wording import error_excerpt
from cms.text.destructive import is_destructive, is_risky
from cms.text.shapes import Shape
from cms.text.signatures import signature
from cms.text.strings import one_line

# How a failure was met.
FIRST = "first"  # another command was run, and then it passed
INSTEAD = "instead"  # it passed in another form, or another tool did the job
EDIT = "edit"
RETRY = "retry"  # it passed unchanged
UNSOLVED = "unsolved"
PASSES = "passes"  # no failure: the forms that passed, which show what is no dead end

CHANGE_CAP = 80
PLAIN_COMMAND_CHARS = 100  # a longer one was put together for its occasion
_SETS_CODE_ASIDE = frozenset(
    f"git {verb}" for verb in "stash checkout switch reset restore".split()
)
_NO_SUCH_TOOL = re.compile(
    r"not found|missing script|no rule|unknown command|not recognized|no such"
)
_STRICTNESS = ("--check", "--strict", "--warnings-as-errors", "-Werror", "--frozen", "--locked")


class Attempt(NamedTuple):
    how: str
    key: str  # what makes two remedies the same
    head: str
    failing: list[str]
    purpose: str = ""
    description: str = ""
    signature: str = ""
    error: str = ""
    failed_at: int = 0
    remedy: Sequence[str] = ()  # a command's words, or a file and its change
    folder: str = ""
    sure: bool = True  # nothing else changed
    risky: bool = False  # it destroys something or bypasses a check
    dropped: Sequence[str] = ()  # the options that the failing form had to lose


def observe(session: Session) -> Iterator[Sighting[Attempt]]:
    for trouble in troubles(session):
        step, retry, error = trouble.step, trouble.retry, signature(trouble.error)
        failure = Attempt(
            UNSOLVED,
            f"{step.shape.head} {error}",
            step.shape.head,
            list(step.shape.general),
            step.purpose,
            step.run.description,
            error,
            error_excerpt(trouble.error),
            step.run.at,
        )
        passed = retry is not None and retry.outcome == "passed"
        # Git and a check fail as things stand, which says nothing of the next session.
        lasting = step.shape.program != "git" and step.purpose != "lint" and not found_faults(step)
        if not passed and error and lasting:
            unsolved = failure._replace(description="")
            yield Sighting(step.shape.program, step.run.at, step.run.id, lifecycle.SEEN, unsolved)
        if retry and (passed or trouble.same_error):
            for attempt in _attempts(session, trouble, retry, failure):
                if attempt.risky:  # a person confirms these very words, and no others
                    attempt = attempt._replace(key=f"{attempt.key}: {' '.join(attempt.remedy)}")
                signals = _proof(session, retry, attempt) if passed else [lifecycle.FAILED_AGAIN]
                for signal in signals:
                    yield Sighting(step.shape.program, retry.run.at, retry.run.id, signal, attempt)
    yield from _passes(session)


def _proof(session: Session, retry: Step, attempt: Attempt) -> list[str]:
    """The pass, and what later became of an edit."""
    passed = lifecycle.PASS_SIGNALS.get(retry.purpose, lifecycle.WORKED)
    sequel = session.sequel(attempt.failed_at, attempt.remedy[:1]) if attempt.how == EDIT else ""
    return [passed, sequel] if sequel in (lifecycle.USER_COMMIT, lifecycle.REVERTED) else [passed]


def _attempts(session: Session, trouble: Trouble, retry: Step, failure: Attempt) -> list[Attempt]:
    step, edits = trouble.step, trouble.edits
    between = list({each.shape.head: each for each in trouble.between}.values())
    if not edits and not between:
        if (step.text, step.folder) != (retry.text, retry.folder):
            return _instead(step, retry, failure)
        transient = retry.outcome == "passed" and failure.signature and trouble.undisturbed
        return [failure._replace(how=RETRY, key=failure.signature)] if transient else []
    if not failure.signature or not _is_same_check(step, retry):
        return []  # with no cause, or by another check, a pass explains nothing
    if edits:  # a command between edits is routine, unless the error itself asked for it
        between = [each for each in between if each.text in step.run.output]
    return _first(step, between, failure) if between else _edits(session, trouble, failure)


def _is_same_check(step: Step, retry: Step) -> bool:
    if step.shape.program == "git":  # its operands are files, branches and messages
        return step.shape.head == retry.shape.head and not is_destructive(retry.words)
    covered = not retry.shape.aimed or retry.shape.targets == step.shape.targets
    return covered and (step.shape.core, step.folder) == (retry.shape.core, retry.folder)


def _first(step: Step, between: list[Step], failure: Attempt) -> list[Attempt]:
    """What one call did is one remedy: no part of it was seen to work alone."""
    calls = [list(steps) for _, steps in groupby(between, lambda each: each.run)]
    return [
        failure._replace(
            how=FIRST,
            key=" && ".join(e.text if e.purpose == "look" else e.shape.head for e in steps),
            remedy=" && ".join(each.text for each in steps).split(),
            folder=steps[0].folder,
            sure=len(calls) == 1,
            risky=any(is_risky(each.text, each.words) for each in between),
        )
        for steps in calls
        if len(between) <= MAX_REMEDIES
        and all(each.repeatable and each.folder == steps[0].folder for each in steps)
        # Stashing or leaving the broken code makes any check pass.
        and (
            step.shape.program == "git" or _SETS_CODE_ASIDE.isdisjoint(e.shape.head for e in steps)
        )
    ]


def _edits(session: Session, trouble: Trouble, failure: Attempt) -> list[Attempt]:
    files = {edit.path: edit.change for edit in reversed(trouble.edits)}
    # Mending a file that the session had just changed teaches nothing about the project.
    own = {edit.path for edit in session.edits if edit.at < failure.failed_at}
    if len(files) > MAX_REMEDIES or not own.isdisjoint(files):
        return []
    attempts = []
    for path, change in files.items():
        added = [line[2:] for line in change.split("\n") if line.startswith("+ ")]
        remedy = [path, one_line(added[0], CHANGE_CAP) if len(added) == 1 else ""]
        obvious = path.rpartition("/")[2] in trouble.error  # any agent would look there
        key, sure = f"{path} {failure.signature}", len(files) == 1 and not obvious
        attempts.append(failure._replace(how=EDIT, key=key, remedy=remedy, sure=sure))
    return attempts


def _instead(step: Step, retry: Step, failure: Attempt) -> list[Attempt]:
    """The same job in another form. Running something else is no fix."""
    old, new = step.shape, retry.shape
    dropped = [word for word in old.core if word not in new.core]
    added = [word for word in new.core if word not in old.core]
    moved = (retry.folder or ".") if retry.folder != step.folder else ""
    if old.head != new.head:
        key, dropped = f"{old.head} > {new.head}", []
        sure = old.core[1:] == new.core[1:] or bool(_NO_SUCH_TOOL.search(failure.signature))
    else:
        if old.program == "git":
            dropped, added = ([w for w in words if _is_option(w)] for words in (dropped, added))
        elif old.targets != new.targets or _operands(dropped, old) or _operands(added, new):
            return []
        if not (dropped or added or moved) or "--abort" in added:
            return []
        key = f"{old.head} {' '.join(dropped)} > {' '.join(added)} {moved}"
        # Another value for an option may be another job, unless the error is about the old one.
        values = [word for word in dropped if not _is_option(word) and word not in old.core[:2]]
        sure = all(value.rpartition("/")[2] in step.run.output for value in values)
    if not retry.repeatable and new.program != "git":
        return []
    instead = failure._replace(
        how=INSTEAD,
        key=key,
        remedy=list(new.general),
        folder=moved,
        sure=sure and len(retry.text) <= PLAIN_COMMAND_CHARS,
        risky=is_risky(retry.text, retry.words)
        or any(word.startswith(_STRICTNESS) for word in dropped),
        dropped=[word for word in dropped if word.startswith("-")],
    )
    return [instead]


def _is_option(word: str) -> bool:
    return word.startswith("-") or "=" in word


def _operands(changed: list[str], form: Shape) -> list[str]:
    """Those of these words that are no option, option's value, variable or launcher."""
    words = form.core
    start = next(
        (at for at, word in enumerate(words) if form.program.rpartition("-")[2] in word), 0
    )
    return [
        word
        for before, word in pairwise(words[start:])
        if word in changed and not _is_option(word) and not before.startswith("-")
    ]


def _passes(session: Session) -> Iterator[Sighting[Attempt]]:
    latest = {
        step.shape.core: step
        for run in session.runs
        for step in work_steps(run)
        if step.outcome == "passed"
    }
    for core, step in latest.items():
        passing = Attempt(PASSES, "", step.shape.head, list(core))
        yield Sighting(step.shape.program, step.run.at, step.run.id, lifecycle.WORKED, passing)
