"""The routes of the graph: its aggregates, its bounds, and what it must not show."""

from pathlib import Path

from cms import paths
from cms.code.index import links
from cms.service.code.guarding import add_rules
from cms.service.graph.pictures import aggregates, atlas, clusters, screening, viewing
from cms.service.memory.remembering import remember
from tests.knowledge.payments import CLIENT, decide, synced
from tests.knowledge.payments import pay as pay
from tests.support import SHOP, Transcript, column, commit, configure, proven, repository, write


def sizes(picture):
    """Of each node, after a check that the picture is whole."""
    found = {node["id"]: node.get("size") for node in picture["nodes"]}
    assert len(found) == len(picture["nodes"])
    assert {end for pair in weights(picture) for end in pair} <= set(found)
    return found


def weights(picture):
    return {(edge["source"], edge["target"]): edge["weight"] for edge in picture["edges"]}


def listed(picture):
    return {group["label"]: [item["id"] for item in group["items"]] for group in picture["groups"]}


def test_clusters_open_down_to_one_node(pay, serve):
    Transcript("s1", pay).edit("pay/money.py").edit("pay/client.py").save()
    Transcript("s2", pay).edit("pay/money.py").edit("pay/cards/utils.py").save()
    old = decide("The payment client gives up at once")
    id, alone = decide("The payment client retries", replaces=old), decide("Ship on Fridays")
    server = serve(pay)

    whole = server.get("/graph")
    assert sizes(whole) == {
        "kind:memory/decision": 2,
        "kind:session": 2,
        "kind:package": 2,
        **{"file:.": 2, "file:pay": 4, "file:pay/cards": 1, "file:pay/banks": 1, "file:tests": 1},
    }
    assert weights(whole) == {
        ("kind:session", "file:pay"): 3,
        ("kind:session", "file:pay/cards"): 1,
        ("kind:memory/decision", "file:pay"): 1,
        ("file:.", "kind:package"): 2,
        ("file:pay", "kind:package"): 1,
        ("file:tests", "file:pay"): 1,
    }
    assert server.get("/graph", project=pay) == whole
    filtered = server.get("/graph", hide="session,package")
    assert weights(filtered) == {
        ("kind:memory/decision", "file:pay"): 1,
        ("file:tests", "file:pay"): 1,
    }

    decisions = server.get("/graph", around="kind:memory/decision")
    assert listed(decisions) == {"holds": [id, alone]}
    assert weights(decisions) == {(id, "file:pay/client.py"): 1}

    folder = server.get("/graph", path="pay/")
    assert (folder["centre"]["type"], folder["centre"]["size"]) == ("folder", 6)
    assert sizes(folder)["file:pay/cards"] == 1
    assert {("s2", "file:pay/cards"), ("file:pay/client.py", "file:pay/money.py")} < {
        *weights(folder)
    }

    near = server.get("/graph", around=id)
    assert set(weights(near)) == {(id, CLIENT), (id, old)}
    further = server.get("/graph", path="pay/money.py", depth=2)
    steps = {node["id"]: node["step"] for node in further["nodes"]}
    assert [steps[each] for each in ("file:pay/money.py", "s2", "file:pay/cards/utils.py")] == [
        *range(3)
    ]

    def found(typed):
        return [item["id"] for item in server.get("/graph/find", q=typed)["items"]]

    assert found("FRIDAY") == found(alone[:8]) == [alone]
    assert found("paymentcl") == found("PaymnetClient") == [CLIENT]
    assert found("cards") == ["file:pay/cards", "file:pay/cards/utils.py"]
    assert found("%") == found(" ") == []


def test_a_large_history_gives_a_small_picture_without_its_folder(serve):
    for number in range(60):
        session = Transcript(f"s{number}", day=number).edit("core.py")
        for other in range(8):
            session.edit(f"part{(number + other) % 40}/deep/file{number}.py")
        session.save()
    synced()
    server = serve()

    whole = server.get("/graph", project=SHOP)
    folders = [node["size"] for node in whole["nodes"] if node["type"] == "folder"]
    assert (len(folders), sum(folders)) == (aggregates.MAX_FOLDERS, 1 + 60 * 8)
    assert sum(weights(whole).values()) == 60 * 9
    for asked in ({"around": "kind:session"}, {"path": "core.py", "depth": 2}, {"path": "."}):
        picture = server.get("/graph", project="shop", limit=3, **asked)
        assert 10 < len(sizes(picture)) <= 2 * clusters.WING + 1
        assert len(picture["edges"]) <= clusters.MAX_EDGES
        assert picture["truncated"] != ("kind:rest" in sizes(picture))
        assert (len(picture["groups"][0]["items"]), picture["groups"][0]["total"] > 40) == (3, True)
    for field, value in {"depth": 3, "limit": 0, "hide": "session,x", "path": "a/../../b"}.items():
        assert server.get("/graph", project=SHOP, code=422, **{field: value})["field"] == field
    assert server.get("/graph", project=SHOP, around="zzz", code=404)["field"] == "around"
    assert server.get("/graph", code=404)["field"] == "project"


