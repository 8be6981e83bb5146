"""Push 10 MB lines of hostile shapes through the real programs, each under a memory and time cap.

    python -m benchmarks.long_lines [SHAPE_OR_DOOR...]

It prints the processor seconds of each, and exits 1 if one was killed, crashed or logged an error.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from cms.service.code import claims
from cms.service.code.guarding import add_rules
from cms.store import journal
from tests.agents.gemini_chats import Chat
from tests.faults.capped import Ended, capped
from tests.support import Transcript, commit, repository, wait_for_sync, write

LINE_BYTES = 10_000_000
_THEIR_VARIABLES = ("CMS_", "CLAUDE", "CODEX_", "GEMINI_")
SHAPES = {
    "word": "a",
    "blanks": " \t",
    "brackets": "$([{<\"'`",
    "marks": "*_`[a](",
    "paths": "src/a.py ",
    "secrets": "token=",
    "escapes": "\x1b[1;\\",
    "han": "超时e\u0301",
    "claims": "@defined-at(a, ",
}


def line_of(shape: str) -> str:
    unit = SHAPES[shape]
    return f"cms {unit * (LINE_BYTES // len(json.dumps(unit)[1:-1]))}."


def sync(shop: Path, line: str) -> Ended:
    session = Transcript(cwd=shop).prompt(line).reply(line).run(line, line, exit=1)
    session.edit(f"{shop}/a.py", line, "a").read(line).save()
    return capped("cms", "sync")


def codex(shop: Path, line: str) -> Ended:
    patch = f"*** Begin Patch\n*** Update File: a.py\n@@\n+{line}\n*** End Patch"
    items = [
        {"type": "custom_tool_call", "call_id": "a", "name": "apply_patch", "input": patch},
        {"type": "custom_tool_call", "call_id": "b", "name": "exec", "input": line},
        {"type": "custom_tool_call_output", "call_id": "b", "output": f"aborted by user{line}\n."},
    ]
    records = [{"type": "session_meta", "payload": {"id": "c1", "cwd": str(shop)}}]
    records += [{"type": "response_item", "payload": item} for item in items]
    lines = "".join(f"{json.dumps(record)}\n" for record in records)
    write(Path.home(), {".codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-c1.jsonl": lines})
    return capped("cms", "sync")


def gemini(shop: Path, line: str) -> Ended:
    chat = Chat(shop)
    chat.say("user", line)
    chat.run(line, line, code=1)
    chat.save()
    return capped("cms", "sync")


def _hook(shop: Path, event: str, **fields: object) -> Ended:
    sent = {"hook_event_name": event, "session_id": "now", "cwd": str(shop)} | fields
    ended = capped("cms-hook", stdin=json.dumps(sent).encode())
    wait_for_sync()
    return ended


def prompt(shop: Path, line: str) -> Ended:
    return _hook(shop, "UserPromptSubmit", prompt=line)


def failure(shop: Path, line: str) -> Ended:
    call = {"tool_name": "Bash", "tool_input": {"command": line}}
    return _hook(shop, "PostToolUseFailure", error=f"Exit code 1\n{line}", **call)


def guard(shop: Path, line: str) -> Ended:
    add_rules("protect", ["Makefile"], "frozen", project=str(shop))
    return _hook(shop, "PreToolUse", tool_name="Bash", tool_input={"command": line})


def search(shop: Path, line: str) -> Ended:
    """By the Python API: no command line is that long."""
    code = "import sys, cms.api as c; c.Client().search(sys.stdin.read())"
    return capped("python", "-c", code, stdin=line.encode(), cwd=shop)


def remember(shop: Path, line: str) -> Ended:
    return capped("cms", "remember", "-", stdin=line.encode(), cwd=shop)


def fact_check(shop: Path, line: str) -> Ended:
    """As much of it as is not refused."""
    return capped("cms", "fact-check", "-j", stdin=line.encode()[: claims.MAX_BYTES], cwd=shop)


DOORS: dict[str, Callable[[Path, str], Ended]] = {
    door.__name__: door
    for door in (sync, codex, gemini, prompt, failure, guard, search, remember, fact_check)
}


def fault_of(ended: Ended) -> str:
    if ended.code not in (0, 1, 2) or "Traceback" in ended.error or "Memory" in ended.error:
        return f"exit {ended.code}: {ended.error[-300:]}"
    return "".join(map(str, journal.read("errors", 0, 2)))[-300:]


def main(*chosen: str) -> int:
    faults = 0
    for name in [name for name in os.environ if name.startswith(_THEIR_VARIABLES)]:
        del os.environ[name]
    for shape in [name for name in SHAPES if name in chosen] or SHAPES:
        with tempfile.TemporaryDirectory() as home:
            os.environ["HOME"] = home
            shop = commit(repository(Path(home, "shop")), files={"Makefile": "test:\n"})
            Transcript("small", shop).prompt("Run the tests").run("make test").save()
            capped("cms", "sync")
            for door in [name for name in DOORS if name in chosen] or DOORS:
                ended = DOORS[door](shop, line_of(shape))
                faults += bool(fault := fault_of(ended))
                used = f"{ended.seconds:5.1f} s {ended.megabytes:4} MB"
                print(f"{shape:9}{door:11}{used} {fault}", flush=True)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
