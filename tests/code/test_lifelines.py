"""A file keeps its id, its past and its notes through moves and deletion."""

import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from cms import paths
from cms.errors import CmsError
from cms.service.code.claims import fact_check
from cms.service.code.code_overview import index
from cms.service.code.files import file
from cms.service.code.guarding import add_rules
from cms.service.syncing import sync
from cms.store import database, snapshots
from cms.store.salvage import salvage
from tests.code.conftest import CART
from tests.support import Transcript, cms, commit, git, proven, write


def story(path):
    return [(each["event"], each["reason"]) for each in reversed(file(path)["history"])]


def by_git(shop):
    git(shop, "mv", "shop/cart.py", "shop/basket.py")


def committed(shop):
    by_git(shop)
    commit(shop, "Rename the cart")


def by_hand(shop):
    (shop / "shop/cart.py").rename(shop / "shop/basket.py")


def with_an_edit(shop):
    write(shop, {"shop/cart.py": None, "shop/basket.py": CART.replace("10", "20") + "x = 1\n"})


def copied_first(shop):
    write(shop, {"shop/basket.py": CART})
    index()
    write(shop, {"shop/cart.py": None})


def deleted_first(shop):
    write(shop, {"shop/cart.py": None})
    index()
    write(shop, {"shop/basket.py": CART})


MOVES = [by_git, committed, by_hand, with_an_edit]


@pytest.mark.parametrize("move", [*MOVES, copied_first, deleted_first])
def test_the_id_survives_a_move(shop, move):
    id = file("shop/cart.py")["id"]
    move(shop)
    for name in ("shop/basket.py", "shop/cart.py"):
        found = file(name)
        assert (found["id"], found["path"]) == (id, "shop/basket.py")
    assert [event for event, _ in story("shop/basket.py")] == ["created", "moved"]
    index(force=True)
    assert (file("shop/basket.py")["id"], len(story("shop/basket.py"))) == (id, 2)


@pytest.mark.parametrize("move", MOVES)
def test_a_move_from_before_the_first_index_is_found(shop, move):
    move(shop)
    assert fact_check("See `shop/cart.py`.")[0]["place"] == "shop/basket.py"


def test_a_folder_moves_with_its_empty_files(shop):
    commit(shop, files={"shop/empty/__init__.py": "", "shop/empty/a.py": CART * 2})
    index()
    (shop / "shop").rename(shop / "store")
    assert index()["moved"] == 6
    assert fact_check("@path-exists(shop/)")[0]["place"] == "store"


def test_small_files_that_only_look_alike_are_two(shop):
    write(shop, {"a.py": "def a():\n    return 1\n", "empty.txt": ""})
    index()
    write(shop, {"a.py": None, "b.py": "def b():\n    return 1\n", "empty.txt": None, "e.md": ""})
    assert index()["moved"] == 0


def test_a_new_file_under_an_old_name_is_another(shop):
    id = file("shop/cart.py")["id"]
    committed(shop)
    index()
    commit(shop, "Add a new cart", {"shop/cart.py": "def wheel(): ...\n"})
    assert file("shop/basket.py")["id"] == id != file("shop/cart.py")["id"]
    assert story("shop/cart.py") == [("created", "Add a new cart")]


def test_switching_branches_adds_nothing_and_each_has_its_own_name(shop):
    git(shop, "switch", "-c", "rename")
    committed(shop)
    id = file("shop/basket.py")["id"]
    for branch, name in [("main", "shop/cart.py"), ("rename", "shop/basket.py")] * 2:
        git(shop, "switch", branch)
        assert (file("shop/basket.py")["path"], file("shop/cart.py")["id"]) == (name, id)
    assert story("shop/basket.py") == [("created", "Open the shop"), ("moved", "Rename the cart")]


