"""The clock is wrong by years, in either direction, and is then set right."""

import shutil
import time
from contextlib import contextmanager

import pytest

from cms import clock
from cms.service import care
from cms.service.code.changing import announce, list_leases
from cms.service.documents.requests import learn
from cms.service.erasing.requests import forget
from cms.service.installing.doctor import diagnose
from cms.service.memory.remembering import remember
from cms.service.syncing import sync
from cms.store import journal, snapshots
from tests.support import Transcript, cms, column, commit, contents, repository

YEARS = 5 * 365 * clock.DAY
either_way = pytest.mark.parametrize("by", [YEARS, -YEARS])


@contextmanager
def jumped(by):
    true_ns = time.time_ns
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: true_ns() + 1000 * by)
        patch.setattr(time, "time", lambda: time.time_ns() / 1e9)
        yield


@either_way
def test_no_instinct_decays_or_is_pruned(sample_history, by):
    sync()
    before = contents()
    with jumped(by):
        sync()
    sync()
    assert contents() == before


def test_what_expired_too_early_comes_back_as_it_was():
    remember("The staging server is down", scope="user", expires="3d")
    remember("Perhaps freeze the release", scope="user", expires="3d", propose=True)
    statuses = "SELECT status FROM memories ORDER BY n"
    with jumped(YEARS):
        sync()
        assert column(statuses) == ["retired", "retired"]
    sync()
    assert column(statuses) == ["active", "candidate"]
    with jumped(4 * clock.DAY):
        sync()
        assert column(statuses) == ["retired", "retired"]


@either_way
def test_a_lease_does_not_last_for_years(tmp_path, monkeypatch, by):
    monkeypatch.chdir(commit(repository(tmp_path / "shop"), files={"pay.py": "a = 1\n"}))
    announce("edit", "pay.py", "round VAT for each line")
    assert len(list_leases(limit=9)) == 1
    with jumped(by):
        assert list_leases(limit=9) == []


@either_way
def test_no_offer_is_lost(by):
    def offer(key):
        journal.append("offers", "s1", key, "SessionStart", 0, "git", 10, "", "")

    with jumped(by):
        offer("during")
        sync()
    offer("after")
    with jumped(clock.HOUR):
        sync()
    assert sorted(column("SELECT key FROM offers")) == ["after", "during"]


@either_way
def test_snapshots_go_on_and_the_last_taken_is_the_newest(by):
    with jumped(by):
        remember("Deploy on Tuesdays only", scope="user")
        sync()
        care.take_snapshot()
    remember("Invoices are numbered by year", scope="user")
    last = care.take_snapshot()["path"]
    with jumped(2 * clock.HOUR):
        sync()
    assert len(snapshots.automatic()) == 2
    assert snapshots.newest_first()[0] == snapshots.automatic()[0]
    assert care.restore_snapshot()["restored"] == last


def test_an_error_from_the_future_is_not_recent_for_years():
    with jumped(YEARS):
        journal.record_error("hook", ValueError("quagga"))
        assert "quagga" in str(diagnose())
    assert "quagga" not in str(diagnose())


@pytest.fixture
def shop(home, monkeypatch):
    """A project with a session, a memory and a learned document."""
    files = {"old.md": "# Old\n\nQuokkas run the shop.\n", "new.md": "# New\n\nWombats do now.\n"}
    monkeypatch.chdir(folder := commit(repository(home / "shop"), files=files))
    Transcript("old", folder).prompt("Feed the quokkas").save()
    sync()
    remember("Staging runs on quokka7")
    learn(["old.md"])
    return folder


def kept():
    queries = ("id FROM sessions", "text FROM memories", "title FROM documents")
    return [sorted(column(f"SELECT {query}")) for query in queries]


def forget_something_else():
    forget([remember("A slip of the pen", scope="user")["id"]])


def restore_a_new_snapshot():
    care.restore_snapshot(care.take_snapshot()["path"])


def import_a_new_snapshot():
    cms("import", care.take_snapshot()["path"])


thereafter = pytest.mark.parametrize(
    "apply_again", [forget_something_else, restore_a_new_snapshot, import_a_new_snapshot]
)


@either_way
@thereafter
def test_a_forgotten_project_loses_its_past_and_keeps_what_follows(shop, home, by, apply_again):
    earlier = shutil.copy(care.take_snapshot()["path"], home / "earlier.db")
    with jumped(by):
        forget(project=str(shop))
    assert kept() == [[], [], []]
    Transcript("new", shop).live().prompt("Feed the wombats").save()
    sync()
    remember("Staging runs on wombat9")
    learn(["new.md"])
    apply_again()
    assert kept() == [["new"], ["Staging runs on wombat9"], ["New"]]
    care.restore_snapshot(str(earlier))
    assert kept() == [[], [], []]


@either_way
@thereafter
def test_a_forgotten_text_can_be_stated_anew(shop, by, apply_again):
    with jumped(by):
        forget(matching="quokka7")
    remember("quokka7 is back in service")
    apply_again()
    assert column("SELECT text FROM memories") == ["quokka7 is back in service"]


@either_way
def test_a_forgotten_text_does_not_come_back_with_a_snapshot_that_alone_has_it(shop, home, by):
    first = care.take_snapshot()["path"]
    remember("Backups go to numbat3")
    second = shutil.copy(care.take_snapshot()["path"], home / "second.db")
    care.restore_snapshot(first)
    remember("Releases are on Tuesdays")
    with jumped(by):
        forget(matching="numbat3")
    care.restore_snapshot(str(second))
    assert column("SELECT text FROM memories") == ["Staging runs on quokka7"]


def test_a_clock_that_is_behind_for_a_while_weakens_no_tombstone(shop, home):
    earlier = shutil.copy(care.take_snapshot()["path"], home / "earlier.db")
    forget(project=str(shop))
    with jumped(-YEARS):
        sync()
    care.restore_snapshot(str(earlier))
    assert kept() == [[], [], []]


def test_a_record_from_the_future_weakens_no_tombstone(shop, home):
    Transcript("ahead", shop, day=9000).prompt("Feed the future").save()
    sync()
    earlier = shutil.copy(care.take_snapshot()["path"], home / "earlier.db")
    forget(project=str(shop))
    Transcript("found", shop).prompt("An old transcript turns up").save()
    sync()
    Transcript("new", shop).live().prompt("Feed the wombats").save()
    sync()
    cms("import", earlier)
    assert kept() == [["new"], [], []]
