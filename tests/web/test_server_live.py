"""What any process changes reaches an open page."""

import re
import sqlite3
from contextlib import closing, suppress

import pytest
import watchfiles
from playwright.sync_api import expect

from cms.code.index.records import open_index
from cms.service.serving import watching
from cms.service.serving.topics import Changes
from cms.service.serving.watched import WorkingTree
from cms.service.syncing import sync
from tests.support import (
    Transcript,
    ask,
    cms,
    column,
    commit,
    configure,
    repository,
    wait_for_sync,
    wait_until,
    write,
)


def until(events, topic):
    assert any(topic in data.get("topics", ()) for _, data in events)


def is_indexed(root, path):
    """Asked of the index itself, as any command would bring it up to date first."""
    if index := open_index(str(root)):
        with closing(index), suppress(sqlite3.OperationalError):  # while it is being made
            return index.execute("SELECT 1 FROM files WHERE path = ?", (path,)).fetchone()
    return None


def test_an_open_page_counts_a_new_session(serve, page, tmp_path):
    shop = repository(tmp_path / "shop")
    Transcript("first", shop).prompt("Add a cart").run("ls").save()
    serve(shop, watch=True).open(page)
    sessions = page.get_by_role("link", name=re.compile(r"^Sessions")).locator("strong")
    expect(sessions).to_have_text("1")
    Transcript("second", shop, day=1).prompt("Add a <b>till</b>").run("ls").save()
    expect(sessions).to_have_text("2")


def test_folders_that_appear_and_trees_that_are_opened_are_watched(serve, tmp_path):
    shop = commit(repository(tmp_path / "shop"), files={"cart.py": "a = 1\n"})
    blog = commit(repository(tmp_path / "blog"), files={"post.py": "a = 1\n"})
    cms("remember", "Posts are Markdown.", cwd=blog)
    server = serve(shop, watch=True)

    with server.events() as events:
        Transcript("late", shop).run("ls").save()  # there was no folder of transcripts
        wait_until(lambda: server.get("/status")["sessions"] == 1)
        until(events, "history")
    wait_until(lambda: is_indexed(shop, "cart.py"))
    write(shop, {"new/deep/till.py": "b = 1\n"})
    wait_until(lambda: is_indexed(shop, "new/deep/till.py"))
    write(shop, {"new/deep/tax.py": "c = 1\n"})
    wait_until(lambda: is_indexed(shop, "new/deep/tax.py"))

    server.get("/code/tree", project=blog)
    write(blog, {"feed.py": "d = 1\n"})
    wait_until(lambda: is_indexed(blog, "feed.py"))


def test_other_processes_are_noticed_without_watching(serve, tmp_path):
    shop = repository(tmp_path / "shop")
    with serve(shop).events() as events:
        cms("remember", "Prices are cents.", cwd=shop)
        until(events, "memory")
        cms("guard", "protect", "cart.py", "--reason", "audited", cwd=shop)
        until(events, "guard")


def test_topics_are_exact_and_reads_are_no_news(serve, tmp_path):
    shop = commit(repository(tmp_path / "shop"), files={"cart.py": "def total(): pass\n"})
    session = Transcript("s", shop).run("pytest", "1 passed").save()
    sync()
    changes = Changes()

    cms("remember", "total() in cart.py returns cents.", cwd=shop)
    assert changes.take() == {"memory"}
    ask("what does total return?", cwd=shop)
    assert changes.take() == {"telemetry"}
    write(shop, {"till.py": "a = 1\n"})
    cms("index", cwd=shop)
    assert changes.take() == {"code"}
    session.prompt("Thanks").save()
    sync()
    assert "history" in changes.take()
    sync()
    assert changes.take() == set()

    server = serve(shop)
    document = server.request("GET", "/openapi.json").json()
    for path, methods in document["paths"].items():
        if "get" in methods and path != "/v1/events":
            server.request("GET", f"{path}?project={shop}&path=cart.py&q=total&id=s")
            assert changes.take() == set(), path


def test_only_what_a_sync_reads_is_watched(tmp_path):
    files = {".gitignore": "build/\n*.log\n", "src/a.py": "", "build/b": "", "private/c": ""}
    shop = commit(repository(tmp_path / "shop"), files=files | {"src/node_modules/d/e.js": ""})
    write(shop, {"vault/key": ""})
    cms("guard", "exclude", "vault", "--reason", "keys", cwd=shop)
    configure("[sync]\nexclude = ['private']")
    tree = WorkingTree(str(shop))
    tree.read_rules()
    assert set(tree.folders(lambda: False)) == {
        str(shop / name) for name in ("", "src", ".git/logs")
    }
    paths = ("src/new.py", ".git/logs/HEAD", ".git/index.lock", "run.log", "private/c", "vault/key")
    assert [path for path in paths if tree.matters(f"{shop}/{path}")] == list(paths[:2])


@pytest.mark.usefixtures("no_watches_left")
def test_past_the_systems_limit_it_syncs_by_the_clock():
    session, warnings = Transcript().run("ls").save(), []
    sync()
    watcher = watching.Watcher(warnings.append)
    watcher.start()
    wait_until(lambda: warnings)
    wait_for_sync()
    session.run("pwd").save()
    wait_until(lambda: len(column("SELECT 1 FROM runs")) == 2)
    watcher.stop()
    wait_for_sync()
    (warning,) = warnings
    assert "limit reached. It is synced" in warning


@pytest.fixture
def no_watches_left(monkeypatch):
    def refuse(*folders, **options):
        raise OSError(f"OS file watch limit reached. about {list(folders)}")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    monkeypatch.setattr(watching, "BLIND_SECONDS", 0.1)
