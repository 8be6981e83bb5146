"""Gemini CLI has names of its own for events, tools and arguments."""

import os

from cms.hook.dialects import GEMINI_EVENTS, SEPARATOR, text_in
from cms.text.strings import valid_unicode

_SHELL = "run_shell_command"
_TOOLS = {
    _SHELL: "PowerShell" if os.name == "nt" else "Bash",
    "replace": "Edit",
    "write_file": "Write",
    "read_file": "Read",
    "list_directory": "LS",
    "glob": "Glob",
    "grep_search": "Grep",
    "search_file_content": "Grep",
}
_ATTACHMENTS = "--- Content from referenced files ---"
_FOOT = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "</untrusted_")
_CUT_SHORT = ("Command was cancelled", "Command was automatically cancelled")


def reword(event: dict[str, str], sent: dict[str, object]) -> None:
    name = event["hook_event_name"] = GEMINI_EVENTS.get(event["sent_as"], event["sent_as"])
    if name == "PreCompact" and sent.get("trigger") != "manual":
        event["hook_event_name"] = ""  # it comes before every request, with a compression or none
    # With no terminal, the briefing is put before the prompt.
    event["prompt"] = event["prompt"].rpartition("</hook_context>")[2].partition(_ATTACHMENTS)[0]
    if isinstance(given := sent.get("tool_input"), dict):
        _call(event, given)
    if name == "PostToolUse" and isinstance(result := sent.get("tool_response"), dict):
        if event["command"]:
            _run(event, text_in(result, "llmContent"))
        elif result.get("error"):
            event["hook_event_name"] = "PostToolUseFailure"


def _call(event: dict[str, str], given: dict[str, object]) -> None:
    """Of an argument's several names, the later ones are those of older versions."""
    tool, folder = event["tool_name"], text_in(given, "dir_path", "path", "directory")
    event["tool_name"] = _TOOLS.get(tool, tool)
    if tool == _SHELL:
        event["cwd"] = os.path.join(event["cwd"], folder) if folder else event["cwd"]
    elif tool == "read_many_files":
        lists = map(given.get, ("include", "paths"))
        named = [name for each in lists if isinstance(each, list) for name in each]
        event["files"] = SEPARATOR.join(valid_unicode(n) for n in named if isinstance(n, str))
    else:
        event["file_path"] = _corrected(text_in(given, "file_path", "absolute_path"), event["cwd"])
        event["is_sought"] = "true" * (tool == "replace" and given.get("old_string") != "")
        event["path"] = _corrected(folder, event["cwd"])
        event["glob"] = text_in(given, "include_pattern", "include")
        event["-i"] = "true" * (given.get("case_sensitive") is not True)
        event["no_ignore"] = "true" * (given.get("no_ignore") is True)
        event["fixed_strings"] = "true" * (given.get("fixed_strings") is True)


def _corrected(path: str, cwd: str) -> str:
    """What the client makes of a path once the hook has let it pass."""
    path = path.replace("\0", "")
    if path.startswith("@"):  # as in a mention, unless a file or folder is really named so
        first = path.replace("\\", "/").partition("/")[0]
        if not os.path.exists(os.path.join(cwd, path if first == "@" else first)):
            path = path[1:].lstrip("/\\") or path
    if "%" in path:
        from urllib.parse import unquote

        escapes = (f"%{part[:2]}" for part in path.split("%")[1:])
        is_valid = all(unquote(escape) != escape for escape in escapes)
        if is_valid and "\ufffd" not in (decoded := unquote(path)):  # all or nothing
            return decoded
    return path


def _run(event: dict[str, str], report: str) -> None:
    """Only the last lines are the client's: a command may print the same words."""
    report = report.removeprefix("<untrusted_context>\n")
    event["is_interrupt"] = "true" * report.startswith(_CUT_SHORT)
    lines, code = report.split("\n"), "0"
    while lines and lines[-1].startswith(_FOOT):
        if (line := lines.pop()).startswith("Exit Code: "):
            code = line.removeprefix("Exit Code: ")
            break
    output = "\n".join(lines).removeprefix("Output: ")
    if code in ("0", "(none)"):
        event["stdout"] = output
    else:
        event["hook_event_name"], event["error"] = "PostToolUseFailure", output
