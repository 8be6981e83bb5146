"""A session's health, and the checkpoint that outlasts its compaction."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cms import paths
from cms.service.overview import status
from cms.service.syncing import exclusive, sync
from tests.support import SHOP, Transcript, cms, configure, hook, raw_hook, stored_bytes


def fire(event, session, **fields):
    """It does not wait for a sync."""
    payload = {"hook_event_name": event, "session_id": "now", "cwd": SHOP} | fields
    printed = raw_hook(json.dumps({"transcript_path": str(session.path)} | payload).encode())
    return json.loads(printed or "{}")


def notice(session):
    return fire("UserPromptSubmit", session.save(), prompt="go on").get("systemMessage")


def compacted(session, times):
    for _ in range(times):
        session.prompt("This session is being continued", isCompactSummary=True).reply("Done.")
    return session


def restored(session):
    assert fire("PreCompact", session.save()) == {}
    answer = fire("SessionStart", session, source="compact")
    assert not list(Path(paths.state("sessions")).glob("*.checkpoint"))
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def no_sync():
    with exclusive():
        yield
        Path(paths.state("sync.wanted")).unlink(missing_ok=True)


def test_the_user_is_told_once_and_again_when_it_is_twice_as_bad():
    session = compacted(Transcript("now"), 2)
    assert notice(session) is None
    answer = fire("UserPromptSubmit", compacted(session, 1).save(), prompt="go on")
    assert "3 compactions" in answer["systemMessage"] and "cms handoff" in answer["systemMessage"]
    assert answer["hookSpecificOutput"]["additionalContext"] == ""
    assert notice(compacted(session, 2)) is None
    assert "6 compactions" in notice(compacted(session, 1))
    assert notice(session) is None


def test_a_count_that_is_catching_up_tells_once():
    session = Transcript("now")
    for _ in range(5000):
        session.reply("word " * 300)
    assert [bool(notice(session)) for _ in range(6)] == [True] + [False] * 5


@pytest.mark.parametrize(
    "config",
    ["[inject]\nhealth_notice = false", "[inject]\nenabled = false", f"[sync]\nexclude=['{SHOP}']"],
)
def test_the_notice_can_be_silenced(config):
    configure(config)
    assert notice(compacted(Transcript("now"), 4)) is None


def test_status_counts_the_main_conversation():
    session = compacted(Transcript("now", day=1), 3).run("make")
    session.reply('{"isCompactSummary":true}').message("assistant", "aside", isSidechain=True)
    session.record("progress", data={"message": {"message": {"role": "user"}}}).save()
    Transcript("other", "/srv/blog").prompt("hello").save()
    sync()
    latest, other = status()["session_health"]
    assert (latest["messages"], latest["compactions"], latest["verdict"]) == (9, 3, "too long")
    assert (latest["bytes"], other["verdict"]) == (session.path.stat().st_size, "fine")
    assert status(project="/srv/blog")["session_health"] == [other]
    assert "too long: 9 messages" in cms("status").stdout


def test_the_notice_loads_no_library():
    script = """import os, sys
os._exit = lambda code: print(*sys.modules, file=sys.stderr)
from cms.hook.main import main
main()"""
    path = str(compacted(Transcript("now"), 3).save().path)
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "now", "transcript_path": path}
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps(event),
        capture_output=True,
        text=True,
        env=os.environ | {"CMS_BUDGET_MS": "20000"},
    )
    assert "systemMessage" in done.stdout
    assert {"re", "typing", "json"}.isdisjoint(done.stderr.split())


def at_work():
    session = Transcript("now").prompt("Move the coupons into their own service")
    session.edit(f"{SHOP}/coupons.py").edit("/tmp/plan.md")
    todos = {"Split the table": "completed", "Backfill vouchers": "pending"}
    session.call("TodoWrite", todos=[{"content": c, "status": s} for c, s in todos.items()])
    return session.result("ok").run("pytest -q", "1 failed", exit=1).prompt("yes")


def test_a_checkpoint_is_restored_without_a_database(no_sync):
    session = at_work().prompt("Use DB_TOKEN=Fake9pw for the staging database")
    for number, subject in ((1, "Draw the schema"), (2, "Tell the team")):
        session.call("TaskCreate", subject=subject).result(f"Task #{number} created successfully")
    session.call("TaskUpdate", taskId="1", status="completed").result("ok")
    session.call("Edit", file_path=f"{SHOP}/refused.py").result("No", error=True)
    fire("PreCompact", session.save())
    assert b"staging database" in stored_bytes() and b"Fake9pw" not in stored_bytes()
    text = restored(session)
    for part in ("coupons into", "coupons.py", "Backfill vouchers; Tell the team", "`pytest -q`"):
        assert part in text
    for part in ("plan.md", "Split the table", "schema", '"yes"', "refused.py"):
        assert part not in text
    assert not os.path.exists(paths.database())


def test_it_is_merged_with_a_ledger_that_is_behind():
    session = at_work().prompt("Never log card numbers").save()
    sync()
    with exclusive():
        text = restored(session.edit(f"{SHOP}/ledger.py").edit(f"{SHOP}/coupons.py"))
    for part in ("coupons into", "coupons.py", "ledger.py", "card numbers"):
        assert text.count(part) == 1
    assert "Backfill" not in hook("SessionStart", source="compact")


@pytest.mark.parametrize(
    ("runs", "failing"),
    [
        ([("pytest", 1), ("pytest", 0)], ""),
        ([("pytest tests/a.py", 1), ("make test", 0)], ""),
        ([("pytest", 1), ("pytest -k cart", 0), ("ruff check", 0), ("ls gone", 2)], "pytest"),
        ([("pytest 2>&1 | tail", "=== 1 failed, 2 passed in 0.12s ===")], "pytest"),
        ([("pytest", 1), ("pytest 2>&1 | tail", "=== 3 passed in 0.12s ===")], ""),
    ],
)
def test_only_a_command_that_still_fails_is_named(no_sync, runs, failing):
    session = Transcript("now").prompt("mend the cart total")
    for command, end in runs:
        session.run(command, *(("", end) if isinstance(end, int) else (end,)))
    assert restored(session).partition("last run: `")[2].partition("`")[0] == failing


def test_only_the_end_of_a_huge_and_odd_transcript_is_read(no_sync):
    session = Transcript("now").save()
    os.truncate(session.path, 1 << 30)
    session.append(b'\nnull\n{"message":{"role":"user","content":[7,{"type":"tool_use"}]}}\n')
    session.prompt("Đổi tên bảng \ud83e voucher").reply("x" * (3 << 20)).save()
    assert "Đổi tên bảng" in restored(session.append(b'{"message":{"role":"user","con'))


def test_nothing_of_an_excluded_project_is_saved(no_sync):
    configure("[sync]\nexclude = ['/srv/private']")
    session = at_work().prompt("read the payroll tables", cwd="/srv/private").save()
    fire("PreCompact", session, cwd="/srv/private")
    assert b"coupons" not in stored_bytes()
    fire("PreCompact", session)
    assert b"coupons" in stored_bytes() and b"payroll" not in stored_bytes()
    fire("SessionEnd", session)
    assert b"coupons" not in stored_bytes()
