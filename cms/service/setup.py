"""Put cms into Claude Code, and take it out."""

import compileall
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from cms import paths, settings
from cms.errors import CmsError
from cms.service import beside, overview, syncing, wiring
from cms.service.scope import Json
from cms.store import database
from cms.sync.ingest import Progress


def install(
    scope: wiring.Scope | None = None,
    *,
    project: str | None = None,
    mode: str | None = None,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Json:
    """Wire the hooks, then read the history so that the very next prompt gains from it."""
    beside.refuse_unknown(mode)
    with database.explained():
        change = wiring.install_hooks(_settings_file(scope, project), dry_run=dry_run)
        report = _report(change, dry_run)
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
    scope: wiring.Scope | None = None, *, project: str | None = None, dry_run: bool = False
) -> Json:
    """Remove the hooks. The memory stays."""
    with database.explained():
        change = wiring.uninstall_hooks(_settings_file(scope, project), dry_run=dry_run)
    report = _report(change, dry_run) | {"data_folder": paths.data_folder()}
    for other in get_args(wiring.Scope):
        path = wiring.settings_path(other, Path(project or ".").expanduser())
        with suppress(CmsError):  # a fault in that file is not this command's
            if path != change.path and wiring.inspect_hooks(path).wired:
                left = f"{path} still runs cms; `cms uninstall --scope {other}` takes it out."
                report["warnings"] = [*report["warnings"], left]
    return report


def _settings_file(scope: wiring.Scope | None, project: str | None) -> Path:
    scope = scope or ("project" if project else "user")
    folder = Path(project or ".").expanduser()
    if scope == "project" and not folder.is_dir():
        raise CmsError(f"{folder} is not a folder.")
    return wiring.settings_path(scope, folder)


def _report(change: wiring.Change, dry_run: bool) -> Json:
    files = {"path": str(change.path), "backup": change.backup and str(change.backup)}
    return asdict(change) | files | {"dry_run": dry_run}
