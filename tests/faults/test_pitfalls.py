"""Faults that memory tools are known for, each followed through from the input to what is said."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from cms import paths
from cms.api import Client
from cms.service.listing import instincts
from cms.service.searching import search
from cms.service.showing import show
from cms.service.syncing import sync
from tests.support import (
    SHOP,
    Transcript,
    ask,
    cms_json,
    column,
    commit,
    configure,
    failure,
    git,
    hook,
    learned,
    proven,
    raw_hook,
    repository,
    rows,
    sessions,
    texts,
    wait_for_sync,
)

PASSED = "3 passed in 0.1s"
MISSING = "ModuleNotFoundError: No module named 'tomlkit'"


def test_three_hundred_matching_memories_are_cut_to_whole_lines_under_the_clients_limit():
    configure("[inject]\nmax_chars = 10000")
    Transcript().prompt("hello").save()
    sync()
    client = Client(SHOP, agent=None)
    for number in range(300):
        words = " ".join(f"🧩w{number}x{n}" for n in range(12))
        client.remember(f"Invoice rounding: {words} ends here", kind="constraint")
    for text in (ask("cms: invoice rounding"), hook("SessionStart", session_id="next")):
        lines = [line for line in text.splitlines() if "Invoice rounding" in line]
        assert 0 < len(lines) < 300 and all("ends here" in line for line in lines)
        assert len(text.encode("utf-16-le")) // 2 <= 10_000


def test_with_injection_off_no_event_speaks_and_search_still_answers():
    for session in sessions():
        session.run("pytest", MISSING, exit=1).run("pip install tomlkit")
        session.run("pytest", PASSED, description="Run the tests")
    sync()

    def answers(round):
        return [
            hook("SessionStart", source="startup", session_id=f"a{round}"),
            hook("SubagentStart", agent_id="x", session_id=f"b{round}"),
            ask("run the tests", session_id=f"c{round}"),
            failure("pytest", MISSING, session_id=f"d{round}"),
        ]

    assert all(answers("on"))
    configure("[inject]\nenabled = false")
    assert not any(answers("off"))
    assert cms_json("search", "pytest", "-t", "command")[0]["text"] == "pytest"


def test_a_sync_keeps_none_of_the_hooks_pipes_open():
    """The sync is made to wait at a database that is locked, and the hook's pipes still close."""
    sync()
    Transcript().prompt("zebra").save()
    with closing(sqlite3.connect(paths.database(), isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        raw_hook(json.dumps({"hook_event_name": "Stop"}).encode())  # reads them to their end
        assert column("SELECT count(*) FROM observations") == [0]
    wait_for_sync()
    assert texts("zebra") == ["zebra"]


def test_eight_processes_state_a_hundred_memories_each():
    script = """import sys
from cms.api import Client
client = Client(agent=None)
for n in range(100):
    client.remember(f"w{sys.argv[1]}n{n} x{sys.argv[1]}y{n} z{n}q{sys.argv[1]}")"""
    writers = [
        subprocess.Popen([sys.executable, "-c", script, str(n)], stderr=subprocess.PIPE)
        for n in range(8)
    ]
    assert [writer.communicate()[1] for writer in writers] == [b""] * 8
    assert column("SELECT count(DISTINCT text) FROM memories") == [800]


def test_half_a_surrogate_pair_in_a_prompt_is_stored_as_a_replacement_character():
    sync()
    ask("mend the cart \ud83e and \udce9 total", environment={"CMS_BUDGET_MS": "0"})
    (kept,) = Path(paths.state("sessions")).glob("*.prompt")
    assert kept.read_text("utf-8") == "mend the cart \ufffd and \ufffd total"


def test_two_repositories_of_one_name_are_told_only_their_own(home):
    commands = {"client": "pytest -q", "hobby": "cargo test"}
    for owner, command in commands.items():
        proven(command, "Run the tests", cwd=repository(home / owner / "api"))
    sync()
    for owner, command in commands.items():
        told = ask("run the tests", cwd=home / owner / "api", session_id=owner)
        assert [each for each in commands.values() if each in told] == [command]


def test_a_lesson_about_an_unmerged_script_waits_for_its_branch(home):
    shop = commit(repository(home / "shop"), files={"scripts/lint.sh": "ruff check\n"})
    git(shop, "switch", "-c", "seeding")
    commit(shop, files={"scripts/seed.sh": "psql < seed.sql\n"})
    for day in range(2):
        session = Transcript(f"s{day}", shop, "seeding", day)
        session.run("./scripts/seed.sh", description="Seed the database").save()
    sync()
    (lesson,) = instincts()
    for number, branch in enumerate(["main", "seeding", "main"]):
        git(shop, "switch", branch)
        for when in ("before a sync", "after it"):
            told = ask("seed the database", cwd=shop, session_id=f"{number} {when}")
            assert ("seed.sh" in told) == (branch == "seeding")
            sync()
        assert column("SELECT id FROM instincts") == [lesson["id"]]


def test_a_search_for_the_missing_name_is_no_fix_for_an_import_error():
    for session in sessions(3):
        session.run("pytest", MISSING, exit=1).run("grep -rn tomlkit .", "app.py:1:import tomlkit")
        session.call("Grep", pattern="tomlkit").result("app.py").run("pytest", PASSED)
    assert not any("grep" in text.lower() for text, _ in learned("fix"))
    assert instincts("error_fix") == []
    assert "grep" not in failure("pytest", MISSING).lower()


def test_a_memory_that_is_shown_a_hundred_times_gains_nothing():
    Transcript().prompt("hello").save()
    sync()
    client = Client(SHOP, agent=None)
    shown = client.remember("Invoices are rounded half up")
    client.remember("Invoices are mailed on Mondays")

    def standing():
        (stored,) = rows("SELECT * FROM memories WHERE id = ?", shown.id)
        return stored, [hit["id"] for hit in search("invoices").hits]

    before = standing()
    assert "half up" in ask("how are invoices rounded?", session_id="idle0")
    log = Path(paths.state("offers.log"))
    offer = log.read_text("utf-8")
    log.write_text("".join(offer.replace("idle0", f"idle{n}") for n in range(100)), "utf-8")
    for number in range(100):
        Transcript(f"idle{number}").live().run("ls").save()
    sync()
    assert show(shown.id)["offered"] == 100
    assert standing() == before
