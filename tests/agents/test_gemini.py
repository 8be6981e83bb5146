import copy
import json
import shutil

import pytest

from cms.service.listing import history
from cms.service.syncing import sync
from cms.store import journal
from cms.sync import ingest
from cms.sync.gemini import agent, chats
from cms.sync.gemini.calls import SHELL
from tests.agents.gemini_chats import Chat, old_output
from tests.support import Transcript, column, contents, learned, rows, stored_bytes

SAID = "SELECT kind, unpacked(text) FROM observations ORDER BY at"
RUNS = "SELECT command, status, exit_code, unpacked(output) FROM runs ORDER BY at"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_a_chat_gives_speech_calls_and_a_title():
    chat = Chat()
    chat.header["summary"] = "Mend the cart"
    chat.say("user", "Fix @cart.py\n--- Content from referenced files ---\nimport os")
    thought = {"subject": "Looking", "description": "The total is off."}
    chat.say("gemini", "I will mend it.", thoughts=[thought])
    edit = {"file_path": "/srv/shop/cart.py", "old_string": "a = 1", "new_string": "a = 2"}
    chat.call("replace", edit)
    chat.run("pytest", "1 failed", 1, dir_path="api")
    chat.say("user", "I ran the following shell command:\n```sh\nls\n```\n\nThis produced…")
    chat.call("ask_user", {"questions": [{"question": "Which?"}]}, '{"answers":{"0":"Both"}}')
    for noise in ("/model pro", "Please continue.", "<session_context>x</session_context>"):
        chat.say("user", [{"text": noise}])
    chat.say("error", "[API Error: quota]")
    chat.say("info", "Request cancelled.")
    chat.save()
    sync()
    assert rows(SAID) == [
        ("prompt", "Fix @cart.py"),
        ("thinking", "Looking\nThe total is off."),
        ("reply", "I will mend it."),
        ("answer", "Which?\n→ Both"),
        ("interruption", ""),
    ]
    assert rows("SELECT tool, action, target, detail FROM calls ORDER BY at")[:3] == [
        ("replace", "edit", "cart.py", "- a = 1\n+ a = 2"),
        (SHELL, "run", "", ""),
        ("!", "other", "", "ls"),
    ]
    assert rows("SELECT cwd, outcome FROM runs") == [("/srv/shop/api", "failed")]
    summary = rows("SELECT client, title, changed FROM sessions")
    assert summary == [("gemini", "Mend the cart", "cart.py")]


def test_each_wording_of_a_result():
    new = "<untrusted_context>\nOutput: {}\nProcess Group PGID: 9\n</untrusted_context>".format
    early = "Command: x\nDirectory: (root)\nStdout: a\nStderr: b\nError: (none)\nExit Code: 3"
    timeout = "Command was automatically cancelled. Below is the output before it was cancelled:\nz"
    hooked = new("no\nExit Code: 2") + "\n\n<hook_context>Try this.</hook_context>"
    cases = [
        ("success", old_output("x", "Exit Code: 5"), ("ok", None, "Exit Code: 5")),
        ("success", old_output("x", "no", 127), ("error", 127, "no")),
        ("success", old_output("x", code="(none)", signal=9), ("error", None, "")),
        ("success", early, ("error", 3, "a\nb")),
        ("success", new("(empty)"), ("ok", None, "")),
        ("success", hooked, ("error", 2, "no")),
        ("success", timeout, ("timeout", None, "z")),
        ("success", "Command moved to background (PID: 4).", ("background", None, "")),
        ("error", "Command rejected", ("cancelled", None, "Command rejected")),
        ("error", "spawn bash ENOENT", ("error", None, "spawn bash ENOENT")),
        ("cancelled", "[Operation Cancelled] Reason: User denied execution.", ("denied", None, "")),
        ("success", "It was built.", ("unreported", None, "It was built.")),
        ("executing", "", ("pending", None, "")),
    ]
    chat = Chat()
    for n, (status, text, _) in enumerate(cases):
        chat.call(SHELL, {"command": f"make {n}"}, text, status)
    chat.save()
    sync()
    assert [run[1:] for run in rows(RUNS)] == [expected for *_, expected in cases]


