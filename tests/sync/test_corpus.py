"""The real transcripts, checked against a plain reading that shares no code with cms."""

import re

from cms.service.care import check_integrity
from cms.service.listing import history
from cms.service.syncing import sync
from cms.store import journal
from tests.support import contents, stored_size

BASH_CALL = re.compile(rb'(?<!\\)"id": ?"(\w+)", ?"name": ?"Bash"')


def test_every_bash_call_is_stored_once(corpus, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(corpus))
    report = sync()
    files = (corpus / "projects").rglob("*.jsonl")
    expected = {id.decode() for path in files for id in BASH_CALL.findall(path.read_bytes())}
    assert len(expected) > 6000
    assert sorted(run["call_id"] for run in history(limit=10**30)) == sorted(expected)
    assert report["skipped_lines"] == 0
    assert stored_size() < 0.1 * report["bytes_read"]
    assert check_integrity() == {"ok": True, "problems": []}
    assert journal.read("errors", 0, 2) == []


def test_three_syncs_of_a_growing_history_equal_one(corpus, home, monkeypatch):
    for third in (1, 2, 3):
        for source in (corpus / "projects").rglob("*.jsonl"):
            target = home / ".claude" / source.relative_to(corpus)
            target.parent.mkdir(parents=True, exist_ok=True)
            data = source.read_bytes()
            target.write_bytes(data[: len(data) * third // 3])
        sync()
    in_pieces = contents()
    monkeypatch.setenv("CMS_HOME", str(home / "whole"))
    sync()
    for pieces, whole in zip(in_pieces, contents(), strict=True):
        assert set(pieces) ^ set(whole) == set()
