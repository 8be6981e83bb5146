"""Put cms into a client, and take it out."""

import compileall
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from cms import paths, settings
from cms.errors import CmsError, check_choice
from cms.service import beside, overview, syncing
from cms.service.installing import server_entry, skill_file, wiring
from cms.service.installing.client_settings import Change
from cms.service.installing.hosts import CLAUDE, HOSTS, Host, Scope, host_named
from cms.service.scope import Json
from cms.store import failures
from cms.sync.ingest import Progress

Step = Callable[..., Change]  # it takes `dry_run`


def install(
    scope: Scope | None = None,
    *,
    agent: str = "claude",
    project: str | None = None,
    mode: str | None = None,
    mcp: bool = True,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Json:
    """Wire the client, then read the history so that the very next prompt gains from it."""
    check_choice("mode", mode, beside.MODES)
    host = host_named(agent)
    scope, folder = _place(scope, project)
    steps: dict[str, Step] = {
        "hooks": partial(wiring.install_hooks, host.hooks_path(scope, folder), host)
    }
    if mcp:
        register = partial(server_entry.register, program=wiring.own_program("cms"))
        steps["server"] = partial(register, host.servers(scope, folder), fields=host.server_fields)
    if host.skills:
        path = skill_file.skill_path(host, scope, folder)
        steps["skill"] = partial(skill_file.install_skill, path)
    with failures.explained():
        report = _take(steps, host, dry_run)
        report["warnings"] += _scope_warnings(host, scope, folder, report["changed"])
        report["next_step"] = host.next_step if report["changed"] and host.next_step else None
        report["other_agents"] = [other.name for other in _unwired(folder) if other is not host]
        if dry_run:
            return report | {"existing_memory": beside.set_up(project, mode, dry_run=True)}
        if not os.path.lexists(paths.config()):
            with open(paths.config(), "xb", opener=paths.open_private) as file:
                file.write(settings.TEMPLATE.encode())
    # Some installers leave this to the first run, which would then miss its budget.
    compileall.compile_dir(Path(paths.__file__).parent, quiet=2)
    report["sync"] = syncing.sync(on_progress=on_progress)
    return report | {"existing_memory": beside.set_up(project, mode), "status": overview.status()}


def uninstall(
    scope: Scope | None = None,
    *,
    agent: str = "claude",
    project: str | None = None,
    dry_run: bool = False,
) -> Json:
    """Remove what `install` added, last first. The memory stays."""
    host = host_named(agent)
    scope, folder = _place(scope, project)
    steps: dict[str, Step] = {}
    if host.skills:
        path = skill_file.skill_path(host, scope, folder)
        steps["skill"] = partial(skill_file.uninstall_skill, path)
    steps["server"] = partial(server_entry.unregister, host.servers(scope, folder))
    steps["hooks"] = partial(wiring.uninstall_hooks, host.hooks_path(scope, folder), host)
    with failures.explained():
        report = _take(steps, host, dry_run)
    with suppress(CmsError):
        if host is CLAUDE and wiring.has_plugin(wiring.inspect_all(folder)):
            left = "The plugin still runs cms; `claude plugin uninstall cms` takes it out."
            report["warnings"].append(left)
    report["warnings"] += _left_elsewhere(host.hooks_path(scope, folder), folder)
    return report | {"data_folder": paths.data_folder()}


def _place(scope: Scope | None, project: str | None) -> tuple[Scope, Path]:
    scope = scope or ("project" if project else "user")
    folder = Path(project or ".").expanduser()
    if scope == "project" and not folder.is_dir():
        raise CmsError(f"{folder} is not a folder.")
    return scope, folder


def _take(steps: dict[str, Step], host: Host, dry_run: bool) -> Json:
    """Every file is read before any is written, so that a fault in one leaves all as they were."""
    changes: dict[str, Change] = {}
    warnings: list[str] = []
    for rehearsal in dict.fromkeys((True, dry_run)):
        changes, warnings = {}, []
        for part, step in steps.items():
            try:
                change = step(dry_run=rehearsal)
            except CmsError as error:
                # Claude Code rewrites that file as it runs, and the hooks do not need it.
                if (host, part) != (CLAUDE, "server"):
                    raise
                warnings.append(f"The list of MCP servers was left as it is. {error}")
                continue
            is_again = any(each.path == change.path and each.changed for each in changes.values())
            changes[part] = replace(change, backup=None) if is_again else change
            warnings += change.warnings
    return _described(changes["hooks"]) | {
        "agent": host.name,
        "title": host.title,
        "events": changes["hooks"].events,
        **{p: _described(changes[p]) if p in changes else None for p in ("server", "skill")},
        "warnings": warnings,
        "dry_run": dry_run,
    }


def _described(change: Change) -> Json:
    backup = change.backup and str(change.backup)
    return {
        "path": str(change.path),
        "changed": change.changed,
        "backup": backup,
        "diff": change.diff,
    }


def _wired_files(host: Host, folder: Path) -> Iterator[tuple[Scope, Path]]:
    for scope in get_args(Scope):
        with suppress(CmsError):  # a fault in that file is not this command's
            if wiring.inspect_hooks(path := host.hooks_path(scope, folder), host).wired:
                yield scope, path


def _scope_warnings(host: Host, scope: Scope, folder: Path, is_new: bool) -> list[str]:
    path = host.hooks_path(scope, folder)
    warnings = [
        f"{host.title} also runs cms from {other}, and would be told everything twice. "
        "Uninstall one of the two."
        for _, other in _wired_files(host, folder)
        if host.runs_twice and other != path
    ]
    if scope == "project" and is_new and host.project_limit:
        unshared = f"{path.parent} now holds paths of this machine, so keep it out of git."
        warnings += [host.project_limit, unshared]
    return warnings


def wired_clients(project: str | None = None) -> list[str]:
    """The titles of those that run cms in this folder."""
    folder, titles = Path(project or "."), []
    for host in HOSTS.values():
        with suppress(CmsError):  # `cms doctor` tells of settings that cannot be read
            found = wiring.inspect_all(folder, host)
            if any(each.wired for each in found) or wiring.has_plugin(found):
                titles.append(host.title)
    return titles


def _unwired(folder: Path) -> list[Host]:
    """The clients that are used on this machine, and do not run cms."""
    wired = wired_clients(str(folder))
    return [host for host in HOSTS.values() if host.is_in_use() and host.title not in wired]


def _left_elsewhere(done: Path, folder: Path) -> list[str]:
    left: dict[Path, str] = {}
    for host in HOSTS.values():
        for scope, path in _wired_files(host, folder):
            command = f"cms uninstall{host.option()} --scope {scope}"
            left.setdefault(path, f"{path} still runs cms; `{command}` takes it out.")
    return [warning for path, warning in left.items() if path != done]
