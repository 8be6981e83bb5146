"""What the routes of the Memory view answer and refuse."""

from cms.service.listing import instincts
from cms.service.memory import browsing
from cms.service.memory.remembering import remember
from cms.service.projects import list_projects
from cms.service.showing import show
from cms.service.syncing import sync
from tests.support import SHOP, proven, repository


def test_lists_decisions_and_refusals(home, serve):
    proven("pytest -q", output="3 passed in 0.1s")
    sync()
    (recipe,) = instincts("testing")
    rule = remember("Always squash commits when merging", project=SHOP)["id"]
    rival = remember("Never squash commits when merging", project=SHOP, propose=True)["id"]
    own = remember("Look for unescaped SQL", scope="user", role="reviewer")["id"]
    server = serve(repository(home / "elsewhere"))

    first = server.get("/memories", limit=2)
    rest = server.get("/memories", offset=first["next_offset"])
    assert [each["id"] for each in first["items"] + rest["items"]] == [own, rival, rule]
    assert server.get("/review", q="nothing") == {"items": [], "next_offset": None, "total": 1}
    assert server.get("/instincts", q="PYTEST", project="shop")["items"][0]["id"] == recipe["id"]
    (tie,) = server.get("/related", id=rival)["related"]
    assert (tie["relation"], tie["id"]) == ("opposed", rule)

    browsing.edit(rival, salience=4)
    for route in ("/review/promote", "/review/reject", "/memories/edit", "/forget"):
        assert "changed meanwhile" in server.post(route, id=rival, revision=1, code=409)["detail"]
    server.post("/review/supersede", id=rival, revision=1, text="Rebase", code=409)
    server.post("/review/reject", id=recipe["id"], seen="Test with `make`", code=409)
    assert (show(rival)["revision"], show(recipe["id"])["status"]) == (2, "active")

    # A successor holds where the old one did, wherever the server was started.
    heir = server.post("/review/supersede", id=own, text="Look for SQL built from strings")
    assert (heir["project"], heir["role"], heir["replaces"]) == (None, "reviewer", own)
    heir = server.post("/review/supersede", id=recipe["id"], seen=recipe["text"], text="Use tox")
    assert (heir["project"], show(recipe["id"])["status"]) == (SHOP, "retired")
    assert [each["path"] for each in list_projects()] == [SHOP]
    assert server.get("/related", id=recipe["id"])["related"][0]["id"] == heir["id"]
    assert server.get("/related", id=heir["id"])["evidence"][0]["id"] == recipe["id"]

    run = show(recipe["id"])["evidence"][0]["run"]
    assert "neither a memory nor" in server.post("/review/reject", id=run, code=409)["detail"]
    server.post("/review/promote", id="0123456789abcd", code=404)
    assert "The kind is one of" in server.get("/memories", kind="rumour", code=422)["detail"]
    assert server.post("/tasks/start", title="Anything", code=422)["field"] == "project"
