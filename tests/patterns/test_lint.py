import pytest

from cms.patterns.lint import MINER
from cms.patterns.miner import Belief
from cms.patterns.session import Run, Session, Touch
from cms.sync.events import judged
from cms.text.lint_findings import lint_findings

ROOT = "/home/ann/shop"
NILERR = "pay/card.go:21:3: error is not nil (line 19) but it returns nil (nilerr)"
CLIPPY = """error: length comparison to zero
 --> src/main.rs:2:12
  |
2 |     v.len() == 0
  |
  = help: for further information visit https://rust-lang.github.io/rust-clippy/master/index.html#len_zero
  = note: `-D clippy::len-zero` implied by `-D warnings`"""


def run(output: str, command: str = "make lint", at: int = 20, cwd: str = ROOT) -> Run:
    outcome, steps = judged(command, "error", output)
    return Run(f"call{at}", at, "", command, "", "error", outcome, steps, output, cwd, ROOT, "main")


def session(*runs: Run, edited: str = "pay/card.go") -> Session:
    return Session(1, 1, False, runs=list(runs), edits=[Touch("edit", 10, "", edited, "")])


def beliefs(*sessions: Session) -> list[Belief]:
    seen = [sighting for each in sessions for sighting in MINER.observe(each)]
    return [
        belief
        for family in sorted({sighting.family for sighting in seen})
        for belief in MINER.conclude([each for each in seen if each.family == family])
    ]


def message_after(*messages: str) -> str:
    (belief,) = beliefs(*(session(run(f"pay/card.go:1:1: {each} (rule)")) for each in messages))
    return belief.text.partition(": ")[2]


@pytest.mark.parametrize(
    ("file", "rule", "output"),
    [
        ("a.go", "errcheck", "a.go:3:1: Bad thing (errcheck)"),
        ("a.go", "errcheck", "[lint] a.go:3:1: Bad thing (errcheck)"),
        ("a.go", "gosec/G304", "a.go:3:1: G304: Bad thing (gosec)"),
        ("a.go", "SA4006", "a.go:3:1: SA4006: Bad thing (staticcheck)"),
        ("a.go", "SA4006", "a.go:3:1: Bad thing (SA4006)"),
        ("/x/a.ts", "@ts/no-any", "/x/a.ts\n  1:5  error  Bad thing     @ts/no-any"),
        ("a.ts", "eqeqeq", "web:lint: a.ts\nweb:lint:   1:5  warning  Bad thing  eqeqeq"),
        ("./a.tsx", "eqeqeq", "./a.tsx\n1:5  Warning: Bad thing  eqeqeq"),
        ("C:\\x\\a.js", "eqeqeq", "C:\\x\\a.js:1:5: Bad thing [Error/eqeqeq]"),
        ("a.js", "eqeqeq", "a.js: line 1, col 5, Warning - Bad thing (eqeqeq)"),
        ("a.js", "style/useConst", "a.js:1:5 lint/style/useConst  FIXABLE  ━━\n\n  ! Bad thing"),
        ("a.js", "no-var", "  ! eslint(no-var): Bad thing\n   ,-[a.js:1:5]"),
        ("a.js", "react/key", "  × eslint-plugin-react(key): Bad thing\n   ╭─[a.js:1:5]"),
        ("a.js", "no-var", "a.js:1:5: Bad thing [Warning/eslint(no-var)]"),
        ("a.js", "no-var", "a.js:1:5: warning eslint(no-var): Bad thing help: Remove it"),
        ("a.py", "F401", "a.py:1:8: F401 [*] Bad thing"),
        ("a.py", "SIM115", "SIM115 Bad thing\n  --> a.py:19:25\n   |"),
        ("a.py", "bare-except", "a.py:6:4: W0702: Bad thing (bare-except)"),
        ("a.py", "no-untyped-def", "a.py:2: error: Bad thing  [no-untyped-def]"),
        ("a.rs", "dead_code", "warning: Bad thing\n --> a.rs:1:4\n  = note: `#[warn(dead_code)]`"),
        ("a.rb", "Style/For", "a.rb:1:1: C: [Correctable] Style/For: Bad thing"),
        ("a.sh", "SC2086", "In a.sh line 2:\ncd $1\n   ^-- SC2086 (info): Bad thing"),
        ("a.sh", "SC2086", "a.sh:2:4: note: Bad thing [SC2086]"),
        ("a.ex", "credo/bad-thing", "┃ [R] → Bad\n┃       thing\n┃       a.ex:1:11 #(Shop)"),
        ("a.exs", "credo/bad-thing", "[R] → a.exs:1:11 Bad thing"),
        ("a.ex", "Design.Tag", "┃ [D] → Bad thing [Credo.Check.Design.Tag]\n┃   a.ex:1 #(Shop)"),
        ("a.md", "MD040", 'a.md:3 error MD040/fenced-code-language Bad thing [Context: "x"]'),
        ("a.md", "MD009", "a.md:3:7 MD009/no-trailing-spaces Bad thing"),
        ("a.css", "block-no-empty", "a.css\n  2:3   ✖  Bad thing   block-no-empty"),
        ("a.css", "block-no-empty", "a.css:2:3: Bad thing (block-no-empty) [error]"),
    ],
)
def test_formats(file: str, rule: str, output: str) -> None:
    assert lint_findings(output) == [(file, rule, "Bad thing")]


