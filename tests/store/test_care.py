"""Migrations, snapshots, integrity and repair."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from cms import paths
from cms.errors import CmsError
from cms.search import index
from cms.service import care
from cms.service.listing import history
from cms.service.overview import status
from cms.service.syncing import sync
from cms.store import database, migrations, snapshots
from cms.store.readonly import SCHEMA_VERSION
from cms.store.salvage import IRREPLACEABLE, salvage
from cms.text import outcomes
from tests.support import ROOT, SCRIPTS, Transcript, ask, cms, column, contents, texts


@pytest.fixture(autouse=True)
def synced(sample_history):
    sync()


def change(statement):
    with database.opened() as db:
        db.execute(statement)


def migrate_with(script, tmp_path):
    (tmp_path / "next.sql").write_text(script)
    with database.opened() as db:
        migrations.migrate(db, [*migrations.SCRIPTS, tmp_path / "next.sql"])


def test_the_store_is_in_wal_mode_at_the_version_that_the_hook_expects():
    assert column("PRAGMA journal_mode") == ["wal"]
    assert column("PRAGMA user_version") == [SCHEMA_VERSION] == [len(migrations.SCRIPTS)]


def test_a_migration_takes_a_snapshot_first_and_keeps_the_ledger(sample_history, tmp_path):
    shutil.rmtree(sample_history)
    before = contents()
    migrate_with("ALTER TABLE sessions ADD COLUMN extra TEXT;", tmp_path)
    assert column("PRAGMA user_version") == [SCHEMA_VERSION + 1]
    assert contents() == before
    (snapshot,) = snapshots.newest_first()
    with closing(sqlite3.connect(snapshot)) as copy:
        assert copy.execute("PRAGMA user_version").fetchone() == (SCHEMA_VERSION,)


@pytest.mark.parametrize("salvaged", [False, True])
def test_a_store_of_format_1_opens_whole_without_its_transcripts(sample_history, salvaged):
    shutil.rmtree(sample_history)
    before, source = contents(), snapshots.set_aside()
    with closing(database.connect()) as db:
        migrations.migrate(db, migrations.SCRIPTS[:1])
        db.executescript((ROOT / "fixtures" / "formats" / "1.sql").read_text("utf-8"))
        db.execute("ATTACH ? AS source", (str(source),))
        for table in ["meta", *IRREPLACEABLE[: IRREPLACEABLE.index("indexed_files") + 1]]:
            db.execute(f"REPLACE INTO {table} SELECT * FROM source.{table}")
        db.execute("INSERT INTO instincts VALUES (1, 'old', 1, 'git', 'Old', 'active', 1, 2, 0)")
        db.execute("UPDATE meta SET value = 1 WHERE key = 'mining_version'")
        index.rebuild_index(db)
    assert ask("run the tests") == ""
    if salvaged:
        assert salvage(snapshots.set_aside())
        sync()
    assert (texts("old", type="instinct"), contents()) == ([], before)
    assert "pytest -q" in ask("run the tests")
    assert care.check_integrity()["ok"]


def test_a_migration_that_fails_halfway_leaves_no_trace(tmp_path):
    before = contents()
    with pytest.raises(sqlite3.OperationalError):
        migrate_with("DELETE FROM observations;\nSELECT nonsense;", tmp_path)
    assert (column("PRAGMA user_version"), contents()) == ([SCHEMA_VERSION], before)
    assert snapshots.newest_first() == []


def test_a_newer_database_is_refused_and_left_alone():
    care.take_snapshot()
    change("PRAGMA user_version = 99")
    before = Path(paths.database()).read_bytes()
    for command in (["sync"], ["search", "x"], ["snapshot", "restore"], ["doctor", "--repair"]):
        refusal = f"newer cms (format 99; this one knows up to {SCHEMA_VERSION})"
        assert refusal in cms(*command, code=1).stderr
    assert ask("run the tests") == ""
    assert Path(paths.database()).read_bytes() == before


def test_a_snapshot_restores_and_the_next_sync_catches_up():
    with database.opened():  # keeps the newest rows in the WAL
        Transcript("s9").prompt("giraffe").save()
        sync()
        name = care.take_snapshot()["name"]
    Transcript("s9").prompt("zebra").save()
    sync()
    report = care.restore_snapshot()
    assert Path(report["restored"]).name == name
    assert (texts("giraffe"), texts("zebra")) == (["giraffe"], [])
    assert column("PRAGMA journal_mode") == ["wal"]
    sync()
    assert texts("zebra") == ["zebra"]
    assert [each["path"] for each in care.list_snapshots()] == [
        report["previous"],
        report["restored"],
    ]


@pytest.mark.parametrize("content", [b"", b"junk" * 999, None])
def test_a_bad_snapshot_is_refused(content):
    snapshot = Path(care.take_snapshot()["path"])
    snapshot.write_bytes(snapshot.read_bytes()[:50_000] if content is None else content)
    before = contents()
    with pytest.raises(CmsError, match="cannot be restored"):
        care.restore_snapshot(snapshot.name)
    assert contents() == before


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: b"junk" * 999, lambda data: b""]
)
def test_repair_sets_a_damaged_file_aside_and_recovers(sample_history, damage):
    care.take_snapshot()
    shutil.rmtree(sample_history)
    Transcript("s9").prompt("zebra").save()
    sync()
    before, file = contents(), Path(paths.database())
    damaged = damage(file.read_bytes())
    file.write_bytes(damaged)
    assert "is damaged" in cms("search", "zebra", code=1).stderr
    assert "is damaged" in cms("integrity", code=1).stdout
    assert "doctor --repair" in cms("doctor", code=1).stdout
    care.repair()
    assert contents() == before
    assert [path.read_bytes() for path in file.parent.glob("memory-damaged-*.db")] == [damaged]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE passage_words_data SET block = zeroblob(length(block)) WHERE id > 10",
        "DELETE FROM passage_words_data WHERE id > 10",
        "INSERT INTO passage_words (passage_words) VALUES ('delete-all')",
        "DELETE FROM passages WHERE n % 2",
        """UPDATE passages SET length = length + iif(n = (SELECT min(n) FROM passages), 1, -1)
           WHERE n IN (SELECT min(n) FROM passages UNION SELECT max(n) FROM passages)""",
        "UPDATE passage_words_data SET block = x'ffffffffffffffffff' WHERE id = 10",
    ],
)
def test_a_broken_index_is_found_and_rebuilt_from_the_ledger(sample_history, statement):
    shutil.rmtree(sample_history)
    before = texts("discount")
    assert care.check_integrity()["ok"]
    change(statement)
    assert not care.check_integrity()["ok"]
    assert "ledger was whole" in care.repair()[1]
    assert care.check_integrity()["ok"]
    assert texts("discount") == before


def test_a_rebuild_that_is_killed_midway_leaves_the_old_index_whole():
    before = texts("discount")
    script = """import os, cms.search.index as index, cms.service.syncing as syncing
