"""Wire cms's hooks into a client's settings, take them out again, and report on what is there."""

import importlib.metadata
import json
import os
import shutil
import site
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from cms.code.guard.tools import TOOLS
from cms.errors import CmsError
from cms.service.installing import client_settings, hook_entries
from cms.service.installing.client_settings import Change, SettingsFile
from cms.service.installing.hook_entries import PROGRAM, Entry, Hooks
from cms.service.installing.hosts import CLAUDE, DISTRIBUTION, PACKAGE, Host, shipped

_EVENTS_THAT_VOID = ("PreToolUse", "PermissionRequest")  # in Claude Code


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
    disabled: bool  # by the client's off switch
    plugin: bool | None  # whether it turns the plugin on or off; None if it does neither
    flat_entries: tuple[FlatEntry, ...]
    warnings: tuple[str, ...]  # in words, with remedies: what an install would not mend


def definition(host: Host = CLAUDE) -> Hooks:
    """The events that cms listens to."""
    hooks: Hooks = json.loads(shipped(f"hooks/{host.definition}"))["hooks"]
    return hooks


def own_program(name: str = PROGRAM) -> Path:
    """That of this installation. The PATH may lead to another one, or to a slow shim."""
    name += ".exe" * (os.name == "nt")
    in_user_site = PACKAGE.is_relative_to(Path(site.getusersitepackages()).resolve())
    scheme = sysconfig.get_preferred_scheme("user" if in_user_site else "prefix")
    usual = Path(sysconfig.get_path("scripts", scheme), name)
    # The installer's own record also covers editable --user installs and distributions' layouts.
    recorded = [
        Path(os.path.abspath(str(file.locate())))
        for distribution in importlib.metadata.distributions(name=DISTRIBUTION)
        for file in distribution.files or ()
        if file.name == name
    ]
    for program in (*recorded, usual):
        if program.is_file():
            return program
    raise CmsError(
        f"{usual} is missing, so there is no program for the client to run. "
        f"Install {DISTRIBUTION} with uv, pipx or pip, and try again."
    )


def install_hooks(
    path: Path, host: Host = CLAUDE, *, dry_run: bool = False, program: Path | None = None
) -> Change:
    """Make the settings run `program`, by default this installation's, once for each event."""
    file, hooks = _read(path, host)
    program = program or own_program()
    command = hook_entries.shell_command(str(program), windows=os.name == "nt")
    wanted = definition(host)
    merged = hook_entries.merge(hooks, wanted, command)
    warnings = _obstacles(file, merged, host) + [
        f"Kept your own command `{wrapper}` for {', '.join(events)}, and added none beside it."
        for wrapper, events in _wrappers(merged).items()
    ]
    if host is CLAUDE and (missed := [tool for tool in TOOLS if tool not in _guarded(merged)]):
        warnings.append(f"Add {'|'.join(missed)} to its PreToolUse matcher, for the guard.")
    if "archive-v0" in program.parts or {"pipx", ".cache"} <= set(program.parts):
        warnings.append(
            f"{program} is in a cache that may be emptied. Install cms for good, with "
            "`uv tool install` or `pipx install`, and run `cms install` again."
        )
    return _apply(file, merged, wanted, warnings, dry_run=dry_run)


def uninstall_hooks(path: Path, host: Host = CLAUDE, *, dry_run: bool = False) -> Change:
    file, hooks = _read(path, host)
    remaining = hook_entries.remove(hooks)
    warnings = [
        f"Left your own command `{wrapper}` for {', '.join(events)}. "
        f"It still runs cms; remove it from {path} by hand."
        for wrapper, events in _wrappers(remaining).items()
    ]
    taken_from = (entry.event for entry in hook_entries.entries(hooks) if entry.ours)
    return _apply(file, remaining, dict.fromkeys(taken_from), warnings, dry_run=dry_run)


