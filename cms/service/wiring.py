"""Wire cms into Claude Code's settings, take it out again, and report on what is there."""

import importlib.metadata
import json
import os
import shutil
import site
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cms import paths
from cms.code.guard.tools import TOOLS
from cms.errors import CmsError
from cms.service import client_settings, hook_entries
from cms.service.client_settings import SettingsFile
from cms.service.hook_entries import PROGRAM, Entry, Hooks

Scope = Literal["user", "project"]

_PACKAGE = Path(__file__).resolve().parents[1]
_DISTRIBUTION = "claude-memory-system"
_EVENTS_THAT_VOID = ("PreToolUse", "PermissionRequest")


@dataclass(frozen=True)
class Change:
    """What an install or uninstall did or, in a dry run, would do."""

    path: Path
    changed: bool
    events: tuple[str, ...]  # install: all that now run cms; uninstall: those it was taken from
    backup: Path | None
    diff: str
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class HookCommand:
    """A command in the settings that runs cms."""

    command: str
    events: tuple[str, ...]
    wrapper: bool  # the user's own, which install and uninstall leave alone
    program: Path | None  # None: it depends on a variable or folder that only the client knows
    exists: bool
    executable: bool


@dataclass(frozen=True)
class FlatEntry:
    """A hook outside a `hooks` list, which the client never runs."""

    event: str
    command: str
    ours: bool  # then an install replaces it
    voids_file: bool  # the client ignores the whole file because of it


@dataclass(frozen=True)
class Wiring:
    path: Path
    exists: bool
    wired: tuple[str, ...]
    missing: tuple[str, ...]
    guarded: tuple[str, ...]  # the guard's tools before which cms runs
    commands: tuple[HookCommand, ...]
    disabled: bool  # by `disableAllHooks`
    flat_entries: tuple[FlatEntry, ...]
    warnings: tuple[str, ...]  # in words, with remedies: what an install would not mend


def definition() -> Hooks:
    """The events that cms listens to. A wheel holds the file; a checkout has it in hooks/."""
    for file in (_PACKAGE / "hooks.json", _PACKAGE.parent / "hooks" / "hooks.json"):
        if file.is_file():
            hooks: Hooks = json.loads(file.read_bytes())["hooks"]
            return hooks
    raise CmsError(f"{_PACKAGE / 'hooks.json'} is missing. Reinstall {_DISTRIBUTION}.")


def settings_path(scope: Scope, folder: Path) -> Path:
    if scope == "user":
        return Path(paths.claude_folder(), "settings.json")
    # The local file is the one that is not shared: the command holds a path of this machine.
    return folder.absolute() / ".claude" / "settings.local.json"


def hook_program() -> Path:
    """This installation's `cms-hook`. The PATH may lead to another one, or to a slow shim."""
    name = PROGRAM + (".exe" if os.name == "nt" else "")
    in_user_site = _PACKAGE.is_relative_to(Path(site.getusersitepackages()).resolve())
    scheme = sysconfig.get_preferred_scheme("user" if in_user_site else "prefix")
    usual = Path(sysconfig.get_path("scripts", scheme), name)
    # The installer's own record also covers editable --user installs and distributions' layouts.
    recorded = [
        Path(os.path.abspath(str(file.locate())))
        for distribution in importlib.metadata.distributions(name=_DISTRIBUTION)
        for file in distribution.files or ()
        if file.name == name
    ]
    for program in (*recorded, usual):
        if program.is_file():
            return program
    raise CmsError(
        f"{usual} is missing, so there is no program for the hooks to run. "
        f"Install {_DISTRIBUTION} with uv, pipx or pip, and try again."
    )


def install_hooks(path: Path, *, dry_run: bool = False, program: Path | None = None) -> Change:
    """Make the settings run `program`, by default this installation's, once for each event."""
    file, hooks = _read(path)
    program = program or hook_program()
    command = hook_entries.shell_command(str(program), windows=os.name == "nt")
    wanted = definition()
    merged = hook_entries.merge(hooks, wanted, command)
    warnings = _obstacles(file, merged) + [
        f"Kept your own command `{wrapper}` for {', '.join(events)}, and added none beside it."
        for wrapper, events in _wrappers(merged).items()
    ]
    if missed := [tool for tool in TOOLS if tool not in _guarded(merged)]:
        warnings.append(f"Add {'|'.join(missed)} to its PreToolUse matcher, for the guard.")
    if "archive-v0" in program.parts or {"pipx", ".cache"} <= set(program.parts):
        warnings.append(
            f"{program} is in a cache that may be emptied. Install cms for good, with "
            "`uv tool install` or `pipx install`, and run `cms install` again."
        )
    return _apply(file, merged, wanted, warnings, dry_run=dry_run)


