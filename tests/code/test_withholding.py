"""Every read checks what it is about to say, the hook included."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from cms import paths
from cms.code.index import records
from cms.service.listing import instincts
from cms.service.searching import search
from cms.service.showing import show
from cms.service.syncing import exclusive, sync
from tests.code.conftest import CART
from tests.support import (
    ROOT,
    ask,
    cms_json,
    commit,
    git,
    hook,
    proven,
    raw_hook,
    sessions,
    write,
)

DEPLOY = "deploy it to staging"
RULE = "Always keep `parse_cart` in shop/cart.py pure."


@pytest.fixture
def learned(shop):
    proven("./scripts/deploy.sh", "Deploy to staging", cwd=shop)
    proven("make test", cwd=shop, output="3 passed in 0.1s", sessions=3)
    for session in sessions(cwd=shop):
        session.prompt(RULE)
    sync()
    return shop


def briefing(cwd):
    """From the index as it is: the sync that the event asks for comes afterwards."""
    event = {"hook_event_name": "SessionStart", "cwd": str(cwd)}
    with exclusive():
        printed = raw_hook(json.dumps(event).encode())
    hook("Novel")  # waits for that sync
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


def test_what_holds_is_said(learned):
    text = briefing(learned)
    assert all(part in text for part in (RULE[:-1], "make test", "./scripts/deploy.sh"))
    assert "contradicted" not in text


@pytest.mark.parametrize(
    ("change", "withheld"),
    [
        ({"shop/cart.py": CART.replace("parse_cart", "read_cart")}, "parse_cart"),
        ({"shop/cart.py": None}, "parse_cart"),
        ({"Makefile": "check:\n\tpytest\n"}, "make test"),
        ({"Makefile": None}, "make test"),
        ({"scripts/deploy.sh": None}, "deploy.sh"),
    ],
)
def test_what_is_refuted_is_withheld_at_once_and_comes_back(learned, change, withheld):
    write(learned, change)
    for _ in ("before the index has followed", "and after"):
        text = briefing(learned)
        assert withheld not in text
        assert "1 note is contradicted" in text
    (stale,) = instincts(status="stale")
    assert withheld in stale["text"]
    assert (
        show(stale["id"])["status"]
        == search(withheld, type="instinct").hits[0]["status"]
        == "stale"
    )
    assert cms_json("status")["contradicted_instincts"] == 1
    assert any(stale["reason"] == e["why"] for e in cms_json("context", "--explain")["held_back"])
    git(learned, "restore", ".")
    assert instincts(status="stale") == []
    assert withheld in briefing(learned)


def test_the_hook_tells_a_definition_in_a_changed_file_or_withholds(learned):
    write(learned, {"shop/cart.py": CART.replace("parse_cart(text)", "parse_cart(text, strict)")})
    assert "parse_cart" in briefing(learned)
    write(learned, {"shop/cart.py": "parse_cart = make_parser()\n"})
    text = briefing(learned)
    assert ("parse_cart" in text, "contradicted" in text) == (False, False)
    write(learned, {"shop/cart.py": "import sys\nparse_cart = make_parser()\n"})
    assert "parse_cart" in briefing(learned)  # by the line that the last sync saw
    write(learned, {"shop/cart.py": "# def parse_cart():\nprint(parse_cart(''))\n"})
    assert "parse_cart" not in briefing(learned)


def test_what_has_moved_is_given_with_its_new_place(learned):
    git(learned, "mv", "scripts/deploy.sh", "ship.sh")
    write(learned, {"shop/cart.py": "", "shop/reading.py": "def parse_cart(text): ...\n"})
    assert ask(DEPLOY, cwd=learned) == ""
    sync()
    assert "`./ship.sh`" in ask(DEPLOY, cwd=learned)
    text = briefing(learned)
    assert ("`parse_cart` in shop/reading.py" in text, "shop/cart.py" in text) == (True, False)
    assert any("shop/reading.py" in each["text"] for each in instincts(status="active"))


def test_each_worktree_is_judged_by_its_own_files(learned, tmp_path):
    other = tmp_path / "fix"
    git(learned, "worktree", "add", "-b", "fix", other)
    commit(learned, files={"scripts/deploy.sh": None})
    sync()
    assert ("deploy.sh" in briefing(learned), "deploy.sh" in (text := briefing(other))) == (
        False,
        True,
    )
    assert "parse_cart" in text  # before it had an index of its own
    assert [len(instincts(status="stale", project=str(p))) for p in (learned, other)] == [1, 0]


def test_a_missing_checkout_means_unknown(learned, home, monkeypatch):
    monkeypatch.chdir(home)
    learned.rename(learned.with_name("away"))
    assert "deploy.sh" in ask(DEPLOY, cwd=learned)
    assert {each["verdict"] for each in instincts()} == {"uncheckable"}
    assert instincts(status="stale") == []


def test_the_next_best_command_takes_the_place_of_a_refuted_one(learned):
    proven("pytest -q", cwd=learned, output="3 passed in 0.1s")
    sync()
    write(learned, {"Makefile": ""})
    assert "Test: `pytest -q` (passed in 2" in briefing(learned)


def test_lists_of_files_follow_moves_and_lose_what_is_gone(shop):
    for session in sessions(4, cwd=shop):
        session.prompt("Rework how the checkout adds things up")
        for name in ("cart", "prices"):
            session.edit(f"{shop}/shop/{name}.py")
    for session in sessions(1, cwd=shop, day=9):
        session.prompt("Add an option for trying things out").edit(f"{shop}/shop/cli.py")
    sync()
    git(shop, "mv", "shop/cart.py", "shop/basket.py")
    git(shop, "mv", "shop/prices.py", "shop/rates.py")
    write(shop, {"shop/cli.py": None})
    sync()
    text = briefing(shop)
    assert "shop/basket.py, shop/rates.py" in text
    assert not any(name in text for name in ("cart.py", "prices.py", "cli.py"))
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{shop}/shop/basket.py"}}
    assert "shop/basket.py and shop/rates.py usually" in hook("PostToolUse", cwd=shop, **edit)


def test_checking_loads_no_parser_and_no_re(learned):
    write(learned, {"shop/cart.py": f"import sys\n{CART}", "scripts/deploy.sh": None})
    script = """import os, sys
