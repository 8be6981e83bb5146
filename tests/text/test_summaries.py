import pytest

from cms.text import summaries
from cms.text.outcomes import judge
from cms.text.output import excerpt

# A command, then how its output ends when it passes and when it fails.
TOOLS = [
    ("pytest", "===== 3 passed, 1 warning in 0.12s =====", "=== 1 failed, 2 passed in 0.12s ==="),
    ("pytest -q", "3 passed, 1 xfailed in 61.20s (0:01:01)", "2 passed, 1 error in 0.12s"),
    ("pytest -qq", "...      [100%]", "..F    [100%]\nFAILED tests/test_a.py::test_b - assert 0"),
    ("pytest --cov", "3 passed in 1s", "FAIL Required test coverage of 90% not\n3 passed in 1s"),
    ("python -m unittest", "Ran 2 tests in 0.1s\n\nOK", "Ran 2 tests in 0.1s\n\nFAILED (errors=1)"),
    ("python manage.py test", "OK\nDestroying test database", "FAILED (failures=2)\nDestroying"),
    ("tox", "  congratulations :) (2.1 seconds)", "  evaluation failed :( (2.1 seconds)"),
    ("ruff check", "All checks passed!", "Found 2 errors.\n[*] 1 fixable with `--fix`."),
    ("ruff check --fix", "Found 2 errors (2 fixed, 0 remaining).",
     "Found 2 errors (1 fixed, 1 remaining)."),
    ("ruff format --check", "3 files already formatted", "1 file would be reformatted"),
    ("black --check .", "3 files would be left unchanged.", "1 file would be reformatted."),
    ("mypy .", "Success: no issues found in 3 source files",
     "Found 1 error in 1 file (checked 3 source files)"),
    ("pyright", "0 errors, 1 warning, 0 informations", "2 errors, 0 warnings, 0 informations"),
    ("npx jest", "Tests:       1 skipped, 2 passed, 3 total\nTime:        1 s",
     "Test Suites: 1 failed, 1 passed, 2 total\nTests:       2 passed, 2 total"),
    ("npx vitest run", " Test Files  1 passed (1)\n      Tests  2 passed | 1 skipped (3)",
     " Test Files  1 failed (1)\n      Tests  1 failed | 1 passed (2)"),
    ("npx vitest run", "      Tests  2 passed (2)", "      Tests  2 passed (2)\n  Errors  1 error"),
    ("bun test", " 2 pass\n 0 fail\nRan 2 tests across 1 file.", " 1 pass\n 1 fail\nRan 2 tests"),
    ("npx playwright test", "  1 skipped\n  2 passed (1.2s)",
     "  1 failed\n    [webkit] › a.spec.ts:1:8 › pays\n  1 passed (937ms)"),
    ("node --test", "# pass 2\n# fail 0\n# cancelled 0", "# pass 1\n# fail 1\n# cancelled 0"),
    ("node --test", "ℹ pass 2\nℹ fail 0\nℹ cancelled 0", "ℹ pass 1\nℹ fail 0\nℹ cancelled 1"),
    ("npx mocha", "  2 passing (4ms)", "  1 passing (4ms)\n  1 failing\n\n  1) pays:"),
    ("deno test", "ok | 2 passed | 0 failed (4ms)", "FAILED | 1 passed | 1 failed (4ms)"),
    ("npx eslint .", "✖ 2 problems (0 errors, 2 warnings)", "✖ 2 problems (1 error, 1 warning)"),
    ("npx biome check", "Checked 3 files in 9ms. No fixes applied.",
     "Checked 3 files in 9ms. No fixes applied.\nFound 2 errors."),
    ("npx prettier --check .", "All matched files use Prettier code style!",
     "[warn] Code style issues found in the above file."),
    ("npx vite build", "✓ built in 1.20s", "error during build:\nCould not resolve entry"),
    ("npx next build", " ✓ Compiled successfully", " ✓ Compiled successfully\nFailed to compile."),
    ("pnpm build", "✓ built in 1.20s", "\u2009ELIFECYCLE\u2009 Command failed with exit code 2."),
    ("yarn build", "✓ built in 1.20s", "error Command failed with exit code 2."),
    ("npm run build", "✓ built in 1.20s", 'npm error Missing script: "build"'),
    ("turbo build", " Tasks:    2 successful, 2 total", " ERROR  run failed: command  exited (1)"),
    ("go test ./...", "ok  \tshop/a\t0.1s\nok  \tshop/b\t(cached)", "ok  \tshop/b\t0.1s\nFAIL"),
    ("go test -v ./a", "PASS\nok  \tshop/a\t0.1s", "FAIL\tshop/a [build failed]"),
    ("gotestsum", "DONE 9 tests, 1 skipped in 1.2s", "DONE 9 tests, 2 failures in 1.2s"),
    ("golangci-lint run", "0 issues.", "2 issues:\n* errcheck: 2"),
    ("cargo test", "test result: ok. 2 passed; 0 failed; 0 ignored",
     "test result: FAILED. 1 passed; 1 failed; 0 ignored"),
    ("cargo nextest run", "     Summary [   0.1s] 2 tests run: 2 passed, 0 skipped",
     "     Summary [   0.1s] 2 tests run: 1 passed, 1 failed, 0 skipped"),
    ("cargo clippy", "    Finished `dev` profile [unoptimized] target(s) in 1s",
     "error: could not compile `shop` (lib) due to 1 previous error"),
    ("bundle exec rspec", "10 examples, 0 failures, 1 pending", "10 examples, 10 failures"),
    ("bundle exec rspec", "1 example, 0 failures",
     "0 examples, 0 failures, 1 error occurred outside of examples"),
    ("bin/rails test", "2 runs, 4 assertions, 0 failures, 0 errors, 0 skips",
     "2 runs, 4 assertions, 0 failures, 1 errors, 0 skips"),
    ("rubocop", "2 files inspected, no offenses detected", "2 files inspected, 1 offense detected"),
    ("rubocop -a", "2 files inspected, 3 offenses detected, 3 offenses corrected",
     "2 files inspected, 3 offenses detected, 2 offenses corrected"),
    ("mix test", "1 doctest, 10 tests, 0 failures", "1 doctest, 10 tests, 10 failures"),
    ("mix test", "3 tests, 0 failures (2 excluded)", "3 tests, 0 failures, 3 invalid"),
    ("mix test", "Result: 4 passed, 1 excluded", "Result: 3/4 passed\nFailed: 1 test"),
    ("mix compile", "Generated shop app", "== Compilation error in file lib/shop.ex =="),
    ("mix credo", "9 mods/funs, found no issues.", "9 mods/funs, found 2 warnings."),
    ("mvn test", "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS",
     "[ERROR] Tests run: 2, Failures: 0, Errors: 1, Skipped: 0\n[INFO] BUILD SUCCESS"),
    ("mvn package", "[INFO] BUILD SUCCESS", "[INFO] BUILD FAILURE"),
    ("./gradlew test", "BUILD SUCCESSFUL in 3s", "2 tests completed, 1 failed"),
    ("./gradlew assemble", "BUILD SUCCESSFUL in 3s", "BUILD FAILED in 3s"),
    ("ctest", "100% tests passed, 0 tests failed out of 2", "50% tests passed, 1 tests failed out"),
    ("meson test", "Ok:        2   \nFail:      0   ", "Ok:        1   \nFail:      1   "),
    ("cmake -B out", "-- Build files have been written to: /out", "-- Configuring incomplete, err"),
    ("make", "cc -o shop shop.c", "make[1]: *** [Makefile:3: shop] Error 1"),
    ("ninja", "[2/2] Linking C executable shop", "ninja: build stopped: subcommand failed."),
    ("just lint", "looks fine", "error: Recipe `lint` failed on line 3 with exit code 1"),
    ("mise run lint", "looks fine", "[lint] ERROR task failed"),
    ("dotnet test", "Passed!  - Failed:     0, Passed:     2", "Failed!  - Failed:     1, Passed:"),
    ("phpunit", "OK (2 tests, 4 assertions)", "Tests: 2, Assertions: 4, Failures: 1."),
    ("swift test", "\t Executed 2 tests, with 0 failures (0 unexpected)",
     "\t Executed 2 tests, with 1 failure (0 unexpected)"),
    ("./run_tests.sh", "Results: 4 passed, 0 failed", "Results: 3 passed, 1 failed"),
]  # fmt: skip

