"""The MCP server keeps the store fresh for a client without hooks."""

import os
import threading

import pytest

from cms import paths
from cms.mcp.server import Server
from cms.service.serving import sync_requests
from cms.store import lock
from tests.agents.mcp_support import connected, shop_in, stdio
from tests.support import Transcript, configure, wait_for_sync, wait_until


@pytest.fixture
def shop(tmp_path, monkeypatch):
    folder = shop_in(tmp_path)
    monkeypatch.chdir(folder)
    yield folder
    wait_for_sync()


@pytest.fixture
def busy(shop):
    """Another sync holds the lock, so a request stays where it can be seen."""
    held = lock.try_lock()
    yield
    lock.take_request()
    os.close(held)


def asked_for():
    def has_asked():
        return not any("(ask)" in thread.name for thread in threading.enumerate())

    wait_until(has_asked)
    return lock.take_request() and lock.take_folders()


def test_history_comes_in_with_the_server_alone(shop):
    Transcript("s1", shop).run("./launch-rocket").save()
    with connected(stdio(shop)) as call:
        wait_for_sync()
        assert call("recall", query="rocket")["hits"][0]["text"] == "./launch-rocket"


def test_a_call_asks_after_a_pause_and_waits_for_no_sync(shop, busy, monkeypatch):
    with connected(Server(syncs=True)) as call:
        assert asked_for() == {str(shop)}
        call("recall", query="cart")
        assert not asked_for()
        monkeypatch.setattr(sync_requests, "PAUSE_SECONDS", 0)
        call("recall", query="cart")
        assert asked_for() == {str(shop)}


def test_an_excluded_folder_asks_for_nothing(shop, busy, tmp_path):
    configure("[sync]\nexclude = ['shop']")
    blog = tmp_path / "blog"
    blog.mkdir()
    with connected(Server(syncs=True)) as call:
        call.error("recall", query="cart")
        assert not asked_for() and not os.path.exists(paths.state("sync.folders"))
        call("recall", query="cart", project=str(blog))
        assert asked_for() == {str(blog)}


@pytest.mark.skipif(os.name != "posix", reason="only POSIX has zombies")
def test_a_finished_sync_leaves_no_zombie(shop, monkeypatch):
    children, wait = [], os.waitpid
    monkeypatch.setattr(os, "waitpid", lambda pid, how: children.append(pid) or wait(pid, how))
    Server(syncs=True)

    def is_gone():
        try:
            os.kill(children[0], 0)
        except ProcessLookupError:
            return True

    wait_until(lambda: children)
    wait_until(is_gone)
