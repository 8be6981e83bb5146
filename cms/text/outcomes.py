"""The true outcome of a shell call and of its steps. docs/guides/learning.md gives the rules."""

import re
from functools import lru_cache

from cms.text import summaries
from cms.text.evidence import FAILED, NOT_RUN, PASSED, UNKNOWN, Evidence, without_client_notes
from cms.text.invocations import Invocation, invocations
from cms.text.shell import split
from cms.text.views import GREPS
from cms.text.wrappers import unwrap

__all__ = ["FAILED", "NOT_RUN", "PASSED", "UNKNOWN", "VERSION", "judge", "judge_steps"]

VERSION = 2  # raise it with any change to judging, the formats included; sync then recomputes

_WITHOUT_AN_END = {
    "denied": NOT_RUN,
    "cancelled": NOT_RUN,
    "background": UNKNOWN,
    "pending": UNKNOWN,
}
_GIT_QUOTING = frozenset(("log", "show", "diff", "grep", "blame", "cat-file"))
# A call is about its tests if it has any, else about its checks, else about what it runs.
_POINTS = (("test",), ("build", "lint"), ("run", "deploy", "setup"))
# A call and its steps are judged one after the other.
_evidence = lru_cache(maxsize=1)(Evidence)


def judge(command: str, status: str, output: str) -> str:
    """One of "passed", "failed", "not_run" and "unknown".

    `status` is what the client reported: "ok", "error", "timeout", "interrupted", "denied",
    "cancelled", "background" or "pending". `output` is plain text, whole or an excerpt.
    """
    if status in _WITHOUT_AN_END:
        return _WITHOUT_AN_END[status]
    if status == "timeout" or (status == "error" and not _may_be_no_match(command, output)):
        return FAILED
    work = invocations(command)
    if status == "ok" and _plumbing_failed(command, output, work):
        return FAILED
    if not work:
        return PASSED if status == "ok" else UNKNOWN
    evidence = _evidence(command, work, status, output)
    if evidence.failed:
        return FAILED
    if status not in ("ok", "error"):
        return UNKNOWN
    for purposes in _POINTS:
        if steps := [step for step in work if step.purpose in purposes]:
            return PASSED if evidence.sound.issuperset(steps) else UNKNOWN
    return PASSED if status == "ok" else UNKNOWN


def judge_steps(command: str, status: str, output: str) -> list[tuple[Invocation, str]]:
    """Each invocation with its own outcome. Here "passed" always rests on proof."""
    work = invocations(command)
    if status in _WITHOUT_AN_END or not work:
        return [(step, _WITHOUT_AN_END[status]) for step in work]
    return _evidence(command, work, status, output).outcomes


def _may_be_no_match(command: str, output: str) -> bool:
    """Whether a non-zero exit can be that of a closing grep which found nothing."""
    if "grep" not in command and "rg " not in command:
        return False
    steps = split(command)
    if not steps or not steps[-1].words or steps[-1].words[0] not in GREPS:
        return False
    if without_client_notes(output) in ("", "0"):
        return True
    # Where something was printed, it may be the complaint of an earlier step, or of grep.
    chained = any(step.after == "&&" and step.words[:1] != ("cd",) for step in steps)
    troubled = any(each.rule.signal in summaries.TROUBLE for each in summaries.read(output))
    return not chained and not troubled and not re.search(r"(?m)^(?:.?grep|rg|.*\bcd):", output)


def _plumbing_failed(command: str, output: str, work: tuple[Invocation, ...]) -> bool:
    """Whether a pipe hid the failure of an everyday step. These print other people's errors all
    day, so only what is plainly their own counts."""
    if "|" not in command or not (
        "not found" in output
        or "Traceback (" in output
        or "fatal: " in output
        or "error: failed to push" in output
    ):
        return False
    working = {step.words for step in work}
    lines = without_client_notes(output).split("\n")
    for step in split(command):
        if step.after != "|" or not step.words or step.words in working:
            continue
        if not {"(", "{"}.issuperset(step.inside):  # a loop that probes expects some misses
            continue
        name, missing = unwrap(step.words)[0], re.escape(step.words[0])
        if name == "python" and "Traceback (most recent call last):" in lines:
            return True
        ends = (lines[0], lines[-1]) if _GIT_QUOTING.intersection(step.words) else lines
        if name == "git" and any(
            line.startswith(("fatal: ", "error: failed to push")) for line in ends
        ):
            return True
        if "not found" in output and re.search(
            rf"(?m)^\S+:(?: line \d+:| ?\d+:)? "
            rf"(?:{missing}: (?:command )?not found|command not found: {missing})$",
            output,
        ):
            return True
    return False