# Tools that say nothing when they pass, and what they say otherwise.
QUIET_TOOLS = [
    ("npx tsc --noEmit", "src/a.ts(1,5): error TS2322: Type 'string' is wrong."),
    ("npx tsc --noEmit", "app/(shop)/a.tsx(1,5): error TS2322: Type 'string' is wrong."),
    ("npx tsc --pretty", "src/a.ts:1:5 - error TS2322: Type 'string' is wrong."),
    ("npx eslint .", "  3:1  error  'a' is not defined  no-undef"),
    ("flake8", "a.py:1:1: F401 'os' imported but unused"),
    ("go build ./...", "# shop\n./a.go:3:2: undefined: b"),
    ("go vet ./...", "vet: ./a.go:3:2: undefined: b"),
    ("cargo fmt --check", "Diff in /shop/src/lib.rs:3:"),
    ("gcc a.c", "a.c:3:2: error: expected ';' before 'return'"),
    ("gcc a.c", "a.c:(.text+0xa): undefined reference to `f'"),
    ("gcc a.c -lnone", "/usr/bin/ld: cannot find -lnone: No such file or directory"),
    ("javac A.java", "A.java:1: error: incompatible types"),
]
NOISE = "".join(f"step {number} of the work goes by\n" for number in range(300))


@pytest.mark.parametrize(("command", "passing", "failing"), TOOLS)
def test_summary_decides_when_a_pipe_hides_the_exit(command, passing, failing):
    assert judge(f"{command} 2>&1 | tail", "ok", passing) == "passed"
    assert judge(f"{command} 2>&1 | tail", "ok", failing) == "failed"
    assert troubles(passing) == []
    assert troubles(failing)


