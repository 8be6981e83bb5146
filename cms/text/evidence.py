"""Weighs a call's exit status and the summaries in its output, step by step."""

import re

from cms.text import summaries
from cms.text.invocations import Invocation
from cms.text.summaries import Finding, Rule
from cms.text.views import ALL, Call, View
from cms.text.vocabulary import TASK_RUNNERS
from cms.text.wrappers import SHELLS, unwrap

PASSED = "passed"
FAILED = "failed"
NOT_RUN = "not_run"
UNKNOWN = "unknown"

_CHECKS = ("test", "build", "lint")
_GOOD = (summaries.PASSED, summaries.PART)
_BAD = (summaries.FAILED, summaries.FAULT, summaries.HINT)
_NO_TESTS = (summaries.EMPTY, summaries.IDLE)

# Tools whose exit status tells the truth. Anything else may be a wrapper that swallows it.
_DIRECT = frozenset(
    "pytest unittest ruff black flake8 mypy pyright basedpyright jest vitest playwright mocha tsc "
    "vue-tsc eslint biome prettier vite next webpack go gotestsum golangci-lint staticcheck cargo "
    "rspec rubocop mix gcc g++ cc clang clang++ javac ctest dotnet phpunit swift".split()
)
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
_LINES_NEEDED = {"playwright": 2, "pre-commit": ALL}

_CLIENT_NOTES = r"(?m)^(?:Shell cwd was reset to .*|\((?:No content|.{0,30}no output)\)|Error)$"
_BANNER = r"> \S|\$ \S|\[\S+\] \$ |npm (?i:warn|notice)|yarn run v|Done in \d"


def without_client_notes(output: str) -> str:
    return re.sub(_CLIENT_NOTES, "", output).strip()


class _Step:
    """An invocation, with the findings that may be its own."""

    __slots__ = ("direct", "exited", "findings", "name", "purpose", "shared", "view", "work")

    def __init__(self, work: Invocation, view: View, status: str) -> None:
        self.work = work
        self.view = view
        self.purpose = work.purpose
        self.name, self.direct = _tool(work)
        self.findings: list[Finding] = []
        self.shared: dict[Finding, int] = {}  # findings that this many steps could have printed
        self.exited = view.exited
        if status == "ok" and work.exit_seen:
            self.exited = True
        elif status == "error" and work.decides_exit:
            self.exited = False


