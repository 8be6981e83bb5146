"""However a transcript grows, breaks or goes, each record is stored once."""

import base64
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cms.service.overview import status
from cms.service.syncing import sync
from cms.store import journal
from cms.sync import ingest, lines, tail
from tests.support import (
    ROOT,
    SCRIPTS,
    Transcript,
    column,
    contents,
    stored_bytes,
    stored_size,
    texts,
)

SAMPLES = ROOT / "fixtures" / "sessions"


def said():
    return column("SELECT text FROM observations ORDER BY at")


def test_only_new_bytes_are_read():
    session = Transcript().prompt("first").save()
    assert sync()["bytes_read"] == len(session.lines[0])
    assert (sync()["files"], sync()["bytes_read"]) == (0, 0)
    session.reply("second").save()
    assert sync()["bytes_read"] == len(session.lines[1])
    session.path.touch()
    assert sync()["bytes_read"] == 0


def test_a_torn_line_waits_for_its_end():
    session = Transcript().prompt("one").save().reply("two").reply("three")
    sync()
    session.append(session.lines[1] + session.lines[2][:40])
    assert sync()["skipped_lines"] == 0
    assert said() == ["one", "two"]
    session.append(session.lines[2][40:])
    sync()
    assert said() == ["one", "two", "three"]


def test_a_whole_last_line_needs_no_newline():
    session = Transcript().prompt("one").reply("two")
    session.append(session.lines[0].rstrip())
    sync()
    assert said() == ["one"]
    session.append(b"\n" + session.lines[1])
    assert sync()["skipped_lines"] == 0
    assert said() == ["one", "two"]


def test_glued_records_are_both_kept():
    session = Transcript().prompt("one").reply("two")
    session.append(session.lines[0].rstrip() + session.lines[1])
    assert sync()["skipped_lines"] == 0
    assert said() == ["one", "two"]


def test_a_record_behind_one_that_a_crash_tore_is_kept():
    session = Transcript().prompt("lost").reply("kept")
    session.append(session.lines[0][:-25] + session.lines[1])
    assert sync()["skipped_lines"] == 1
    assert said() == ["kept"]


def test_a_rewritten_file_is_read_from_its_start_and_nothing_is_dropped():
    old = Transcript().prompt("a").reply("b").reply("c").save()
    sync()
    old.path.unlink()
    new = Transcript(day=1)
    for word in "vwxyz":
        new.reply(word)
    new.save()
    sync()
    assert said() == list("abcvwxyz")


def test_a_record_rewritten_in_place_replaces_its_text():
    session = Transcript().prompt("meet at the harbour").run("echo harbour").save()
    sync()
    session.path.write_bytes(session.path.read_bytes().replace(b"harbour", b"station"))
    sync()
    assert texts("harbour") == []
    assert sorted(texts("station")) == ["echo station", "meet at the station"]
    assert column("SELECT text FROM commands") == ["echo station"]


def test_a_moved_file_adds_nothing():
    session = Transcript().prompt("one").run("make").save()
    sync()
    before = contents()
    session.path.rename(session.path.with_name("moved.jsonl"))
    sync()
    assert contents() == before


def test_a_call_without_a_result_is_the_same_when_it_is_read_again():
    session = Transcript().prompt("mend the cart").call("Bash", command="make test").save()
    sync()
    before = contents()
    session.path.rename(session.path.with_name("moved.jsonl"))
    sync()
    assert contents() == before


def test_unreadable_lines_are_counted_and_unknown_types_ignored():
    session = Transcript().prompt("before").raw({"type": "novel"}).raw(None).save()
    session.append(b"junk \xff\n" + b"[" * 100_000 + b"\n\n")
    session.prompt("odd time", timestamp="yesterday").reply("after").save()
    assert sync()["skipped_lines"] == 3
    assert said() == ["before", "odd time", "after"]
    assert status()["skipped_lines"] == 3


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b'"version"', b'"cost": NaN, "version"'),
        lambda data: data.replace(b"\n", b"\n\0\0\0"),
    ],
)
def test_odd_encodings_read_like_clean_ones(saved):
    session = Transcript().prompt("one").reply("two")
    session.append(saved(b"".join(session.lines)))
    assert sync()["skipped_lines"] == 0
    assert said() == ["one", "two"]


def test_lone_surrogates_and_bad_bytes_become_replacement_characters():
    session = Transcript().prompt("half \ud83e and \udce9 whole \U0001f9e9").save().reply("caf#")
    session.append(session.lines[1].replace(b"#", b"\xe9"))
    sync()
    assert said() == ["half \ufffd and \ufffd whole \U0001f9e9", "caf\ufffd"]


def mutations(value):
    """The value with one part, at any depth, replaced by something of another type."""
    yield from (None, 7, "", [None], {"x": 1})
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from (value | {key: changed} for changed in mutations(inner))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in mutations(value[0]))