def test_the_imports_between_folders_are_drawn_in_turns(tmp_path, monkeypatch):
    files = {f"web/page{n}.py": "import core.money\n" for n in range(3)}
    files |= {"core/money.py": "", "jobs/night.py": "import web.page0, core.money\n"}
    monkeypatch.chdir(commit(repository(tmp_path / "shop"), files=files))
    with monkeypatch.context() as hurried:
        hurried.setattr(links, "TURN_SECONDS", -1)
        early = viewing.picture()
    assert (early["edges"], early["unread"]) == ([], 4)

    whole = viewing.picture()
    heavy, light = ("file:web", "file:core"), ("file:jobs", "file:core")
    assert weights(whole) == {heavy: 3, light: 1, ("file:jobs", "file:web"): 1}
    assert weights(viewing.picture(path=".")) == weights(whole)
    assert (whole["unread"], whole["truncated"]) == (0, False)
    add_rules("exclude", ["web/page1.py"], "Not for reading.")
    monkeypatch.setattr(clusters, "MAX_CODE_EDGES", 2)
    cut = viewing.picture()
    assert (weights(cut), cut["truncated"]) == ({heavy: 2, light: 1}, True)
    write(Path(paths.data_folder()), {"guard.json": "{"})
    assert viewing.picture()["edges"] == []


def test_a_picture_says_when_it_left_imports_out(pay, monkeypatch):
    write(pay, {f"jobs/job{n}.py": "from pay.money import round_amount\n" for n in range(20)})
    whole = viewing.picture(path="pay/money.py", limit=50)
    assert (len(listed(whole)["needed by"]), whole["imports_cut"]) == (21, False)
    monkeypatch.setattr(screening, "MAX_IMPORTERS", 4)
    cut = viewing.picture(path="pay/money.py")
    assert listed(cut)["needed by"] == [f"file:jobs/job{n}.py" for n in (0, 1, 10)]
    assert cut["imports_cut"]


def test_what_is_excluded_or_outside_shows_only_its_name(pay, tmp_path, serve):
    stranger = commit(repository(tmp_path / "stranger"), files={"far.py": "class FarAway: ...\n"})
    (pay / "link.py").symlink_to(stranger / "far.py")
    (pay / "through").symlink_to(stranger)
    write(pay, {"pay/vault.py": "import yaml\n\n\nclass MasterKey:\n    pass\n"})
    id = decide("Rotate the master key yearly")
    server, symbol = serve(pay), "symbol:pay/vault.py::MasterKey"
    assert listed(server.get("/graph", around=id)) == {"mentions": [symbol]}

    add_rules("exclude", ["pay/vault.py"], "Credentials.")
    for path in ("pay/vault.py", "link.py", "through/far.py"):
        assert list(sizes(server.get("/graph", path=path, depth=2))) == [f"file:{path}"]
    assert listed(server.get("/graph", around=id)) == {}
    server.get("/graph", around=symbol, code=404)
    for typed in ("MasterK", "FarAway", "pay/vault.py:4", "link.py:1", "../stranger/far.py"):
        assert "symbol" not in {
            each["type"] for each in server.get("/graph/find", q=typed)["items"]
        }
    for around in ("file:../stranger/far.py", f"symbol:{stranger}/far.py::FarAway"):
        server.get("/graph", around=around, code=422)

    for route in ("/graph", "/graph/find"):
        assert server.get(route, project=stranger, q="far", code=404)["field"] == "project"
    assert column("SELECT path FROM projects") == [pay.as_posix()]


def test_the_map_counts_what_stands_in_each_project(serve, monkeypatch):
    for folder in (SHOP, "/srv/blog", "/srv/private"):
        proven("pytest -q", cwd=folder, output="3 passed")
    proven("cargo test", cwd="/srv/engine", output="test result: ok. 3 passed", sessions=3)
    synced()
    old = remember("Prices are floats", kind="decision", project=SHOP)["id"]
    remember("Prices are cents", kind="decision", replaces=old, project=SHOP)
    remember("The tax table is old", kind="risk", project=SHOP)
    own = remember("Short answers, please", kind="preference", scope="user")["id"]
    configure('[sync]\nexclude = ["/srv/private"]\n')
    server = serve()

    found = server.get("/graph/map")
    assert [(each["path"], each["holds"]) for each in found["projects"]] == [
        (SHOP, {"decisions": 1, "fixes": 1, "commands": 1, "sessions": 2}),
        ("/srv/engine", {"commands": 1, "sessions": 3}),
        ("/srv/blog", {"commands": 1, "sessions": 2}),
    ]
    assert found["own"]["holds"]["rules"] == 1
    assert found["shares"] == [{"projects": ["/srv/blog", SHOP], "programs": ["pytest"]}]
    assert paths.config() in server.get("/graph", project="/srv/private", code=409)["detail"]
    assert server.get("/graph", around=own)["project"] is None
    assert server.get("/graph", around=old)["project"] == SHOP

    monkeypatch.setattr(atlas, "MAX_PROJECTS", 1)
    cut = atlas.atlas()
    assert (len(cut["projects"]), cut["more"], cut["shares"]) == (1, 2, [])
