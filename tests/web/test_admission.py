"""Which projects and files a server looks into, whichever route is asked."""

import json
import os
from pathlib import Path

import pytest

from cms import paths
from cms.code.index.records import index_path
from cms.service import indexing
from cms.service.code.guarding import add_rules
from cms.service.code_view.leases import leases
from cms.service.glance import glance
from cms.service.memory.remembering import remember
from cms.service.searching import search
from cms.service.syncing import sync
from cms.store import database, lock
from tests.support import (
    Transcript,
    cms,
    cms_json,
    column,
    commit,
    configure,
    git,
    repository,
    wait_for_sync,
    write,
)

PLAN = "import cart\nimport yaml\n\n\ndef hidden_words():\n    pass\n"


@pytest.fixture
def shop(tmp_path):
    return commit(repository(tmp_path / "shop"), files={"cart.py": "def total(): pass\n"})


def tells_of(server, path, **project):
    """Whether each view shows what the file holds."""
    answers = (
        server.get("/code/source", path=path, **project),
        server.get("/code/inspect", path=path, **project),
        server.get("/graph", path=path, **project),
        server.get("/graph/find", q="hidden_w", **project),
    )
    return {"hidden_words" in json.dumps(each) for each in answers}


def test_a_write_does_not_open_a_folder_to_reading(serve, shop, tmp_path):
    home, files = Path.home(), {"plan.py": PLAN}
    plain, worked = (write(tmp_path / name, files) for name in ("plain", "worked"))
    known = commit(repository(tmp_path / "known"), files=files)
    keys = write(home / ".ssh", files)
    tool = commit(repository(home / ".config/tool"), files=files)
    git(write(home, files), "init")
    for number, folder in enumerate((worked, keys)):
        Transcript(f"s{number}", folder).prompt("Look around").run("ls").save()
    sync()
    server = serve(shop)
    causes = {plain: "unused", keys: "home", tool: "home", home: "home", worked: "", known: ""}
    for folder, cause in causes.items():
        server.post("/memory/remember", content="hello there", on="plan.py", project=folder)
        assert tells_of(server, "plan.py", project=folder) == {not cause}, folder
        for route in ("/code/source", "/code/tree", "/code/dependencies", "/graph"):
            withheld = server.get(route, path="plan.py", project=folder)["withheld"]
            assert (withheld["cause"] if withheld else "") == cause, (folder, route)
        assert len(server.get("/code/inspect", path="plan.py", project=folder)["notes"]) == 1
    server.post("/code/rules/protect", path="plan.py", reason="Keep it.", project=plain, code=409)
    assert tells_of(serve(plain), "plan.py") == {True}


def test_the_graph_withholds_what_the_code_view_does(serve, shop):
    commit(shop, files={"priv/plan.py": PLAN, ".gitignore": "build/\n"})
    server = serve(shop)

    def importers():
        shown = server.get("/graph", path="cart.py"), server.get("/code/inspect", path="cart.py")
        return {"priv/plan.py" in json.dumps(each) for each in shown}

    assert tells_of(server, "priv/plan.py") == importers() == {True}
    configure(f"[sync]\nexclude = ['{shop.as_posix()}/priv']\n")
    assert tells_of(server, "priv/plan.py") == importers() == {False}
    write(shop, {"build/plan.py": PLAN})
    assert tells_of(server, "build/plan.py") == {False}
    configure("")
    Path(paths.guard()).write_text("{")
    assert tells_of(server, "priv/plan.py") == importers() == {False}


