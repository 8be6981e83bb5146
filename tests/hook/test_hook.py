"""The hook as a real process."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from cms import paths
from cms.context import telemetry as telemetry_log
from cms.hook.session import KEPT_FILES, Session
from cms.service.overview import telemetry
from cms.service.previewing import context
from cms.service.syncing import exclusive, sync
from cms.store import journal
from tests.support import (
    SCRIPTS,
    SHOP,
    Transcript,
    ask,
    configure,
    git,
    hook,
    proven,
    raw_hook,
    repository,
)

PROMPT = "run the tests"
EVENT = {"hook_event_name": "UserPromptSubmit", "session_id": "now", "cwd": SHOP, "prompt": PROMPT}
NO_TIME = {"CMS_BUDGET_MS": "0"}


@pytest.fixture(autouse=True)
def history():
    proven("pytest -q", "Run the tests", output="3 passed in 0.1s")
    sync()


def test_it_injects_what_cms_context_shows():
    assert "`pytest -q`" in ask(PROMPT, session_id="a")
    assert ask(PROMPT, session_id="b") == context(PROMPT, project=SHOP)["text"]


def test_nothing_is_said_twice_until_a_compaction():
    assert "pytest -q" in hook("SessionStart", source="startup")
    assert ask(PROMPT) == ""
    assert hook("SessionStart", source="resume") == ""
    assert "pytest -q" in hook("SessionStart", source="compact")


@pytest.mark.parametrize("event", ["Stop", "PreCompact", "SessionEnd", "PostToolUse", "Novel"])
def test_other_events_print_nothing(event):
    assert hook(event, prompt=PROMPT) == ""


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"[]",
        b"null",
        b'{"prompt":',
        b'{"prompt": }',
        b"\xff\0}",
        b"{}",
        b'{"a":' * 99_999 + b"}",
    ],
    ids=range(8),
)
def test_bad_input_is_met_with_silence(data):
    assert raw_hook(data) == b""


def test_fields_may_be_missing_or_of_another_type():
    assert raw_hook(json.dumps(EVENT | {"prompt": ["x"], "cwd": None}).encode()) == b""
    for _ in range(2):  # events without a session id share no state
        assert raw_hook(json.dumps(EVENT | {"session_id": None}).encode())


def test_a_session_id_cannot_lead_out_of_the_data_folder(home):
    assert ask(PROMPT, session_id="../../../escape")
    assert {path.parent.name for path in home.rglob("*escape*")} == {"sessions"}


def test_input_and_output_are_utf8_under_any_code_page():
    proven("make rename", "Đổi tên ✓")
    sync()
    event = json.dumps(EVENT | {"prompt": "Đổi tên ✓ @"}, ensure_ascii=False).replace(
        "@", "\\ud83e"
    )
    printed = raw_hook(event.encode(), PYTHONIOENCODING="cp1252")
    assert "Đổi tên ✓" in json.loads(printed)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(("sent", "budget"), [(json.dumps(EVENT), "20000"), ('{"prompt":', "100")])
def test_it_does_not_wait_for_stdin_to_close(sent, budget):
    environment = os.environ | {"CMS_BUDGET_MS": budget}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [SCRIPTS / "cms-hook"], stdin=pipe, stdout=pipe, env=environment
    ) as child:
        child.stdin.write(sent.encode())
        child.stdin.flush()
        assert child.wait(10) == 0
        assert (b"pytest" in child.stdout.read()) == (budget == "20000")


def test_it_answers_while_the_write_lock_is_held():
    with closing(sqlite3.connect(paths.database(), isolation_level=None)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        writer.execute("DELETE FROM cues")
        assert "pytest -q" in ask(PROMPT)


def test_what_misses_the_budget_comes_with_the_next_tool_call_once():
    assert ask(PROMPT, environment=NO_TIME) == ""
    assert hook("PostToolUse", agent_id="subagent") == ""
    assert hook("PreCompact") == ""
    assert "pytest -q" in hook("PostToolUse")
    assert hook("PostToolUseFailure") == ""
    found = telemetry()
    assert (found["requests"], found["timeouts"], found["delivered_late"]) == (1, 1, 1)


def test_a_late_briefing_comes_with_the_first_prompt():
    assert hook("SessionStart", NO_TIME, source="startup") == ""
    assert "pytest -q" in ask("hello")


@pytest.mark.parametrize("ending", ["Stop", "UserPromptSubmit"])
def test_nothing_is_delivered_after_its_turn(ending):
    ask(PROMPT, environment=NO_TIME)
    assert hook(ending, prompt="hello") == ""
    assert hook("PostToolUse") == ""


def test_a_late_answer_is_checked_again():
    ask(PROMPT, environment=NO_TIME)
    configure(f"[sync]\nexclude = ['{SHOP}']")
    assert hook("PostToolUse") == ""


def test_the_off_switches():
    assert ask(PROMPT, environment={"CMS_DISABLE": "1"}) == ""
    configure("[inject]\nenabled = false")
    assert (ask(PROMPT), hook("SessionStart"), context(PROMPT, project=SHOP)["text"]) == (
        "",
        "",
        "",
    )
    configure("[inject]\nenabled = true")
    assert ask(PROMPT)


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: b"junk" * 999]
)
def test_a_damaged_database_is_silent_and_leaves_its_cause(damage):
    database = Path(paths.database())
    database.write_bytes(damage(database.read_bytes()))
    assert (ask(PROMPT), hook("SessionStart")) == ("", "")
    assert {source for _, source, _ in journal.read("errors", 0, 2)} == {"hook", "sync"}


def test_an_unusable_data_folder_is_silent(home):
    (home / "file").touch()
    for event in ("SessionStart", "UserPromptSubmit", "Stop"):
        payload = json.dumps(EVENT | {"hook_event_name": event}).encode()
        assert raw_hook(payload, CMS_HOME=str(home / "file" / "data")) == b""


def test_a_session_of_hooks_leaves_a_checkout_clean(home, monkeypatch):
    shop = repository(home / "shop")
    (shop / "cms").mkdir()
    (shop / "cms" / "__init__.py").write_text("raise SystemExit('the wrong cms')")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Add a package named like ours")
    proven("make test", cwd=shop)
    monkeypatch.chdir(shop)
    for event in ("SessionStart", "PostToolUse", "PreCompact", "Stop", "SessionEnd"):
        hook(event, cwd=shop)
    assert "make test" in ask("run make test", cwd=shop)
    assert git(shop, "status", "--porcelain", "--ignored") == ""


def test_the_session_folder_serves_when_the_agent_has_wandered_off(home):
    assert ask(PROMPT, cwd="/tmp", environment={"CLAUDE_PROJECT_DIR": SHOP})
    other = repository(home / "other")
    assert ask(PROMPT, cwd=other, session_id="b", environment={"CLAUDE_PROJECT_DIR": SHOP}) == ""


def test_telemetry_counts_requests_hits_and_whole_process_time():
    for prompt in (PROMPT, "hello", "thanks", "bye"):
        ask(prompt)
    hook("PostToolUse")
    found = telemetry()
    assert (found["requests"], found["hit_rate"], found["timeouts"]) == (4, 0.25, 0)
    assert 1 < found["p50_ms"] <= found["p90_ms"] <= found["p99_ms"]
    assert telemetry(project="/srv/other")["requests"] == telemetry(hours=0)["requests"] == 0


def test_logs_and_session_files_stay_under_their_caps():
    for number in range(40_000):
        telemetry_log.record("UserPromptSubmit", 20, 100, False, 1)
        if number < 2 * KEPT_FILES:
            Session(str(number)).add_said(["key"])
    size = os.path.getsize(paths.database())
    for _ in range(100):
        sync()
    state = Path(paths.state())
    assert sum(path.stat().st_size for path in state.glob("*.log*")) < 2.01 * journal.MAX_BYTES
    assert len(list((state / "sessions").iterdir())) == KEPT_FILES
    assert sum(path.stat().st_size for path in state.parent.glob("memory.db*")) == size


@pytest.mark.parametrize(
    ("event", "fields", "speaks"),
    [
        ("UserPromptSubmit", {}, True),
        ("UserPromptSubmit", {"prompt": "the invoice total is wrong"}, True),
        ("SessionStart", {"source": "compact"}, True),
        ("SubagentStart", {}, True),
        ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "ls"}}, False),
        ("PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}, False),
        (
            "PostToolUseFailure",
            {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "no such table"},
            True,
        ),
    ],
)
def test_the_hot_path_imports_next_to_nothing(event, fields, speaks):
    earlier = Transcript().prompt("the invoice total is wrong").edit(f"{SHOP}/sums.py")
    earlier.run("make", "no such table", exit=2).run("./migrate").run("make").save()
    configure("[inject]\ndeny_dead_ends = true")
    sync()  # which caches the settings
    script = """import os, sys