index.count_words = lambda spaced: os._exit(9)
syncing.sync(force=True)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert texts("discount") == before
    assert care.check_integrity()["ok"]


def test_newer_code_recomputes_outcomes_and_the_index_from_the_ledger(sample_history, monkeypatch):
    shutil.rmtree(sample_history)
    before = history(), texts("discount")
    change("UPDATE calls SET outcome = 'unknown' WHERE command IS NOT NULL")
    change("DELETE FROM passages")
    monkeypatch.setattr(outcomes, "VERSION", outcomes.VERSION + 1)
    monkeypatch.setattr(index, "VERSION", index.VERSION + 1)
    sync()
    assert (history(), texts("discount")) == before


def test_health_checks_do_not_drop_this_processs_locks():
    script = f"import sqlite3; sqlite3.connect({paths.database()!r}, 0).execute('BEGIN IMMEDIATE')"
    with database.opened() as db, database.transaction(db):
        status()
        assert not snapshots.is_damaged()
        rival = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "database is locked" in rival.stderr


def test_a_data_folder_that_cannot_be_made_gets_one_clear_message(home):
    (home / "file").touch()
    for command in ("sync", "status", "snapshot"):
        (message,) = cms(command, code=1, CMS_HOME=str(home / "file" / "data")).stderr.splitlines()
        assert message.startswith(f"cms: Cannot use {home / 'file'}")


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on file size")
def test_a_full_disk_gets_one_clear_message_and_loses_nothing():
    session = Transcript("s9")
    for number in range(3000):
        session.prompt(f"zebra {number}")
    session.save()
    limited = subprocess.run(
        ["sh", "-c", 'ulimit -f 200; exec "$0" sync', SCRIPTS / "cms"],
        capture_output=True,
        text=True,
    )
    assert (limited.returncode, len(limited.stderr.splitlines())) == (1, 1)
    assert "Free some space" in limited.stderr
    sync()
    assert len(texts("zebra", limit=5000)) == 3000


def test_storage_without_wal_is_refused():
    with closing(sqlite3.connect(":memory:")) as db, pytest.raises(CmsError, match="WAL mode"):
        migrations.migrate(db)


def test_damage_outside_the_ledger_loses_nothing_even_without_a_snapshot(sample_history):
    shutil.rmtree(sample_history)
    before = contents()
    (page,) = column("SELECT rootpage FROM sqlite_schema WHERE name = 'cues_by_hint'")
    with open(paths.database(), "r+b") as file:
        file.seek((page - 1) * column("PRAGMA page_size")[0])
        file.write(b"\xff" * 64)
    assert not care.check_integrity()["ok"]
    care.repair()
    assert contents() == before


def test_repair_says_what_it_could_not_bring_back(sample_history):
    shutil.rmtree(sample_history)
    Path(paths.database()).write_bytes(b"junk" * 999)
    assert "whose transcripts are gone" in care.repair()[1]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_read_only_folder_gets_one_clear_message_and_a_silent_hook():
    # Without this capability, root is bound by a file's mode like anyone.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    folder = Path(paths.data_folder())
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        done = subprocess.run([*as_user, SCRIPTS / "cms", "sync"], capture_output=True)
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
        assert str(folder).encode() in done.stderr
        done = subprocess.run([*as_user, SCRIPTS / "cms", "status"], capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        event = b'{"hook_event_name": "SessionStart", "session_id": "a", "cwd": "/srv/shop"}'
        hook = [*as_user, "env", "CMS_BUDGET_MS=20000", SCRIPTS / "cms-hook"]
        done = subprocess.run(hook, input=event, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
