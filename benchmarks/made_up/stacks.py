"""What the code, the commands and their output look like in three ecosystems."""

from typing import NamedTuple


class Stack(NamedTuple):
    """The texts are templates. `a`, `b` and `c` are identifiers, and `n` is a number."""

    suffix: str
    code: tuple[str, ...]
    test: str
    one_test: str
    passed: str
    failed: str
    errors: tuple[str, ...]
    lint: str
    findings: tuple[str, ...]
    build: str
    wrong_command: str
    complaint: str  # about the wrong command
    correction: str


PYTHON = Stack(
    suffix="py",
    code=(
        "def {a}({b}, {c}=None):",
        "    {a} = {b}.{c}({n})",
        "    if {a} is None:",
        "        return {a}[{b}]",
        "    for {a} in self.{b}:",
        "",
    ),
    test="uv run pytest",
    one_test="uv run pytest tests/test_{stem}.py -k {a}",
    passed="collected {n} items\n\ntests/test_{stem}.py ....\n\n===== {n} passed in 1.{n}s =====",
    failed="===== FAILURES =====\n_____ test_{a} _____\n{code}\nE   {error}\n\n{path}:{n}: in {b}\n"
    "FAILED tests/test_{stem}.py::test_{a} - {error}\n===== 1 failed, {n} passed in 2.{n}s =====",
    errors=(
        "AssertionError: assert {b} == {n}",
        "KeyError: '{b}'",
        "TypeError: {b}() got an unexpected keyword argument '{c}'",
        "ModuleNotFoundError: No module named '{b}'",
    ),
    lint="uv run ruff check .",
    findings=(
        "{path}:{n}:1: F401 `{a}` imported but unused\nFound 1 error.",
        "{path}:{n}:5: F841 Local variable `{a}` is assigned to but never used\nFound 1 error.",
    ),
    build="uv build",
    wrong_command="pytest",
    complaint="bash: pytest: command not found",
    correction="No, use uv, not pip.",
)
TYPESCRIPT = Stack(
    suffix="ts",
    code=(
        "export function {a}({b}: string) {{",
        "  const {a} = await {b}.{c}({n});",
        "  if (!{a}) return {b};",
        "  {a}.push({{ {b}, {c} }});",
        "}}",
        "",
    ),
    test="pnpm test",
    one_test="pnpm exec vitest run src/{stem}.test.ts -t {a}",
    passed=" ✓ src/{stem}.test.ts ({n} tests)\n\n Test Files  1 passed (1)\n"
    "      Tests  {n} passed ({n})\n   Duration  {n}ms",
    failed=" FAIL  src/{stem}.test.ts > {a}\n{error}\n ❯ {path}:{n}:7\n{code}\n\n"
    " Test Files  1 failed (1)\n      Tests  1 failed | {n} passed\n   Duration  {n}ms",
    errors=(
        "AssertionError: expected {b} to be {n}",
        "TypeError: Cannot read properties of undefined (reading '{b}')",
        "ReferenceError: {b} is not defined",
    ),
    lint="pnpm exec eslint .",
    findings=(
        "{path}\n  {n}:7  error  '{a}' is never reassigned  prefer-const\n\n"
        "✖ 1 problem (1 error, 0 warnings)",
    ),
    build="pnpm run build",
    wrong_command="npm test",
    complaint='npm error Missing script: "test"',
    correction="No, use pnpm, not npm.",
)
GO = Stack(
    suffix="go",
    code=(
        "func {a}({b} string) error {{",
        "\t{a}, err := {b}.{c}({n})",
        '\t\treturn fmt.Errorf("{a}: %w", err)',
        "\tfor _, {a} := range {b} {{",
        "}}",
        "",
    ),
    test="go test ./...",
    one_test="go test ./{folder}/... -run Test_{a}",
    passed="ok  \texample.com/app/{folder}\t0.{n}s\nok  \texample.com/app/{stem}\t(cached)",
    failed="--- FAIL: Test_{a} (0.0{n}s)\n    {stem}_test.go:{n}: {error}\n{code}\nFAIL\n"
    "FAIL\texample.com/app/{folder}\t0.{n}s",
    errors=("{b}() = {n}, want {c}", "unexpected error: {b} not found", "timeout in {b}"),
    lint="golangci-lint run",
    findings=(
        "{path}:{n}:9: Error return value of `{a}` is not checked (errcheck)",
        "{path}:{n}:2: ineffectual assignment to {a} (ineffassign)",
    ),
    build="go build ./...",
    wrong_command="make test",
    complaint="make: *** No rule to make target 'test'.  Stop.",
    correction="Never edit the generated files.",
)
STACKS = (GO, PYTHON, TYPESCRIPT)