@pytest.mark.parametrize(("command", "passing", "failing"), TOOLS)
def test_excerpt_keeps_the_verdict(command, passing, failing):
    assert judge(f"{command} | cat", "ok", excerpt(NOISE + passing)) == "passed"
    assert judge(f"{command} | cat", "ok", excerpt(f"{NOISE}{failing}\n{NOISE}")) == "failed"


@pytest.mark.parametrize(("command", "failing"), QUIET_TOOLS)
def test_quiet_tools(command, failing):
    assert judge(f"{command} 2>&1 | head -20", "ok", "") == "passed"
    assert judge(f"{command} 2>&1 | head -20", "ok", failing) == "failed"


@pytest.mark.parametrize(
    "prefix",
    ["12:", "12-", "[test] ", "[0] ", "@shop/web:test: ", "apps/web test: ", "web-1  | ",
     "#9 3.21 ", "7:web:test:unit: "],
)  # fmt: skip
@pytest.mark.parametrize(
    ("line", "signal"),
    [
        ("=== 1 failed, 2 passed in 0.1s ===", "failed"),
        ("      Tests  2 passed (2)", "passed"),
        ("FAIL\tshop/a\t0.1s", "failed"),
        ("10 tests, 0 failures", "passed"),
    ],
)
def test_prefixes_are_skipped(prefix, line, signal):
    assert [found.rule.signal for found in summaries.read(prefix + line)] == [signal]


@pytest.mark.parametrize(
    "line",
    [
        "  ✓ handles error when 3 failed (2 ms)",
        "tests/test_a.py::test_reports_FAILED PASSED [ 50%]",
        "--- PASS: TestFailure (0.00s)",
        "2024-01-01 12:00:00 ERROR could not connect",
        "[main 1a2b3c4] 2 failed, 3 passed in 1s",
        '    assert summary == "1 failed in 0.1s"',
        "    error: null,",
        "except ValueError:",
        "not ok 3 - later # TODO",
        "make: [Makefile:3: clean] Error 1 (ignored)",
        "0 failed",
        "[2/2] [webkit] › a.spec.ts:1:8 › pays\n  2 passed (1s)",
    ],
)
def test_lookalikes_report_no_trouble(line):
    assert troubles(line) == []


def test_findings_span_their_lines():
    text = "one\n  FAIL\ntwo\n3 passed in 1s"
    assert [text[each.start : each.end] for each in summaries.read(text)] == [
        "  FAIL",
        "3 passed in 1s",
    ]


def test_every_row_has_a_known_signal():
    known = summaries.TROUBLE | {"passed", "part", "empty", "idle", "note"}
    assert {rule.signal for rule in summaries.rules()} == known


def troubles(text):
    return [each for each in summaries.read(text) if each.rule.signal in summaries.TROUBLE]
