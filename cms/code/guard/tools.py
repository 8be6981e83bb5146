"""What a call of each of the client's tools would do to files."""

import os

from cms.code.guard.braces import expand_braces
from cms.code.guard.leases import READ, WRITE
from cms.code.guard.places import absolute
from cms.code.guard.watch import Watch

_EFFECTS = dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), WRITE)
_EFFECTS |= dict.fromkeys(("Read", "NotebookRead", "LS"), READ)
_SHELLS = ("Bash", "PowerShell")
TOOLS = (*_EFFECTS, "Grep", "Glob", *_SHELLS)  # Claude Code's


def check_call(watch: Watch, call: dict[str, str], cwd: str) -> None:
    """Raises what the watch raises. `call` has the tool's name and the fields of its input."""
    tool = call["tool_name"]
    typed = call["file_path"] or call["notebook_path"] or call["path"]
    if "\0" in typed + call["pattern"] + call["glob"]:
        return  # no tool can open it
    path = absolute(os.path.expanduser(typed.strip()), cwd)
    if tool in _SHELLS:
        from cms.code.guard.shell.running import check_command

        check_command(watch, call["command"], cwd, powershell=tool == "PowerShell")
    elif tool == "apply_patch":  # Codex's
        from cms.code.guard.patches import check_patch

        check_patch(watch, call["command"].split("\n"), lambda name: absolute(name, cwd))
    elif tool == "read_many_files":  # Gemini's
        _read_many(watch, call["files"].split("\0"), cwd)
    elif tool in _EFFECTS and typed:
        watch.touch(_EFFECTS[tool], path)
        if call["is_sought"] and not (os.path.isabs(typed) or os.path.exists(path)):
            _seek(watch, typed.replace("\\", "/"), cwd)
    elif tool == "Grep":
        _grep(watch, call, path)
    elif tool == "Glob":
        watch.touch(READ, path)
        for glob in expand_braces(call["pattern"]):
            # Read as a path, a glob that is aimed at what a rule names falls under that rule.
            watch.touch(READ, absolute(os.path.expanduser(glob.replace("**/", "")), path))


def _seek(watch: Watch, ending: str, cwd: str) -> None:
    """For a file that is not there, Gemini edits one of its name whose path ends so."""
    for path in (absolute(each, cwd) for each in watch.ruled_in(cwd)):
        is_alike = path.endswith(ending) and os.path.basename(path) == os.path.basename(ending)
        if is_alike and os.path.isfile(path):
            watch.touch(WRITE, path)


def _read_many(watch: Watch, globs: list[str], cwd: str) -> None:
    """Each is a file, a folder or a glob."""
    from cms.code.guard.searches import Search

    search = Search(honours_ignores=True)
    for glob in filter(None, globs):
        watch.sweep(READ, absolute(glob, cwd))
        search.filter(glob.removeprefix(f"{cwd}/"))
    if any(mark in glob for glob in globs for mark in "*?[{"):
        watch.sweep(READ, cwd, lambda path: search.finds(cwd, path))


def _grep(watch: Watch, call: dict[str, str], folder: str) -> None:
    from cms.code.guard.searches import Search

    search = Search(honours_ignores=not call["no_ignore"])
    search.ignores_case = bool(call["-i"])
    search.look_for(call["pattern"], fixed=bool(call["fixed_strings"]))
    search.types = call["type"].split()
    for word in call["glob"].split():  # the client splits it so
        for glob in filter(None, [word] if "{" in word else word.split(",")):
            search.filter(glob)
            if "/" in glob and glob[0] != "!":
                watch.touch(READ, absolute(glob.replace("**/", ""), folder))
    watch.sweep(READ, folder, lambda path: search.finds(folder, path))