before = set(sys.modules)
os._exit = lambda code: print(*set(sys.modules) - before, file=sys.stderr)
from cms.hook.main import main
main()"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps(EVENT | {"hook_event_name": event} | fields),
        capture_output=True,
        text=True,
        env=os.environ | {"CMS_BUDGET_MS": "20000"},
    )
    hook("Novel")  # waits for the sync
    loaded = set(done.stderr.split())
    assert "cms.hook.events" in loaded
    assert ("cms-memory" in done.stdout) == speaks
    # _sqlite3 itself brings in what it needs of the others, depending on the Python version.
    allowed = {"_json", "_sqlite3", "gc", "fcntl", "msvcrt", "subprocess" * (os.name == "nt")}
    assert {
        name for name in loaded if name.partition(".")[0] != "cms"
    } <= allowed | sqlite_imports()


def sqlite_imports():
    script = "import sys; a = set(sys.modules); import _sqlite3; print(*set(sys.modules) - a)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_a_fork_is_not_told_what_its_parent_was():
    assert (hook("SessionStart", source="fork"), ask(PROMPT)) == ("", "")


def test_it_answers_from_what_is_indexed_while_a_backlog_is_being_read():
    with exclusive():
        with Transcript("backlog").save().path.open("r+b") as file:
            file.truncate(2 << 30)
        assert b"pytest -q" in raw_hook(json.dumps(EVENT).encode())