def inspect_hooks(path: Path, host: Host = CLAUDE) -> Wiring:
    file, hooks = _read(path, host)
    by_command: dict[str, list[Entry]] = {}
    for entry in hook_entries.entries(hooks):
        if entry.program and not entry.flat:
            by_command.setdefault(entry.command, []).append(entry)
    commands = tuple(map(_hook_command, by_command.values()))
    running = {event for command in commands for event in command.events}
    wanted = definition(host)
    return Wiring(
        path=path,
        exists=file.content is not None,
        wired=tuple(event for event in wanted if event in running),
        missing=tuple(event for event in wanted if event not in running),
        guarded=_guarded(hooks),
        commands=commands,
        disabled=bool(_switched_off(file, host)),
        plugin=_plugin(file),
        flat_entries=_flat_entries(hooks),
        warnings=tuple(_obstacles(file, hooks, host)),
    )


def settings_files(folder: Path, host: Host = CLAUDE) -> list[Path]:
    """The user's settings, then those of the project in this folder."""
    shared = [folder.absolute() / ".claude" / "settings.json"] * (host is CLAUDE)
    files = [host.hooks_path("user", folder), *shared, host.hooks_path("project", folder)]
    return list(dict.fromkeys(files))


def inspect_all(folder: Path, host: Host = CLAUDE) -> list[Wiring]:
    return [inspect_hooks(path, host) for path in settings_files(folder, host)]


def has_plugin(found: list[Wiring]) -> bool:
    """The last file that speaks of it decides."""
    return next((each.plugin for each in reversed(found) if each.plugin is not None), False)


def unguarded_tools(found: list[Wiring]) -> list[str]:
    if has_plugin(found) and not any("PreToolUse" in each.wired for each in found):
        return []
    return [tool for tool in TOOLS if not any(tool in each.guarded for each in found)]


def _guarded(hooks: Hooks) -> tuple[str, ...]:
    found = [e for e in hook_entries.entries(hooks) if e.event == "PreToolUse" and e.program]
    return tuple(tool for tool in TOOLS if any(entry.runs_for(tool) for entry in found))


def _read(path: Path, host: Host) -> tuple[SettingsFile, Hooks]:
    file = client_settings.read(path)
    hooks = file.values.get("hooks", {})
    if problem := hook_entries.shape_problem(hooks, definition(host)):
        raise CmsError(f"In {path}, {problem}. Mend or remove it, and try again.")
    return file, hooks


def _apply(
    file: SettingsFile, hooks: Hooks, events: Iterable[str], warnings: list[str], *, dry_run: bool
) -> Change:
    values = {**file.values, "hooks": hooks}
    if hooks == file.values.get("hooks", {}):
        values = file.values
    elif not hooks:
        del values["hooks"]
    change = client_settings.save(file, values, dry_run=dry_run)
    return replace(change, events=tuple(events), warnings=tuple(warnings))


def _wrappers(hooks: Hooks) -> dict[str, list[str]]:
    events: dict[str, list[str]] = {}
    for entry in hook_entries.entries(hooks):
        if entry.wrapper and not entry.flat:
            events.setdefault(entry.command, []).append(entry.event)
    return events


def _switched_off(file: SettingsFile, host: Host) -> list[str]:
    """A warning, if all hooks are."""
    switch = host.off_switch
    try:
        file = client_settings.read(file.path.with_name(switch.file)) if switch.file else file
    except CmsError:
        return []  # whatever edits that file tells of its fault
    found: object = file.values
    for key in switch.keys:
        found = found.get(key) if isinstance(found, dict) else None
    setting = f'"{".".join(switch.keys)}" is {json.dumps(switch.value)}'
    return [f"{setting} in {file.path}, so no hook runs. Remove it."] * (found is switch.value)


def _plugin(file: SettingsFile) -> bool | None:
    plugins = file.values.get("enabledPlugins")
    named = plugins.items() if isinstance(plugins, dict) else ()
    choices = [chosen is True for name, chosen in named if name.startswith("cms@")]
    return any(choices) if choices else None


def _flat_entries(hooks: Hooks) -> tuple[FlatEntry, ...]:
    return tuple(
        FlatEntry(entry.event, entry.command, entry.ours, entry.event in _EVENTS_THAT_VOID)
        for entry in hook_entries.entries(hooks)
        if entry.flat
    )


def _obstacles(file: SettingsFile, hooks: Hooks, host: Host) -> list[str]:
    """What keeps hooks from running and is not ours to change."""
    warnings = [*_switched_off(file, host), *file.warnings]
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