def test_no_field_of_the_wrong_type_stops_a_sync():
    session = Transcript()
    for path in sorted(SAMPLES.rglob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            for record in mutations(json.loads(line)):
                session.raw(record)
    session.prompt("still here", uuid="last").save()
    sync()
    assert texts("still here")[0] == "still here"
    assert journal.read("errors", 0, 2) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory in Linux's unit")
def test_a_huge_file_is_streamed_and_its_blobs_left_out():
    blob = base64.b64encode(bytes(range(256)) * 30_000).decode()
    session = Transcript().prompt(f"look at {blob} closely")
    session.call("Read", file_path="a.png").result([{"type": "image", "data": blob}]).save()
    for _ in range(28):
        session.append(session.lines[-1])
    script = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
    peak_kb = subprocess.check_output([sys.executable, "-c", script, SCRIPTS / "cms", "sync"])
    assert 1024 * int(peak_kb) < session.path.stat().st_size / 2
    session.path.unlink()
    assert said() == ["look at [blob] closely"]
    assert stored_size() < 1 << 20


def test_a_line_past_the_limit_is_skipped(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1000)
    Transcript().prompt("long " * 1000).reply("short").save()
    assert sync()["skipped_lines"] == 1
    assert said() == ["short"]


@pytest.mark.parametrize("force", [False, True])
def test_what_came_from_a_deleted_transcript_stays(sample_history, force):
    sync()
    before = contents()
    shutil.rmtree(sample_history)
    sync(force=force)
    assert contents() == before
    assert texts("discount", type="session")[0] == "Fix discount rounding in the cart"


def test_force_reads_everything_again_and_changes_nothing(sample_history):
    size = sync()["bytes_read"]
    before = contents()
    assert sync(force=True)["bytes_read"] == size
    assert contents() == before


def test_workers_and_small_pieces_give_the_same(sample_history, monkeypatch, tmp_path):
    sync()
    expected = contents()
    monkeypatch.setenv("CMS_HOME", str(tmp_path / "parallel"))
    monkeypatch.setattr(ingest, "PARALLEL_FROM_BYTES", 0)
    sync()
    assert contents() == expected
    monkeypatch.setenv("CMS_HOME", str(tmp_path / "pieces"))
    monkeypatch.setattr(ingest, "PARALLEL_FROM_BYTES", 1 << 40)
    monkeypatch.setattr(tail, "PIECE_BYTES", 1)
    sync()
    assert contents() == expected


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 6000)), min_size=3, max_size=10))
def test_syncing_in_pieces_gives_what_one_sync_gives(monkeypatch, tmp_path, writes):
    scratch = Path(tempfile.mkdtemp(dir=tmp_path))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(scratch))
    monkeypatch.setenv("CMS_HOME", str(scratch / "pieces"))
    files = sorted(SAMPLES.rglob("*.jsonl"))
    written = dict.fromkeys(files, 0)

    def grow(source, count):
        written[source] += count
        target = scratch / "projects" / source.relative_to(SAMPLES)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source.read_bytes()[: written[source]])

    for index, count in writes:
        grow(files[index], count)
        sync()
    for source in files:
        grow(source, 1 << 20)
    sync()
    in_pieces = contents()
    monkeypatch.setenv("CMS_HOME", str(scratch / "whole"))
    sync()
    assert in_pieces == contents()


def test_a_project_can_be_synced_alone(sample_history):
    sync(project="/srv/blog")
    assert column("SELECT path FROM projects") == ["/srv/blog"]


def test_a_file_that_cannot_be_read_is_named_and_the_rest_synced():
    session = Transcript().prompt("fine").save()
    loop = session.path.with_name("loop.jsonl")
    loop.symlink_to(loop)
    (session.path.parent / "circle").symlink_to(session.path.parent)
    assert list(sync()["unreadable"]) == [str(loop)]
    assert said() == ["fine"]


@pytest.mark.parametrize("later", [True, False])
def test_a_record_without_a_folder_stops_nothing(later):
    session = Transcript().raw({"type": "pr-link", "sessionId": "s1", "prUrl": "https://x.test/1"})
    (session.prompt("hello") if later else session).save()
    sync()
    assert column("SELECT path FROM projects") == ["/srv/shop"] * later
    assert texts("x.test") == ["https://x.test/1"]


def test_a_record_that_trips_the_reader_is_skipped_and_logged(monkeypatch):
    monkeypatch.setattr("cms.sync.claude.reader.read_call", lambda *arguments: 1 / 0)
    Transcript().run("make").reply("after").save()
    assert sync()["skipped_lines"] == 1
    assert said() == ["after"]
    assert "ZeroDivisionError" in journal.read("errors", 0, 2)[0][2]


def test_a_call_that_is_rewritten_without_its_result_is_judged_again():
    session = Transcript().run("make && make test").save()
    sync()
    session.path.write_bytes(session.lines[0].replace(b"make && make test", b"make"))
    sync()
    assert column("SELECT step_outcomes FROM runs") == ["passed"]


def test_force_applies_a_better_redactor_everywhere(monkeypatch):
    session = Transcript().prompt("it is swordfish").run("echo swordfish")
    session.record("queue-operation", operation="enqueue", content="really, swordfish")
    session.record("queue-operation", operation="remove").save()
    sync()
    monkeypatch.setattr("cms.text.clean.redact", lambda text: text.replace("swordfish", "[X]"))
    sync(force=True)
    assert said() == ["it is [X]", "really, [X]"]
    assert b"swordfish" not in stored_bytes()
