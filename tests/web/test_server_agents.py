"""The six routes that an agent or a script needs."""

from cms.service.syncing import sync
from tests.support import Transcript, cms, cms_json, commit, configure, repository, wait_until

CART = "def total(items):\n    return sum(items)\n"


def as_agent(server, route, **fields):
    headers = {"Authorization": f"Bearer {server.token}", "X-Cms-Agent": "a reviewer"}
    return server.request("POST", f"/v1{route}", fields, headers)


def test_a_script_remembers_recalls_links_and_logs(serve, tmp_path):
    shop = commit(repository(tmp_path / "shop"), files={"cart.py": CART})
    Transcript("here", shop).run("pytest tests/test_prices.py", "1 passed").save()
    Transcript("there", "/srv/blog").run("hugo --prices").save()
    sync()
    server = serve(shop)

    text = "Prices in cart.py are whole cents, because floats drifted <b>twice</b>."
    stated = server.post("/memory/remember", content=text, kind="decision", tags=["Money"])
    assert (stated["stated_by"], stated["project"]) == ("user", str(shop))
    (listed,) = cms_json("memories", cwd=shop)
    assert listed.items() <= stated.items() and listed["text"] == text
    assert server.post("/memory/remember", text=text, kind="decision")["merged"]
    leaked = server.post("/memory/remember", content="Deploy with ghp_" + "a1B2" * 9)
    assert "ghp_" not in leaked["text"] and leaked["warnings"]

    here = server.post("/memory/recall", query="prices")
    assert [hit["id"] for hit in here["items"]] == [
        hit["id"] for hit in cms_json("search", "prices", "-p", shop)
    ]
    assert {hit["project"] for hit in here["items"]} == {str(shop)}
    whole = server.post("/memory/recall", query="prices", everywhere=True)["items"]
    first = server.post("/memory/recall", query="prices", everywhere=True, limit=2)
    rest = server.post("/memory/recall", query="prices", everywhere=True, offset=2)
    assert (first["next_offset"], rest["next_offset"], len(whole)) == (2, None, 3)
    assert [hit["id"] for hit in first["items"] + rest["items"]] == [hit["id"] for hit in whole]
    assert server.post("/memory/recall", query="zeppelin")["reason"] == "No results."

    context = server.post("/context/build", query="why are prices whole cents in the cart?")
    assert stated["id"] in [item["id"] for item in context["items"]] and "cents" in context["text"]
    assert server.request("POST", "/v1/context/build").status == 200

    job = server.post("/memory/contextualize", id=stated["id"], wait=False)
    route = f"/memory/contextualize/{job['job_id']}"
    wait_until(lambda: server.get(route)["status"] != "running")
    (item,) = server.get(route)["items"]
    assert "cart.py" in [link["name"] for link in item["links"]]
    assert server.post("/memory/contextualize", count=5)["status"] == "done"

    work = {"decisions": ["Round half up."], "resolved_blockers": ["The lock: retry once."]}
    logged = server.post("/memory/work-session", summary="Moved to cents.", next=["Ship"], **work)
    assert [part["kind"] for part in logged["parts"]] == ["decision", "resolved_blocker"]
    assert logged["log"]["next"] == ["Ship"]

    outside = serve(tmp_path)
    found = outside.post("/memory/recall", query="prices")["items"]
    assert {hit["project"] for hit in found} == {str(shop), "/srv/blog"}


def test_an_agent_is_held_to_the_rules_of_mcp(serve, tmp_path):
    shop = commit(repository(tmp_path / "shop"), files={"vault/keys.txt": "1"})
    Transcript("here", shop).run("cat vault/keys.txt").save()
    Transcript("there", "/srv/blog").run("hugo --keys").save()
    sync()
    cms("guard", "exclude", "vault", "--reason", "private", cwd=shop)
    configure("[sync]\nexclude = ['blog']")
    server = serve(shop)

    rule = {"content": "Always squash before merging.", "kind": "preference"}
    stated = as_agent(server, "/memory/remember", **rule).json()
    assert (stated["stated_by"], stated["author"]) == ("agent", "a reviewer")
    assert stated["status"] == "candidate"
    asked = {"query": "keys", "type": "command", "everywhere": True}
    assert as_agent(server, "/memory/recall", **asked).json()["items"] == []
    assert len(server.post("/memory/recall", **asked)["items"]) == 2
    refused = as_agent(server, "/memory/remember", content="Keys.", on="vault/keys.txt")
    assert (refused.status, refused.json()["field"]) == (403, "on")
    assert server.post("/memory/remember", content="Mine.")["stated_by"] == "user"

    started_by_an_agent = serve(shop, CLAUDECODE="1")
    assert started_by_an_agent.post("/memory/remember", content="Its.")["stated_by"] == "agent"
    assert started_by_an_agent.post("/memory/recall", **asked)["items"] == []
