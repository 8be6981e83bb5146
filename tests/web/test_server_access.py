"""Only its owner gets in; how the server starts and ends."""

import os
import re
import signal
import socket
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cms import paths
from cms.service.serving import loopback
from cms.store import lock
from tests.support import cms


def test_only_the_owner_gets_in(serve):
    server = serve()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32,}", server.url)
    assert Path(paths.token("ui")).read_text().strip() == server.token

    document = server.request("GET", "/openapi.json", headers={}).json()
    routes = [(m.upper(), path) for path, methods in document["paths"].items() for m in methods]
    assert ("GET", "/v1/events") in routes and document["security"] == [{"token": []}]
    for method, path in routes:
        for headers in ({}, {"Authorization": f"Bearer {server.token[:-1]}"}):
            answer = server.request(method, f"{path}?token={server.token}", headers=headers)
            assert answer.status == 401, path

    def status(**headers):
        sent = {name.replace("_", "-"): value for name, value in headers.items()}
        return server.request("GET", "/v1/status", headers=sent).status

    assert "Set-Cookie" not in server.request("GET", "/?token=wrong", headers={}).headers
    given = server.request("GET", f"/?token={server.token}", headers={}).headers["Set-Cookie"]
    assert "httponly" in given.lower() and "samesite=strict" in given.lower()
    cookie, bearer = given.partition(";")[0], f"Bearer {server.token}"
    assert server.token not in cookie
    assert status(Cookie=cookie) == status(Cookie=cookie, Sec_Fetch_Site="same-origin") == 200
    assert status(Cookie=cookie[:-1]) == status(Cookie=cookie, Sec_Fetch_Site="same-site") == 401

    port = server.host.rpartition(":")[2]
    assert status(Authorization=bearer, Host=f"localhost:{port}") == 200
    assert status(Authorization=bearer, Origin=f"http://{server.host}") == 200
    for host in (f"shop.example:{port}", "127.0.0.1:1", f"{server.host}.shop.example"):
        assert status(Authorization=bearer, Host=host) == 403
        assert status(Authorization=bearer, Origin=f"http://{host}") == 403
        assert server.request("GET", "/", headers={"Host": host}).status == 403
    assert status(Authorization=bearer, Origin="null") == 403

    for path in ("/", "/docs", "/v1/status", "/v1/nothing", "/static/js/main.js"):
        policy = server.request("GET", path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
    assert server.request("GET", "/v1/status").headers["Cache-Control"] == "no-store"

    script = server.request("GET", "/static/js/main.js", headers={}).headers
    assert (script.get_content_type(), script["Cache-Control"]) == ("text/javascript", "no-cache")
    kept = {"If-None-Match": script["ETag"]}
    assert server.request("GET", "/static/js/main.js", headers=kept).status == 304
    assert server.request("GET", "/static/js/sidebar.js", headers=kept).status == 200


def test_the_docs_work_without_a_network(serve, page):
    server = serve()
    server.open(page).goto(f"http://{server.host}/docs")
    page.get_by_text("/v1/memory/remember").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"stated_by": "user"')


def test_a_start_that_cannot_work_says_why():
    def refusal(*arguments, code=1):
        done = cms("ui", "--no-open", "--no-watch", *arguments, code=code)
        assert done.stdout == ""
        return " ".join(done.stderr.split())

    assert "loopback alone" in refusal("--host", "0.0.0.0", code=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Give another --port" in refusal("--port", taken.getsockname()[1])
    loopback.read_token("ui")
    for content in ("short", "a+b/" * 10):
        Path(paths.token("ui")).write_text(content)
        assert "Delete it" in refusal("--port", "0")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_it_starts_during_a_sync_and_ends_with_a_page_open(serve, ending):
    held = lock.wait_for_lock()
    server = serve(watch=True)
    assert server.get("/status")["sessions"] == 0
    with server.events() as events:
        assert next(events) == ("state", {"state": "live"})
        server.process.send_signal(getattr(signal, ending))
        assert all(name == "change" for name, _ in events)  # it ends in good order
    assert server.process.wait() == 0
    lock.release(held)
