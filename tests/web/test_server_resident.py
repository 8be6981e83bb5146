"""A server keeps where common words are, and must find just what a fresh process finds."""

import os
import shutil

import pytest

from cms import paths
from cms.search import resident
from cms.service.memory.remembering import remember
from cms.service.searching import search
from cms.service.serving import warming
from cms.service.syncing import sync
from tests.support import SHOP, Transcript, cms


@pytest.fixture(autouse=True)
def every_word_is_common(monkeypatch):
    monkeypatch.setattr(resident, "KEPT_FROM", 1)


def test_a_warm_server_reads_no_common_word_from_the_index(sample_history, monkeypatch):
    sync()
    monkeypatch.setattr(resident, "_kept", None)
    assert all(warming.steps())
    Transcript().prompt("A discount, a second discount").save()
    sync()
    with monkeypatch.context() as patch:
        patch.setattr(resident.postings, "of_word", None)
        warm = search("discount").hits
    monkeypatch.setattr(resident, "_kept", None)
    assert warm == search("discount").hits and len(warm) > 1


@pytest.mark.parametrize("room", [resident.MAX_OCCURRENCES, 5])
def test_kept_passages_follow_the_store(sample_history, monkeypatch, tmp_path, room):
    monkeypatch.setattr(resident, "MAX_OCCURRENCES", room)
    kept = resident.Resident()

    def hits(held):
        monkeypatch.setattr(resident, "_kept", held)
        return [
            [(hit["id"], hit["score"]) for hit in search(query, limit=100, **filters).hits]
            for query in ("run the tests", "walrus", "failed error")
            for filters in ({}, {"type": "session"}, {"type": "command"}, {"project": SHOP})
        ]

    def agreed():
        found = hits(kept)
        assert found == hits(None)
        return found

    assert not any(agreed())
    sync()
    synced = agreed()
    shutil.copy(paths.database(), tmp_path / "before.db")
    session = Transcript().prompt("Test the walrus").call("Bash", command="walrus test").save()
    sync()
    assert agreed() != synced
    session.result("1 failed", error=True).save()  # it replaces a passage
    sync()
    stated = remember("The walrus tests are slow.")
    with_it = agreed()
    cms("forget", stated["id"], "--yes")
    assert agreed() != with_it

    os.replace(tmp_path / "before.db", paths.database())  # other rows now get the same numbers
    for number in range(6):
        remember(f"Walrus {number} has {number * 'very '}long tusks.", kind="decision")
    assert agreed()[4]


def test_a_restore_is_noticed_even_if_the_counts_come_out_the_same(monkeypatch):
    monkeypatch.setattr(resident, "_kept", resident.Resident())
    remember("Something else entirely")
    cms("snapshot")
    remember("use coupon for builds")
    assert search("coupon").hits
    cms("snapshot", "restore")
    remember("use stripe for builds")
    assert all("coupon" in hit["text"] for hit in search("coupon").hits)
