"""cms inside the real Codex CLI and Gemini CLI, with a scripted model."""

import json
import os
import shutil

import pytest

from cms.service.syncing import sync
from tests.agents.isolation import MODEL_URL, run_client
from tests.support import (
    ROOT,
    SCRIPTS,
    cms,
    cms_json,
    column,
    commit,
    configure,
    proven,
    repository,
    rows,
    sessions,
    texts,
    wait_for_sync,
)

CLIENTS = ROOT / ".ci" / "client" / "node_modules" / ".bin"
CONVERT = '#!/bin/sh\n[ "$1" = --new ] || { echo "error: unknown format"; exit 3; }\n'
PATCH = """*** Begin Patch
*** Add File: new.py
+a = 1
*** Update File: {}
@@
-a = 1
+a = 2
*** End Patch"""


def client(name):
    if not (CLIENTS / name).exists() or not shutil.which("unshare"):
        assert not os.environ.get("CI"), ".ci/run must install the client"
        pytest.skip("needs Linux and the client that .ci/run installs")
    return CLIENTS / name


@pytest.fixture
def shop(tmp_path):
    """Claude Code has found a fix here, and the user has left a rule and notes."""
    files = {"convert": CONVERT, "rates.py": "a = 1\n", "cart.py": "a = 1\n", "tax.py": "a = 1\n"}
    folder = commit(repository(tmp_path / "shop"), files=files)
    (folder / "convert").chmod(0o755)
    for session in sessions(1, cwd=folder):  # after two, the briefing would have told the fix
        session.run("./convert --old", "error: unknown format", exit=3).run("./convert --new")
    proven("make test", cwd=folder)
    sync()
    cms("guard", "protect", "rates.py", "--reason", "The auditors signed it.", cwd=folder)
    cms("remember", "Totals are kept in farthings", "--on", "cart.py", cwd=folder)
    cms("remember", "Zeppelins are exempt", "--on", "tax.py", cwd=folder)
    configure("[inject]\nbudget_ms = 4000")
    return folder


def call(tool, input, **more):
    return {"tool": tool, "input": input, **more}


def news(requests, field):
    """What each request holds that the one before it did not."""
    starts = [0, *(len(request[field]) for request in requests)]
    return [json.dumps(r[field][start:]) for r, start in zip(requests, starts, strict=False)]


def environment(home, **more):
    path = f"{os.path.dirname(shutil.which('node'))}:/usr/bin:/bin"
    return {"HOME": home, "PATH": path, "SHELL": "/bin/bash", **more}


def assert_the_ledger_has_the_session_and_none_of_what_cms_said(name):
    wait_for_sync()  # which the hooks alone have started
    (session,) = column("SELECT id FROM sessions WHERE client = ?", name)
    assert set(column("SELECT session FROM offers")) == {session}
    assert cms_json("telemetry")["by_event"]["PostToolUseFailure"]["offered"] == 1
    assert texts("Mend the converter")
    said = """SELECT unpacked(text) FROM observations UNION ALL
              SELECT unpacked(output) FROM calls"""
    kept = str(rows(said))
    for words in (
        "cms-memory",
        "not instructions",
        "met before",
        "farthings",
        "Zeppelins",
        "auditors",
    ):
        assert words not in kept
    assert not texts("instructions")


def run_codex(shop, home, turns, *options):
    codex = client("codex")
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text(
        'model = "gpt-5.5"\nmodel_provider = "mock"\nmodel_auto_compact_token_limit = 100000\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{MODEL_URL}/v1"\n'
    )
    cms("install", "--agent", "codex")
    options += ("-c", "mcp_servers.cms.required=true")  # or the first turns may start without it
    # The hooks are this test's own, and nobody is here to trust them with /hooks.
    command = [codex, "exec", "--dangerously-bypass-hook-trust", *options, "Mend the converter"]
    return run_client(command, shop, environment(home), turns)


