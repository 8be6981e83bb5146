"""Copy the plugin's skill to where another client looks for skills."""

import os
from contextlib import suppress
from pathlib import Path

from cms import paths
from cms.errors import CmsError
from cms.service.installing import backups
from cms.service.installing.client_settings import Change
from cms.service.installing.hosts import Host, Scope, shipped
from cms.service.users_files import content_of
from cms.store.atomic import USUAL, replace_file

_SOURCE = "skills/cms-memory/SKILL.md"


def skill_path(host: Host, scope: Scope, folder: Path) -> Path:
    base = paths.absolute("~" if scope == "user" else str(folder))
    return Path(base, host.skills, "cms-memory", "SKILL.md")


def install_skill(path: Path, *, dry_run: bool = False) -> Change:
    return _replace(path, shipped(_SOURCE), dry_run)


def uninstall_skill(path: Path, *, dry_run: bool = False) -> Change:
    return _replace(path, None, dry_run)


def _replace(path: Path, wanted: bytes | None, dry_run: bool) -> Change:
    """A text that is not this version's may be a person's edit, so it is backed up."""
    found = content_of(path)
    if found == wanted or dry_run:
        return Change(path, changed=found != wanted)
    try:
        is_other = found is not None and found != shipped(_SOURCE)
        backup = backups.back_up(path, found) if found and is_other else None
        if wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(os.path.realpath(path), wanted, USUAL)
        else:
            path.unlink()
            with suppress(OSError):  # at the first that holds something else
                for folder in path.parents[:3]:
                    folder.rmdir()
    except OSError as error:
        raise CmsError(f"Cannot change {path}: {error.strerror or error}.") from error
    return Change(path, changed=True, backup=backup)
