"""Write transcripts as Claude Code does, and run cms as a user does."""

import itertools
import json
import os
import re
import sqlite3
import subprocess
import sysconfig
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cms import paths
from cms.service.listing import instincts
from cms.service.searching import search
from cms.service.syncing import sync
from cms.store import journal, lock
from cms.store.packing import unpacked

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS = Path(sysconfig.get_path("scripts"))
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
SHOP = "/srv/shop"
_numbers = itertools.count(1)


class Transcript:
    """Records pile up in `lines`; `save` appends those that are not in the file yet."""

    def __init__(self, session="s1", cwd=SHOP, branch="main", day=0, name=None, **fields):
        self.fields = {"sessionId": session, "cwd": str(cwd), "gitBranch": branch, **fields}
        folder = re.sub(r"[^A-Za-z0-9]", "-", str(cwd))
        self.path = Path(paths.transcripts(), folder, name or f"{session}.jsonl")
        self.time = START + timedelta(days=day)
        self.lines = []
        self.saved = 0

    def raw(self, record):
        self.lines.append(json.dumps(record).encode() + b"\n")
        return self

    def record(self, type, **fields):
        self.time += timedelta(seconds=1)
        self.uuid = f"uuid-{next(_numbers)}"
        stamp = self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        base = {"type": type, "uuid": self.uuid, "timestamp": stamp, "version": "2.1.50"}
        return self.raw(base | self.fields | fields)

    def message(self, role, content, **fields):
        return self.record(role, message={"role": role, "content": content}, **fields)

    def prompt(self, text, **fields):
        return self.message("user", text, **fields)

    def reply(self, text):
        return self.message("assistant", [{"type": "text", "text": text}])

    def call(self, tool, id=None, **arguments):
        self.call_id = id or f"toolu_{next(_numbers)}"
        use = {"type": "tool_use", "id": self.call_id, "name": tool, "input": arguments}
        return self.message("assistant", [use])

    def result(self, content="", error=False, id=None, **fields):
        block = {"type": "tool_result", "tool_use_id": id or self.call_id, "content": content}
        return self.message("user", [block | {"is_error": error}], **fields)

    def run(self, command, output="", exit=0, description=""):
        self.call("Bash", command=command, description=description)
        return self.result(f"Exit code {exit}\n{output}" if exit else output, error=bool(exit))

    def edit(self, path, old="a = 1", new="a = 2"):
        return self.call("Edit", file_path=path, old_string=old, new_string=new).result("Updated")

    def read(self, path):
        return self.call("Read", file_path=path).result("1 a = 1")

    def deny(self, command, reason):
        refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed"
        self.call("Bash", command=command)
        return self.result(f"{refusal}, the user said:\n{reason}", error=True)

    def live(self):
        """Go on from the present moment, as a session does whose hooks are running."""
        self.time = datetime.now(UTC)
        return self

    def append(self, data):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def save(self):
        unsaved, self.saved = self.lines[self.saved :], len(self.lines)
        return self.append(b"".join(unsaved))

    def fork(self, session):
        """A new session that opens with copies of this one's records."""
        other = Transcript(session, self.fields["cwd"])
        other.time = self.time + timedelta(hours=1)
        for line in self.lines:
            other.raw(json.loads(line) | {"sessionId": session})
        return other


def proven(command, description="", cwd=SHOP, output="", sessions=2):
    """Sessions in which one command passes."""
    for day in range(sessions):
        session = Transcript(f"proof-{next(_numbers)}", cwd, day=day)
        session.run(command, output, description=description).save()


def sessions(count=2, cwd=SHOP, day=0):
    """Sessions on successive days. Each is saved when the loop moves on."""
    for number in range(count):
        session = Transcript(f"session-{next(_numbers)}", cwd, day=day + number)
        yield session
        session.save()


def learned(kind, **filters):
    """After a sync, the text and status of each instinct of that kind."""
    sync()
    assert journal.read("errors", 0, 2) == []  # where a miner's fault goes
    found = instincts(limit=1000, **filters)
    return [(each["text"], each["status"]) for each in found if each["kind"] == kind]


def rows(query, *values):
    with closing(sqlite3.connect(paths.database())) as db:
        db.create_function("unpacked", 1, unpacked)
        return db.execute(query, values).fetchall()


