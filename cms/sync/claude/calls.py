"""What is kept of a tool call's input."""

from functools import lru_cache

from cms.store.checkouts import spelling
from cms.store.ids import stable_id
from cms.sync.claude.fields import blocks, string
from cms.sync.events import COMMAND_CAP, DETAIL_CAP, EDIT_SIDE_CAP, Call, Origin
from cms.sync.lines import Record
from cms.sync.own_commands import is_own_tool, without_own_words
from cms.text.clean import clean, names_a_secret, without_bare_values

ACTIONS = {
    "Bash": "run",
    "PowerShell": "run",
    "Read": "read",
    "NotebookRead": "read",
    "WebFetch": "read",
    "Grep": "search",
    "Glob": "search",
    "LS": "search",
    "WebSearch": "search",
    "Edit": "edit",
    "MultiEdit": "edit",
    "Write": "edit",
    "NotebookEdit": "edit",
    "Task": "delegate",
    "Agent": "delegate",
}
_PATH_FIELDS = ("file_path", "notebook_path", "path")
_NAME_FIELDS = ("url", "subagent_type", "skill", "subject", "recipient", "task_id", "bash_id")
_DETAIL_FIELDS = ("pattern", "query", "description", "summary", "args", "command", "element")


def read_call(block: Record, arguments: Record, origin: Origin, at: int, tool: str = "") -> Call:
    """`tool` is another client's name for the one that the block names."""
    call_id, name = block["id"], string(block, "name")
    action, tool = ACTIONS.get(name, "other"), (tool or name)[:100]
    command, target = None, ""
    if action == "run":
        typed = string(arguments, "command")
        command = clean(kept := without_own_words(typed), COMMAND_CAP)
        detail = clean(string(arguments, "description"), DETAIL_CAP) if kept == typed else ""
    elif is_own_tool(tool):
        detail = ""
    else:
        if path := _first(arguments, _PATH_FIELDS):
            target = _kept_path(path, origin.cwd)
        else:
            target = clean(_first(arguments, _NAME_FIELDS), DETAIL_CAP)
        detail = _edit_excerpt(arguments, target) if action == "edit" else _detail(arguments)
    return Call(stable_id(call_id), origin, at, call_id, tool, action, command, target, detail)


def _first(arguments: Record, names: tuple[str, ...]) -> str:
    for name in names:
        if name in arguments and (value := string(arguments, name)):
            return value
    return ""


@lru_cache(maxsize=1024)  # a history returns to the same files again and again
def _kept_path(path: str, cwd: str) -> str:
    path, cwd = spelling(path), spelling(cwd)
    return clean("." if path == cwd else path.removeprefix(f"{cwd}/") if cwd else path, DETAIL_CAP)


def _detail(arguments: Record) -> str:
    detail = _first(arguments, _DETAIL_FIELDS)
    if todos := blocks(arguments.get("todos")):
        detail = "; ".join(string(t, "content") for t in todos if t.get("status") == "in_progress")
    return clean(detail, DETAIL_CAP) if detail else ""


def _edit_excerpt(arguments: Record, path: str) -> str:
    """The first lines that changed, as a diff would show them."""
    edit = next(iter(blocks(arguments.get("edits"))), arguments)
    old = string(edit, "old_string")
    new = _first(edit, ("new_string", "content", "new_source"))
    # A key's body is recognised by its first and last line, which an edit may leave unchanged.
    lead, old, new = ("", old, new) if not old or "PRIVATE KEY" in old else _changed(old, new)
    lines, holds_secrets = [], names_a_secret(path.rpartition("/")[2])
    for sign, side in (("- ", old), ("+ ", new)):
        if side:
            # The line before may hold a secret's name.
            text = clean(lead + side, len(lead) + EDIT_SIDE_CAP)
            text = text.partition("\n")[2] if lead else text
            if holds_secrets:
                text = without_bare_values(text)
            lines += [sign + line for line in map(str.strip, text.split("\n")) if line]
    return "\n".join(lines)


def _changed(old: str, new: str) -> tuple[str, str, str]:
    """The last line that both begin with, then the lines of each that differ."""
    before, after = old.split("\n"), new.split("\n")
    start = _shared_start(before, after)
    lead = before[start - 1].strip()[-100:] + "\n" if start else ""
    before, after = before[start:], after[start:]
    end = _shared_start(before[::-1], after[::-1])
    return lead, "\n".join(before[: len(before) - end]), "\n".join(after[: len(after) - end])


def _shared_start(one: list[str], other: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