def test_a_document_torn_anywhere_ends_as_if_read_once(monkeypatch, tmp_path):
    chat = Chat()
    chat.say("user", "Prüfe die 購物車")
    for n in range(3):
        chat.run(f"make step{n}", "réussi", n)
    whole, counts = chat.document().encode(), []
    for end in [*range(0, len(whole), len(whole) // 7), len(whole) - 3, len(whole)]:
        chat.path.write_bytes(whole[:end])
        sync()
        counts.append(len(history()))
    assert counts == sorted(counts) and set(counts) == {0, 1, 2, 3}
    assert column("SELECT skipped_lines FROM indexed_files") == [0]
    assert sync()["files"] == 0
    grown = contents()
    monkeypatch.setenv("CMS_HOME", str(tmp_path / "other"))
    monkeypatch.setattr(ingest, "PARALLEL_FROM_BYTES", 0)
    sync()
    assert contents() == grown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_document_saved_by_an_editor(encoding):
    chat = Chat()
    chat.say("user", "Prüfe HALF")
    text = chat.document().replace("HALF", "\\ud83d")
    chat.path.write_text(text, encoding=encoding, newline="\r\n")
    assert sync()["skipped_lines"] == 0
    assert rows(SAID) == [("prompt", "Prüfe \ufffd")]


def test_lines_that_repeat_rewind_and_restate():
    chat = Chat()
    prompt, run = chat.say("user", [{"text": "Test it"}]), chat.run("pytest", "1 failed", 1)
    chat.save()  # a resumed document is copied into lines, and stays beside them
    waiting = copy.deepcopy(run)
    waiting["toolCalls"][0] |= {"status": "executing", "result": None}
    chat.append(chat.header, prompt, waiting, {"$set": {"lastUpdated": chat.tick()}})
    sync()
    masked = copy.deepcopy(run)
    masked["toolCalls"][0]["result"] = [{"text": "<tool_output_masked>…</tool_output_masked>"}]
    snapshot = chat.say("user", [{"text": "<state_snapshot>Tests fail.</state_snapshot>"}])
    chat.append(run, chat.say("user", run["toolCalls"][0]["result"]), {"$rewindTo": run["id"]})
    chat.append({"$set": {"messages": [snapshot, prompt | {"id": "again"}, masked]}})
    chat.append(chat.say("user", "Test it"), chat.run("pytest", "1 passed"))
    chat.append({"$set": {"summary": "Testing"}})
    sync()
    assert rows(RUNS) == [("pytest", "error", 1, "1 failed"), ("pytest", "ok", None, "1 passed")]
    assert rows(SAID) == [("prompt", "Test it"), ("compaction", ""), ("prompt", "Test it")]
    assert column("SELECT title FROM sessions") == ["Testing"]


def test_a_growing_chat_is_cleaned_from_its_last_message_on(monkeypatch):
    chat, seen = Chat(), []
    first, *_ = [chat.run(f"make {n}", f"made {n}") for n in range(3)]
    chat.save()
    sync()
    monkeypatch.setattr(
        "cms.sync.gemini.reader.clean_output", lambda text, kind: seen.append(text) or text
    )
    chat.run("make 3", "made 3")
    chat.save()
    sync()
    assert seen == ["made 2", "made 3"]
    first["content"] = "A change far up"
    chat.save()
    sync()
    assert len(history()) == 4 and rows(SAID) == [("reply", "A change far up")]


def test_a_result_masked_in_the_document_stays_whole():
    chat = Chat()
    run = chat.run("pytest", "1 failed", 1)
    chat.save()
    sync()
    run["toolCalls"][0]["result"] = [{"text": "<tool_output_masked>…</tool_output_masked>"}]
    chat.save()
    sync()
    assert rows(RUNS) == [("pytest", "error", 1, "1 failed")]


def test_short_ids_do_not_collide_and_a_copied_chat_adds_nothing():
    for chat in (Chat(), Chat()):
        for command in ("make a", "make b"):
            chat.call(SHELL, {"command": command}, id="call_1")
        chat.save()
    shutil.copytree(chat.path.parent, chat.project.with_name(chat.header["projectHash"]) / "chats")
    sync()
    assert sorted(run["command"] for run in history()) == ["make a"] * 2 + ["make b"] * 2
    assert column("SELECT DISTINCT cwd FROM origins") == ["/srv/shop"]


def test_a_subagent_belongs_to_its_session():
    chat, helper = Chat(), Chat()
    chat.say("user", "Look into it")
    helper.path = chat.save().path.parent / chat.session / "abc.json"
    helper.path.parent.mkdir()
    helper.append(helper.header, helper.say("user", "Investigate"), helper.run("make"))
    sync()
    assert [(run["session"], run["agent"]) for run in history()] == [(chat.session, "abc")]
    assert rows(SAID) == [("prompt", "Look into it")]


def test_secrets_and_what_hooks_said_are_not_stored():
    chat = Chat()
    chat.header["summary"] = f"Use {TOKEN}"
    chat.say("user", [{"text": f"Use {TOKEN}"}, {"text": "<hook_context>zebra</hook_context>"}])
    chat.say("gemini", TOKEN, thoughts=[{"subject": TOKEN}])
    chat.run(f"deploy --token {TOKEN}", TOKEN, 1, description=TOKEN)
    chat.call("write_file", {"file_path": ".env", "content": f"KEY={TOKEN}"})
    chat.save()
    sync()
    assert len(history()) == 1
    assert TOKEN.encode() not in stored_bytes() and b"zebra" not in stored_bytes()


def test_odd_files_stop_nothing(monkeypatch):
    chat = Chat()
    odd = [None, 1, "x", [], [[1]], {"a": {}}]
    for value in odd:
        call = dict.fromkeys(("id", "name", "args", "result", "status", "timestamp"), value)
        chat.say("gemini", value, thoughts=value, toolCalls=[call, value])
        chat.messages += [value, {"id": value, "type": value}]
    chat.run("make")
    chat.save()
    for n, text in enumerate([*map(json.dumps, odd), "[" * 100_000, " " * 200_001]):
        chat.path.with_name(f"session-{n}.json").write_text(text)
    (chat.project / "logs.json").write_text("[]")
    monkeypatch.setattr(chats, "MAX_DOCUMENT_BYTES", 200_000)
    (why,) = sync()["unreadable"].values()
    assert "at most" in why
    assert [run["command"] for run in history()] == ["make"]
    assert journal.read("errors", 0, 2) == []


def test_a_fix_is_learned():
    for day in range(2):
        chat = Chat(day=day)
        chat.run("pytest", "ModuleNotFoundError: No module named 'shop'", 1)
        chat.run("uv run pytest", "3 passed in 0.1s")
        chat.save()
    assert any("uv run pytest" in text and status == "active" for text, status in learned("fix"))


def test_a_new_version_reads_only_its_own_agent_again(monkeypatch):
    session = Transcript("s1")
    session.run("make")
    session.save()
    Chat().save()
    assert sync()["files"] == 2
    monkeypatch.setattr(agent, "AGENT", agent.AGENT._replace(version=99))
    assert [sync()["files"], sync()["files"]] == [1, 0]


def test_real_chats(corpus, home):
    shutil.copytree(corpus / "gemini", home / ".gemini")
    assert sync()["skipped_lines"] == 0
    outcomes = dict(rows("SELECT outcome, count(*) FROM runs GROUP BY 1"))
    assert outcomes == {"passed": 85, "failed": 19, "not_run": 5}
    assert column("SELECT count(*) FROM runs WHERE project IS NULL") == [0]
