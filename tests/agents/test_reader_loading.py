"""Readers load on demand, and Codex's compressed rollouts are read."""

import os
import subprocess
import sys

import zstandard

from cms.service.installing import doctor
from cms.service.overview import status
from cms.service.syncing import sync
from cms.sync import compressed, tail
from tests.agents.test_codex import RUNS, install, rollouts, synced
from tests.support import Transcript, cms, configure, contents, rows, stored_bytes

OPTIONAL = ("cms.sync.codex", "cms.sync.gemini", "zstandard")


def loaded_by_a_sync():
    script = "import sys; from cms.service.syncing import sync; sync(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    return [name for name in OPTIONAL if name in modules]


def compress(path):
    """As Codex does."""
    packed = path.with_name(f"{path.name}.zst")
    packed.write_bytes(zstandard.compress(path.read_bytes(), 3))
    path.unlink()
    return packed


def test_a_sync_loads_only_what_it_has_files_for():
    Transcript().run("make").save()
    assert loaded_by_a_sync() == []
    install("0.47")
    assert loaded_by_a_sync() == ["cms.sync.codex"]
    compress(rollouts()[0])
    assert loaded_by_a_sync() == ["cms.sync.codex", "zstandard"]
    assert loaded_by_a_sync() == ["cms.sync.codex"]


def test_compressed_rollouts_give_the_same_store_piece_by_piece(tmp_path, monkeypatch):
    monkeypatch.setattr(tail, "PIECE_BYTES", 3000)
    synced("0.177", "0.98")
    plain = contents()
    monkeypatch.setenv("CMS_HOME", str(tmp_path / "second"))
    for path in rollouts():
        compress(path)
    assert sync()["unreadable"] == {}
    assert contents() == plain and rows(RUNS)


def test_a_rollout_is_read_once_though_it_is_compressed_and_then_resumed():
    install("0.47")
    (path,) = rollouts()
    lines = path.read_bytes().splitlines(keepends=True)
    start, middle, end = (b"".join(part) for part in (lines[:9], lines[9:18], lines[18:]))
    path.write_bytes(start)
    assert sync()["bytes_read"] == len(start)
    path.write_bytes(start + middle)
    packed = compress(path)
    assert sync()["bytes_read"] == len(middle)
    path.write_bytes(start + middle + end)  # for a moment both are there
    assert sync()["bytes_read"] == len(end)
    packed.unlink()
    before = contents()
    compress(path)
    assert sync()["bytes_read"] == 0
    assert contents() == before and status()["files"] == 1


def test_what_is_forgotten_or_excluded_does_not_come_back_compressed():
    synced("0.47")
    cms("forget", "--matching", "receipts", "--yes")
    compress(rollouts()[0])
    sync()
    assert b"receipts" not in stored_bytes()
    before = rows(RUNS)
    configure("[sync]\nexclude = ['/srv/shop']")
    install("0.98-polls")
    compress(rollouts()[0])
    sync()
    assert rows(RUNS) == before


def test_doctor_counts_one_that_is_not_synced():
    synced("0.20")
    install("0.47")
    os.utime(compress(rollouts()[1]), (0, 0))
    assert "1 transcripts are not synced" in str(doctor.diagnose())


def test_a_damaged_one_is_reported_once_and_the_others_are_read():
    install("0.20", "0.47", "0.98-polls")
    garbled, cut, _ = map(compress, rollouts())
    garbled.write_bytes(b"not zstd at all")
    cut.write_bytes(cut.read_bytes()[:-200])
    said = cms("sync", COLUMNS="500").stdout
    assert f"{garbled}: It is damaged" in said and f"{cut}: It is cut off" in said
    assert ("make slow", "error", 2, "failed") in rows(RUNS)
    assert sync()["unreadable"] == {}


def test_only_the_start_of_one_that_is_too_large_is_read(monkeypatch):
    install("0.47")
    packed = compress(rollouts()[0])
    monkeypatch.setattr(compressed, "MAX_BYTES", 5000)
    report = sync()
    assert "Only the first" in report["unreadable"][str(packed)]
    assert 0 < report["bytes_read"] <= 5000 and rows(RUNS)[0][0] == "make test"
