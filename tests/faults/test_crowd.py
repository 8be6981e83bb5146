"""20 hook streams, 3 syncs, the MCP server and the web server at once.

`CROWD_ROUNDS=40 pytest -s tests/faults/test_crowd.py` is a long run.
"""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from cms import paths
from cms.context.sieve import IGNORED_SESSIONS
from cms.service import care
from cms.service.syncing import sync
from cms.store import database, journal
from tests.agents.mcp_support import connected, stdio
from tests.support import SHOP, Transcript, cms, column, raw_hook, wait_for_sync, wait_until
from tests.web.served import Served

ROUNDS = int(os.environ.get("CROWD_ROUNDS", 2))
STREAMS, SYNCS, NOTES = 20, 3, 5
MAX_WAL_BYTES = 40 << 20  # a sync checkpoints at 4,000 pages


def stream(number):
    session, offered = Transcript(f"crowd-{number}").live(), 0
    event = {"session_id": f"crowd-{number}", "cwd": SHOP, "transcript_path": str(session.path)}
    for turn in range(ROUNDS):
        session.prompt(f"turn {number}-{turn}").run(f"echo {number} {turn}").save()
        for name in ("UserPromptSubmit", "Stop"):
            fields = event | {"hook_event_name": name, "prompt": "run the tests"}
            offered += raw_hook(json.dumps(fields).encode(), CMS_BUDGET_MS="600000").count(b"\\n- ")
    return offered


def notes(write, writer):
    texts = [f"Ticket {writer}{n} is about ticket{writer}{n}" for n in range(ROUNDS * NOTES)]
    for text in texts:
        write(content=text, scope="user")
    return texts


def survivors(witness):
    """Whether a process that the test started still lives: each holds a shared lock."""
    import fcntl

    with witness.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.fixture
def witness(tmp_path, monkeypatch):
    file = tmp_path / "alive"
    file.touch()
    # On a high descriptor, as the background sync closes the low ones.
    held = f"fcntl.fcntl(os.open({str(file)!r}, os.O_RDONLY), fcntl.F_DUPFD_CLOEXEC, 256)"
    script = f"import fcntl, os; fcntl.flock({held}, fcntl.LOCK_SH)"
    (tmp_path / "sitecustomize.py").write_text(script)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return file


@pytest.mark.skipif(sys.platform != "linux", reason="needs flock and 257 descriptors")
def test_nothing_is_refused_lost_or_left_behind(sample_history, witness):
    sync()
    wal_sizes, is_over = [0], threading.Event()

    def watch_wal():
        while not is_over.wait(0.05):
            with suppress(FileNotFoundError):
                wal_sizes.append(os.path.getsize(f"{paths.database()}-wal"))

    web = Served(None, True, {})
    try:
        assert survivors(witness)
        with connected(stdio(None)) as call, ThreadPoolExecutor(STREAMS + SYNCS + 4) as pool:
            pool.submit(watch_wal)
            try:
                streams = [pool.submit(stream, number) for number in range(STREAMS)]
                others = [
                    pool.submit(lambda: [cms("sync") for _ in range(ROUNDS)]) for _ in range(SYNCS)
                ]
                reads = range(ROUNDS * NOTES)
                others += [pool.submit(lambda: [call("recall", query="turn") for _ in reads])]
                writers = [
                    pool.submit(notes, lambda **note: call("remember", **note), "m"),
                    pool.submit(notes, lambda **note: web.post("/memory/remember", **note), "w"),
                ]
                offered = sum(each.result() for each in streams)
                stated = [text for each in writers for text in each.result()]
                for each in others:
                    each.result()
            finally:
                is_over.set()
        wait_for_sync()  # no `cms sync` here: the last Stop must have been served
        turns = column("SELECT text FROM observations WHERE text GLOB 'turn *'")
        assert len(turns) == len(set(turns)) == STREAMS * ROUNDS
        assert sorted(column("SELECT text FROM memories")) == sorted(stated)
        assert column("SELECT count(*) FROM offers") == [offered]
        assert offered >= IGNORED_SESSIONS  # after that many ignore it, a line is offered less
        with database.opened() as db:  # no idle server pins the WAL
            wait_until(lambda: not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
    finally:
        web.stop()
    wait_until(lambda: not survivors(witness))
    assert journal.read("errors", 0, 2) == []
    assert care.check_integrity()["ok"]
    print(f"{len(turns)} turns, {len(stated)} memories, largest WAL {max(wal_sizes):,} bytes")
    assert max(wal_sizes) < MAX_WAL_BYTES
