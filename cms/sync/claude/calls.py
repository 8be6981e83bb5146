"""What is kept of a tool call's input."""

from functools import lru_cache

from cms.store.checkouts import spelling
from cms.store.ids import stable_id
from cms.sync.claude.fields import blocks, string
from cms.sync.events import COMMAND_CAP, DETAIL_CAP, EDIT_SIDE_CAP, Call, Origin
from cms.sync.lines import Record
from cms.text.clean import clean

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


def read_call(block: Record, arguments: Record, origin: Origin, at: int) -> Call:
    call_id, tool = block["id"], string(block, "name")[:100]
    action = ACTIONS.get(tool, "other")
    command, target = None, ""
    if action == "run":
        command = clean(string(arguments, "command"), COMMAND_CAP)
        detail = clean(string(arguments, "description"), DETAIL_CAP)
    else:
        if path := _first(arguments, _PATH_FIELDS):
            target = _kept_path(path, origin.cwd)
        else:
            target = clean(_first(arguments, _NAME_FIELDS), DETAIL_CAP)
        detail = _edit_excerpt(arguments) if action == "edit" else _detail(arguments)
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


def _edit_excerpt(arguments: Record) -> str:
    """The first lines that changed, as a diff would show them."""
    edit = next(iter(blocks(arguments.get("edits"))), arguments)
    old = string(edit, "old_string")
    new = _first(edit, ("new_string", "content", "new_source"))
    old, new = _without_shared_lines(old, new)
    sides = (("- ", old), ("+ ", new))
    return "\n".join(
        sign + line.strip()
        for sign, side in sides
        if side
        for line in clean(side, EDIT_SIDE_CAP).split("\n")
        if line.strip()
    )


def _without_shared_lines(old: str, new: str) -> tuple[str, str]:
    # A key's body is recognised by the lines around it, which an edit may leave unchanged.
    if not old or "PRIVATE KEY" in old:
        return old, new
    before, after = old.split("\n"), new.split("\n")
    start = _shared_start(before, after)
    before, after = before[start:], after[start:]
    end = _shared_start(before[::-1], after[::-1])
    return "\n".join(before[: len(before) - end]), "\n".join(after[: len(after) - end])


def _shared_start(one: list[str], other: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