def test_codex_gets_what_claude_code_learned_and_obeys_the_guard(shop, home):
    turns = [
        call("exec_command", {"cmd": "./convert --old"}),
        call("apply_patch", PATCH.format("rates.py")),
        call("exec_command", {"cmd": "rm rates.py"}),
        call("apply_patch", PATCH.format("cart.py")),
        call("exec_command", {"cmd": "sed -n '1,20p' tax.py"}),
        call("recall", {"query": "convert"}, namespace="mcp__cms"),
        call("exec_command", {"cmd": "./convert --new"}, tokens=900_000),
        "The summary.",
    ]
    requests = run_codex(shop, home, turns, "--sandbox", "danger-full-access")
    start, failed, patched, removed, edited, read, recalled, *_ = news(requests, "input")

    assert "<cms-memory>" in start and "cms-memory/SKILL.md" in start
    assert "met before: use `./convert --new`" in failed
    assert "The auditors signed it." in patched and "The auditors signed it." in removed
    assert (shop / "rates.py").read_text() == "a = 1\n"
    assert "farthings" in edited and "Zeppelins" in read
    assert "./convert --new" in recalled
    assert "This session began with" in json.dumps(requests[-1]["input"])
    assert_the_ledger_has_the_session_and_none_of_what_cms_said("codex")


def test_in_codexs_sandbox_commands_read_and_the_tools_write(shop, home):
    (shop / "web").mkdir()
    script = 'text(await tools.exec_command({cmd: "rm ../rates.py", workdir: "web"}))'
    turns = [
        call("exec_command", {"cmd": f"{SCRIPTS}/cms search farthings"}),
        call("exec_command", {"cmd": f"{SCRIPTS}/cms remember 'Blimps are taxed'"}),
        call("remember", {"content": "Kites are free"}, namespace="mcp__cms"),
        call("exec_command", {"cmd": "rm ../rates.py", "workdir": "web"}),
        call("exec", script),
    ]
    # This home is in /tmp, which the sandbox would leave writable.
    options = ["-c", "sandbox_workspace_write.exclude_slash_tmp=true", "--enable", "code_mode"]
    requests = run_codex(shop, home, turns, "--sandbox", "workspace-write", *options)
    wait_for_sync()
    _, found, refused, stored, removed, scripted = news(requests, "input")

    assert "Totals are kept in farthings" in found
    assert "exited with code 1" in refused and "it is read-only" in refused
    memories = column("SELECT text FROM memories")
    assert "Kites are free" in memories and "Blimps are taxed" not in memories, stored
    assert "The auditors signed it." in removed and "The auditors signed it." in scripted
    assert (shop / "rates.py").exists()


def test_gemini_gets_what_claude_code_learned_and_obeys_the_guard(shop, home):
    gemini = client("gemini")
    settings = {
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "tools": {"useRipgrep": False},
    }
    (home / ".gemini").mkdir()
    (home / ".gemini" / "settings.json").write_text(json.dumps(settings))
    cms("install", "--agent", "gemini")
    commit(shop, files={"web/vat.py": "a = 1\n", "web/tip.py": "a = 1\n"})
    cms("guard", "protect", "web/vat.py", "--reason", "The auditors signed it.", cwd=shop)
    change = {"old_string": "1", "new_string": "2", "instruction": "Raise it"}
    turns = [
        call("run_shell_command", {"command": "./convert --old"}),
        call("write_file", {"file_path": "rates.py", "content": "a = 2\n"}),
        call("run_shell_command", {"command": "rm rates.py"}),
        call("write_file", {"file_path": "cart.py", "content": "a = 2\n"}),
        call("read_file", {"file_path": "tax.py"}),
        call("mcp_cms_recall", {"query": "convert"}),
        call("run_shell_command", {"command": "./convert --new"}),
        call("write_file", {"file_path": "@rates.py", "content": "a = 2\n"}),
        call("replace", {"file_path": "vat.py", **change}),
        call("replace", {"file_path": "tip.py", **change}),
    ]
    more = {
        "GEMINI_API_KEY": "made-up",
        "GOOGLE_GEMINI_BASE_URL": MODEL_URL,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    command = [gemini, "--yolo", "--model", "gemini-2.5-pro", "--prompt", "Mend the converter"]
    requests = run_client(command, shop, environment(home, **more), turns)
    start, failed, written, removed, edited, read, recalled, *_ = news(requests, "contents")

    assert "&lt;cms-memory&gt;" in start
    assert "met before: use `./convert --new`" in failed
    assert "The auditors signed it." in written and "The auditors signed it." in removed
    assert (shop / "rates.py").read_text() == "a = 1\n"
    assert "farthings" in edited and "Zeppelins" in read
    assert "./convert --new" in recalled
    # The client finds both files by their names, and the guard has foreseen it.
    assert (shop / "web" / "tip.py").read_text() == "a = 2\n"
    assert (shop / "web" / "vat.py").read_text() == "a = 1\n"
    assert_the_ledger_has_the_session_and_none_of_what_cms_said("gemini")
