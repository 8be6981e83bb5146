"""Is every shell call of Codex or Gemini stored once, with the exit code that its transcript has?

usage: python benchmarks/agent_calls.py FOLDER...

A FOLDER is laid out as ~/.codex or ~/.gemini is, and is only read. Its calls are counted by a
reading that shares no code with cms, and then it is synced twice into a scratch store. It exits 1
on any difference. Run it with the Python that cms is installed in.
"""

import io
import json
import re
import shutil
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import zstandard
from harness import CMS, scratch_home

SHELLS = ("shell", "container.exec", "shell_command", "exec_command")
CODEX_EXIT = re.compile(r'(?:^Exit code: |^Process exited with code |"exit_code": ?)(-?\d+)', re.M)
RUNNING = re.compile(r"^Process running with session ID (\d+)", re.M)
GEMINI_EXIT = re.compile(r"^Exit Code: (-?\d+)$", re.M)
SCRIPTED = re.compile(r"tools\.(?:exec_command|shell_command)\((.{0,40})")
# cms keeps these as a status. Codex writes -1 for a command that it killed.
UNSTORED_CODES = {"ok": 0, "interrupted": -1}
Json = dict[str, Any]
Calls = dict[str, int | None]  # by id, the exit code if the transcript has one


def records(path: Path) -> Iterator[Json]:
    with zstandard.open(path) if path.suffix == ".zst" else path.open("rb") as file:
        for line in [file.read()] if path.suffix == ".json" else io.BufferedReader(file):
            try:
                yield json.loads(line)
            except ValueError:
                continue


def codex_calls(path: Path, calls: Calls) -> None:
    items = [record.get("payload", record) for record in records(path)]
    items = [item["item"] if item.get("type") == "item_completed" else item for item in items]
    ends = [item for item in items if item.get("type") in ("CommandExecution", "exec_command_end")]
    started: dict[str, str] = {}  # by process, the call that started it
    answers: dict[str, str] = {}  # by call, the shell call whose end its output may hold
    for item in items:
        id, name = item.get("call_id", ""), item.get("name")
        arguments = str(item.get("arguments") or item.get("action") or item.get("input"))
        if name in SHELLS or item.get("type") == "local_shell_call":
            if "*** Begin Patch" not in arguments:  # that is an edit
                calls.setdefault(id, None)
                answers[id] = id
        elif name == "exec" and not ends:  # code mode, where only the script is recorded
            scripted = SCRIPTED.findall(arguments)
            for number, start in enumerate(scripted):
                if "apply_patch" not in start:
                    calls.setdefault(f"{number}/{id}", None)
                    answers |= {id: f"0/{id}"} if len(scripted) == 1 else {}
        elif name == "write_stdin" and (process := re.search(r'session_id": ?(\d+)', arguments)):
            answers |= {id: started[process[1]]} if process[1] in started else {}
        elif "output" in item and id in answers:
            output = item["output"]
            texts = [part.get("text", "") for part in output] if type(output) is list else [output]
            for head in (str(text).partition("\nOutput:")[0] for text in texts):
                if codes := CODEX_EXIT.findall(head):
                    calls[answers[id]] = int(codes[-1])
                elif process := RUNNING.search(head):
                    started[process[1]] = answers[id]
    for end in ends:
        if end.get("source") not in ("user_shell", "unified_exec_interaction"):
            calls[end.get("call_id") or end["id"]] = end.get("exit_code")


def gemini_calls(path: Path, calls: Calls) -> None:
    for record in records(path):
        for message in record.get("$set", record).get("messages", [record]):
            for call in message.get("toolCalls", ()):
                if call["name"] == "run_shell_command":
                    answers = [
                        part.get("functionResponse", {}) for part in call.get("result") or ()
                    ]
                    own = [each["response"] for each in answers if each.get("id") == call["id"]]
                    codes = GEMINI_EXIT.findall(str(own[0].get("output")) if own else "")
                    calls[call["id"]] = int(codes[-1]) if codes else calls.get(call["id"])


def counted(folder: Path) -> Calls:
    calls: Calls = {}
    for path in sorted(folder.glob("*sessions/**/*.jsonl*")):
        codex_calls(path, calls)
    for path in sorted(folder.glob("tmp/*/chats/**/*.json*")):
        gemini_calls(path, calls)
    return calls


def stored(folder: Path) -> list[tuple[str, str, int | None]]:
    """Each run's id in the transcript, its status and its exit code."""
    with scratch_home() as home:
        if (folder / "tmp").is_dir() and not any(folder.glob("*sessions")):
            shutil.copytree(folder / "tmp", home.folder / ".gemini" / "tmp")
        home.environment["CODEX_HOME"] = str(folder)
        for options in ([], ["--force"]):
            home.run(CMS, "sync", *options)
        with closing(sqlite3.connect(home.store / "memory.db")) as db:
            runs = db.execute("SELECT call_id, status, exit_code FROM runs").fetchall()
    return [(id.partition("@")[0], status, code) for id, status, code in runs]


def compare(folder: Path) -> Counter[str]:
    calls, runs = counted(folder), stored(folder)
    times = Counter(id for id, _, _ in runs)
    codes = {id: UNSTORED_CODES.get(status, code) for id, status, code in runs}
    known = {id: code for id, code in calls.items() if code is not None}
    faults = [f"{id} is stored {times[id]} times" for id in calls if times[id] != 1]
    faults += [f"{id} is stored, and was not counted" for id in times if id not in calls]
    wrong = [id for id, code in known.items() if codes.get(id) != code]
    faults += [f"{id} exited with {known[id]}, and is stored with {codes.get(id)}" for id in wrong]
    for fault in faults:
        print(f"  {fault}")
    once = sum(times[id] == 1 for id in calls)
    right = len(known) - len(wrong)
    return Counter(calls=len(calls), once=once, known=len(known), right=right, faults=len(faults))


def report(name: str, counts: Counter[str]) -> None:
    print(
        f"{name}: {counts['once']} of {counts['calls']} calls stored once, "
        f"{counts['right']} of {counts['known']} exit codes agree"
    )


def main() -> int:
    total: Counter[str] = Counter()
    for name in sys.argv[1:]:
        counts = compare(Path(name).resolve())
        report(name, counts)
        total += counts
    if not total["calls"]:
        sys.exit(f"No shell call was found.\n\n{__doc__}")
    if len(sys.argv) > 2:
        report("in all", total)
    return bool(total["faults"])


if __name__ == "__main__":
    sys.exit(main())
