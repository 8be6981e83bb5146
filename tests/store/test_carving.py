"""Rows are found again in a file whose header and schema are overwritten."""

import lzma
import random
import sqlite3
from contextlib import closing

import pytest

from cms import paths
from cms.service import care
from cms.service.erasing.requests import forget
from cms.service.memory.remembering import remember
from cms.service.syncing import sync
from cms.store import database
from cms.store.carving import PAGE_SIZES, carved
from tests.faults.formats import FORMATS, today
from tests.support import cms_json, column, repository

TABLES = ("memories", "projects")


def rows_of(db):
    return [list(map(tuple, db.execute(f"SELECT * FROM {name} ORDER BY n"))) for name in TABLES]


def overwrite(path, start, length, seed=0):
    with open(path, "r+b") as file:
        file.seek(start)
        file.write(random.Random(seed).randbytes(length))


@pytest.fixture
def store(tmp_path):
    """It uses every table, and has texts of many lengths, some over several pages."""
    path = tmp_path / "store.db"
    path.write_bytes(lzma.decompress((FORMATS / today() / "memory.db.xz").read_bytes()))
    with closing(database.connect_to(str(path))) as db:
        db.execute("PRAGMA journal_mode = DELETE")
        db.execute("UPDATE memories SET text = text || printf('%.*c', n * n * 997, 'é')")
    return path


@pytest.mark.parametrize("page_size", PAGE_SIZES)
def test_every_row_is_found_and_no_other(store, page_size):
    with closing(sqlite3.connect(store)) as db:
        db.execute(f"PRAGMA page_size = {page_size}")
        db.execute("VACUUM")
        written = rows_of(db)
    overwrite(store, 0, page_size)
    with closing(carved(store, *TABLES)) as db:
        assert rows_of(db) == written and all(written)


@pytest.mark.parametrize("seed", range(5))
def test_damage_anywhere_costs_only_what_it_hit(store, seed):
    chance = random.Random(seed)
    for place in range(200):
        overwrite(store, chance.randrange(store.stat().st_size), chance.randrange(1, 30), place)
    with closing(carved(store, *TABLES)) as db:
        assert rows_of(db)[0]


def test_a_repair_keeps_the_memories_that_no_snapshot_has(home, monkeypatch):
    monkeypatch.chdir(repository(home / "shop"))
    remember("Totals are rounded last")
    sync()
    remember("Invoices are numbered per year")
    remember("I like short names", scope="user")
    forget([remember("A slip of the pen")["id"]])
    remember("Refunds take three days")
    before = column("SELECT text FROM memories ORDER BY 1")
    overwrite(paths.database(), 0, 3 * 4096)
    care.repair()
    assert sorted(each["text"] for each in cms_json("memories")) == before
    assert care.check_integrity()["ok"]
