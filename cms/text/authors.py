"""Which step of a call printed which summary."""

from cms.text import summaries
from cms.text.invocations import Invocation
from cms.text.summaries import Finding, Rule
from cms.text.views import Call, View
from cms.text.wrappers import unwrap

_CHECKS = ("test", "build", "lint")
_BAD = (summaries.FAILED, summaries.FAULT, summaries.HINT)

# Tools whose exit status tells the truth. Anything else may be a wrapper that swallows it.
_DIRECT = frozenset(
    "pytest unittest ruff black flake8 mypy pyright basedpyright jest vitest playwright mocha tsc "
    "vue-tsc eslint biome prettier vite next webpack go gotestsum golangci-lint staticcheck cargo "
    "rspec rubocop mix gcc g++ cc clang clang++ javac ctest dotnet phpunit swift".split()
)


class Author:
    """An invocation, with the findings that may be its own."""

    __slots__ = ("direct", "exited", "findings", "name", "purpose", "shared", "view", "work")

    def __init__(self, work: Invocation, view: View, status: str) -> None:
        self.work = work
        self.view = view
        self.purpose = work.purpose
        self.name, self.direct = tool_of(work)
        self.findings: list[Finding] = []
        self.shared: dict[Finding, int] = {}  # findings that this many steps could have printed
        self.exited = view.exited
        if status == "ok" and work.exit_seen:
            self.exited = True
        elif status == "error" and work.decides_exit:
            self.exited = False


def tool_of(work: Invocation) -> tuple[str, bool]:
    """The program's name, and whether it is a known tool rather than a script or task."""
    name, words = unwrap(work.words)
    if name in ("pnpm", "yarn") and len(words) > 1 and words[1] in _DIRECT:
        name = words[1]
    own_runner = words[1:2] == ("test",) if name == "bun" else name == "node" and "--test" in words
    return name, work.purpose in _CHECKS and (own_runner or name in _DIRECT)


def attribute(steps: list[Author], call: Call, output: str) -> None:
    """Gives each finding to the steps that could have printed it."""
    findings = [
        finding
        for finding in summaries.read(output)
        if finding.rule.signal not in (summaries.DETAIL, summaries.NOTE)
        and output[finding.start : finding.end].strip() not in call.echoed
    ]
    authors = {rule: _authors(rule, steps, call) for rule in {each.rule for each in findings}}
    cleared = {step for step in steps if step.direct and step.exited}
    summed_up = {
        found[0]
        for rule, found in authors.items()
        if rule.signal == summaries.PASSED and len(found) == 1 and found[0].direct
    }
    for finding in findings:
        found = authors[finding.rule]
        if finding.rule.tool in ("shell", "runner") and finding.rule.signal in _BAD:
            found = _named(output[finding.start : finding.end].strip(), found)
        if finding.rule.signal in _BAD:
            if finding.rule.signal != summaries.FAILED or finding.rule.purposes:
                found = [step for step in found if step not in cleared]
            found = [step for step in found if not step.exited] or found
            found = [step for step in found if step not in summed_up] or found
        for step in found:
            step.findings.append(finding)
            if len(found) > 1:
                step.shared[finding] = len(found)


def _authors(rule: Rule, steps: list[Author], call: Call) -> list[Author]:
    able = [step for step in steps if step.purpose in rule.purposes]
    if rule.signal in _BAD and "test" not in rule.purposes:
        # A test run compiles too, and must take the error if the build is known to be sound.
        able = able if any(not step.exited for step in able) else []
    if not able:
        if call.quotes and rule.tool not in ("shell", "runner"):
            steps = [step for step in steps if step.purpose in _CHECKS]
        able = [step for step in steps if not step.direct or "test" not in rule.purposes]
    likely = [step for step in able if not step.direct or step.name in rule.programs]
    return likely if likely and rule.purposes else able


def _named(line: str, steps: list[Author]) -> list[Author]:
    """A complaint of the shell or a runner names the program or task at fault, unless it comes
    from within a script."""
    words = {word.strip("[]:'\"`") for word in line[:400].split()}
    if "cd" in words:
        return []
    counts = [len(words.intersection((step.name, *step.work.words))) for step in steps]
    most = max(counts, default=0)
    named = [step for step, count in zip(steps, counts, strict=True) if count == most]
    return named if most or len(steps) == 1 else [step for step in steps if not step.direct]