def test_an_event_carries_the_request_behind_it_until_a_commit_does(shop):
    index()
    session = Transcript(cwd=shop).live()
    session.time -= timedelta(minutes=1)
    session.prompt("Give the tax rules a module of their own").edit(f"{shop}/shop/tax.py")
    session.prompt("Drop the command line, as nobody uses it").run("rm shop/cli.py").save()
    write(shop, {"shop/tax.py": "VAT = 20\n", "shop/cli.py": None})
    sync()
    assert story("shop/tax.py") == [("created", "Give the tax rules a module of their own")]
    assert story("shop/cli.py")[1:] == [("deleted", "Drop the command line, as nobody uses it")]
    commit(shop, "Add tax")
    assert story("shop/tax.py") == [("created", "Add tax")]


def test_a_deleted_file_keeps_its_notes_and_sessions(shop):
    proven("./scripts/deploy.sh", "Deploy to staging", cwd=shop)
    asked = "Restart the service after the files are copied"
    Transcript("why", shop).prompt(asked).prompt("go on").edit(f"{shop}/scripts/deploy.sh").save()
    sync()
    git(shop, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(shop, "Rename it")
    assert "./scripts/ship.sh" in file("scripts/ship.sh")["notes"][0]["text"]
    commit(shop, "Deploy by CI", {"scripts/ship.sh": None})
    found = file("scripts/ship.sh")
    assert (found["exists"], [note["status"] for note in found["notes"]]) == (False, ["stale"])
    assert [(each["id"], each["request"]) for each in found["sessions"]] == [("why", asked)]
    assert story("scripts/ship.sh")[-1] == ("deleted", "Deploy by CI")
    assert asked in cms("file", "scripts/deploy.sh").stdout


def test_a_change_is_kept_until_the_store_can_take_it(shop, monkeypatch):
    index()
    by_hand(shop)
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(paths.database())) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(CmsError, match="locked"):
            index()
    assert file("shop/cart.py")["path"] == "shop/basket.py"


def test_lifelines_outlast_the_index_a_sync_and_a_repair(shop):
    shutil.rmtree(shop / ".git")
    id = file("shop/cart.py")["id"]
    by_hand(shop)
    index()
    sync()
    shutil.rmtree(paths.state())
    assert salvage(snapshots.set_aside())
    assert (file("shop/basket.py")["id"], story("shop/basket.py")) == (id, [("moved", None)])


def test_after_a_restore_git_tells_the_moves_again(shop):
    index()
    cms("snapshot")
    committed(shop)
    index()
    cms("snapshot", "restore")
    assert file("shop/cart.py")["path"] == "shop/basket.py"


def test_like_files_of_two_branches_are_two(shop):
    script = "#!/bin/sh\nset -eu\nmake build\nmake upload\n"
    for name in ("staging", "prod"):
        git(shop, "switch", "-c", name, "main")
        commit(shop, files={f"{name}/ship.sh": script + "".join(f"{name} {n}\n" for n in range(7))})
        index()
    assert file("prod/ship.sh")["former_paths"] == []


def test_an_edit_after_a_teammates_rename_does_not_keep_the_old_name_taken(shop):
    index()
    git(shop, "switch", "-c", "theirs")
    committed(shop)
    git(shop, "switch", "main")
    write(shop, {"shop/cart.py": f"{CART}x = 1\n"})
    index()
    commit(shop)
    git(shop, "merge", "theirs")
    index()
    write(shop, {"shop/cart.py": "def wheel(): ...\n"})
    assert file("shop/cart.py")["id"] != file("shop/basket.py")["id"]


def test_a_file_that_git_comes_to_ignore_is_not_deleted(shop):
    write(shop, {"notes.txt": "Buy milk\n"})
    index()
    write(shop, {".gitignore": "notes.txt\n"})
    assert story("notes.txt") == []


@pytest.mark.parametrize("move", [*MOVES, deleted_first])
def test_a_guard_rule_follows_its_file(shop, move):
    add_rules("exclude", ["shop/cart.py"], "It is confidential")
    if move is deleted_first:
        index()
    move(shop)
    assert file("shop/basket.py")["rules"]


def test_a_guard_rule_follows_its_folder_and_not_what_is_taken_out_of_it(shop):
    add_rules("protect", ["shop"], "It is audited")
    git(shop, "mv", "shop/cli.py", "cli.py")
    index()
    git(shop, "mv", "shop", "store")
    assert (bool(file("store/cart.py")["rules"]), file("cli.py")["rules"]) == (True, [])