@pytest.mark.parametrize(
    "output",
    [
        "a.go:3:1: undefined: errors (typecheck)",
        "a.py:1:6: E999 SyntaxError: invalid syntax",
        "a.py:1:5: invalid-syntax: Expected an identifier",
        "a.py:1:5: E0001: Parsing failed (syntax-error)",
        "/x/a.js\n  1:7  error  Parsing error: Unexpected token =",
        "error[E0425]: cannot find value `x`\n --> a.rs:1:4\n  = note: `#[warn(unused)]`",
        "a.rb:1:1: F: Lint/Syntax: unexpected token",
    ],
)
def test_broken_code_is_no_finding(output: str) -> None:
    assert lint_findings(output) == []


def test_nothing_is_paired_across_a_gap() -> None:
    assert lint_findings("/x/a.ts\n…\n  1:5  error  Bad thing  eqeqeq") == []
    whole = ("src/main.rs", "clippy::len_zero", "length comparison to zero")
    assert lint_findings(CLIPPY) == [whole]
    assert lint_findings(CLIPPY.replace("  |\n", "…\n")) == [(*whole[:2], "")]


@pytest.mark.parametrize("piece", ["a", " ", "(", "a:1:1: ", " (a", " [Error/", "`", "┃ [R] → a\n"])
def test_hostile_output_has_no_findings(piece: str) -> None:
    text = piece * (100_000 // len(piece))
    assert lint_findings(f"a.ex:1:1: {text}\na.go:1:1: {text}") == []


def test_a_rule_of_two_sessions_keeps_firing() -> None:
    (belief,) = beliefs(session(run(NILERR)), session(run(NILERR.replace("19", "70"))))
    assert belief.text == "Go lint rule `nilerr` keeps firing: error is not nil but it returns nil"
    assert (belief.kind, belief.subject, belief.domain) == ("lint", "go nilerr", "code_style")
    assert belief.offer and belief.offer.triggers == ["language:go"]


def test_one_session_is_one_sighting() -> None:
    (belief,) = beliefs(session(run(NILERR), run(NILERR, at=30)))
    assert belief.text.startswith("Go lint rule `nilerr` fired: ")
    assert len(belief.evidence) == 1


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("mise run lint 2>&1 | tail", True),
        ("make check", True),
        ("make ci", True),
        ("git add . && git commit -m x", True),
        ("cat lint.log", False),
        ("grep commit lint.log", False),
        ("gh run view 7 --log-failed", False),
        ("go test ./...", False),
    ],
)
def test_only_runs_that_lint_count(command: str, counts: bool) -> None:
    assert bool(beliefs(session(run(NILERR, command)))) == counts


def test_findings_that_were_there_before_are_no_habit() -> None:
    assert not beliefs(session(run(NILERR), edited="ship/card.go"))
    assert not beliefs(session(run(NILERR, at=5), run(NILERR)))


@pytest.mark.parametrize(
    ("file", "command", "counts"),
    [
        (f"{ROOT}/api/pay/card.go", "make lint", True),
        ("/app/api/pay/card.go", "make lint", True),
        ("pay/card.go", "make lint", True),
        ("card.go", "cd api/pay && golangci-lint run", True),
        ("card.go", "make lint", False),
    ],
)
def test_paths_as_linters_write_them(file: str, command: str, counts: bool) -> None:
    linted = run(NILERR.replace("pay/card.go", file), command)
    assert bool(beliefs(session(linted, edited="api/pay/card.go"))) == counts


@pytest.mark.parametrize(
    ("messages", "usual"),
    [
        (["value of `a.B` is unused", "value of `c` is unused"], "value of … is unused"),
        (["do not call os.Exit here"] * 2, "do not call os.Exit here"),
        (["do not call payCard here"], "do not call … here"),
        (["Do not use bare `except`"], "Do not use bare `except`"),
        (["name has 3 uses, too many"] * 2, "name has … uses, too many"),
        (["make it a constant", "make it a constant", "something else"], "make it a constant"),
        (["it is not wrapped: func a()", "it is not wrapped: func b()"], "it is not wrapped"),
        (["the loop is empty", "prefer a switch here"], ""),
        (["Replace `a` with `b`", "Replace `c` with `d`"], ""),
        (["get the fix from https://example.com/x"] * 2, "get the fix from …"),
    ],
)
def test_the_message_is_what_sessions_share(messages: list[str], usual: str) -> None:
    assert message_after(*messages) == usual


def test_a_long_message_is_cut() -> None:
    message = message_after("keep it short " * 20)
    assert 90 < len(message) <= 110
    assert message.endswith("…")
