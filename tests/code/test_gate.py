"""`cms fact-check` and `cms check`, as real processes."""

import subprocess

import pytest

from cms.service.syncing import sync
from tests.support import ROOT, SCRIPTS, Transcript, cms, cms_json, git, proven, sessions, write

TRUE, FALSE = "`parse_cart` is defined in shop/cart.py.", "`pack_cart` is defined in shop/cart.py."
MOVED = "`price_of` is defined in shop/cart.py."


def failures(*arguments, **options):
    found = cms_json("check", *arguments, code=1, **options)["findings"]
    return [(each["file"], each["line"]) for each in found if each["fails"]]


def test_a_draft_comes_as_text_in_a_file_or_on_stdin(shop):
    expected = [("@defined-at(pack_cart, shop/cart.py)", "refuted")]
    write(shop, {"draft.md": FALSE})
    piped = subprocess.run(
        [SCRIPTS / "cms", "fact-check"], input=FALSE.encode(), capture_output=True
    )
    assert (piped.returncode, piped.stdout.split()[0]) == (1, b"refuted")
    for arguments in ([FALSE], ["--file", "draft.md"]):
        found = cms_json("fact-check", *arguments, code=1)
        assert [(each["claim"], each["verdict"]) for each in found] == expected


def test_only_a_refuted_claim_fails_a_draft(shop):
    found = cms_json("fact-check", f"{TRUE} {MOVED} Output goes to `build/out.txt`.")
    assert [each["verdict"] for each in found] == ["verified", "moved", "uncheckable"]
    assert cms_json("fact-check", "All is well.") == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"a\0b", "NUL"), (b"a" * (2 << 20), "1 MB")],
    ids=["missing", "binary", "huge"],
)
def test_a_file_that_cannot_be_checked_is_named(shop, content, cause):
    write(shop, {"draft.md": content} if content else {})
    message = cms("fact-check", "--file", "draft.md", code=1).stderr
    assert ("draft.md" in message, cause in message) == (True, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_gate_names_the_file_and_line_with_no_history(shop, encoding):
    write(shop, {"CLAUDE.md": f"# Café\r\n\r\n{TRUE}\r\n\r\n{FALSE}\r\n".encode(encoding)})
    assert cms("check", code=1).stdout.startswith("CLAUDE.md:5: refuted: @defined-at(pack_cart")


def test_it_reads_all_that_agents_are_told(shop, tmp_path):
    told = ["AGENTS.md", "CLAUDE.local.md", "shop/CLAUDE.md", ".claude/rules/cart.md"]
    others = ["README.md", "tests/fixtures/CLAUDE.md"]
    write(shop, dict.fromkeys(told + others, FALSE) | {".gitignore": "CLAUDE.local.md\n"})
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    memory = write(Transcript(cwd=shop).path.parent / "memory", {"MEMORY.md": f"\n{FALSE}"})
    remembered = (str(memory / "MEMORY.md"), 2)
    assert set(failures()) == {*((name, 1) for name in told), remembered}
    assert failures("README.md") == [("README.md", 1)]
    git(shop, "worktree", "add", tmp_path / "fix")
    assert failures(cwd=tmp_path / "fix") == [remembered]


def test_what_has_moved_is_reported_and_fails_only_if_strict(shop):
    assert cms_json("check")["ok"]
    write(shop, {"CLAUDE.md": MOVED})
    assert "shop/prices.py:4" in cms("check").stdout
    assert failures("--strict") == [("CLAUDE.md", 1)]


def test_a_note_of_the_user_fails_it_and_a_mined_command_is_only_reported(shop):
    proven("make lint", cwd=shop)
    for session in sessions(cwd=shop):
        session.prompt("Always keep `price_of` in shop/prices.py pure.")
    sync()
    write(shop, {"Makefile": "test:\n\tpytest\n"})
    assert "refuted: @runnable(make lint" in cms("check").stdout
    write(shop, {"shop/prices.py": ""})
    assert "price_of" in cms("check", code=1).stdout


def test_the_pre_commit_hook_runs_the_gate(shop):
    lines = (ROOT / ".pre-commit-hooks.yaml").read_text("utf-8").splitlines()
    program, *arguments = next(line for line in lines if "entry:" in line).split()[1:]
    write(shop, {"CLAUDE.md": FALSE})
    assert program == "cms"
    assert "CLAUDE.md:1" in cms(*arguments, code=1).stdout
