import pytest

from benchmarks import outcomes as benchmark
from cms.text.outcomes import judge, judge_steps

GOOD = "3 passed in 0.1s"
BAD = "1 failed, 2 passed in 0.1s"
GO_OK = "ok  \tshop/a\t0.1s"
TRACE = "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'a'"
TS_ERROR = "a.ts(1,5): error TS2322: Wrong type."
NO_DOC_TESTS = "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("ok", "passed"),
        ("error", "failed"),
        ("timeout", "failed"),
        ("interrupted", "unknown"),
        ("denied", "not_run"),
        ("cancelled", "not_run"),
        ("background", "unknown"),
        ("pending", "unknown"),
    ],
)
def test_status_alone(status, expected):
    assert judge("ls", status, "") == expected
    assert judge("pytest", status, "") == expected
    assert [outcome for _, outcome in judge_steps("pytest", status, "")] == [expected]
    assert judge_steps("ls", status, "") == []


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git status | head", "nothing to commit"),
        ("cat test.log", BAD),
        ("grep FAIL test.log | head", "FAIL\tshop/a\t0.1s"),
        ("cat error.log | tail", f"{TRACE}\nsh: 1: jest: not found\nfatal: no"),
        ("git log | head", f"    {BAD}\n    fatal: no"),
        (f"git commit -m '{BAD}'", f"[main 1a2b3c4] {BAD}"),
        ("docker compose logs web | tail", TRACE),
        ("python report.py", BAD),
        ("python report.py | tail", "12 rows"),
        ("pytest -s", f"{BAD}\n{GOOD}"),
        ("npm test && cat old.log", BAD),
        ("npm run lint", "✖ 2 problems (1 error, 1 warning)"),
        ("pytest | tail", f"ERROR: no database\n{TRACE}\n{GOOD}"),
        ("pytest | tail", f"{GOOD}\n{TRACE}"),
        ("pytest | head -2", f"...\n{GOOD}"),
        ("pytest | grep -oE '[0-9]+ (passed|failed)'", "3 passed"),
        ("pytest > out.log 2>&1; tail -3 out.log", GOOD),
        ("pytest || uv run pytest", f"bash: pytest: command not found\n{GOOD}"),
        ("pytest >/dev/null; echo \"status $?\"", "status 0"),
        ("pytest | tail -1; echo ${PIPESTATUS[0]}", "0"),
        ("pytest >/dev/null && echo yes || echo no", "yes"),
        ("npm install | tail -1 && npm test", ""),
        ("go test ./... | head -20", GO_OK),
        ("go test ./... | grep -E '^(ok|FAIL)'", GO_OK),
        ("go test ./... | grep -v 'no test files'", GO_OK),
        ("go test ./a | grep ok", GO_OK),
        ("go test -v ./... | tail", f"Error: as expected\n    a_test.go:3: fine\nPASS\n{GO_OK}"),
        ("bash -c 'go test ./... | tail'", GO_OK),
        ("cargo test | tail -3", f"running 0 tests\n\n{NO_DOC_TESTS}"),
        ("npx playwright test | tail",
         "  1) a.spec.ts:1:8 › pays\n  1 flaky\n    a.spec.ts:1:8 › pays\n  2 passed (1s)"),
        ("npm run typecheck 2>&1 | tail", "> shop@1.0.0 typecheck\n> tsc --noEmit"),
        ("tsc --noEmit | tail; echo done", "done\nShell cwd was reset to /shop"),
        ("tsc --noEmit | tail", "(Bash completed with no output)"),
    ],
)  # fmt: skip
def test_passed_with_a_zero_exit(command, output):
    assert judge(command, "ok", output) == "passed"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest | tail", BAD),
        ("pytest || true", BAD),
        ("pytest; echo done", f"{BAD}\ndone"),
        ("(cd api && pytest) 2>&1 | tail", BAD),
        ("bash -c 'pytest | tail'", BAD),
        ("pytest -v | head -3", "tests/test_a.py::test_b FAILED   [ 10%]"),
        ("pytest a | tail -1; pytest b | tail -1", f"{BAD}\n{GOOD}"),
        ("ruff check | tail; pytest | tail", f"Found 2 errors.\n{GOOD}"),
        ("npm test | tail", f"Tests:       2 passed, 2 total\n{TS_ERROR}"),
        ("go test ./... | head", f"--- FAIL: TestA (0.0s)\n{GO_OK}"),
        ("npx playwright test | tail -2", "    [webkit] › a.spec.ts:1:8 › pays\n  2 passed (1s)"),
        ("./run_tests.sh", BAD),
        ("./scripts/everything.sh", BAD),
        ("make test", f"{BAD}\n{GOOD}"),
        ("mix test", "** (Mix) The database could not be created"),
        ("pytest 2>&1 | tail", "bash: line 1: pytest: command not found"),
        ("pytest 2>&1 | tail", "zsh: command not found: pytest"),
        ("python -m pytest 2>&1 | tail", "/usr/bin/python: No module named pytest"),
        ("./tests/all | head", "/bin/bash: line 1: ./tests/all: No such file or directory"),
        ("python report.py 2>&1 | tail", TRACE),
        ("python -c 'import a' 2>&1 | tail", TRACE),
        ("rg cart | head", "bash: rg: command not found"),
        ("git push 2>&1 | tail", "To origin\nerror: failed to push some refs\nhint: pull first"),
        ("pytest >/dev/null; echo \"status $?\"", "status 1"),
        ("pytest >/dev/null && echo yes || echo no", "no"),
    ],
)  # fmt: skip
def test_failed_despite_a_zero_exit(command, output):
    assert judge(command, "ok", output) == "failed"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest | head -2", "collected 3 items\n"),
        ("pytest | tail", ""),
        ("pytest | tail", "no tests ran in 0.01s"),
        ("pytest | tail", "3 deselected in 0.01s"),
        ("pytest | tail -1; echo $?", "0"),
        ("pytest | tail -1 && echo 'All tests passed'", "All tests passed"),
        ("pytest | grep Error", "KeyError: 'a'"),
        ("pytest a | tail -1; pytest b | head -1", f"{GOOD}\ncollected 3 items"),
        ("python -m unittest", "Ran 0 tests in 0.000s\n\nOK"),
        ("node --test | tail", "# pass 0\n# fail 0"),
        ("bun test | tail", " 0 pass\n 0 fail"),
        ("go test -run Nope ./a", f"{GO_OK} [no tests to run]"),
        ("cargo test", NO_DOC_TESTS),
        ("mvn test", "[INFO] No tests to run.\n[INFO] BUILD SUCCESS"),
        ("go test ./... | head -2", f"{GO_OK}\n{GO_OK}"),
        ("go test ./... | grep ^ok", GO_OK),
        ("go test ./... | grep -v FAIL", GO_OK),
        ("go test ./... | cat", f"{GO_OK}\n\n... [80 lines truncated] ..."),
        ("npx playwright test | tail -1", "  2 passed (1s)"),
        ("./tests/all | head -20", "PASS\nnext case"),
        ("make test | tail", "All checks passed!"),
        ("tsc --noEmit | grep cart", ""),
        ("go build ./... 2>/dev/null | tail", ""),
        ("tsc --noEmit > out.log; true", ""),
        ("timeout 5 tsc --noEmit | tail", ""),
        ("npm run dev &", ""),
    ],
)
def test_no_proof_either_way(command, output):
    assert judge(command, "ok", output) == "unknown"


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("pytest | grep FAILED", "", "unknown"),
        ("pytest | grep -c FAILED", "0", "unknown"),
        ("pytest | tail -1; grep cart a.py", GOOD, "passed"),
        ("grep FAIL test.log", "", "unknown"),
        ("grep cart a.py", "grep: a.py: No such file or directory", "failed"),
        ("tsc && pytest | grep FAILED", TS_ERROR, "failed"),
        ("pytest --cov", GOOD, "failed"),
    ],
)
def test_non_zero_exit(command, output, expected):
    assert judge(command, "error", output) == expected


