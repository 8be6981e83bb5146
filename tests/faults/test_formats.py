"""Every store and bundle in fixtures/formats/ opens whole, whichever version wrote it."""

import json
import lzma
import shutil
import sqlite3
from contextlib import closing

import pytest

from cms import paths
from cms.code.guard import book
from cms.service import care
from cms.service.carrying.importing import import_
from cms.service.syncing import sync
from cms.service.vault import registry
from cms.store import journal
from tests.faults.formats import FORMATS, today
from tests.memory.carrying import exported
from tests.support import Transcript, cms_json, column, hook, rows, stored_bytes, texts

SHOP = "/tmp/cms-example/shop"
# They hold work that is still to be done, and so nothing after a sync.
QUEUES = {"unindexed", "unobserved", "unconcluded", "unpublished", "unpointed", "changed_trees"}
# What cannot be derived again: a table as it was written, its public view, and their keys.
KEPT = [
    ("SELECT id, client FROM sessions", "SELECT id, client FROM sessions"),
    ("SELECT id FROM calls", "SELECT id FROM calls"),
    ("SELECT id, command FROM runs", "SELECT id, command FROM runs"),
    ("SELECT id FROM observations", "SELECT id FROM observations"),
    ("SELECT id, kind, text FROM memories", "SELECT id, kind, text FROM memories"),
    ("SELECT id, text FROM chunks", "SELECT id, text FROM chunks"),
    ("SELECT path, event FROM file_events", "SELECT path, event FROM file_history"),
    ("SELECT session FROM offers", "SELECT session FROM injections"),
]


@pytest.fixture(params=sorted(path.name for path in FORMATS.glob("store-*")))
def folder(request):
    return FORMATS / request.param


@pytest.fixture
def original(folder, tmp_path):
    """The database as it was written."""
    (path := tmp_path / "original.db").write_bytes(_unpacked(folder))
    return path


@pytest.fixture
def installed(folder, original):
    """In the data folder, on a machine that has neither its transcripts nor its checkout."""
    others = shutil.ignore_patterns("memory.db.xz", "bundle.json")
    shutil.copytree(folder, paths.data_folder(), ignore=others)
    shutil.copyfile(original, paths.database())


def _unpacked(folder):
    return lzma.decompress((folder / "memory.db.xz").read_bytes())


def read(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def _shared(original):
    """A teammate's memories, which stay only where guard.json trusts their repository."""
    return {id for (id,) in read(original, "SELECT id FROM memories WHERE source LIKE 'shared%'")}


def assert_is_whole(original, but=()):
    """By the views of `cms query`, which keep their meaning when the tables change."""
    union = " UNION ALL ".join(
        f"SELECT {place}, json_array({view.split(' FROM ')[0][7:]}) FROM ({view})"
        for place, (_, view) in enumerate(KEPT)
    )
    found = [tuple(row.values()) for row in cms_json("query", union, "-p", SHOP, "-n", 9999)]
    for place, (table, _) in enumerate(KEPT):
        written = {row for row in read(original, table) if row[0] not in but}
        now = {tuple(json.loads(row)) for at, row in found if at == place}
        assert written and written <= now, table
    assert texts("Each line of the order keeps")[0].endswith("its own tax rate.")  # it is packed
    assert any("rounded once" in text for text in texts("refund", type="document"))
    decided = dict(rows("SELECT text, decision FROM instincts WHERE decision IS NOT NULL"))
    assert sorted(decided.values()) == ["confirmed", "rejected"]
    assert care.check_integrity() == {"ok": True, "problems": []}


def assert_holds(bundle, *lists):
    """A later bundle may have more fields, and more records."""
    now = exported(everywhere=True)
    for name in lists:
        assert bundle[name]
        for record in bundle[name]:
            assert any(record.items() <= other.items() for other in now[name]), record


def test_todays_formats_have_a_fixture():
    assert (FORMATS / today()).is_dir(), "Add one: python -m fixtures.formats.make"
    assert (FORMATS / "store-8-bundle-1-guard-1-tombstones-1").is_dir(), "The old ones stay."


def test_a_fixture_is_what_its_name_says_and_uses_every_table(folder, original):
    bundle = json.loads((folder / "bundle.json").read_bytes())
    ((version,),) = read(original, "PRAGMA user_version")
    assert folder.name.startswith(f"store-{version}-bundle-{bundle['version']}-")
    tables = read(original, "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage")
    assert {name for (name,) in tables if not read(original, f"SELECT 1 FROM {name}")} <= QUEUES
    assert len(read(original, "SELECT DISTINCT client FROM sessions")) >= 3


@pytest.mark.parametrize("force", [False, True])
def test_a_store_opens_and_syncs_whole(installed, folder, original, force):
    assert care.check_integrity()["ok"]
    sync(force=force)
    assert_is_whole(original)
    bundle = json.loads((folder / "bundle.json").read_bytes())
    assert_holds(bundle, "memories", "decisions", "rules")
    assert column("SELECT count(*) FROM mentions") != [0]
    assert [source for _, source, _ in journal.read("errors", 0, 2) if source != "embedding"] == []


def test_its_side_files_still_hold(installed):
    guard = book.load().sound()
    assert [rule.path for rule in guard.rules] == ["db"]
    assert [lease.path for lease in guard.leases] == ["shop/tax.py"]
    assert len(guard.trusted) == 1
    Transcript("new", SHOP).prompt("Is wombat9 up?").prompt("Is the giraffe up?").save()
    sync()
    assert texts("giraffe") and b"wombat9" not in stored_bytes()
    assert registry.load().folder == "/tmp/cms-example/vault"


def test_its_instincts_reach_the_hook(installed):
    sync()
    assert "Always use Decimal" in hook("SessionStart", cwd=SHOP)


def test_a_database_is_merged_whole(original):
    import_(str(original))
    assert_is_whole(original, but=_shared(original))


def test_a_database_is_restored_whole(original):
    care.restore_snapshot(str(original))
    sync()
    assert_is_whole(original, but=_shared(original))


def test_a_bundle_is_imported_whole(folder):
    bundle = json.loads((file := folder / "bundle.json").read_bytes())
    assert import_(str(file))["added"] == len(bundle["memories"]) + len(bundle["instincts"])
    assert_holds(bundle, "projects", "memories", "decisions", "rules")
    assert {each["text"] for each in bundle["instincts"]} < set(column("SELECT text FROM memories"))
    assert import_(str(file))["added"] == 0