before = set(sys.modules)
os._exit = lambda code: print(*set(sys.modules) - before, file=sys.stderr)
from cms.hook.main import main
main()"""
    done = subprocess.run(
        [sys.executable, "-S", "-c", script],
        input=json.dumps({"hook_event_name": "SubagentStart", "cwd": str(learned)}),
        capture_output=True,
        text=True,
        env=os.environ | {"CMS_BUDGET_MS": "20000", "PYTHONPATH": str(ROOT)},
    )
    assert "parse_cart" in done.stdout
    assert {"re", "typing", "tree_sitter", "subprocess"}.isdisjoint(done.stderr.split())


def test_no_other_script_is_offered_in_place_of_one_that_is_gone(learned):
    commit(learned, files={"prod/deploy.sh": "./ship --live\n", "docs/Makefile": "test:\n"})
    sync()
    commit(learned, files={"scripts/deploy.sh": None, "Makefile": "lint:\n"})
    sync()
    text = briefing(learned)
    assert ("deploy.sh" in text, "make test" in text, "2 notes are" in text) == (False, False, True)


@pytest.mark.parametrize("rule", ["Always mock `parse_cart`", "Always call `price_of`"])
def test_a_rule_about_a_use_keeps_its_words(shop, rule):
    for session in sessions(cwd=shop):
        session.prompt(f"{rule} in shop/cli.py.")
    sync()
    assert f"{rule} in shop/cli.py" in briefing(shop)


def test_reads_answer_while_the_store_is_locked(learned):
    write(learned, {"scripts/deploy.sh": None})
    with closing(sqlite3.connect(paths.database())) as other:
        other.execute("BEGIN IMMEDIATE")
        assert cms_json("status")["contradicted_instincts"] == 1
        assert cms_json("symbol", "Cart")["definitions"]


def test_a_damaged_index_does_not_silence_the_hook_and_heals(learned):
    path = Path(records.index_path(str(learned)))
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute(
            "SELECT rootpage FROM sqlite_schema WHERE name = 'contents'"
        ).fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    assert "make test" in briefing(learned)
    assert cms_json("symbol", "parse_cart")["definitions"]