class Evidence:
    """`outcomes` has every invocation's; `failed` also covers a failure that none is blamed for."""

    def __init__(
        self, command: str, work: tuple[Invocation, ...], status: str, output: str
    ) -> None:
        self.failed = False
        if status == "ok" and all(step.exit_seen and not _can_mislead(step) for step in work):
            self.outcomes = [(step, PASSED) for step in work]
            return
        self._status, self._output = status, output
        self._call = Call(command, work, output)
        steps = [_Step(*pair, status) for pair in zip(work, self._call.views, strict=True)]
        self._assign(steps)
        for step in steps:
            if len(step.findings) > len(step.shared) and not self._call.quotes:
                for index in step.view.after:  # it ran, so they exited zero
                    steps[index].exited = True
        found = [self._outcome(step) for step in steps]
        for at, step in enumerate(steps):
            stopped = any(found[index] == FAILED for index in step.view.after)
            if stopped and found[at] == UNKNOWN and status == "error":
                found[at] = NOT_RUN
        if status == "timeout" and len(work) == 1 and work[0].decides_exit:
            found = [FAILED]
        self.failed |= FAILED in found
        self.outcomes = list(zip(work, found, strict=True))

    def _line(self, finding: Finding) -> str:
        return self._output[finding.start : finding.end].strip()

    def _assign(self, steps: list[_Step]) -> None:
        """Gives each finding to the steps that could have printed it."""
        findings = [
            finding
            for finding in summaries.read(self._output)
            if finding.rule.signal not in (summaries.DETAIL, summaries.NOTE)
            and self._line(finding) not in self._call.echoed
        ]
        authors = {rule: self._authors(rule, steps) for rule in {each.rule for each in findings}}
        cleared = {step for step in steps if step.direct and step.exited}
        summed_up = {
            found[0]
            for rule, found in authors.items()
            if rule.signal == summaries.PASSED and len(found) == 1 and found[0].direct
        }
        for finding in findings:
            found = authors[finding.rule]
            if finding.rule.tool == "shell":
                found = _named(self._line(finding), found)
            if finding.rule.signal in _BAD:
                found = [step for step in found if step not in cleared]
                found = [step for step in found if not step.exited] or found
                found = [step for step in found if step not in summed_up] or found
            for step in found:
                step.findings.append(finding)
                if len(found) > 1:
                    step.shared[finding] = len(found)

    def _authors(self, rule: Rule, steps: list[_Step]) -> list[_Step]:
        able = [step for step in steps if step.purpose in rule.purposes]
        if rule.signal in _BAD and "test" not in rule.purposes:
            # A test run compiles too, and must take the error if the build is known to be sound.
            able = able if any(not step.exited for step in able) else []
        if not able:
            if self._call.quotes and rule.tool not in ("shell", "runner"):
                steps = [step for step in steps if step.purpose in _CHECKS]
            able = [step for step in steps if not step.direct or "test" not in rule.purposes]
        likely = [step for step in able if not step.direct or step.name in rule.programs]
        return likely if likely and rule.purposes else able

    def _outcome(self, step: _Step) -> str:
        if step.exited is False:
            return FAILED
        faults = self._faults(step)
        if faults:
            self.failed = True
            return FAILED if any(fault not in step.shared for fault in faults) else UNKNOWN
        if step.purpose == "test" and _ran_no_test(step):
            return PASSED if _only_idle_end_shown(step) else UNKNOWN
        if step.exited or self._summed_up(step) or self._kept_quiet(step):
            return PASSED
        return UNKNOWN

    def _faults(self, step: _Step) -> list[Finding]:
        """The findings by which this step failed."""
        if step.exited:
            if self._call.quotes or not _may_swallow(step.name, step.direct, step.purpose):
                return []
            return [each for each in step.findings if _is(each, summaries.FAILED, "test")]
        passes = {each.rule: each for each in step.findings if each.rule.signal in _GOOD}.values()
        return [
            each
            for each in step.findings
            if each.rule.signal == summaries.FAILED
            or (each.rule.signal == summaries.FAULT and not any(_lifts(p, each) for p in passes))
            or (each.rule.signal == summaries.HINT and not passes and self._heeds(step, each))
        ]

    def _heeds(self, step: _Step, hint: Finding) -> bool:
        """An error message counts from a build or a linter, and from others as their last word."""
        if self._call.quotes:
            return False
        if step.purpose in ("build", "lint"):
            return True
        view = step.view
        whole = (view.closing or view.maybe_closing) and not view.greps
        return whole and self._output.count("\n", hint.end) <= 12

    def _summed_up(self, step: _Step) -> bool:
        passes = [
            each
            for each in step.findings
            if each.rule.signal in _GOOD and _speaks_for(each.rule, step.purpose)
        ]
        return any(
            len(passes) >= step.shared.get(each, 1)
            and (each.rule.signal == summaries.PASSED or self._nothing_hidden(step.view, each))
            for each in passes
        )

    def _nothing_hidden(self, view: View, part: Finding) -> bool:
        """Whether a failure beside this partial pass would have been shown."""
        tool = part.rule.tool
        ends_here = view.maybe_closing and not without_client_notes(self._output[part.end :])
        return (
            (view.closing or ends_here)
            and self._status in ("ok", "error")
            and view.lines >= _LINES_NEEDED.get(tool, 1)
            and view.would_show(_FAILURE_LINES.get(tool, _ANY_FAILURE_LINE))
        )

    def _kept_quiet(self, step: _Step) -> bool:
        """A build or a linter that fails says so."""
        view = step.view
        if step.purpose not in ("build", "lint") or self._status != "ok":
            return False
        if not (view.closing and view.stderr and view.runs) or view.greps:
            return False
        if "timeout" in step.work.words[0]:  # it kills without a word
            return False
        if step.name in _ANNOUNCE_FAILURE and view.lines >= 3 and not view.after:
            return True
        return all(
            not line or line.strip() in self._call.echoed or re.match(_BANNER, line)
            for line in without_client_notes(self._output).split("\n")
        )


def _tool(work: Invocation) -> tuple[str, bool]:
    """The program's name, and whether it is a known tool rather than a script or task."""
    name, words = unwrap(work.words)
    if name in ("pnpm", "yarn") and len(words) > 1 and words[1] in _DIRECT:
        name = words[1]
    own_runner = words[1:2] == ("test",) if name == "bun" else name == "node" and "--test" in words
    return name, work.purpose in _CHECKS and (own_runner or name in _DIRECT)


def _can_mislead(work: Invocation) -> bool:
    """Whether the output can overturn a zero exit."""
    return work.purpose == "test" or _may_swallow(*_tool(work), work.purpose)


def _may_swallow(name: str, direct: bool, purpose: str) -> bool:
    runs_others = name in TASK_RUNNERS or name in SHELLS or name.endswith(".sh")
    return not direct and (purpose == "test" or runs_others)


def _named(line: str, steps: list[_Step]) -> list[_Step]:
    """The shell's complaint names the program at fault, unless a script within a step made it."""
    words = {word.strip("'\"") for word in re.split(r"[\s:]+", line)}
    named = [step for step in steps if not words.isdisjoint((step.name, step.work.words[0]))]
    return named or [step for step in steps if not step.direct and "cd" not in words]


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


def _ran_no_test(step: _Step) -> bool:
    signals = {each.rule.signal for each in step.findings if "test" in each.rule.purposes}
    return not signals.isdisjoint(_NO_TESTS) and signals.isdisjoint(_GOOD)


def _only_idle_end_shown(step: _Step) -> bool:
    """`cargo test | tail` often shows only doc tests, of which there are none; a failure in what
    was cut would have been repeated at the end."""
    view = step.view
    cut = view.closing and view.lines < ALL and not view.greps
    return cut and all(each.rule.signal != summaries.EMPTY for each in step.findings)