@pytest.mark.parametrize("has_moved", [False, True])
def test_no_read_brings_a_forgotten_project_back(serve, shop, has_moved):
    if has_moved:  # its id is then that of a remote which it no longer has
        git(shop, "remote", "add", "origin", "https://example.com/old/shop.git")
    server = serve(shop, watch=True)
    assert server.get("/code/tree")["total"] == 1
    if has_moved:
        git(shop, "remote", "set-url", "origin", "https://example.com/new/shop.git")
    cms("forget", "--project", "shop", "--yes")
    commit(shop, files={"tax.py": "rate = 1\n"})
    for route in ("/code/tree", "/code/activity", "/graph", "/graph/find"):
        assert "forgotten" in server.get(route, q="a", project=shop, code=404)["detail"]
    server.get("/overview", project=shop)
    with database.opened() as db:  # as a refresh that was under way
        indexing.refresh(db, shop.as_posix())
    assert "no project" in cms("related", "cart.py", cwd=shop).stderr
    lock.request_sync(shop.as_posix())  # as the watcher does
    wait_for_sync()
    assert column("SELECT path FROM projects UNION SELECT path FROM file_events") == []
    assert not os.path.exists(index_path(shop.as_posix()))

    server.post("/memory/remember", content="It is back in use.")
    assert server.get("/code/tree")["total"] == 2


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_only_commands_read_through_a_link_that_leads_out(serve, shop, tmp_path):
    outside = write(tmp_path / "outside", {"o.py": "def outside_fn(): pass\n", "a.txt": "a\nb\n"})
    (shop / "leak.txt").symlink_to(outside / "a.txt")
    (shop / "outdir").symlink_to(outside)
    (shop / "same.py").symlink_to("cart.py")
    server = serve(shop)

    def verdicts(text):
        claims = server.post("/memory/remember", content=text)["claims"]
        return {(each["verdict"], bool(each["place"])) for each in claims}

    assert server.post("/memory/remember", content="Far down", on="leak.txt:99")["line"] == 99
    server.post("/memory/remember", content="Far down", on="same.py:99", code=409)
    text = "`outside_fn` is defined in `outdir/o.py`"
    others = ("`other_fn` is defined in `outdir/o.py`", "@path-exists(outdir/o.py)")
    for each in (text, *others, "@path-exists(outdir/absent.py)"):
        assert verdicts(each) == {("uncheckable", False)}, each
    assert verdicts("`total` is defined in `same.py`") == {("verified", True)}
    linked = server.post("/memory/contextualize", count=20)["items"]
    assert not [e for item in linked for e in item["links"] if "outdir/" in e["id"]]

    assert cms_json("remember", text, cwd=shop)["verdict"] == "verified"
    noted = cms_json("remember", "The second letter", "--on", "leak.txt:2", cwd=shop)
    write(outside, {"a.txt": "z\na\nb\n"})
    assert cms_json("show", noted["id"], cwd=shop)["line"] == 3
    assert server.get("/show", id=noted["id"])["line"] == 2


def test_a_mistyped_project_is_refused_by_every_route(serve, shop, tmp_path):
    remember("Prices are whole cents.", project=str(shop))
    git(shop, "worktree", "add", str(worktree := tmp_path / "fix"))
    server = serve(worktree)
    document = server.request("GET", "/openapi.json").json()
    for route in document["paths"].keys() - {"/v1/events"}:
        for method in document["paths"][route]:
            ask = server.get if method == "get" else server.post
            refusal = ask(route.removeprefix("/v1"), project="storefrnt", code=404)
            assert refusal["field"] == "project", route
    server.get("/sessions", project=shop / "nope", code=404)
    assert server.post("/memory/recall", query="cents", project="shop")["items"]


def test_a_search_in_a_mistyped_project_finds_nothing(shop, monkeypatch):
    Transcript("s", shop / "deleted").prompt("Count the cents").run("ls").save()
    sync()
    monkeypatch.chdir(shop)
    assert search("cents", project="shop").hits == search("cents", project="deleted").hits != []
    found = search("cents", project="storefrnt")
    assert (found.hits, found.reason) == ([], "No history is known for storefrnt.")


def test_the_overview_leaves_out_an_excluded_projects_leases(shop):
    add_rules("protect", ["cart.py"], "Audited.", project=str(shop))
    cms("change", "edit", "cart.py", "-r", "Round the VAT", "--as-agent", cwd=shop)
    assert len(glance()["pending_leases"]) == 1
    configure("[sync]\nexclude = ['shop']\n")
    assert glance()["pending_leases"] == leases(limit=9) == []
