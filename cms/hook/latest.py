"""A session's latest work, read from the end of its transcript. Nothing here is clean yet."""

import os
import time

from cms import clock, paths
from cms.hook import transcript
from cms.store.checkouts import spelling
from cms.store.exclusions import excluded_by
from cms.text.bare_json import first_value
from cms.text.prompts import typed_part
from cms.text.strings import valid_unicode
from cms.text.tags import without_injections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]

MAX_MESSAGE_BYTES = 4 << 20
MAX_BYTES = 64 << 20  # of all that is passed on the way
MAX_RUNS = 40
MAX_EDITS = 60
_TAG_BYTES = 200  # a block's id and name follow its type
_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_PLANNERS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_UNFINISHED = ("in_progress", "pending")


def _last_forgetting() -> str:
    """What is older may have been forgotten. The ledger has the rest of it."""
    try:
        return clock.iso(os.stat(paths.tombstones()).st_mtime_ns // 1000)
    except OSError:
        return ""


class Latest:
    """Every list but the to-do items has the latest first."""

    def __init__(self, exclude: list[str]) -> None:
        self.requests: list[str] = []
        self.files: list[str] = []  # absolute
        self.runs: list[tuple[str, str, str]] = []  # command, status and output
        self._todos: list[str] | None = None  # of the list that was written last
        self._tasks: list[str] = []
        self._task_states: dict[str, str] = {}
        self._results: dict[bytes, bytes] = {}  # lines, by the id of a call that is yet to come
        self._exclude = exclude
        self._excluded: dict[str, bool] = {}
        self._since = _last_forgetting()

    @property
    def todos(self) -> list[str]:
        return (self._todos or []) + self._tasks[::-1]

    def read(self, path: str, deadline: float) -> "Latest":
        looked_at = passed = 0
        for line in transcript.lines_backwards(path):
            passed += len(line) or transcript.BLOCK_BYTES
            if transcript.is_message(line):
                looked_at += len(line)
                self._message(line)
            if (
                looked_at > MAX_MESSAGE_BYTES
                or passed > MAX_BYTES
                or time.perf_counter() > deadline
            ):
                break
        return self

    def _message(self, line: bytes) -> None:
        """Most lines are never parsed. A quote inside a text is escaped, and so matches nothing."""
        if results := line.split(b'"tool_use_id":')[1:]:
            for result in results:
                self._results[result[:_TAG_BYTES].lstrip(b' "').partition(b'"')[0]] = line
        elif calls := b"".join(call[:_TAG_BYTES] for call in line.split(b'"tool_use"')[1:]):
            wanted = [*_PLANNERS, *_SHELLS * (len(self.runs) < MAX_RUNS)]
            wanted += _EDITORS * (len(self.files) < MAX_EDITS)
            if any(f'"{tool}"'.encode() in calls for tool in wanted):
                self._record(_parsed(line))
        elif b'"user"' in line:
            self._record(_parsed(line))

    def _result_of(self, id: str) -> "Record | None":
        record = _parsed(self._results.pop(id.encode(), b"{}"))
        blocks = _blocks(_mapping(record.get("message")).get("content"))
        return next((block for block in blocks if block.get("tool_use_id") == id), None)

    def _is_excluded(self, folder: str) -> bool:
        if folder not in self._excluded:
            self._excluded[folder] = bool(excluded_by(folder, self._exclude))
        return self._excluded[folder]

    def _record(self, record: "Record") -> None:
        cwd, content = _string(record, "cwd"), _mapping(record.get("message")).get("content")
        if record.get("isSidechain") or self._is_excluded(cwd):
            return
        if _string(record, "timestamp") < self._since:
            return
        blocks = _blocks(content)
        for block in reversed(blocks):
            if block.get("type") == "tool_use":
                self._call(block, self._result_of(_string(block, "id")), cwd)
        by_client = record.get("isMeta") or record.get("isCompactSummary")
        if (
            record.get("type") == "user"
            and not by_client
            and record.get("promptSource") != "system"
        ):
            texts = (_string(block, "text") for block in blocks)
            if typed := "\n".join(filter(None, map(typed_part, texts))):
                self.requests.append(typed.removeprefix("Implement the following plan:"))

    def _call(self, call: "Record", result: "Record | None", cwd: str) -> None:
        if result is None:
            return
        tool, arguments = call.get("name"), _mapping(call.get("input"))
        failed = bool(result.get("is_error"))
        if tool in _SHELLS:
            self._run(arguments, _text_of(result), failed)
        elif failed:
            return
        elif tool in _EDITORS:
            if path := _string(arguments, "file_path") or _string(arguments, "notebook_path"):
                path = spelling(path if path[1:2] == ":" else os.path.join(cwd, path))
                self.files += [path] * (not self._is_excluded(os.path.dirname(path)))
        elif tool == "TodoWrite" and self._todos is None:
            todos = _blocks(arguments.get("todos"))
            self._todos = [_string(t, "content") for t in todos if t.get("status") in _UNFINISHED]
        elif tool == "TaskUpdate" and (state := _string(arguments, "status")):
            self._task_states.setdefault(str(arguments.get("taskId")), state)
        elif tool == "TaskCreate":  # only its result has its number: "Task #3 created ..."
            number = _text_of(result).partition("#")[2].partition(" ")[0]
            if self._task_states.pop(number, "pending") in _UNFINISHED:
                self._tasks.append(_string(arguments, "subject"))

    def _run(self, arguments: "Record", output: str, failed: bool) -> None:
        """Another error than an exit code is a refusal or an interruption, and judges nothing."""
        exited = output.removeprefix("Error: ").startswith("Exit code")
        if (exited or not failed) and not arguments.get("run_in_background"):
            output = output.partition("\n")[2] if failed else output
            if not output.startswith("[Request interrupted"):
                self.runs.append(
                    (_string(arguments, "command"), "error" if failed else "ok", output)
                )


def _parsed(line: bytes) -> "Record":
    try:
        return _mapping(first_value(line.decode(errors="replace"))[0])
    except ValueError:
        return {}  # it is half written


def _mapping(value: object) -> "Record":
    return value if isinstance(value, dict) else {}


def _string(record: "Record", key: str) -> str:
    value = record.get(key)
    return valid_unicode(value) if isinstance(value, str) else ""


def _blocks(content: object) -> "list[Record]":
    return list(map(_mapping, content)) if isinstance(content, list) else [{"text": content}]


def _text_of(result: "Record") -> str:
    texts = (_string(block, "text") for block in _blocks(result.get("content")))
    return without_injections("\n".join(texts)).strip()
