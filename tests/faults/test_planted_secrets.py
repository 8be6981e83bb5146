"""Forty shapes of secret go in by every door, and none reaches a file that cms writes."""

import json
import os
import re
import sqlite3
import time
import zlib
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest

from cms import paths
from cms.cli.app import build_app
from cms.hook.checkpoint import save_checkpoint
from cms.hook.session import Session
from cms.service.syncing import sync
from cms.store import journal
from tests.agents.gemini_chats import Chat
from tests.agents.test_codex_records import PATCHED, Rollout, exited, running
from tests.faults.secret_samples import secrets
from tests.support import (
    Transcript,
    commit,
    git,
    proven,
    raw_hook,
    repository,
    texts,
    wait_for_sync,
    write,
)

# So much of a value is a leak too: a cut or a tokenizer may have left only a part.
PART = 12


class Planter:
    def __init__(self):
        self.parts = {}

    def __call__(self, place):
        planted = secrets(place)
        for name, _, value in planted:
            for at in range(len(value) - PART + 1):
                self.parts[value[at : at + PART].lower().encode()] = (place, name)
        return [secret.text for secret in planted]

    def each(self, *places, together=1):
        """For each shape, or for several at a time, its text with other values for every place."""
        planted = [self(place) for place in places]
        for at in range(0, len(planted[0]), together):
            yield ["\n".join(shapes[at : at + together]) for shapes in planted]

    def leaks(self, *folders):
        """A line for each: the place, the shape and the file."""
        found = set()
        for path in (path for folder in folders for path in Path(folder).rglob("*")):
            data = readable(path).lower() if path.is_file() else b""
            for run in set(re.findall(rb"[a-z0-9+/=-]{%d,}" % PART, data)):
                parts = {run[at : at + PART] for at in range(len(run) - PART + 1)}
                found |= {(*self.parts[part], path.name) for part in parts & self.parts.keys()}
        return "\n".join(map(str, sorted(found)))


def readable(path):
    """A file's bytes, and of a database also its packed texts and the words of its indexes."""
    data = path.read_bytes()
    if not data.startswith(b"SQLite format 3"):
        return data
    found = [data]
    with closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'table'").fetchall()
        for name, sql in tables:
            if "using fts5(" in sql.lower().replace(" (", "("):
                db.execute(
                    f"CREATE VIRTUAL TABLE temp.of_{name} USING fts5vocab(main, {name}, row)"
                )
                name = f"of_{name}"
            for cell in (cell for row in db.execute(f"SELECT * FROM {name}") for cell in row):
                if isinstance(cell, str):
                    found.append(cell.encode())
                elif isinstance(cell, bytes):
                    found.append(cell)
                    with suppress(zlib.error):
                        found.append(zlib.decompress(cell))
    return b"\n".join(found)


@pytest.fixture
def plant():
    return Planter()


