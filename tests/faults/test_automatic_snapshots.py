"""Snapshots that cms takes by itself: when, of what, and for how long."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cms import clock, paths
from cms.service import care, safekeeping
from cms.service.erasing.requests import forget
from cms.service.installing.doctor import diagnose
from cms.service.memory.remembering import remember
from cms.service.syncing import sync
from cms.store import essentials, journal, snapshots
from tests.support import (
    Transcript,
    cms,
    cms_json,
    column,
    contents,
    stored_bytes,
    texts,
    wait_until,
)


@pytest.fixture(autouse=True)
def without_errors():
    yield
    assert journal.read("errors", 0, 2) == []


def state(text):
    return remember(text, scope="user")["id"]


def age(path, days):
    moment = (clock.now() - days * clock.DAY) * 1000
    os.utime(path, ns=(moment, moment))


def sync_a_day_later():
    for path in snapshots.automatic():
        age(path, 1)
    sync()


def held(query="SELECT id FROM sessions"):
    with closing(sqlite3.connect(snapshots.automatic()[0])) as db:
        return sorted(row[0] for row in db.execute(query))


def destroy():
    Path(paths.database()).write_bytes(b"junk" * 999)


def test_none_is_due_while_the_transcripts_could_rebuild_everything(sample_history):
    for path in sample_history.rglob("*.jsonl"):
        age(path, 400)
    sync()
    assert snapshots.newest_first() == []


def test_what_was_stated_outlives_the_database_without_a_copy_of_the_ledger(sample_history):
    state("Deploy on Tuesdays only")
    sync()
    before = contents()
    assert held() == []
    destroy()
    assert "-auto.db" in care.repair()[1]
    assert (column("SELECT text FROM memories"), contents()) == (
        ["Deploy on Tuesdays only"],
        before,
    )
    assert column("PRAGMA page_size") == [snapshots.PAGE_BYTES]


@pytest.mark.parametrize("deleted", [0, 1])
def test_a_deleted_transcript_is_kept_with_the_rows_that_it_shares_with_a_fork(deleted):
    first = Transcript("s1").prompt("giraffe").run("pytest -q").save()
    both = first, first.fork("s2").prompt("zebra").save()
    Transcript("s3").prompt("okapi").save()
    sync()
    both[deleted].path.unlink()
    sync()
    before = contents()
    assert f"s{deleted + 1}" in held() and "s3" not in held()
    destroy()
    care.repair()
    assert contents() == before
    assert care.check_integrity()["ok"]


def test_once_transcripts_are_being_deleted_the_next_to_go_is_kept_too():
    gone, doomed, young = (Transcript(f"s{n}").prompt(f"word {n}").save() for n in range(3))
    sync()
    gone.path.unlink()
    age(doomed.path, 28)
    age(young.path, 20)
    sync()
    assert held() == ["s0", "s1"]


def test_they_wait_for_a_change_and_a_pause_and_rotate_around_a_persons_own():
    own, seen = care.take_snapshot()["path"], set()
    for number in range(5):
        state(f"Tenant {number} has its own database")
        if number:
            os.utime(snapshots.automatic()[0])
            sync()
            assert seen >= set(snapshots.automatic())
        sync_a_day_later()
        seen |= set(snapshots.automatic())
    sync_a_day_later()
    assert snapshots.automatic() == sorted(seen, reverse=True)[: safekeeping.KEPT]
    listed = cms_json("snapshot", "list")
    assert [each["automatic"] for each in listed] == [True, True, True, False]
    assert cms_json("snapshot", "restore")["restored"] == own
    assert snapshots.automatic() == []  # or a repair would undo the restore


def test_one_can_be_restored_by_its_name(sample_history):
    state("Deploy on Tuesdays only")
    sync()
    before = contents()
    state("Never deploy on Fridays")
    care.restore_snapshot(snapshots.automatic()[0].name)
    sync()
    assert contents() == before


def test_a_repair_adds_the_ledger_of_an_older_whole_one(sample_history):
    sync()
    care.take_snapshot()
    state("Deploy on Tuesdays only")
    sync()
    before = contents()
    shutil.rmtree(sample_history)
    destroy()
    care.repair()
    assert contents() == before


def test_the_last_copy_of_a_deleted_database_is_not_rotated_away():
    state("Deploy on Tuesdays only")
    sync()
    (last,) = snapshots.automatic()
    os.remove(paths.database())
    for number in range(safekeeping.KEPT + 1):
        state(f"Tenant {number} has its own database")
        sync_a_day_later()
    assert f"cms import {last}" in str(diagnose())
    cms("import", last)
    assert texts("tuesdays") == ["Deploy on Tuesdays only"]
    assert last.name not in str(diagnose())


@pytest.mark.parametrize("is_last_copy", [False, True])
def test_forgetting_reaches_them_unasked(is_last_copy):
    state("Deploy on Tuesdays only")
    session = Transcript("s1").prompt("the client is called Quagga").save()
    sync()
    session.path.unlink()
    sync_a_day_later()
    if is_last_copy:
        os.remove(paths.database())
    assert forget(matching="quagga", dry_run=True)["snapshots"] == []
    assert b"Quagga" in snapshots.automatic()[0].read_bytes()
    forget(matching="quagga")
    assert b"quagga" not in stored_bytes().lower()
    assert held("SELECT text FROM memories") == ["Deploy on Tuesdays only"]


def test_a_large_one_is_left_to_the_background(monkeypatch):
    monkeypatch.setattr(safekeeping, "LARGE_BYTES", 0)
    monkeypatch.setattr(essentials, "copy_to", None)  # in this process
    state("Deploy on Tuesdays only")
    sync()
    wait_until(snapshots.automatic)
    assert held("SELECT text FROM memories") == ["Deploy on Tuesdays only"]


def test_the_draft_of_a_killed_one_goes_with_the_next():
    sync()
    draft = Path(paths.data_folder(), "memory-snapshot-20260101T000000000Z.partial")
    draft.write_text("half")
    care.take_snapshot()
    assert not draft.exists()
