"""How often test runs in real transcripts get the right outcome.

    python benchmarks/outcomes.py CORPUS/projects [--show]

The labels share no code with cms. Unpiped runs are labelled by their real exit status, then judged
again as if piped through `cat`, `tail` or `grep`, with that status hidden. Runs that really were
piped are labelled by a strict reading of their whole output. Only runs whose output, as the judge
gets it, holds a clear summary count towards the target; "unknown" counts as wrong there.
"""

import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cms.text.outcomes import judge
from cms.text.output import excerpt, plain

TEST_COMMAND = re.compile(
    r"(?:^|&& |; |\()(?:\w+=\S+ |timeout \S+ )*"
    r"(?:(?:uv run|poetry run|npx|bunx|bundle exec|python3? -m|pnpm (?:--filter \S+ )?exec) )?"
    r"(?:pytest|unittest|jest|vitest|mocha|rspec|ctest|playwright test|node --test"
    r"|(?:go|cargo|mix|bun|mvn|\S*gradlew?) test"
    r"|(?:npm|pnpm|yarn|bun|mise|just|make) (?:--filter \S+ )?(?:run )?test)\b"
)
FAILING = re.compile(
    r"^FAIL\b|^ *--- FAIL: |^FAILED \(|^test result: FAILED|^[#ℹ] fail [1-9]"
    r"|^[= ]*(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)\b.* in [\d.]+s"
    r"|^ *(?:Tests|Test Suites|Test Files):? +[1-9]\d* failed|^ +[1-9]\d* fail(?:ed|ing)?$"
    r"|^\d+ (?:doctests?, \d+ )?(?:tests?|examples?), [1-9]\d* failures?",
    re.MULTILINE,
)
PASSING = re.compile(
    r"^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests to run)|^test result: ok\. [1-9]"
    r"|^[= ]*\d+ passed\b.* in [\d.]+s|^ *Tests:? +(?:\d+ skipped, )?\d+ passed|^ +\d+ passed \("
    r"|^[#ℹ] fail 0|^ 0 fail$|^ +[1-9]\d* passing"
    r"|^[1-9]\d* (?:doctests?, \d+ )?(?:tests?|examples?), 0 failures",
    re.MULTILINE,
)
VERDICT_WORDS = "^ok|FAIL|passed|failed|failure"
CUTS: dict[str, Callable[[list[str]], list[str]]] = {
    "cat": lambda lines: lines,
    "tail -20": lambda lines: lines[-20:],
    "tail -5": lambda lines: lines[-5:],
    f"grep -E '{VERDICT_WORDS}'": lambda lines: [x for x in lines if re.search(VERDICT_WORDS, x)],
}


class Run(NamedTuple):
    command: str
    status: str
    output: str


class Case(NamedTuple):
    group: str
    label: str
    clear: bool  # the output holds a summary
    run: Run


def read_runs(projects: Path) -> list[Run]:
    """Every Bash call that ran to its end, once."""
    commands, results = {}, {}
    for file in sorted(projects.rglob("*.jsonl")):
        for block in _blocks(file):
            if block.get("type") == "tool_use" and block.get("name") == "Bash":
                commands[block["id"]] = block["input"].get("command", "")
            elif block.get("type") == "tool_result":
                results[block["tool_use_id"]] = block
    runs = []
    for call in (call for call in commands if call in results):
        text = results[call].get("content") or ""
        if not isinstance(text, str):
            text = "\n".join(part.get("text", "") for part in text)
        if code := re.match(r"Exit code \d+\n?", text):
            runs.append(Run(commands[call], "error", text[code.end() :]))
        elif not results[call].get("is_error") and "in background with ID" not in text[:100]:
            runs.append(Run(commands[call], "ok", text))
    return runs


def _blocks(file: Path) -> Iterator[dict[str, Any]]:
    with file.open(encoding="utf-8", errors="replace") as lines:
        for line in (line for line in lines if '"tool_use' in line):
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if record.get("type") == "progress":
                record = record["data"].get("message") or {}
            content = record.get("message", {}).get("content")
            yield from content if isinstance(content, list) else ()


def strict_reading(output: str) -> str | None:
    text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", output)
    return "failed" if FAILING.search(text) else "passed" if PASSING.search(text) else None


def cases(runs: list[Run]) -> Iterator[Case]:
    for run in runs:
        found = TEST_COMMAND.search(run.command)
        if not found or "<<" in run.command or "git commit" in run.command:
            continue
        reading = strict_reading(run.output)
        rest = re.sub(r"'[^']*'|\"[^\"]*\"|2>&1", "", run.command[found.end() :])
        if "|" in rest and reading:
            yield Case("piped, by strict reading", reading, True, run)
        elif not re.search(r"[|;&>\n]", rest):
            label = "passed" if run.status == "ok" else "failed"
            yield Case("unpiped, by exit status", label, bool(reading), run)
            lines = re.sub(r"\nShell cwd was reset.*", "", run.output).rstrip().split("\n")
            for name, cut in CUTS.items():
                piped = Run(f"{run.command} 2>&1 | {name}", "ok", "\n".join(cut(lines)))
                group = f"exit hidden by {name.split(' -E')[0]}"
                yield Case(group, label, bool(strict_reading(piped.output)), piped)


def outcome(run: Run) -> str:
    return judge(run.command, run.status, excerpt(plain(run.output)))


def measure(runs: list[Run]) -> dict[tuple[bool, str, str], Counter[str]]:
    """The outcomes given, by whether the summary is clear, the group and the label."""
    table: dict[tuple[bool, str, str], Counter[str]] = {}
    for case in cases(runs):
        table.setdefault((case.clear, case.group, case.label), Counter())[outcome(case.run)] += 1
    return table


def main() -> None:
    runs = read_runs(Path(sys.argv[1]))
    start = time.process_time()
    given = Counter(outcome(run) for run in runs)
    print(f"{len(runs)} calls in {time.process_time() - start:.2f} s of CPU: {dict(given)}\n")
    print(f"{'summary':8}{'group':26}{'label':8}{'runs':>5}{'right':>8}{'unknown':>9}{'wrong':>7}")
    for (clear, group, label), counts in sorted(measure(runs).items(), reverse=True):
        total, right, unknown = counts.total(), counts[label], counts["unknown"]
        print(
            f"{'clear' if clear else 'none':8}{group:26}{label:8}{total:5}{right / total:8.1%}"
            f"{unknown:9}{total - right - unknown:7}"
        )
    if "--show" in sys.argv:
        for case in cases(runs):
            got = outcome(case.run)
            if got != case.label and (case.clear or got != "unknown"):
                print(f"\n== {case.group}: {case.label}, judged {got}\n$ {case.run.command}")
                print(plain(case.run.output)[-400:])


if __name__ == "__main__":
    main()
