"""Records that the scripted runs of the real CLI do not show."""

import json
from base64 import b64encode
from datetime import timedelta
from hashlib import sha384
from pathlib import Path

import pytest

from cms import paths
from cms.service.syncing import sync
from cms.store import journal
from tests.support import SHOP, START, cms, column, configure, rows, stored_bytes

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** End Patch"
PATCHED = "Success. Updated the following files:\nM a.py\n"


class Rollout:
    def __init__(self, session="s1", cwd=SHOP, **meta):
        self.path = Path(paths.codex_folder(), "sessions", f"rollout-{session}.jsonl")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.time = START
        self.write("session_meta", {"id": session, "cwd": cwd, "source": "cli"} | meta)

    def write(self, type, payload):
        self.time += timedelta(seconds=1)
        record = {"timestamp": self.time.isoformat(), "type": type, "payload": payload}
        with self.path.open("a") as file:
            print(json.dumps(record), file=file)
        return self

    def event(self, type, **fields):
        return self.write("event_msg", {"type": type} | fields)

    def item(self, type, **fields):
        return self.write("response_item", {"type": type} | fields)

    def prompt(self, text):
        return self.event("user_message", message=text)

    def call(self, name, output, **arguments):
        """Every call has the same id, as with some local model servers."""
        self.item("function_call", name=name, call_id="call_0", arguments=json.dumps(arguments))
        return self.item("function_call_output", call_id="call_0", output=output)

    def script(self, script, *printed):
        texts = ["Script completed\nWall time 0.1 seconds\nOutput:\n", *printed]
        self.item("custom_tool_call", name="exec", call_id="call_0", input=script)
        output = [{"type": "input_text", "text": text} for text in texts]
        return self.item("custom_tool_call_output", call_id="call_0", output=output)


def exited(code, text=""):
    return f"Wall time: 1 seconds\nProcess exited with code {code}\nOutput:\n{text}"


def running(text=""):
    return f"Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n{text}"


def stored(query):
    sync()
    assert journal.read("errors", 0, 2) == []
    return rows(query)


@pytest.mark.parametrize(
    ("output", "status", "code"),
    [
        ("exec command rejected by user", "denied", None),
        ('exec_command failed: CreateProcess { message: "Rejected(\\"no\\")" }', "denied", None),
        ("failed to parse function arguments: missing field", "cancelled", None),
        ("failed in sandbox MacosSeatbelt with execution error: exit code: 1, stdout:", "error", 1),
        ('{"output":"cut \\… here","metadata":{"exit_code":3,"duration_seconds":1}}', "error", 3),
        (exited(0, "Exit code: 1\nWall time: 1 seconds\nOutput:\nrejected by user"), "ok", None),
        ([{"type": "input_text", "text": exited(5)}], "error", 5),
        ({"content": exited(5), "success": False}, "error", 5),
        ("words that a hook put in its place", "pending", None),
    ],
)
def test_how_a_command_ended(output, status, code):
    Rollout().call("exec_command", output, cmd="make")
    assert stored("SELECT status, exit_code FROM runs") == [(status, code)]


def test_counted_ids_do_not_merge_calls():
    for session in ("s1", "s2"):
        rollout = Rollout(session).prompt("go")
        rollout.call("shell", exited(1), command=["pwsh.exe", "-NoProfile", "-Command", "make a"])
        rollout.call("shell", exited(0), command=["git", "-c", "a b"])
    expected = [("git -c 'a b'", "ok")] * 2 + [("make a", "error")] * 2
    assert stored("SELECT command, status FROM runs ORDER BY 1") == expected


def test_only_what_a_person_typed_is_a_prompt():
    memory = "<cms-memory>\n- Run make generate first [ab12]\n</cms-memory>"
    rollout = Rollout().prompt("<environment_context>\n</environment_context>")
    rollout.prompt("# Context from my IDE setup:\n## Open tabs:\n## My request for Codex:\nFix it")
    rollout.item("message", role="developer", content=[{"type": "input_text", "text": memory}])
    rollout.prompt(f"again {memory}").prompt("again")
    rollout.item("message", role="user", content="<user_shell_command><command>ls</command>")
    assert stored("SELECT kind, text FROM observations ORDER BY at") == [
        ("prompt", "Fix it"),
        ("injection", "ab12"),
        ("prompt", "again"),
        ("prompt", "again"),
    ]
    assert rows("SELECT tool, command, detail FROM calls") == [("!", None, "ls")]


