"""Weighs a call's exit status and the summaries in its output, step by step."""

import re

from cms.text import summaries
from cms.text.authors import Author, attribute, tool_of
from cms.text.invocations import Invocation
from cms.text.summaries import Finding, Rule
from cms.text.views import ALL, Call
from cms.text.vocabulary import TASK_RUNNERS
from cms.text.wrappers import SHELLS

PASSED = "passed"
FAILED = "failed"
NOT_RUN = "not_run"
UNKNOWN = "unknown"

_GOOD = (summaries.PASSED, summaries.PART)
_NO_TESTS = (summaries.EMPTY, summaries.IDLE)

# Whatever fails under these, they say so in their last lines.
_ANNOUNCE_FAILURE = frozenset(("make", "ninja", "mise", "just", "cargo"))
# What a grep must let through, for a partial pass to mean that nothing else failed.
_FAILURE_LINES = {
    "go": "--- FAIL: Test",
    "cargo": "test result: FAILED. 1 passed; 1 failed",
    "jest": "Test Suites: 1 failed, 1 passed",
    "bun": "1 fail",
    "node": "# ℹ fail 1",
    "mocha": "1 failing",
    "playwright": "1 failed",
    "unittest": "FAILED (failures=1)",
    "junit": "Tests run: 1, Failures: 1 <<< FAILURE!",
}
_ANY_FAILURE_LINE = "error: Error: FAILED failed"
# These name their failures before their passes, so `tail` must leave this many lines.
_FAILURES_FIRST = {"playwright": 2, "pre-commit": ALL}

_LAST_LINES = 12  # an error message and the stack or usage under it

_CLIENT_NOTES = r"(?m)^(?:Shell cwd was reset to .*|\((?:No content|.{0,30}no output)\)|Error)$"
_NO_SUCH_FOLDER = r".{0,60}\bcd:.*"
_BANNER = r"> \S|\$ \S|\[\S+\] \$ |npm (?i:warn|notice)|yarn run v|Done in \d"


def without_client_notes(output: str) -> str:
    return re.sub(_CLIENT_NOTES, "", output).strip()


class Evidence:
    """`outcomes` has each invocation's own. The call as a whole needs less: `failed` also covers
    a failure that no one step is blamed for, and `sound` adds to the steps that passed those that
    share a passing summary, as in `pytest || uv run pytest`."""

    def __init__(
        self, command: str, work: tuple[Invocation, ...], status: str, output: str
    ) -> None:
        self.failed = False
        if status == "ok" and work[-1].exit_seen and _gave_up(work, output):
            self.failed, self.sound = True, set[Invocation]()
            self.outcomes = [(step, FAILED if len(work) == 1 else UNKNOWN) for step in work]
            return
        if status == "ok" and all(step.exit_seen for step in work) and not _in_doubt(work, output):
            self.outcomes = [(step, PASSED) for step in work]
            self.sound = set(work)
            return
        self._status, self._output = status, output
        before, *last = output.rsplit("\n", _LAST_LINES)
        self._last_lines = len(before) if len(last) == _LAST_LINES else 0  # where they start
        self._call = Call(command, work, output)
        steps = [Author(*pair, status) for pair in zip(work, self._call.views, strict=True)]
        attribute(steps, self._call, output)
        for step in steps:
            if len(step.findings) > len(step.shared) and not self._call.quotes:
                for index in step.view.after:  # it ran, so they exited zero
                    steps[index].exited = True
        self._steps = steps
        found = [self._outcome(step) for step in steps]
        for at, step in enumerate(steps):
            stopped = any(found[index] == FAILED for index in step.view.after)
            if stopped and found[at] == UNKNOWN and status == "error":
                found[at] = NOT_RUN
        if status == "timeout" and len(work) == 1 and work[0].decides_exit:
            found = [FAILED]
        self.failed |= FAILED in found
        self.outcomes = list(zip(work, found, strict=True))
        self.sound = {
            step.work
            for step, outcome in zip(steps, found, strict=True)
            if outcome == PASSED
            or (step.view.closing and self._passes(step) and not _ran_no_test(step))
        }

    def _outcome(self, step: Author) -> str:
        if step.exited is False:
            return NOT_RUN if re.fullmatch(_NO_SUCH_FOLDER, self._output.strip()) else FAILED
        faults = self._faults(step)
        if faults:
            self.failed = True
            return FAILED if any(fault not in step.shared for fault in faults) else UNKNOWN
        if step.purpose == "test" and _ran_no_test(step):
            return PASSED if _only_idle_end_shown(step) else UNKNOWN
        if step.exited or self._summed_up(step) or self._kept_quiet(step):
            return PASSED
        return UNKNOWN

    def _faults(self, step: Author) -> list[Finding]:
        """The findings by which this step failed."""
        if step.exited:
            return [] if self._call.quotes else self._belying_zero(step)
        passes = {each.rule: each for each in step.findings if each.rule.signal in _GOOD}.values()
        return [
            each
            for each in step.findings
            if each.rule.signal == summaries.FAILED
            or (each.rule.signal == summaries.FAULT and not any(_lifts(p, each) for p in passes))
            or (each.rule.signal == summaries.HINT and not passes and self._heeds(step, each))
        ]

    def _belying_zero(self, step: Author) -> list[Finding]:
        """What outweighs a zero exit: a failing test summary from a wrapper, or a runner that
        gave up before any test passed."""
        failures = [each for each in step.findings if each.rule.signal == summaries.FAILED]
        aborted = failures and not failures[-1].rule.purposes and self._is_last(failures[-1])
        if aborted and step.purpose == "test" and not self._passes(step):
            return failures
        if _may_swallow(step.name, step.direct, step.purpose):
            return [each for each in failures if "test" in each.rule.purposes]
        return []

    def _is_last(self, finding: Finding) -> bool:
        rest = self._output[finding.end : finding.end + 500]
        return not without_client_notes(rest)

    def _heeds(self, step: Author, hint: Finding) -> bool:
        """An error message counts from a build or a linter, and from others as their last word."""
        if self._call.quotes:
            return False
        if step.purpose in ("build", "lint"):
            return True
        view = step.view
        whole = (view.closing or view.maybe_closing) and not view.greps
        return whole and hint.start >= self._last_lines

    def _passes(self, step: Author) -> list[Finding]:
        """The summaries that say it passed, and leave no room for a failure out of sight."""
        return [
            each
            for each in step.findings
            if each.rule.signal in _GOOD
            and _speaks_for(each.rule, step.purpose)
            and (each.rule.signal == summaries.PASSED or self._nothing_hidden(step, each))
        ]

    def _summed_up(self, step: Author) -> bool:
        """Steps that share their summaries need one each."""
        passes = self._passes(step)
        return any(len(passes) >= step.shared.get(each, 1) for each in passes)

    def _nothing_hidden(self, step: Author, part: Finding) -> bool:
        """Whether a failure beside this partial pass would have been shown."""
        view, tool = step.view, part.rule.tool
        if self._status not in ("ok", "error"):
            return False
        if step.name == "go" and _tests_one_package(step.work):
            return True
        if tool in _FAILURES_FIRST:
            shown = view.lines >= _FAILURES_FIRST[tool]
        else:
            shown = view.closing or (view.maybe_closing and self._is_last(part))
        return shown and view.would_show(_FAILURE_LINES.get(tool, _ANY_FAILURE_LINE))

    def _kept_quiet(self, step: Author) -> bool:
        """A build or a linter that fails says so."""
        view = step.view
        if step.purpose not in ("build", "lint") or self._status != "ok":
            return False
        if not (view.closing and view.stderr and view.runs) or view.greps:
            return False
        if "timeout" in step.work.words[0]:  # it kills without a word
            return False
        started = all(self._steps[index].exited for index in view.after)
        if step.name in _ANNOUNCE_FAILURE and view.lines >= 3 and started:
            return True
        return all(
            not line or line.strip() in self._call.echoed or re.match(_BANNER, line)
            for line in without_client_notes(self._output).split("\n")
        )