def column(query, *values):
    return [row[0] for row in rows(query, *values)]


def texts(query, **options):
    return [hit["text"] for hit in search(query, **options).hits]


def contents():
    """All that the store holds, free of row numbers, for comparing two stores."""
    place = """JOIN origins ON origins.n = origin JOIN sessions ON sessions.n = session
               JOIN projects ON projects.n = origins.project"""
    where = "sessions.id, agent, cwd, root, origins.branch, path, at"
    queries = (
        f"SELECT observations.id, {where}, kind, text FROM observations {place}",
        f"""SELECT calls.id, {where}, tool, text, target, detail, status, exit_code, output, outcome
            FROM calls LEFT JOIN commands ON key = command {place}""",
        """SELECT sessions.id, path, branch, started_at, ended_at, title, asked, changed, ending
           FROM sessions JOIN projects ON projects.n = project""",
        "SELECT id, text, status, confidence, sessions, at, superseded_by FROM instincts",
        "SELECT pattern, signal, passes, failures, at, source FROM pattern_evidence",
        "SELECT * FROM instinct_aliases",
        """SELECT key, id, text, line, files, confidence, stem, weight
           FROM hints JOIN cues ON hint = n""",
        "SELECT kind, count(*), sum(length) FROM passages GROUP BY kind",
        "SELECT kind, sum(passages), sum(words) FROM passage_totals WHERE passages GROUP BY kind",
    )
    return [sorted(rows(query), key=repr) for query in queries]


def stored_size():
    return sum(
        path.stat().st_size for path in Path(paths.data_folder()).rglob("*") if path.is_file()
    )


def stored_bytes():
    """Every file, and what compression hides in the database: long texts and indexed words."""
    hidden = """SELECT unpacked(text) FROM observations UNION ALL SELECT unpacked(output) FROM calls
                UNION ALL SELECT term FROM vocabulary"""
    readable = column(hidden) if os.path.exists(paths.database()) else []
    files = [path for path in Path(paths.data_folder()).rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files) + "\n".join(readable).encode()


def configure(text):
    Path(paths.data_folder()).mkdir(exist_ok=True)
    Path(paths.config()).write_text(text, "utf-8")


def cms(*arguments, code=0, cwd=None, **environment):
    done = subprocess.run(
        [SCRIPTS / "cms", *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | environment,
        cwd=cwd,
    )
    assert done.returncode == code, done.stderr + done.stdout
    assert "Traceback (most" not in done.stderr
    return done


def cms_json(*arguments, **options):
    return json.loads(cms(*arguments, "-j", **options).stdout)


def raw_hook(data, **environment):
    """A generous budget by default: tests judge answers, and benchmarks their speed."""
    environment = os.environ | {"CMS_BUDGET_MS": "20000"} | environment
    done = subprocess.run([SCRIPTS / "cms-hook"], input=data, capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def hook(event, environment=None, **fields):
    """The injected text. Any sync that the event starts has ended on return."""
    payload = {"hook_event_name": event, "session_id": "now", "cwd": SHOP} | fields
    printed = raw_hook(json.dumps(payload, default=str).encode(), **environment or {})
    wait_for_sync()
    if not printed:
        return ""
    answer = json.loads(printed)["hookSpecificOutput"]
    assert answer["hookEventName"] == event
    return answer["additionalContext"]


def ask(prompt, **fields):
    return hook("UserPromptSubmit", prompt=prompt, **fields)


def failure(command, output, **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return hook("PostToolUseFailure", error=f"Exit code 1\n{output}", **call, **fields)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def wait_for_sync():
    def is_idle():
        if not os.path.exists(paths.state("sync.lock")):
            return True
        if os.path.exists(paths.state("sync.wanted")) or (held := lock.try_lock()) is None:
            return False
        lock.release(held)
        return True

    wait_until(is_idle)


def git(folder, *arguments):
    identity = ["-c", "user.name=cms", "-c", "user.email=cms@example.com"]
    command = ["git", *identity, "-C", str(folder), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def repository(folder, remote=None):
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", f"Start {folder}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def write(folder, files):
    """Text or bytes by path. None deletes."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def commit(folder, message="Work", files=None):
    write(folder, files or {})
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", message)
    return folder