def test_titles_plans_answers_and_errands():
    rollout = Rollout().prompt("Plan it").event("thread_name_updated", thread_name="Tax work")
    rollout.event("item_completed", item={"type": "Plan", "text": "1. Round late"})
    rollout.call("request_user_input", json.dumps({"answers": {"store": {"answers": ["SQLite"]}}}))
    Rollout("s2", source={"subagent": {"other": "guardian"}}).event("agent_message", message="low")
    assert stored("SELECT title FROM sessions") == [("Tax work",)]
    texts = column("SELECT text FROM observations ORDER BY at")
    assert texts == ["Plan it", "1. Round late", "store\n→ SQLite"]


def test_a_patch_among_other_steps_is_an_edit_and_a_run():
    command = f"cd web && apply_patch <<'EOF'\n{PATCH}\nEOF\npytest"
    rollout = Rollout().call("exec_command", exited(1, f"{PATCHED}1 failed"), cmd=command)
    rollout.call("exec_command", exited(0), cmd=f"cat > notes <<'EOF'\n{PATCH}\nEOF")
    moving = PATCH.replace("a.py\n", "a.py\n*** Move to: b.py\n")
    moving = moving.replace("*** End", "*** Delete File: c.py\n*** End")
    rollout.call("apply_patch", "patch rejected by user", input=moving)
    assert stored("SELECT action, target, status FROM calls ORDER BY at") == [
        ("edit", "web/a.py", "ok"),
        ("run", "", "error"),
        ("run", "", "ok"),
        ("edit", "b.py", "denied"),
        ("edit", "c.py", "denied"),
    ]


def test_ctrl_c_interrupts_and_what_is_typed_is_not_kept():
    rollout = Rollout().call("exec_command", running("ready\n"), cmd="npm run dev")
    rollout.call("write_stdin", running(), session_id=7, chars="hunter2\n")
    rollout.call("write_stdin", exited(1, "bye"), session_id=7, chars="\x03")
    assert stored("SELECT status, output FROM runs") == [("interrupted", "ready\nbye")]
    assert b"hunter2" not in stored_bytes()


KEY = [b64encode(sha384(bytes([n])).digest()).decode() for n in range(6)]
PEM = "-----BEGIN RSA PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    "stretches",
    [
        [f"token {SECRET[:14]}", SECRET[14:]],
        [f"got {SECRET[:6]}", SECRET[6:18], SECRET[18:30], "", SECRET[30:]],
        [f"got {SECRET[:19]}", f"\x1b[0m{SECRET[19:]}"],
        ["built\n" * 200 + "Authorization: Bearer ", SECRET[4:]],
        ["postgres://shop:a1B2c3D4e5", "F6g7H8i9J0@db/shop"],
        [PEM + "\n".join(KEY[:3]) + "\n", "\n".join(KEY[3:])],
        [PEM + KEY[0][:30], f"{KEY[0][30:]}\n{KEY[1]}\n", f"{KEY[2]}\r\n", "\n".join(KEY[3:])],
        [f"web | {PEM}web | {KEY[0]}\nweb | ", f"{KEY[1]}\nweb | {KEY[2]}"],
    ],
)
def test_a_secret_that_polls_cut_is_not_kept(stretches):
    def assert_none_is_kept():
        found = stored("SELECT output FROM runs")
        kept = stored_bytes().decode("latin-1") + str(found)
        for secret in (SECRET[4:], *KEY):
            assert not any(secret[at : at + 9] in kept for at in range(len(secret) - 8))
        return found[0][0]

    rollout = Rollout().call("exec_command", running(f"begun\n{stretches[0]}"), cmd="./generate")
    for stretch in stretches[1:]:
        assert_none_is_kept()
        rollout.call("write_stdin", running(stretch), session_id=7)
    rollout.call("write_stdin", exited(1, "\nerror: no di"), session_id=7)
    output = assert_none_is_kept()
    assert output.startswith("begun\n") and output.endswith("[REDACTED]\nerror: no di")


def test_a_plain_word_that_polls_cut_is_joined():
    rollout = Rollout().call("exec_command", running("error: no such_configura"), cmd="make")
    rollout.call("write_stdin", exited(1, "tion here"), session_id=7)
    assert stored("SELECT output FROM runs") == [("error: no such_configuration here",)]


