"""One sync at a time, none lost, no daemon."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cms import paths
from cms.service.care import check_integrity
from cms.service.overview import status
from cms.service.syncing import exclusive, sync
from tests.support import (
    SCRIPTS,
    Transcript,
    cms_json,
    contents,
    hook,
    raw_hook,
    texts,
    wait_for_sync,
    wait_until,
)

STOP = json.dumps({"hook_event_name": "Stop"}).encode()
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def processes(module):
    """This test's processes that run the module."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            ours = f"HOME={os.environ['HOME']}\0".encode() in (folder / "environ").read_bytes()
            if ours and module.encode() in (folder / "cmdline").read_bytes():
                found.append(folder)
        except OSError:
            continue
    return found


@pytest.mark.parametrize("event", ["SessionStart", "Stop", "PreCompact", "SessionEnd"])
def test_these_events_start_a_sync_even_without_an_install(event):
    Transcript().prompt("zebra").save()
    hook(event)
    assert texts("zebra") == ["zebra"]


def test_a_request_during_a_sync_is_served_after_it():
    with exclusive():
        Transcript().prompt("zebra").save()
        raw_hook(STOP)
        assert not os.path.exists(paths.database())
    wait_for_sync()
    assert texts("zebra") == ["zebra"]


def test_cms_sync_waits_for_the_running_one():
    Transcript().prompt("zebra").save()
    with exclusive():
        waiting = subprocess.Popen([SCRIPTS / "cms", "sync", "-j"], stdout=subprocess.PIPE)
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(1)
    assert json.loads(waiting.communicate()[0])["files"] == 1


@needs_proc
def test_twenty_sessions_start_one_process_at_a_time_and_it_exits():
    Transcript().prompt("zebra").save()
    with ThreadPoolExecutor(20) as pool:
        hooks = [pool.submit(raw_hook, STOP) for _ in range(20)]
        seen = set()
        while not all(each.done() for each in hooks) or os.path.exists(paths.state("sync.wanted")):
            seen.update(processes("cms.service.background"))
    assert [each.result() for each in hooks] == [b""] * 20
    assert len(seen) <= 2  # the second serves a request that came as the first was leaving
    wait_until(lambda: not processes("cms.service.background"))
    assert texts("zebra") == ["zebra"]


def test_eight_syncs_at_once_lose_nothing():
    def write_and_sync(number):
        session = Transcript(f"s{number}")
        for row in range(100):
            session.prompt(f"row {row}")
        session.save()
        return cms_json("sync")["bytes_read"]

    with ThreadPoolExecutor(8) as pool:
        read = sum(pool.map(write_and_sync, range(8)))
    assert status()["observations"] == 800
    assert read == sum(path.stat().st_size for path in Path(paths.transcripts()).rglob("*.jsonl"))


@needs_proc
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_a_sync_that_is_ended_midway_is_finished_by_the_next(ending, monkeypatch, home):
    for number in range(60):
        session = Transcript(f"s{number}")
        for row in range(150):
            session.run(f"make step{row}", "ok").call("Read").result("padding " * 400)
        session.save()
    child = subprocess.Popen([SCRIPTS / "cms", "sync"], stderr=subprocess.PIPE, text=True)
    assert child.stderr.readline().startswith("Reading")
    child.send_signal(getattr(signal, ending))
    rest = child.communicate()[1]
    if ending == "SIGINT":
        assert (child.returncode, rest.split(".")[0]) == (130, "Interrupted")
    wait_until(lambda: not processes("cms.workers"))
    assert 0 < status()["runs"] < 9000
    assert check_integrity()["ok"]
    sync()
    resumed = contents()
    monkeypatch.setenv("CMS_HOME", str(home / "undisturbed"))
    sync()
    assert resumed == contents()
