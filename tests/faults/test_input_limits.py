"""Each size limit of docs/privacy-and-limits.md, tried past its bound with capped resources."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import zstandard

pytest.importorskip("resource")

from cms import paths
from cms.code.index import listing
from cms.context.relevance import PROMPT_CHARS
from cms.hook.wire import MAX_EVENT_BYTES
from cms.memory import bundle
from cms.service.code import claims
from cms.service.code.guarding import add_rules
from cms.service.documents.walking import MAX_DOCUMENTS
from cms.store import journal
from cms.sync import compressed
from cms.sync.gemini.chats import MAX_DOCUMENT_BYTES
from cms.sync.lines import MAX_LINE_BYTES
from cms.text import shell
from tests.agents.gemini_chats import Chat
from tests.faults.capped import capped
from tests.support import SHOP, Transcript, column, configure, git, repository, wait_for_sync

DEEP = 200_000
NESTED = b"[" * DEEP + b"]" * DEEP
AROUND = ["Before it", "After it"]


def run(*arguments, code=0, **options):
    ended = capped("cms", *arguments, **options)
    assert ended.code == code and "Traceback" not in ended.error, ended.error[-2000:]
    assert journal.read("errors", 0, 2) == []
    return ended


def synced():
    return json.loads(run("sync", "-j").out)


def prompts():
    return column("SELECT unpacked(text) FROM observations WHERE kind = 'prompt' ORDER BY n")


def hook(data):
    ended = capped("cms-hook", stdin=data)
    wait_for_sync()
    assert (ended.code, ended.error, journal.read("errors", 0, 2)) == (0, "", [])
    return ended.out


def event(name, **fields):
    return json.dumps({"hook_event_name": name, "session_id": "now", "cwd": SHOP} | fields).encode()


def sparse(path, size):
    with open(path, "wb") as file:
        file.write(b"words " * 2000)
        file.truncate(size)
    return path


LINES = {
    "too long": lambda: b'{"text": "%s"}' % (b"a " * (MAX_LINE_BYTES // 2)),
    "too deep": lambda: b'{"type": "user", "message": %s}' % NESTED,
    "too many values": lambda: b'{"type": "user", "message": [%s0]}' % (b"{}," * 20_000_000),
    "too many records": lambda: b"{}" * 5_000_000,
}


@pytest.mark.parametrize("line", LINES)
def test_a_line_past_a_limit_is_skipped_and_counted(line):
    session = Transcript().prompt(AROUND[0]).save().append(LINES[line]() + b"\n")
    session.prompt(AROUND[1]).save()
    assert synced()["skipped_lines"] == 1
    assert prompts() == AROUND
    session.path.unlink()


def test_many_records_on_one_line_take_linear_time():
    session = Transcript().prompt(AROUND[0]).save().append(b"{}" * 500_000)
    session.prompt(AROUND[1]).save()
    assert synced()["skipped_lines"] == 0
    assert prompts() == AROUND


def test_commas_within_a_text_are_no_values():
    Transcript().prompt('1,"",' * 1_100_000).save()
    assert synced()["skipped_lines"] == 0
    assert len(prompts()[0]) == 20_000


@pytest.mark.parametrize("field", ["cwd", "sessionId", "gitBranch"])
def test_an_overlong_name_counts_as_missing(field):
    Transcript().prompt(AROUND[0]).prompt(AROUND[1], **{field: "/a" * 2_000_000}).save()
    synced()
    assert prompts() == AROUND
    assert column("SELECT DISTINCT cwd FROM origins") == [SHOP]
    assert column("SELECT id FROM sessions") == ["s1"]
    assert set(column("SELECT branch FROM origins")) <= {"main", ""}


def test_chats_past_a_limit_keep_no_other_from_being_read():
    large, deep, crowded, sound = Chat(), Chat(), Chat(), Chat()
    sparse(large.path, MAX_DOCUMENT_BYTES + 1)
    deep.path.write_bytes(b'{"messages": %s}' % NESTED)
    crowded.path.write_bytes(b'{"messages": [%s{}]}' % (b"{}," * 20_000_000))
    sound.say("user", "Still read")
    sound.save()
    said = run("sync")
    assert "at most 128 MB" in said.out + said.error
    assert prompts() == ["Still read"]
    crowded.path.unlink()


def test_a_compressed_rollout_is_read_up_to_its_limit_and_only_once(home):
    def line(kind, **payload):
        record = {"timestamp": "2026-03-02T09:00:00Z", "type": kind, "payload": payload}
        return f"{json.dumps(record)}\n".encode()

    path = home / ".codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-c1.jsonl.zst"
    path.parent.mkdir(parents=True)
    megabyte = line("response_item", type="reasoning", encrypted_content="a" * (1 << 20))
    with zstandard.open(path, "wb") as file:
        file.write(line("session_meta", id="c1", cwd=SHOP))
        for text in AROUND:
            file.write(line("event_msg", type="user_message", message=text))
            for _ in range(compressed.MAX_BYTES >> 20):
                file.write(megabyte)
    assert "first 512 MB" in synced()["unreadable"][str(path)]
    assert prompts() == AROUND[:1]
    assert synced()["bytes_read"] == 0


def test_a_message_that_gains_calls_one_by_one_takes_linear_time():
    chat = Chat()
    updates = ({"id": "m", "type": "gemini", "toolCalls": [{"id": f"c{n}"}]} for n in range(30_000))
    chat.append(chat.header, *updates)
    synced()
    assert column("SELECT count(*) FROM calls") == [30_000]


def test_transcripts_in_too_deep_a_folder_are_left():
    session = Transcript().prompt("Still read").save()
    folders = [str(session.path.parent) + "/a" * depth for depth in range(1, 1200)]
    try:
        for folder in folders:
            os.mkdir(folder)
        synced()
    finally:
        for folder in filter(os.path.isdir, reversed(folders)):  # too deep for pytest to remove
            os.rmdir(folder)
    assert prompts() == ["Still read"]


def test_only_the_start_of_a_long_prompt_is_looked_up():
    run("remember", "Deploy the warehouse exporter with terraform", "--scope", "user")
    asked = "How do I deploy the warehouse exporter?"
    blanks = " ." * 5_000_000
    assert hook(event("UserPromptSubmit", prompt=f"{blanks[: 2 * PROMPT_CHARS]}{asked}")) == ""
    assert "terraform" in hook(event("UserPromptSubmit", prompt=asked + blanks))


def test_an_event_past_a_limit_gets_no_answer():
    run("remember", "Deploy the warehouse exporter with terraform", "--scope", "user")
    sound = event("UserPromptSubmit", prompt="How do I deploy the warehouse exporter?")
    for extra in (b'"%s"' % (b"a" * MAX_EVENT_BYTES), NESTED):
        assert hook(b'{"extra": %s, %s' % (extra, sound[1:])) == ""
    assert "terraform" in hook(sound)


@pytest.mark.parametrize(
    "padding",
    [
        "true " + "a" * shell.MAX_LENGTH,
        "true; " * shell.MAX_STEPS + "true",
        "echo " + "$(" * 20_000 + ")" * 20_000,
        "a=xxxxxxxx; " + "a=$a$a; " * 60 + "echo $a",
        "f() { f; f; }; f",
        "echo " + "{a,b}" * 60,
        "for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do :; done; done; done",
    ],
    ids=["length", "steps", "depth", "doubling", "recursion", "braces", "loops"],
)
def test_a_call_too_large_to_follow_does_not_get_past_the_guard(home, padding):
    shop = repository(home / "shop")
    (shop / "pay.py").touch()
    add_rules("protect", ["pay.py"], "frozen", project=str(shop))
    call = {"tool_name": "Bash", "tool_input": {"command": f"{padding}; rm pay.py"}}
    assert '"deny"' in hook(event("PreToolUse", cwd=str(shop), **call))


def test_texts_past_a_limit_are_refused(home):
    shop = repository(home / "shop")
    large = sparse(home / "large", bundle.MAX_BYTES + 1)
    words = b"a " * claims.MAX_BYTES
    assert "20,000" in run("remember", "-", stdin=words, cwd=shop, code=2).error
    assert "1 MB" in run("fact-check", stdin=words, cwd=shop, code=1).error
    many = "".join(f"@path-exists({n}.py)\n" for n in range(claims.MAX_CLAIMS + 1))
    assert "20,000 claims" in run("fact-check", stdin=many.encode(), cwd=shop, code=1).error
    assert "200 MB" in run("import", large, code=1).error
    assert "nested too deeply" in run("import", "-", stdin=NESTED, code=1).error


def test_a_bundle_of_too_many_values_is_refused():
    data = b'{"memories": [%s[]]}' % (b"[]," * 30_000_000)
    assert "values" in run("import", "-", stdin=data, code=1).error


def test_too_deep_settings_are_named():
    configure(f"exclude = {NESTED.decode()}")
    assert "config.toml" in run("sync", code=1).error


def test_too_deep_a_guard_file_is_named(home):
    shop = repository(home / "shop")
    run("sync")
    Path(paths.guard()).write_bytes(NESTED)
    assert "guard.json" in run("guard", "list", cwd=shop, code=1).error


def test_a_folder_of_too_many_files_is_refused(tmp_path):
    (folder := tmp_path / "many").mkdir()
    (first := folder / "a.md").touch()
    for number in range(listing.MAX_PLAIN_FILES):
        os.link(first, f"{folder}/{number}.md")
    assert "50,000 files" in run("index", cwd=folder, code=1).error
    assert (
        f"{MAX_DOCUMENTS:,}" in run("learn", folder, cwd=repository(tmp_path / "r"), code=1).error
    )


def test_a_repository_of_too_many_files_is_refused(tmp_path):
    shop = repository(tmp_path / "shop")
    blob = git(shop, "hash-object", "-w", os.devnull).strip()
    entries = "".join(f"100644 {blob}\t{n:06}\n" for n in range(listing.MAX_FILES + 1))
    command = ["git", "update-index", "--index-info"]
    subprocess.run(command, input=entries.encode(), cwd=shop, check=True)
    assert "500,000 files" in run("index", cwd=shop, code=1).error
