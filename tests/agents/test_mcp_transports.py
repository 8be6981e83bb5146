"""`cms mcp` as a process: over stdio, over HTTP, and inside the real Claude Code client."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from cms import paths
from cms.errors import CmsError
from cms.service.memory.remembering import remember
from cms.service.serving import loopback
from cms.service.syncing import sync
from tests.agents.mcp_support import connected, shop_in, stdio
from tests.support import SCRIPTS, cms, cms_json, stored_bytes, texts, wait_for_sync
from tests.test_end_to_end import real_client  # noqa: F401

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}}
HELLO["clientInfo"] = {"name": "test", "version": "1"}
INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}


@pytest.fixture(autouse=True)
def no_sync_is_left(home):
    yield
    wait_for_sync()


def test_stdio_shares_the_store_and_serves_the_clients_project(home, tmp_path):
    shop = shop_in(tmp_path)
    with connected(stdio(home, CLAUDE_PROJECT_DIR=str(shop))) as call:
        id = call("remember", kind="decision", content="Prices are in cents", on="cart.py")["id"]
        (seen,) = cms_json("memories", cwd=shop)
        assert (seen["id"], seen["project"], seen["stated_by"]) == (id, str(shop), "agent")
        remember("Coupons never stack", project=str(shop))
        assert call("recall", query="coupons")["hits"][0]["text"] == "Coupons never stack"


def test_stdout_holds_the_protocol_alone_and_the_server_ends_with_stdin(tmp_path):
    pipe, shop = subprocess.PIPE, shop_in(tmp_path)
    checking = {"name": "fact_check", "arguments": {"text": "See cart.py"}}
    with subprocess.Popen([SCRIPTS / "cms", "mcp"], stdin=pipe, stdout=pipe, cwd=shop) as server:

        def ask(*lines):
            server.stdin.write("".join(f"{line}\n" for line in lines).encode())
            server.stdin.flush()
            while "result" not in (reply := json.loads(server.stdout.readline())):
                assert "error" in reply
            return reply["result"]

        assert "not instructions" in ask(json.dumps(INITIALIZE))["instructions"]
        ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
        request = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": checking}
        answer = ask(json.dumps(ready), "not json", json.dumps(request))
        assert json.loads(answer["content"][0]["text"])["verified"] == 1
        assert server.communicate()[0] == b"" and server.returncode == 0


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_ends_it_while_stdin_is_open():
    pipe = subprocess.PIPE
    with subprocess.Popen([SCRIPTS / "cms", "mcp"], stdin=pipe, stdout=pipe, bufsize=0) as server:
        server.stdin.write(json.dumps(INITIALIZE).encode() + b"\n")
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == -signal.SIGINT


def test_http_wants_the_token_and_its_own_host_and_origin(tmp_path):
    command = [SCRIPTS / "cms", "mcp", "--http", "--port", "0", "-p", shop_in(tmp_path)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as server:
        try:
            said = server.stderr.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+/mcp", said)[0]
            token = Path(paths.token("mcp")).read_text().strip()
            assert token not in said and paths.token("mcp") in said
            bearer = {"Authorization": f"Bearer {token}"}

            def status(**headers):
                headers["Accept"] = "application/json, text/event-stream"
                sent = httpx2.post(url, json=INITIALIZE, headers=headers, trust_env=False)
                return sent.status_code

            assert status() == status(Authorization="Bearer wrong") == 401
            assert status(**bearer) == status(**bearer, Origin=url.removesuffix("/mcp")) == 200
            assert status(**bearer, Host="elsewhere.example") == 421
            assert status(**bearer, Origin="http://elsewhere.example") == 403
            oversize = httpx2.post(url, json="x" * (5 << 20), headers=bearer, trust_env=False)
            assert oversize.status_code == 413
            client = httpx2.AsyncClient(headers=bearer, trust_env=False)
            with connected(streamable_http_client(url, http_client=client)) as call:
                held = call("remember", kind="constraint", content="Never round the VAT")
                assert (held["status"], held["scope"]) == ("candidate", "project")
                assert held["id"] in call.raw("recall", query="VAT", type="memory")
        finally:
            server.terminate()
        assert server.communicate()[0] == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_token_is_kept_and_may_be_saved_by_an_editor(encoding):
    token = loopback.read_token("mcp")
    assert len(token) > 40 and loopback.read_token("mcp") == token
    Path(paths.token("mcp")).write_bytes(f"{token}\r\n".encode(encoding))
    assert loopback.read_token("mcp") == token


def test_a_weak_or_readable_token_and_a_taken_port_are_refused():
    loopback.read_token("mcp")
    file = Path(paths.token("mcp"))
    file.write_text("1234\n")
    with pytest.raises(CmsError, match="holds no token"):
        loopback.read_token("mcp")
    if os.name == "posix":
        assert file.stat().st_mode & 0o777 == 0o600
        file.chmod(0o644)
        with pytest.raises(CmsError, match="Other users can read"):
            loopback.read_token("mcp")
    with socket.create_server((loopback.HOST, 0)) as taken, pytest.raises(CmsError, match="--port"):
        loopback.listen(taken.getsockname()[1])
    assert "--port goes with --http" in cms("mcp", "--port", "1", code=2).stderr


def test_other_commands_do_not_load_the_sdk():
    script = "import sys, cms.cli.app as app; app.build_app(); print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_the_real_client_remembers_and_recalls(real_client, home, tmp_path):  # noqa: F811
    client, binary = real_client
    shop = shop_in(tmp_path)
    box = client.Sandbox(binary, home, shop)
    added = box.command("mcp", "add", "--scope", "user", "cms", "--", str(SCRIPTS / "cms"), "mcp")
    assert added.returncode == 0, added.stderr
    known = remember("Invoices are numbered by Quillmaster", project=str(shop))
    turns = [
        client.tool("mcp__cms__remember", kind="decision", content="Prices are kept in cents"),
        client.tool("mcp__cms__recall", query="invoices"),
        client.tool("mcp__cms__show", id="abcdef"),
        client.text("Done."),
    ]
    run = box.run("Go", [client.Turn([turn]) for turn in turns], allowed_tools=["mcp__cms"])
    assert (run.returncode, run.unplayed_turns) == (0, 0)
    assert "shared by every coding agent" in run.seen()
    assert "Quillmaster" not in run.seen(1) and "Quillmaster" in run.seen(2)
    assert "`recall` gives ids" in run.seen(3)
    stated = cms_json("memories", "-k", "decision", cwd=shop)[0]
    assert (stated["project"], stated["stated_by"]) == (str(shop), "agent")

    sync()  # cms does not learn from its own answers, or keep a copy of what is then forgotten
    assert texts("Quillmaster") == [known["text"]]
    cms("forget", known["id"], stated["id"], "--yes", cwd=shop)
    assert b"Quillmaster" not in stored_bytes() and b"kept in cents" not in stored_bytes()
