"""cms-hook, given events in the shapes that Codex CLI 0.177 and Gemini CLI 0.72 send."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cms import paths, settings
from cms.hook import events, wire
from cms.hook.dialects import client_of
from cms.hook.health import MAX_BYTES
from cms.service.code.guarding import add_rules
from cms.service.syncing import sync
from cms.store import journal
from tests.support import (
    ROOT,
    Transcript,
    cms,
    column,
    commit,
    configure,
    proven,
    raw_hook,
    repository,
    sessions,
    wait_for_sync,
)

FILES = {
    "src/pay.py": "RATE = 1\n",
    "src/cart.py": "from src.pay import RATE\n",
    "src/tax.py": "VAT = 1\n",
    "secrets/token.txt": "hunter2 (x)\n",
    ".env": "KEY=sesame\n",
    ".gitignore": ".env\n",
}
OLD, ERROR, FIX = "./convert --old", "error: unknown format", "use `./convert --new`"
ROLLOUT = "rollout-2026-03-02T09-00-00-now.jsonl"
SHELL = "run_shell_command"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    root = commit(repository(tmp_path.resolve() / "shop"), files=FILES)
    monkeypatch.chdir(root)
    yield root
    assert journal.read("errors", 0, 2) == []


def learn_the_fix(shop, count=1):
    for session in sessions(count, cwd=shop):
        session.run(OLD, ERROR, exit=3).run("./convert --new")
    sync()


def send(event):
    printed = raw_hook(json.dumps({"session_id": "now", "cwd": os.getcwd()} | event).encode())
    wait_for_sync()
    return json.loads(printed or "{}")


def told(event):
    answer = send(event).get("hookSpecificOutput")
    assert not answer or answer["hookEventName"] == event["hook_event_name"]
    return answer["additionalContext"] if answer else ""


def codex(name, **fields):
    common = {"transcript_path": str(Path.home() / ROLLOUT), "model": "gpt-5.5"}
    return common | {"hook_event_name": name} | fields


def codex_call(name, tool, command, **fields):
    return codex(name, tool_name=tool, tool_input={"command": command}, tool_use_id="c1", **fields)


def gemini(name, **fields):
    chat = str(Path.home() / "session-2026-03-02T09-00-now.jsonl")
    common = {"transcript_path": chat, "timestamp": "2026-03-02T09:00:00.000Z"}
    return common | {"hook_event_name": name} | fields


def gemini_call(name, tool, result=None, **arguments):
    return gemini(name, tool_name=tool, tool_input=arguments, tool_response=result)


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def test_a_client_is_known_by_its_event():
    assert client_of(codex("SessionStart")) == "codex"
    assert client_of(codex("Stop", transcript_path=None)) == "codex"
    assert client_of(gemini("SessionStart")) == "gemini"
    assert client_of(gemini("BeforeTool", transcript_path="")) == "gemini"
    for path in ("/rollout-x/session-y/3f2a.jsonl", "", 7):
        assert client_of({"transcript_path": path, "model": "m", "timestamp": "t"}) == "claude"


def test_each_gets_the_briefing_and_a_prompts_hints(shop):
    proven("make test", cwd=shop)
    proven("./seed --locale pt", "Seed the product catalogue", cwd=shop, sessions=1)
    sync()
    prompt = "Seed the product catalogue"
    briefing = told(gemini("SessionStart", source="startup"))
    assert "`make test`" in briefing
    escaped = briefing.replace("<", "&lt;").replace(">", "&gt;")
    before = f"<hook_context>{escaped} {prompt}</hook_context>\n\n"
    assert told(gemini("BeforeAgent", prompt=f"{before}Write a poem")) == ""
    assert "./seed" in told(gemini("BeforeAgent", prompt=before + prompt))
    assert told(codex("SessionStart", source="startup", session_id="other")) == briefing
    assert "./seed" in told(codex("UserPromptSubmit", prompt=prompt, session_id="other"))


@pytest.mark.parametrize(("code", "speaks"), [(3, True), (0, False), (None, True)])
def test_codex_gets_a_fix_unless_its_rollout_says_the_command_passed(shop, home, code, speaks):
    learn_the_fix(shop)
    ends = [("c1", code)] * (code is not None) + [("c10", 0)]
    with (home / ROLLOUT).open("w") as file:
        for id, exit in ends:
            item = {"id": id, "aggregated_output": '"exit_code":1', "exit_code": exit}
            print(json.dumps({"payload": {"item": item}}, separators=",:"), file=file)
    assert (FIX in told(codex_call("PostToolUse", "Bash", OLD, tool_response=ERROR))) == speaks


@pytest.mark.parametrize(
    ("report", "speaks"),
    [
        (
            f"<untrusted_context>\nOutput: {ERROR}\nExit Code: 3\n</untrusted_context>",
            True,
        ),
        (f"Command: {OLD}\nOutput: \n{ERROR}\nError: (none)\nExit Code: 3\nSignal: (none)", True),
        (f"Output: {ERROR}\nExit Code: 3\nmore\nProcess Group PGID: 7", False),
        (f"Command was cancelled by user before it could complete.\n{ERROR}\nExit Code: 1", False),
    ],
)
def test_gemini_gets_a_fix_if_the_command_failed(shop, report, speaks):
    learn_the_fix(shop)
    event = gemini_call("AfterTool", SHELL, {"llmContent": report}, command=OLD)
    assert (FIX in told(event)) == speaks


def test_a_dead_end_is_refused_once_in_each_clients_form(shop):
    learn_the_fix(shop, 2)
    configure("[inject]\ndeny_dead_ends = true")
    event = gemini_call("BeforeTool", SHELL, command=OLD)
    assert FIX in send(event)["reason"] and send(event) == {}
    answer = send(codex_call("PreToolUse", "Bash", OLD, session_id="other"))
    assert FIX in answer["hookSpecificOutput"]["permissionDecisionReason"]


def test_notes_come_with_each_file_that_was_edited_or_read(shop):
    cms("remember", "Totals are kept in farthings", "--on", "src/cart.py")
    cms("remember", "Zeppelins are exempt", "--on", "src/tax.py")
    report = "Output:\nSuccess. Updated the following files:\nA src/tax.py\nM src/cart.py\n"
    for event in (
        codex_call("PostToolUse", "apply_patch", patch(), tool_response=report, session_id="a"),
        codex_call("PostToolUse", "Bash", "cd src && cat 'tax.py' cart.py | head", session_id="b"),
    ):
        said = told(event)
        assert "farthings" in said and "Zeppelins" in said
    assert told(codex_call("PostToolUse", "Bash", "echo cat src/tax.py; wc src/cart.py")) == ""
    failed = {"error": {"message": "no match"}}
    assert told(gemini_call("AfterTool", "replace", failed, file_path="src/cart.py")) == ""
    assert "farthings" in told(gemini_call("AfterTool", "replace", {}, file_path="src/cart.py"))
    assert "Zeppelins" in told(gemini_call("AfterTool", "read_file", {}, file_path="src/tax.py"))


def test_only_a_clients_own_instructions_hold_a_line_back(shop):
    proven("make test", cwd=shop)
    sync()
    for name, silent in (("CLAUDE.md", None), ("AGENTS.md", codex), ("GEMINI.md", gemini)):
        (shop / name).write_text("Run `make test`.\n")
        for client in (codex, gemini):
            said = told(client("SessionStart", source="startup", session_id=name + client.__name__))
            assert ("make test" in said) == (client is not silent)
        (shop / name).unlink()


@pytest.fixture
def rules(shop):
    add_rules("protect", ["src/pay.py"], "It is audited.", hops=1)
    add_rules("exclude", ["secrets", ".env"], "It is audited.")


def test_codexs_editor_context_is_no_part_of_the_prompt(rules):
    sync()
    before = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n"
    assert "Protected: src/pay.py" in told(codex("UserPromptSubmit", prompt=f"{before}cms: rates"))


def test_the_guard_follows_every_file_of_a_patch(rules):
    def refused(tool, command):
        answer = send(codex_call("PreToolUse", tool, command)).get("hookSpecificOutput", {})
        assert answer.get("permissionDecision") in ("deny", None)
        return "It is audited." in answer.get("permissionDecisionReason", "")

    for lines in (
        ["*** Add File: a.py", "+a", "*** Update File: src/pay.py", "@@", "-a", "+b"],
        ["  *** Delete File: src/pay.py\r"],
        ["*** Update File: src/pay.py", "*** Move to: b.py"],
        ["*** Update File: src/tax.py", "*** Move to: secrets/tax.py"],
    ):
        assert refused("apply_patch", patch(*lines))
    assert not refused("apply_patch", patch("*** Add File: a.md", "+*** Delete File: src/pay.py"))
    removal = patch("*** Delete File: pay.py")
    assert refused("Bash", f"cd src && apply_patch <<'EOF'\n{removal}\nEOF")
    assert refused("Bash", f"cd src; apply_patch '{removal}'")
    assert not refused("Bash", f"apply_patch '{removal}'")
    assert refused("Bash", "cat .env")
    assert send(codex("PreToolUse", tool_name="view_image", tool_input={"path": "secrets/a.png"}))


@pytest.mark.parametrize(
    ("workdir", "sent_cwd", "is_refused"),
    [
        ("{}/src", ".", True),
        ("src", ".", True),
        ("src", "src", True),  # as newer clients send it
        ("src/..", ".", False),
        (None, ".", False),
        (7, ".", False),
    ],
)
def test_the_guard_finds_codexs_workdir(shop, home, rules, workdir, sent_cwd, is_refused):
    def call(id, folder):
        arguments = json.dumps({"cmd": "rm pay.py", "workdir": folder})
        payload = {"type": "function_call", "arguments": arguments, "call_id": id}
        return {"type": "response_item", "payload": payload}

    records = [
        {"type": "turn_context", "payload": {"cwd": str(shop)}},
        call("c1", workdir.format(shop) if isinstance(workdir, str) else workdir),
        call("c10", "src"),
        {"type": "event_msg", "payload": {"type": "exec_command_begin", "call_id": "c1"}},
    ]
    lines = [json.dumps(record, separators=",:") for record in records]
    (home / ROLLOUT).write_text("\n".join([*lines, '{"call_id":"c1","argum']))
    answer = send(codex_call("PreToolUse", "Bash", "rm pay.py", cwd=str(shop / sent_cwd)))
    assert ("It is audited." in str(answer)) == is_refused


def test_the_guard_judges_the_path_that_gemini_makes_of_it(shop, rules):
    (shop / "@secrets").mkdir()
    assert send(gemini_call("BeforeTool", "read_file", file_path="@secrets/token.txt")) == {}
    (shop / "@secrets").rmdir()
    for tool, arguments, is_refused in (
        ("replace", {"file_path": "pay.py", "old_string": "1"}, True),
        ("replace", {"file_path": "@rc/pay.py", "old_string": "1"}, True),
        ("replace", {"file_path": "token.txt", "old_string": "2"}, True),
        ("replace", {"file_path": "pay.py", "old_string": ""}, False),  # it makes a new file
        ("replace", {"file_path": "ay.py", "old_string": "1"}, False),
        ("write_file", {"file_path": "pay.py"}, False),
        ("write_file", {"file_path": "@/src/pay.py"}, True),
        ("read_file", {"file_path": "@secrets/token.txt"}, True),
        ("read_file", {"file_path": "secret%73/token.txt"}, True),
        ("read_file", {"file_path": "secrets\0/token.txt"}, True),
        ("read_file", {"file_path": "100%ff%00.txt"}, False),
        ("read_file", {"absolute_path": f"{shop}/secrets/token.txt"}, True),
        ("read_many_files", {"paths": ["secrets/token.txt"], "include": ["*.py"]}, True),
        (SHELL, {"command": "cat token.txt", "directory": "secrets"}, True),
    ):
        answer = send(gemini_call("BeforeTool", tool, **arguments))
        assert ("It is audited." in answer.get("reason", "")) == is_refused, arguments
    (shop / "pay.py").write_text("RATE = 1\n")
    assert send(gemini_call("BeforeTool", "replace", file_path="pay.py", old_string="1")) == {}


def test_the_guard_knows_geminis_tools(rules):
    definition = json.loads((ROOT / "hooks" / "gemini.json").read_text())["hooks"]
    for tool, arguments, is_refused in (
        (SHELL, {"command": "rm pay.py", "dir_path": "src"}, True),
        (SHELL, {"command": "rm pay.py"}, False),
        ("replace", {"file_path": "src/pay.py"}, True),
        ("write_file", {"file_path": "src/pay.py"}, True),
        ("read_file", {"file_path": "src/pay.py"}, False),
        ("read_file", {"file_path": ".env"}, True),
        ("read_many_files", {"include": ["src/pay.py", "secrets"]}, True),
        ("read_many_files", {"include": ["**/*.txt"]}, True),
        ("read_many_files", {"include": ["**/*.py", 7]}, False),
        ("list_directory", {"dir_path": "secrets"}, True),
        ("glob", {"pattern": "*", "dir_path": "secrets"}, True),
        ("grep_search", {"pattern": "HUNTER"}, True),
        ("grep_search", {"pattern": "HUNTER", "case_sensitive": True}, False),
        ("grep_search", {"pattern": "hunter", "include_pattern": "*.py"}, False),
        ("grep_search", {"pattern": "2 (x)", "fixed_strings": True}, True),
        ("grep_search", {"pattern": "sesame"}, False),
        ("grep_search", {"pattern": "sesame", "no_ignore": True}, True),
    ):
        assert re.search(definition["BeforeTool"][0]["matcher"], tool)
        answer = send(gemini_call("BeforeTool", tool, **arguments))
        assert answer.get("decision") == ("deny" if is_refused else None), (tool, arguments)
        assert ("It is audited." in answer.get("reason", "")) == is_refused


def test_a_prompt_that_asks_for_memory_has_the_longer_budget(shop, monkeypatch, capfd):
    proven("./seed --locale pt", "Seed the product catalogue", cwd=shop, sessions=1)
    sync()
    monkeypatch.setattr(events, "LATE_BUDGET_MS", 600_000)  # however busy the machine is
    monkeypatch.setenv("CMS_BUDGET_MS", "0")
    for prefix in ("", "cms: "):
        sent = codex("UserPromptSubmit", prompt=f"{prefix}Seed the product catalogue")
        event = wire._text_fields(sent | {"cwd": str(shop)})
        events.handle(event, settings.load(), time.perf_counter())
        assert ("./seed" in capfd.readouterr().out) == bool(prefix)


def test_the_guards_warning_reaches_gemini_with_the_result(rules):
    cms("sync")
    edit = {"command": "sed -i s/a/b/ src/cart.py"}
    assert send(gemini_call("BeforeTool", SHELL, **edit)) == {}
    assert "imports src/pay.py" in told(gemini_call("AfterTool", SHELL, {}, **edit))
    assert told(gemini_call("AfterTool", SHELL, {}, **edit)) == ""


def test_a_compression_that_the_user_asked_for_brings_the_briefing_again(shop):
    proven("make test", cwd=shop)
    sync()
    assert "make test" in told(gemini("SessionStart", source="startup"))
    for trigger in ("auto", "manual"):
        assert send(gemini("PreCompress", trigger=trigger)) == {}
        assert ("make test" in told(gemini("BeforeAgent", prompt="Go on"))) == (trigger == "manual")


@pytest.mark.parametrize(
    ("client", "name"), [(codex, "Stop"), (gemini, "AfterAgent"), (gemini, "SessionEnd")]
)
def test_the_end_of_a_turn_starts_a_sync(shop, client, name):
    Transcript("earlier", shop).prompt("Mend the cart").save()
    assert send(client(name)) == {}
    assert column("SELECT id FROM sessions") == ["earlier"]


def test_another_clients_transcript_gives_no_checkpoint_and_no_notice(shop, home):
    like_claudes = Transcript("now", shop).live().prompt("Mend the shopping cart")
    with (home / ROLLOUT).open("wb") as file:
        file.truncate(2 * MAX_BYTES)
        file.seek(0, os.SEEK_END)
        file.write(b"\n" + like_claudes.lines[0])
    assert send(codex("UserPromptSubmit", prompt="Go on")) == send(codex("PreCompact")) == {}
    assert not list(Path(paths.state("sessions")).glob("*.checkpoint"))


def test_fields_of_the_wrong_type_do_no_harm(rules):
    for junk in (None, 7, ["a"], "\0\ud800"):
        fields = {"tool_input": junk, "tool_response": junk, "tool_use_id": junk}
        assert send(codex("PostToolUse", tool_name="Bash", **fields)) == {}
        assert send(gemini("AfterTool", tool_name=SHELL, **fields)) == {}
        assert send(gemini_call("BeforeTool", SHELL, command="ls", dir_path=junk)) == {}
        assert send(gemini_call("BeforeTool", "read_many_files", include=[junk])) == {}


def test_a_dialect_is_loaded_for_its_own_client_alone(shop):
    script = """import os, sys
before = set(sys.modules)
os._exit = lambda code: print(*set(sys.modules) - before)
from cms.hook.main import main
main()"""
    sync()  # which caches the settings
    for event, dialects in (
        ({"hook_event_name": "PostToolUse"}, set()),
        (codex_call("PostToolUse", "Bash", "ls"), {"cms.hook.codex"}),
        (gemini_call("AfterTool", SHELL, {}, command="ls"), {"cms.hook.gemini"}),
    ):
        command = [sys.executable, "-c", script]
        loaded = set(subprocess.check_output(command, input=json.dumps(event), text=True).split())
        assert loaded & {"cms.hook.codex", "cms.hook.gemini"} == dialects
        assert {name for name in loaded if name.partition(".")[0] != "cms"} <= {"_json", "gc"}
