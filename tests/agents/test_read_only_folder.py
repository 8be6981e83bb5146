"""cms where its data folder is read-only, as it is for a command in an agent's sandbox."""

import json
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
from cms.service.syncing import sync
from cms.store import database
from cms.store.readonly import Unlocked
from tests.support import SCRIPTS, cms, cms_json, commit, proven, repository, stored_bytes

MOUNT = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"'
DIE_WITH_A_WAL = """import os
from cms.service.memory.remembering import remember
from cms.store import database
with database.opened():
    remember("Zeppelins are exempt")
    os._exit(0)"""
TWO_READS = """from cms.store import database
with database.opened() as db:
    db.execute("BEGIN")
    print(database.meta(db, "probe"), flush=True)
    input()
    db.execute("PRAGMA shrink_memory")
    print(database.meta(db, "probe"))"""


def confined(*command):
    return [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        MOUNT,
        paths.data_folder(),
        *command,
    ]


def sandboxed(*arguments, code=0):
    done = subprocess.run(confined(SCRIPTS / "cms", *arguments), capture_output=True, text=True)
    assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
    return done.stderr if code else done.stdout


@pytest.fixture
def shop(tmp_path, monkeypatch):
    root = commit(repository(tmp_path.resolve() / "shop"), files={"pay.py": "def charge(): ...\n"})
    monkeypatch.chdir(root)
    proven("make test", cwd=root)
    cms("remember", "`charge` in pay.py counts in farthings")
    sync()
    if not shutil.which("unshare") or subprocess.run(confined("true")).returncode:
        assert not os.environ.get("CI")
        pytest.skip("needs a mount namespace")
    return root


def test_reading_commands_answer_as_anywhere(shop):
    assert not os.path.exists(f"{paths.database()}-wal")
    (hit,) = json.loads(sandboxed("search", "farthings", "--json"))
    assert hit["verdict"] == "verified"
    assert "counts in farthings" in sandboxed("show", hit["id"])
    assert "make test" in sandboxed("brief")
    assert "counts in farthings" in sandboxed("context", "does charge count in farthings")
    assert "pay.py" in sandboxed("query", "SELECT text FROM memories")
    assert json.loads(sandboxed("status", "--json"))["runs"] == cms_json("status")["runs"]


@pytest.mark.parametrize("has_index", [True, False])
def test_the_code_is_taken_as_it_is_now(shop, has_index):
    if not has_index:
        shutil.rmtree(paths.state("code"))
    (shop / "pay.py").write_text("def bill(): ...\n")
    (shop / "tax.py").write_text("def levy(): ...\n")
    assert json.loads(sandboxed("search", "farthings", "--json"))[0]["status"] == "stale"
    assert "farthings" not in sandboxed("context", "does charge count in farthings")
    assert "tax.py:1" in sandboxed("symbol", "levy")


def test_what_only_a_wal_holds_is_read(shop):
    subprocess.run([sys.executable, "-c", DIE_WITH_A_WAL], check=True)
    assert b"Zeppelins" not in Path(paths.database()).read_bytes()
    assert "are exempt" in sandboxed("search", "zeppelins")
    os.remove(f"{paths.database()}-shm")
    assert "are exempt" in sandboxed("search", "zeppelins")
    with database.opened():  # and with a writer that still runs
        cms("remember", "Blimps are taxed")
        assert "are taxed" in sandboxed("search", "blimps")


def test_writing_commands_name_the_cause_and_the_way_round(shop):
    before = stored_bytes()
    for command in (["sync"], ["remember", "Zeppelins are exempt"], ["log", "Mended the cart"]):
        said = sandboxed(*command, code=1)
        assert f"Cannot write in {paths.data_folder()}: it is read-only" in said and "MCP" in said
    assert stored_bytes() == before


@pytest.mark.parametrize("has_wal", [True, False])
def test_a_write_during_a_read_is_unseen_or_fails_the_read(shop, has_wal):
    os.utime(paths.database(), (0, 0))
    with closing(database.connect_to(paths.database())) as writer:
        if has_wal:
            database.set_meta(writer, "other", 1)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(
            confined(sys.executable, "-c", TWO_READS), text=True, **pipes
        ) as read:
            assert read.stdout.readline() == "0\n"
            database.set_meta(writer, "probe", 7)
            writer.execute("PRAGMA wal_checkpoint(PASSIVE)")
            second, complaint = read.communicate("\n")
    if has_wal:
        assert (second, complaint) == ("0\n", "")
    else:
        assert read.returncode and "while cms read it. Try again." in complaint


def test_a_writer_that_leaves_the_file_alone_does_not_fail_a_read(tmp_path):
    path = str(tmp_path / "any.db")
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (a)")
    os.utime(path, (0, 0))
    first, second = Unlocked(path), Unlocked(path)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("INSERT INTO t VALUES (1)")
        assert first.execute("SELECT * FROM t").fetchall() == []
        first.close()
    with pytest.raises(CmsError, match="Try again"):
        second.close()