@pytest.mark.parametrize(
    ("command", "status", "output", "expected"),
    [
        ("npm run build && pytest | tail", "ok", BAD, "passed failed"),
        ("npm run build && npm test", "error", BAD, "passed failed"),
        ("npm run build && npm test", "error", TS_ERROR, "failed not_run"),
        ("npm run build && npm test", "error", "no luck", "unknown unknown"),
        ("npm run build && npm test", "timeout", "", "unknown unknown"),
        ("go build ./... && go test ./... | tail", "ok", "a_test.go:1:2: no", "passed failed"),
        ("pytest && ruff check", "error", f"{GOOD}\nFound 2 errors.", "passed failed"),
        ("mypy . && jest", "error", "sh: 1: jest: not found", "passed failed"),
        ("mise run fmt && mise run lint", "error", "[lint] ERROR task failed", "passed failed"),
        ("ruff check | tail; mypy . | tail", "ok",
         "Found 2 errors.\nSuccess: no issues found in 1 source file", "failed passed"),
        ("pytest a | tail -1; pytest b | tail -1", "ok", f"{GOOD}\n{GOOD}", "passed passed"),
        ("pytest a | tail -1; pytest b | tail -1", "ok", f"{GOOD}\n{BAD}", "unknown unknown"),
        ("python report.py | tail", "ok", "12 rows", "unknown"),
        ("pytest | tail", "interrupted", BAD, "failed"),
        ("cd nowhere && pytest", "error", "bash: cd: nowhere: No such file or directory",
         "not_run"),
    ],
)  # fmt: skip
def test_each_step(command, status, output, expected):
    assert [outcome for _, outcome in judge_steps(command, status, output)] == expected.split()


def test_real_test_runs_get_the_right_outcome(corpus):
    table = benchmark.measure(benchmark.read_runs(corpus / "projects"))
    clear = {(group, label): given for (known, group, label), given in table.items() if known}
    assert len(clear) == 12
    for (group, label), given in clear.items():
        assert given.total() >= 40, (group, label)
        assert given[label] >= 0.97 * given.total(), (group, label, given)
