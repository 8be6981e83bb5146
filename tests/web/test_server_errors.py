"""Every failure has one shape, and names the field at fault."""

import http.client
import json
import re
from pathlib import Path

from cms import paths
from cms.store import journal
from cms.web.bodies import MAX_BYTES
from tests.support import cms_json, commit, repository, rows

REMEMBER, RECALL, WORK = "/memory/remember", "/memory/recall", "/memory/work-session"
BAD_FIELDS = [
    (REMEMBER, {}, 422, "content"),
    (REMEMBER, {"content": " \n"}, 422, "content"),
    (REMEMBER, {"text": "\x1b[0m"}, 422, "text"),
    (REMEMBER, {"content": "x" * 20_001}, 422, "content"),
    (REMEMBER, {"content": "half \ud83d"}, 422, "content"),
    (REMEMBER, {"content": "x", "tags": ["\udc00"]}, 422, "tags"),
    (REMEMBER, {"content": "x", "tags": [1]}, 422, "tags.0"),
    (REMEMBER, {"content": "x", "knid": "note"}, 422, "knid"),
    (REMEMBER, {"content": "x", "kind": "rumour"}, 422, "kind"),
    (REMEMBER, {"content": "x", "scope": "galaxy"}, 422, "scope"),
    (REMEMBER, {"content": "x", "scope": "role"}, 422, "role"),
    (REMEMBER, {"content": "x", "expires": "soon"}, 422, "expires"),
    (REMEMBER, {"content": "x", "replaces": "feedbeef"}, 404, "replaces"),
    (REMEMBER, {"content": "x", "project": "no-such-shop"}, 404, "project"),
    (REMEMBER, {"content": "x", "project": "a\0b"}, 422, "project"),
    (REMEMBER, {"content": "x", "on": "../outside.py"}, 409, "on"),
    (REMEMBER, {"content": "x", "on": "cart.py:99"}, 409, "on"),
    (RECALL, {"query": "  "}, 422, "query"),
    (RECALL, {"query": "x", "since": "lately"}, 422, "since"),
    (RECALL, {"query": "x", "limit": 0}, 422, "limit"),
    (RECALL, {"query": "x", "type": "rumour"}, 422, "type"),
    (WORK, {"summary": " "}, 422, "summary"),
    (WORK, {"summary": "x", "decisions": [" "]}, 422, "decisions"),
    (WORK, {"summary": "x", "project": "~"}, 409, "project"),
    ("/memory/contextualize", {"id": "feedbeef"}, 404, "id"),
]
BAD_BODIES = [
    (b"", "body"),
    (b'{"query": ', "body"),
    (b"[1]", "body"),
    (b'{"query": "\xff"}', "body"),
    (b'{"query": "x", "limit": NaN}', "body"),
    (b'{"limit": ' + b"9" * 5000 + b"}", "body"),
    (b"[" * 200_000, "body"),
    (b'{"query": ' + b"[" * 50 + b"]" * 50 + b"}", "query"),
    (b'{"\\ud800": 1}', "\ufffd"),
]


def failure(answer):
    said = answer.json()
    assert said.keys() == {"detail", "field"} and said["detail"]
    return answer.status, said["field"]


def test_bad_input_is_refused_by_its_field_and_nothing_is_stored(serve, tmp_path):
    shop = commit(repository(tmp_path / "shop"), files={"cart.py": "a = 1\n"})
    server = serve(shop)
    for route, fields, status, field in BAD_FIELDS:
        answer = server.request("POST", f"/v1{route}", fields)
        assert failure(answer) == (status, field), answer.content
        assert not re.search(r" --?[a-z]|`cms ", answer.json()["detail"])
    for body, field in BAD_BODIES:
        assert failure(server.request("POST", f"/v1{RECALL}", body)) == (422, field), body[:40]
    assert cms_json("memories", "--all", cwd=shop) == []

    assert failure(server.request("GET", "/v1/memory/contextualize/feedbeef")) == (404, "job_id")
    assert failure(server.request("GET", "/v1/projects?limit=many")) == (422, "limit")
    for path in ("/v1/nothing", "/static/nothing.js", "/static/a%00", "/static/../app.py"):
        assert failure(server.request("GET", path)) == (404, None)
    wrong_method = server.request("GET", f"/v1{REMEMBER}")
    assert failure(wrong_method) == (405, None) and wrong_method.headers["Allow"] == "POST"
    as_a_form = {"Authorization": f"Bearer {server.token}", "Content-Type": "text/plain"}
    assert failure(server.request("POST", f"/v1{RECALL}", b"query=x", as_a_form)) == (415, "body")

    for encoding in ("utf-8-sig", "utf-16"):  # as PowerShell saves a file
        body = json.dumps({"content": f"Größe in {encoding}"}, ensure_ascii=False).encode(encoding)
        assert server.request("POST", f"/v1{REMEMBER}", body).json()["text"].startswith("Größe")


def test_a_large_body_is_refused_before_its_end(serve):
    server = serve()
    chunk = b"x" * (MAX_BYTES + 1)
    unfinished = {
        ("Content-Length", str(100 * MAX_BYTES)): b"",
        ("Transfer-Encoding", "chunked"): b"%x\r\n%s\r\n" % (len(chunk), chunk),
    }
    for header, start in unfinished.items():
        connection = http.client.HTTPConnection(server.host, timeout=60)
        connection.putrequest("POST", f"/v1{REMEMBER}")
        connection.putheader("Authorization", f"Bearer {server.token}")
        connection.putheader(*header)
        connection.endheaders(start)
        answer = connection.getresponse()
        assert answer.status == 413 and f"{MAX_BYTES:,}" in json.load(answer)["detail"]
        connection.close()
    assert failure(server.request("POST", f"/v1{REMEMBER}", chunk * 8)) == (413, "body")


def test_a_damaged_store_is_named_and_the_server_outlasts_it(serve):
    store = Path(paths.database())
    store.parent.mkdir(exist_ok=True)
    store.write_bytes(b"no database at all" * 500)
    server = serve()
    assert "is damaged" in server.post(RECALL, query="x", code=503)["detail"]
    store.unlink()
    assert server.post(RECALL, query="x")["items"] == []


def test_a_table_that_is_gone_is_named_as_damage(serve):
    server = serve()
    server.post(REMEMBER, content="There is a store now.")
    rows("DROP TABLE link_jobs")
    assert failure(server.request("GET", "/v1/memory/contextualize/feedbeef")) == (503, None)


def test_a_bug_is_left_in_the_journal(serve, tmp_path):
    bug = "from cms.service.graph import jobs\njobs.status = lambda *_, **__: {}['quagga']"
    (tmp_path / "sitecustomize.py").write_text(bug)
    server = serve(PYTHONPATH=str(tmp_path))
    assert failure(server.request("GET", "/v1/memory/contextualize/feedbeef")) == (500, None)
    ((_, source, cause),) = journal.read("errors", 0, 2)
    assert source.startswith("ui ") and "quagga" in cause
    server.expects_a_traceback = True
