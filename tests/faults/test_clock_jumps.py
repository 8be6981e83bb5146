"""The clock is wrong by years, in either direction, and is then set right."""

import time
from contextlib import contextmanager

import pytest

from cms import clock
from cms.service import care
from cms.service.code.changing import announce, list_leases
from cms.service.installing.doctor import diagnose
from cms.service.memory.remembering import remember
from cms.service.syncing import sync
from cms.store import journal, snapshots
from tests.support import column, commit, contents, repository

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