def test_a_script_that_prints_its_results():
    def report(**fields):
        return json.dumps({"wall_time_seconds": 1} | fields)

    rollout = Rollout().script(
        """// tools.exec_command({cmd: "quoted"})
        text(await tools.exec_command({cmd: 'echo "a: {b}"\\nmake', workdir: `web`}));
        text(await tools.exec_command({yield_time_ms: 5, "cmd": "make slow"}));""",
        report(exit_code=0, output="built"),
        report(session_id=7, output="one\n"),
    )
    rollout.script("tools.write_stdin({session_id: 7})", report(exit_code=2, output="two"))
    rollout.script('tools.exec_command({cmd: `rm ${x}`}); tools.exec_command({cmd: "rm " + x})')
    assert stored("SELECT command, cwd, status, output FROM runs ORDER BY at") == [
        ('echo "a: {b}"\nmake', f"{SHOP}/web", "ok", "built"),
        ("make slow", SHOP, "error", "one\ntwo"),
    ]


def test_secrets_and_cms_own_words_are_not_kept():
    rollout = Rollout().prompt(f"use {SECRET}").event("agent_message", message=f"using {SECRET}")
    rollout.call("exec_command", exited(0, "Saved: walrus"), cmd="cms remember 'walrus'")
    rollout.call("apply_patch", f"error: {SECRET}", input=PATCH.replace("2", f"'{SECRET}'"))
    rollout.call("exec_command", running(f"got {SECRET}\n"), cmd=f"deploy {SECRET}")
    assert stored("SELECT count(*) FROM calls") == [(3,)]
    assert SECRET.encode() not in stored_bytes()
    assert b"walrus" not in stored_bytes()


def test_the_output_of_cms_typed_into_a_running_shell_is_not_kept():
    rollout = Rollout().call("exec_command", running("$ "), cmd="bash")
    rollout.call("write_stdin", running("a walrus\n"), session_id=7, chars="cms search tusks\n")
    assert stored("SELECT status FROM runs") == [("background",)]
    assert b"walrus" not in stored_bytes()
    rollout.call("write_stdin", exited(1, "another walrus"), session_id=7, chars="exit\n")
    assert stored("SELECT command, status, output FROM runs") == [("bash", "error", "")]
    assert b"walrus" not in stored_bytes()


def test_an_excluded_folder_stays_out_of_another_project_and_of_forks():
    configure('[sync]\nexclude = ["/srv/vault"]')
    rollout = Rollout().call(
        "exec_command", running("walrus"), cmd="cat walrus", workdir="../vault"
    )
    rollout.call("write_stdin", exited(1, "walrus"), session_id=7)
    patch = PATCH.replace("a.py", "/srv/vault/a.py").replace("x = 2", "walrus")
    rollout.call("apply_patch", PATCHED, input=patch)
    fork = Rollout("s2", forked_from_id="s0")
    fork.write("session_meta", {"id": "s0", "cwd": "/srv/vault"}).prompt("walrus")
    assert stored("SELECT count(*) FROM runs") == [(0,)]
    assert b"walrus" not in stored_bytes()


def test_a_forgotten_command_stays_gone_though_it_ends_later_and_its_file_moves():
    rollout = Rollout().prompt("Build it").call("exec_command", running("walrus\n"), cmd="make")
    [(id,)] = stored("SELECT id FROM runs")
    cms("forget", id, "--yes")
    assert b"walrus" not in stored_bytes()
    rollout.call("write_stdin", exited(1, "walrus again"), session_id=7)
    assert stored("SELECT id FROM runs") == []
    rollout.path.rename(rollout.path.with_name("rollout-moved.jsonl"))
    assert stored("SELECT id FROM runs") == []
    assert b"walrus" not in stored_bytes()


def test_fields_of_any_type_stop_nothing():
    rollout = Rollout()
    names = "name call_id arguments action output content message item command changes exit_code"
    for odd in (None, 3, "x", [1, None], {"a": []}):
        fields = dict.fromkeys(names.split(), odd)
        for kind in ("function_call", "local_shell_call", "function_call_output", "message", odd):
            rollout.item(kind, **fields)
        for kind in ("user_message", "item_completed", "exec_command_end", "patch_apply_end"):
            rollout.event(kind, **fields)
        rollout.call("shell", odd, command=odd).call("shell", odd, command=[odd, odd])
        rollout.write("session_meta", odd).write(odd, odd)
    rollout.prompt("still read")
    assert stored("SELECT text FROM observations ORDER BY at")[-1] == ("still read",)