def uninstall_hooks(path: Path, *, dry_run: bool = False) -> Change:
    file, hooks = _read(path)
    remaining = hook_entries.remove(hooks)
    warnings = [
        f"Left your own command `{wrapper}` for {', '.join(events)}. "
        f"It still runs cms; remove it from {path} by hand."
        for wrapper, events in _wrappers(remaining).items()
    ]
    taken_from = (entry.event for entry in hook_entries.entries(hooks) if entry.ours)
    return _apply(file, remaining, dict.fromkeys(taken_from), warnings, dry_run=dry_run)


def inspect_hooks(path: Path) -> Wiring:
    file, hooks = _read(path)
    by_command: dict[str, list[Entry]] = {}
    for entry in hook_entries.entries(hooks):
        if entry.program and not entry.flat:
            by_command.setdefault(entry.command, []).append(entry)
    commands = tuple(map(_hook_command, by_command.values()))
    running = {event for command in commands for event in command.events}
    wanted = definition()
    return Wiring(
        path=path,
        exists=file.content is not None,
        wired=tuple(event for event in wanted if event in running),
        missing=tuple(event for event in wanted if event not in running),
        guarded=_guarded(hooks),
        commands=commands,
        disabled=_is_disabled(file),
        flat_entries=_flat_entries(hooks),
        warnings=tuple(_obstacles(file, hooks)),
    )


def inspect_all(folder: Path) -> list[Wiring]:
    """The user's settings, then those of the project in this folder."""
    shared = folder.absolute() / ".claude" / "settings.json"
    files = [settings_path("user", folder), shared, settings_path("project", folder)]
    return [inspect_hooks(path) for path in dict.fromkeys(files)]


def unguarded_tools(found: list[Wiring]) -> list[str]:
    return [tool for tool in TOOLS if not any(tool in each.guarded for each in found)]


def _guarded(hooks: Hooks) -> tuple[str, ...]:
    found = [e for e in hook_entries.entries(hooks) if e.event == "PreToolUse" and e.program]
    return tuple(tool for tool in TOOLS if any(entry.runs_for(tool) for entry in found))


def _read(path: Path) -> tuple[SettingsFile, Hooks]:
    file = client_settings.read(path)
    hooks = file.values.get("hooks", {})
    if problem := hook_entries.shape_problem(hooks, definition()):
        raise CmsError(f"In {path}, {problem}. Mend or remove it, and try again.")
    return file, hooks


def _apply(
    file: SettingsFile, hooks: Hooks, events: Iterable[str], warnings: list[str], *, dry_run: bool
) -> Change:
    if hooks == file.values.get("hooks", {}):
        return Change(file.path, False, tuple(events), None, "", tuple(warnings))
    values = {**file.values, "hooks": hooks}
    if not hooks:
        del values["hooks"]
    text = client_settings.render(file, values)
    diff = client_settings.diff(file, text)
    backup = None if dry_run else client_settings.write(file, text)
    return Change(file.path, True, tuple(events), backup, diff, tuple(warnings))


def _wrappers(hooks: Hooks) -> dict[str, list[str]]:
    events: dict[str, list[str]] = {}
    for entry in hook_entries.entries(hooks):
        if entry.wrapper and not entry.flat:
            events.setdefault(entry.command, []).append(entry.event)
    return events


def _is_disabled(file: SettingsFile) -> bool:
    return file.values.get("disableAllHooks") is True


def _flat_entries(hooks: Hooks) -> tuple[FlatEntry, ...]:
    return tuple(
        FlatEntry(entry.event, entry.command, entry.ours, entry.event in _EVENTS_THAT_VOID)
        for entry in hook_entries.entries(hooks)
        if entry.flat
    )


def _obstacles(file: SettingsFile, hooks: Hooks) -> list[str]:
    """What keeps hooks from running and is not ours to change."""
    warnings = list(file.warnings)
    if _is_disabled(file):
        warnings.append(f'"disableAllHooks" is true in {file.path}, so no hook runs. Remove it.')
    for entry in _flat_entries(hooks):
        if not entry.ours:
            effect = "makes Claude Code ignore the whole file" if entry.voids_file else "never runs"
            warnings.append(
                f"The {entry.event} entry `{entry.command}` in {file.path} {effect}. "
                'Write it as {"hooks": [{"type": "command", "command": "..."}]}.'
            )
    return warnings


def _hook_command(entries: list[Entry]) -> HookCommand:
    first = entries[0]
    program = _locate(first.program or "")
    exists = program is not None and os.path.isfile(program)
    return HookCommand(
        command=first.command,
        events=tuple(entry.event for entry in entries),
        wrapper=first.wrapper,
        program=program,
        exists=exists,
        executable=exists and os.access(program or "", os.X_OK),
    )


def _locate(word: str) -> Path | None:
    """The file that a shell would run for `word`."""
    if os.path.isabs(word) and os.path.exists(word):
        return Path(word)
    word = os.path.expanduser(os.path.expandvars(word))
    if "$" in word:
        return None
    if not os.path.dirname(word):
        return Path(shutil.which(word) or word)
    return Path(word) if os.path.isabs(word) else None