@pytest.fixture
def shop(home, monkeypatch):
    folder = commit(repository(home / "shop"), files={"cart.py": "def total():\n    return 1\n"})
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def run(capsys):
    """A command in this process: there are about a hundred."""

    def run(*arguments):
        build_app(arguments[0])(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.fixture
def assert_no_leak(plant, shop, run, home):
    """Have cms write all that it can, and look in every file."""

    def check():
        out = home / "out"
        out.mkdir()
        sync()
        # While this is open, the WAL stays, with every page that is written from here on.
        with closing(sqlite3.connect(paths.database())) as reader:
            reader.execute("SELECT count(*) FROM sessions").fetchall()
            run("snapshot")
            run("vault", out / "vault")
            run("export", "--all", "-o", out / "bundle.json")
            run("handoff", "-n", 1000, "-o", out / "handoff.md")
            run("graph", "-o", out / "graph.json")
            sync(force=True)
            assert os.path.getsize(f"{paths.database()}-wal")
            assert journal.read("errors", 0, 2) == []
            leaks = plant.leaks(paths.data_folder(), out, shop / ".cms")
        assert not leaks, leaks

    return check


def test_the_search_for_leaks_sees_packed_texts_and_indexed_words(plant, monkeypatch):
    monkeypatch.setattr("cms.text.clean.redact", lambda text: text)
    Transcript().prompt("\n".join(plant("prompt"))).save()
    sync()
    found = plant.leaks(paths.data_folder())
    assert sum(f"{secret.name!r}, 'memory.db'" in found for secret in secrets("prompt")) == 40


def test_in_claude_codes_transcripts(plant, shop, assert_no_leak):
    places = "prompt reply thought command description output error edit pattern denial answer"
    for n, planted in enumerate(plant.each(*places.split(), "title", "queued", "plan", "typed")):
        prompt, reply, thought, command, about, output, error, edit, pattern, *rest = planted
        denial, answer, title, queued, plan, typed = rest
        session = Transcript(f"s{n}", shop).live().prompt(f"Always deploy so: {prompt}")
        session.message("assistant", [{"type": "thinking", "thinking": thought}])
        session.run("make test", f"Error: refused\n{error}", exit=2)
        session.run(command, output, description=about).edit(f"{shop}/cart.py", new=edit)
        session.run("make test").call("Grep", pattern=pattern).result().deny("make", denial)
        session.call("AskUserQuestion").result(toolUseResult={"answers": {"How?": answer}})
        session.call("ExitPlanMode", plan=f"# Deploy\n\n- {plan}").result("User has approved")
        session.record("queue-operation", operation="enqueue", content=queued)
        session.prompt(f"<bash-input>{typed}</bash-input>").reply(f"We decided on this: {reply}")
        session.raw({"type": "summary", "summary": title, "leafUuid": session.uuid}).save()
    assert_no_leak()
    assert len(texts("always deploy so", type="observation", limit=100)) >= 40


def test_in_codexs_rollouts(plant, shop, assert_no_leak):
    places = "prompt reply thought command argument output running patch title".split()
    for n, planted in enumerate(plant.each(*places)):
        prompt, reply, thought, command, argument, output, partial, patch, title = planted
        rollout = Rollout(f"s{n}", str(shop)).prompt(f"Deploy so: {prompt}")
        rollout.item("reasoning", summary=[{"type": "summary_text", "text": thought}])
        rollout.call("exec_command", exited(1, output), cmd=command)
        rollout.call("shell", exited(0), command=["bash", "-lc", argument])
        added = "".join(f"+{line}\n" for line in patch.split("\n"))
        change = f"*** Begin Patch\n*** Add File: a.txt\n{added}*** End Patch"
        rollout.call("apply_patch", PATCHED, input=change).event("agent_message", message=reply)
        rollout.event("thread_name_updated", thread_name=title)
        rollout.call("exec_command", running(partial), cmd="make serve")
    assert_no_leak()
    assert len(texts("deploy so", type="observation", limit=100)) >= 40


def test_in_geminis_chats(plant, shop, assert_no_leak):
    places = "prompt reply thought command description output file title".split()
    for prompt, reply, thought, command, about, output, file, title in plant.each(*places):
        chat = Chat(shop)
        chat.header["summary"] = title
        chat.say("user", f"Deploy so: {prompt}")
        chat.run(command, output, 1, description=about)
        chat.call("write_file", {"file_path": f"{shop}/a.txt", "content": file})
        chat.say("gemini", reply, thoughts=[{"subject": "Keys", "description": thought}])
        chat.save()
    assert_no_leak()
    assert len(texts("deploy so", type="observation", limit=100)) >= 40


def test_in_hook_events(plant, shop, assert_no_leak):
    def send(name, session, budget_ms=20_000, **fields):
        payload = {"hook_event_name": name, "session_id": session, "cwd": str(shop)} | fields
        raw_hook(json.dumps(payload).encode(), CMS_BUDGET_MS=str(budget_ms))

    proven("make deploy", cwd=shop)
    sync()
    for n, (late, prompt) in enumerate(plant.each("late prompt", "prompt", together=8)):
        send("UserPromptSubmit", f"late{n}", 0, prompt=f"deploy {late}")
        send("UserPromptSubmit", "now", prompt=f"make deploy {prompt}")
    call = {"tool_name": "Bash", "tool_input": {"command": "\n".join(plant("command"))}}
    send("PreToolUse", "now", **call)
    send("PostToolUse", "now", tool_response={"stdout": "\n".join(plant("output"))}, **call)
    send("PostToolUseFailure", "now", error="\n".join(["Exit code 1", *plant("error")]), **call)
    for n, (asked, todo, command) in enumerate(plant.each("request", "todo", "failing")):
        session = Transcript(f"s{n}", shop).prompt(f"Deploy the shop: {asked}")
        session.call("TodoWrite", todos=[{"content": todo, "status": "pending"}]).result()
        session.run(command, "Error: refused", exit=1).save()
        event = {"transcript_path": str(session.path)}
        save_checkpoint(event, Session(f"s{n}"), [], [str(shop)], time.perf_counter() + 60)
    send("PreCompact", "now", **event)
    wait_for_sync()
    kept = Counter(path.suffix for path in Path(paths.state("sessions")).iterdir())
    assert (kept[".checkpoint"], kept[".prompt"]) == (41, 5)
    assert_no_leak()


def test_in_memories_tasks_and_what_is_shared(plant, run, assert_no_leak):
    ids = []
    places = "text tag evidence edit step blocker log decision objective address".split()
    run("task", "start", "Deploy the shop")
    for n, planted in enumerate(plant.each(*places, together=4)):
        text, tag, evidence, edit, step, blocker, log, decision, objective, address = planted
        stated = run("remember", f"Way {n}: {text}", f"--tag={tag}", f"--evidence={evidence}", "-j")
        ids.append(json.loads(stated)["id"])
        run("memories", "edit", ids[-1], f"Road {n}: {edit}")
        run("task", "step", f"Tried {step}")
        run("task", "block", f"Needs {blocker}")
        run("log", f"Used {log}", f"--decision=Use {decision}")
        run("project", "set", f"--objective=Replace {objective}")
        run("attach", f"https://example.com/{n}", "cart.py", f"--title={address}")
    run("share", *ids)
    assert len(list(Path(".cms").rglob("*.*"))) >= 10
    assert_no_leak()


def test_in_documents_code_and_commits(plant, shop, run, assert_no_leak):
    for n, (page, heading, note, code) in enumerate(plant.each("page", "head", "note", "code")):
        files = {f"docs/{n}.md": f"# {heading}\n\nDeploy so:\n\n{page}\n", f"docs/{n}.txt": note}
        write(shop, files | {f"part{n}.py": f'def part{n}(key="""{code}"""):\n    """{code}"""\n'})
    write(shop, {"CLAUDE.md": "".join(f"- Always use {text}\n" for text in plant("instruction"))})
    commit(shop)
    Transcript(cwd=shop).prompt("hello").save()
    sync()
    for n, subject in enumerate(plant("commit")):
        git(shop, "mv", f"part{n}.py", f"piece{n}.py")
        git(shop, "commit", "-m", f"Use {subject}")
    run("learn", "docs")
    run("project", "audit")
    assert_no_leak()
    assert texts("deploy so", type="document")


def test_in_the_reasons_of_rules_and_leases(plant, shop, run, assert_no_leak):
    for n, (rule, lease, done) in enumerate(plant.each("rule", "lease", "done", together=4)):
        run("guard", "protect", f"vendor{n}/", f"--reason=It holds {rule}")
        run("change", "edit", "cart.py", f"--reason=To use {lease}")
        run("change", "done", "cart.py", f"--reason=It uses {done}")
    rules = json.loads(run("guard", "list", "-n", 100, "-j"))
    assert len(rules) == 10
    run("share", *(rule["id"] for rule in rules))
    assert_no_leak()
