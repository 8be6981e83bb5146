"""A full disk, a locked store and an overwritten database, as each surface meets them."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from cms import paths
from cms.service import care
from cms.service.installing.doctor import diagnose
from cms.service.memory.remembering import remember
from cms.service.syncing import sync
from cms.store import database, failures, integrity
from cms.store.packing import packed
from tests.agents.mcp_support import connected, stdio
from tests.support import ROOT, Transcript, ask, cms, column, contents, texts, wait_for_sync
from tests.web.served import Served

STATED = "Deploy on Tuesdays only"
LONG = "a giraffe and " + " ".join(f"word{number}" for number in range(200))


@pytest.fixture
def store(sample_history):
    Transcript("s9").prompt(LONG).prompt("a short giraffe").save()
    remember(STATED, scope="user")
    sync()
    return Path(paths.database())


@contextmanager
def served(**environment):
    server = Served(None, False, environment)
    try:
        wait_for_sync()
        yield server
    finally:
        server.stop()


def scribble(needle):
    def damage(file):
        data = file.read_bytes()
        assert needle in data
        file.write_bytes(data.replace(needle, needle[:-4] + b"\xff\xfe\xff\xfe"))

    return damage


def another_programs(file):
    file.unlink()
    with closing(sqlite3.connect(file)) as db:
        db.execute("CREATE TABLE bookmarks (url)")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"S"),
        another_programs,
        scribble(b"a short giraffe"),
        scribble(packed(LONG)[:60]),
        scribble(b"CREATE TABLE"),
    ],
    ids=["one byte", "foreign", "text", "packed text", "schema"],
)
def test_damage_that_sqlite_does_not_notice_is_named_and_mended(store, damage):
    before = contents()
    damage(store)
    assert "is damaged" in cms("search", "giraffe", code=1).stderr
    assert not care.check_integrity()["ok"]
    care.repair()
    assert (contents(), column("SELECT text FROM memories")) == (before, [STATED])


def test_running_servers_name_damage_and_go_on_after_the_repair(store):
    with served() as web, connected(stdio(None)) as call:
        assert STATED in call.raw("recall", query="tuesdays")
        assert STATED in str(web.post("/memory/recall", query="tuesdays"))
        wait_for_sync()
        with database.opened() as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        store.write_bytes(b"junk" * 999)
        assert "is damaged" in call.error("recall", query="tuesdays")
        assert "is damaged" in web.post("/memory/recall", query="tuesdays", code=503)["detail"]
        care.repair()
        remember("Never deploy on Tuesdays in December", scope="user")
        assert "December" in call.raw("recall", query="tuesdays")
        assert "December" in str(web.post("/memory/recall", query="tuesdays"))
    assert care.check_integrity()["ok"]


def test_a_locked_store_is_a_503_for_writes_alone(store, tmp_path):
    impatient = "import cms.store.database as database; database.BUSY_SECONDS = 0.1"
    (tmp_path / "sitecustomize.py").write_text(impatient)
    with served(PYTHONPATH=str(tmp_path)) as web:
        note = {"content": "Use tabs", "scope": "user"}
        with database.opened() as db, database.transaction(db):
            assert "locked" in web.post("/memory/remember", code=503, **note)["detail"]
            assert STATED in str(web.post("/memory/recall", query="tuesdays"))
        web.post("/memory/remember", **note)


@pytest.fixture
def disk(request, home):
    """A small one under the data folder. The test runs again in a mount namespace of its own."""
    folder = home / ".claude-memory-system"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if os.environ.get("PYTEST_IN_NAMESPACE"):
        subprocess.run(mount, check=True)
        return folder / "filler"
    apart = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*apart, *mount]).returncode:
        pytest.skip("needs a mount namespace")
    again = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", request.node.nodeid]
    done = subprocess.run(
        [*apart, *again, f"--basetemp={home / 'again'}"],
        env=os.environ | {"PYTEST_IN_NAMESPACE": "1"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    return None


def fill(filler, leaving=0):
    with filler.open("ab") as file:
        file.write(bytes(shutil.disk_usage(filler.parent).free - leaving))


def test_a_full_disk_is_named_everywhere_and_a_repair_that_it_ends_is_taken_up(disk, store):
    if not disk:
        return  # it has passed in the namespace
    before, note = contents(), {"scope": "user", "content": "Use tabs"}
    with served() as web:
        fill(disk)
        for command in (["sync"], ["snapshot"], ["remember", "Use tabs", "--scope", "user"]):
            (message,) = cms(*command, code=1).stderr.splitlines()
            assert "is full" in message
        assert "Tuesdays" in cms("search", "tuesdays").stdout
        assert ask("run the tests") == ""
        assert "is full" in web.post("/memory/remember", code=503, **note)["detail"]
        with connected(stdio(None)) as call:
            assert "is full" in call.error("remember", **note)
        disk.unlink()
        wait_for_sync()
    assert contents() == before

    store.write_bytes(b"junk" * 999)
    fill(disk, leaving=100_000)
    assert "is full" in cms("doctor", "--repair", code=1).stderr
    disk.unlink()
    assert "cut short" in json.dumps(diagnose())
    care.repair()
    assert (contents(), texts("tuesdays")) == (before, [STATED])


def unchecked(*statements):
    """Changes that no page of SQLite's shows."""
    with closing(sqlite3.connect(paths.database())) as db:
        db.executescript(";".join(statements))


