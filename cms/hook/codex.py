"""Codex CLI has Claude Code's events, but edits by patch, reads by shell and tells no exit code."""

import os

from cms.hook import transcript
from cms.hook.dialects import SEPARATOR, text_in

RECENT_LINES = 12  # of the rollout; calls that run side by side write between each other
MAX_WORDS = 60
_VIEWERS = ("cat", "sed", "nl", "head", "tail", "bat", "type", "Get-Content")
_SEPARATORS = str.maketrans(dict.fromkeys(";|&", "\n"))


def reword(event: dict[str, str], sent: dict[str, object]) -> None:
    tool = event["tool_name"]
    if event["prompt"]:
        from cms.text.prompts import without_editor_context

        event["prompt"] = without_editor_context(event["prompt"]).lstrip()
    if tool == "Bash":
        event["call"], event["rollout"] = text_in(sent, "tool_use_id"), event["transcript_path"]
    if tool == "view_image":
        event["tool_name"], event["file_path"] = "Read", event["path"]
    elif tool == "Bash" and os.name == "nt":  # it has that name whatever the shell
        event["tool_name"] = "PowerShell"
    if event["hook_event_name"] != "PostToolUse":
        return
    output = text_in(sent, "tool_response")
    if tool == "apply_patch":
        _after_patch(event, output)
    elif tool == "Bash":
        code = _exit_code(event["rollout"], event["call"])
        if code:
            event["hook_event_name"], event["error"] = "PostToolUseFailure", output
        else:
            event["stdout"], event["exit_is_unknown"] = output, "true" * (code is None)
            event["files"] = SEPARATOR.join(_viewed(event["command"], event["cwd"]))


def _after_patch(event: dict[str, str], output: str) -> None:
    """Its report has a line for each file that it added (A), modified (M) or deleted."""
    lines = output.partition("Success. Updated the following files:")[2].split("\n")
    event["tool_name"] = "Edit"
    event["files"] = SEPARATOR.join(line[2:].strip() for line in lines if line[:2] in ("A ", "M "))


def _exit_code(rollout: str, call: str) -> int | None:
    """The client writes it there as the command ends. A quote inside a text is escaped."""
    own = f'id":"{call}"'.encode()
    try:
        for _, line in zip(range(RECENT_LINES), transcript.lines_backwards(rollout), strict=False):
            if own in line and b'"exit_code":' in line:
                return int(line.rpartition(b'"exit_code":')[2][:12].split(b",")[0].rstrip(b"}"))
    except (OSError, ValueError):
        pass
    return None


def _viewed(command: str, cwd: str) -> list[str]:
    """The files that it plainly prints. Splitting it as a shell does would take too long."""
    found = []
    for step in command.partition("<<")[0].translate(_SEPARATORS).split("\n"):
        program, *words = step.partition(">")[0].split() or [""]
        if program == "cd" and words:
            cwd = os.path.join(cwd, words[-1].strip("'\""))
        elif program in _VIEWERS:
            found += [os.path.join(cwd, word.strip("'\"")) for word in words]
    return list(filter(os.path.isfile, list(dict.fromkeys(found))[:MAX_WORDS]))