def _gave_up(work: tuple[Invocation, ...], output: str) -> bool:
    """Whether a program's own fatal error belies the zero exit that the client reported."""
    name = work[-1].words[0]
    if name == "mix":
        return output.rstrip().rpartition("\n")[2].startswith("** (Mix) ")
    fatal = (f"{name}: error: ", f"{name}: fatal", *(["GraphQL: "] if name == "gh" else []))
    return len(work) == 1 and output.startswith(fatal)


def _in_doubt(work: tuple[Invocation, ...], output: str) -> bool:
    """Whether the output might overturn a zero exit. Most calls end here, and cheaply."""
    if not any(
        each.purpose == "test" or _may_swallow(*tool_of(each), each.purpose) for each in work
    ):
        return False
    signals = {each.rule.signal for each in summaries.read(output)}
    untested = not signals.isdisjoint(_NO_TESTS) and (
        len(work) > 1 or summaries.PART not in signals
    )
    return untested or summaries.FAILED in signals


def _may_swallow(name: str, direct: bool, purpose: str) -> bool:
    runs_others = name in TASK_RUNNERS or name in SHELLS or name.endswith(".sh")
    return not direct and (purpose == "test" or runs_others)


def _tests_one_package(work: Invocation) -> bool:
    packages = [word for word in work.words if word[:1] == "." or word.endswith("...")]
    return len(packages) == 1 and not packages[0].endswith("...")


def _is(finding: Finding, signal: str, purpose: str) -> bool:
    return finding.rule.signal == signal and purpose in finding.rule.purposes


def _lifts(good: Finding, fault: Finding) -> bool:
    """Whether a pass shows the fault to be noise: a retried test, or an error that was logged."""
    if _is(good, summaries.PASSED, "test") and fault.rule.tool == "crash":
        return True  # in either order, since the two streams do not keep theirs
    if good.start < fault.start:
        return False
    if good.rule.signal == summaries.PART:
        return "test" in good.rule.purposes and not fault.rule.purposes
    same = good.rule.tool == fault.rule.tool
    return same or _speaks_for(good.rule, "test") or not fault.rule.purposes


def _speaks_for(rule: Rule, purpose: str) -> bool:
    """A linter's pass says nothing of the tests in the same task, but tests come last."""
    if purpose == "other" or not rule.purposes or purpose in rule.purposes:
        return True
    return purpose in ("build", "lint") and "setup" not in rule.purposes


def _ran_no_test(step: Author) -> bool:
    signals = {each.rule.signal for each in step.findings if "test" in each.rule.purposes}
    return not signals.isdisjoint(_NO_TESTS) and signals.isdisjoint(_GOOD)


def _only_idle_end_shown(step: Author) -> bool:
    """`cargo test | tail` often shows only doc tests, of which there are none; a failure in what
    was cut would have been repeated at the end."""
    view = step.view
    cut = view.closing and view.lines < ALL and not view.greps
    return cut and all(each.rule.signal != summaries.EMPTY for each in step.findings)