@pytest.mark.parametrize(
    ("change", "command"),
    [
        ("UPDATE observations SET origin = 999", ["search", "giraffe"]),
        ("UPDATE memories SET tags = '[x'", ["memories"]),
        ("""UPDATE memories SET log = '{"filez": []}'""", ["memories"]),
        (
            "UPDATE sightings SET seen = '[x';"
            "REPLACE INTO unconcluded SELECT family FROM sightings",
            ["sync"],
        ),
        ("ALTER TABLE calls RENAME outcome TO outcomf", ["history"]),
    ],
    ids=["reference", "json", "field", "packed json", "column"],
)
def test_an_impossible_value_is_named_as_damage(store, change, command):
    unchecked("PRAGMA legacy_alter_table = ON", change)
    (message,) = cms(*command, code=1).stderr.splitlines()
    assert "is damaged" in message and "cms doctor --repair" in message
    care.repair()
    assert texts("giraffe") and care.check_integrity()["ok"]


def test_a_bug_is_not_blamed_on_a_sound_store(store):
    with pytest.raises(TypeError), database.opened() as db:
        db.execute("SELECT 1 FROM memories WHERE false").fetchone()[0]


def test_a_time_beyond_the_calendar_is_shown(store):
    unchecked(f"UPDATE observations SET at = {1 << 62}")
    assert "giraffe" in cms("show", "s9").stdout


def retyped(*statements):
    """A value gets a type that its table refuses."""
    with closing(sqlite3.connect(paths.database())) as db:
        tables = db.execute("SELECT sql, name FROM sqlite_schema WHERE type = 'table'").fetchall()

    def define(tables):
        with closing(sqlite3.connect(paths.database())) as db, db:
            db.execute("PRAGMA writable_schema = ON")
            db.executemany("UPDATE sqlite_schema SET sql = ? WHERE name = ?", tables)

    define([(re.sub(r"\) STRICT,?", ")", sql), name) for sql, name in tables])
    unchecked(*statements)
    define(tables)


def test_damage_that_gets_as_far_as_the_screen_is_named(store):
    retyped("UPDATE observations SET id = CAST(id AS BLOB)")
    assert "is damaged" in cms("show", "s9", "--json", code=1).stderr


def test_a_repair_passes_over_values_of_another_type(store):
    remember("Use tabs", scope="user")
    retyped(
        "UPDATE memories SET created_at = x'00', source = 7 WHERE text = 'Use tabs'",
        "INSERT INTO decisions VALUES (x'00', 'rejected', 1)",
    )
    care.repair()
    assert column("SELECT text FROM memories") == [STATED]


def test_a_bug_stays_a_bug_and_the_store_is_read_through_once(monkeypatch):
    sync()
    checks, check = [], integrity.faults
    monkeypatch.setattr(integrity, "faults", lambda db: checks.append(db) or check(db))
    with pytest.raises(KeyError), failures.explained(), database.opened():
        raise KeyError("a bug")
    assert len(checks) == 1
