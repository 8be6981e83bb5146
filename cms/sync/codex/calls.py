"""What is kept of a tool call's input. Claude's rules apply, under Claude's names."""

import os
import re
import shlex
from typing import Any, NamedTuple

from cms.sync.claude.calls import read_call
from cms.sync.claude.fields import blocks, label, mapping, string
from cms.sync.codex.patches import PATCH_TOOLS, Change, read_patch, read_shell_patch
from cms.sync.codex.results import json_object
from cms.sync.codex.rollout import Rollout, resolved
from cms.sync.events import Call, Origin
from cms.sync.lines import Record

_SHELL_TOOLS = ("shell", "container.exec", "local_shell", "shell_command", "exec_command")
_CLAUDE_NAMES = {
    "read_file": "Read",
    "view_image": "Read",
    "grep_files": "Grep",
    "list_dir": "LS",
    "web_search": "WebSearch",
    "spawn_agent": "Agent",
}
_SHELL = re.compile(r"(?:.*[/\\])?(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?", re.I)
_SCRIPT_FLAG = re.compile(r"-[a-z]{0,3}c|-command|/c", re.I)


class Request(NamedTuple):
    """A call has a command, changes, both, or else only arguments."""

    tool: str
    arguments: Record
    workdir: str = ""
    command: str | None = None
    changes: tuple[Change, ...] = ()


def read_request(item: Record) -> Request:
    if item.get("type") in ("local_shell_call", "web_search_call"):
        tool, arguments = item["type"].removesuffix("_call"), mapping(item, "action")
    else:
        tool = string(item, "name")
        arguments = json_object(string(item, "arguments")) or mapping(item, "arguments")
        if (namespace := string(item, "namespace")).startswith("mcp__"):
            tool = f"{namespace.rstrip('_')}__{tool}"
    if tool in PATCH_TOOLS:
        patch = string(item, "input") or string(arguments, "input")
        return Request(tool, {}, changes=tuple(read_patch(patch)))
    if tool not in _SHELL_TOOLS:
        return Request(tool, arguments)
    workdir = label(arguments, "workdir") or label(arguments, "working_directory")
    words = arguments.get("cmd") or arguments.get("command")
    if type(words) is list and len(words) == 2 and words[0] in PATCH_TOOLS:
        return Request(tool, {}, workdir, changes=tuple(read_patch(str(words[1]))))
    changes, command = read_shell_patch(command_line(words))
    return Request(tool, arguments, workdir, command or None, tuple(changes))


def command_line(words: Any) -> str:
    """`["bash", "-lc", "make test"]` is `make test`."""
    if type(words) is not list:
        return words if type(words) is str else ""
    words = [str(word) for word in words]
    is_script = len(words) > 2 and _SHELL.fullmatch(words[0]) and _SCRIPT_FLAG.fullmatch(words[-2])
    if is_script and all(word.startswith("-") for word in words[1:-2]):
        return str(words[-1])
    return shlex.join(words)


def calls_of(request: Request, call_id: str, origin: Origin, rollout: Rollout) -> list[Call]:
    """An edit for each file of a patch, then the rest of the call. The last has the call's id."""
    tool, arguments = request.tool[:100], request.arguments
    parts: list[tuple[str, str, Record]] = []  # the tool, Claude's name for it, and its input
    for change in request.changes:
        path = resolved(change.path, origin.cwd)
        sides = {"old_string": change.old, "new_string": change.new}
        is_excluded = rollout.excluded_by(os.path.dirname(path))
        parts.append(("apply_patch", "Edit", {"file_path": path} | ({} if is_excluded else sides)))
    if request.command is not None:
        reason = string(arguments, "justification")
        parts.append((tool, "Bash", {"command": request.command, "description": reason}))
    elif not parts:
        parts.append((tool, _CLAUDE_NAMES.get(tool, tool), _in_claude_words(arguments)))
    calls = []
    for id, (tool, name, fields) in zip(part_ids(call_id, len(parts)), parts, strict=True):
        calls.append(read_call({"id": id, "name": name}, fields, origin, rollout.tick(), tool))
    return calls


def part_ids(call_id: str, count: int) -> list[str]:
    return [*(f"{call_id}#{number}" for number in range(1, count)), call_id]


def _in_claude_words(arguments: Record) -> Record:
    steps = [step | {"content": step.get("step")} for step in blocks(arguments.get("plan"))]
    renamed = {"path": arguments.get("dir_path"), "subagent_type": arguments.get("agent_type")}
    return renamed | arguments | {"todos": steps}
