"""`cms vault`, as every surface calls it."""

import os
import sqlite3
from collections.abc import Callable

from cms import paths, settings
from cms.errors import CmsError, UsageError
from cms.service import forgetting
from cms.service.scope import Json, only_a_person, refuse_excluded, select_project
from cms.service.syncing import exclusive
from cms.service.vault import manifest, registry, stage
from cms.service.vault.refreshing import Outcome, refresh
from cms.service.vault.registry import HOME, Registry
from cms.service.vault.sources import INDEX
from cms.store import database
from cms.store.checkouts import is_within, real
from cms.store.identity import id_of_project, project_folder, project_with_id
from cms.text.strings import valid_unicode


def keep(
    folder: str | None = None,
    *,
    project: str | None = None,
    limit: int = 50,
    on_wait: Callable[[], None] = lambda: None,
) -> Json:
    """Make `folder` the vault, or else refresh the one there is. `limit` is for `problems`."""
    if folder is not None:  # an edit in the vault counts as a person's word
        only_a_person("choose the vault's folder")
    exclude = settings.load().exclude
    with exclusive(on_wait), database.opened() as db:
        forgetting.resume(db)
        vaults = registry.load()
        if folder is None and not vaults.folder:
            if project is not None:
                raise UsageError("There is no vault yet. Give its folder: `cms vault DIR -p PATH`.")
            return _report(db, vaults, Outcome([], [], [], stage.clear_owed(db, vaults)), limit)
        if folder is None and not registry.is_there(vaults.folder):
            raise CmsError(registry.gone(vaults.folder))
        if folder is not None or project is not None:
            vaults.project = "" if project is None else _id_of(db, project)
            vaults.folder = vaults.folder if folder is None else _prepared(folder)
            vaults.known = list(dict.fromkeys([*vaults.known, vaults.folder]))
            vaults.save()
        warnings = stage.clear_owed(db, vaults)
        outcome = refresh(db, vaults, manifest.load(vaults.folder), exclude, thorough=True)
        outcome.warnings += warnings
        return _report(db, vaults, outcome, limit)


def turn_off(folder: str | None = None, *, on_wait: Callable[[], None] = lambda: None) -> Json:
    """The files stay. A `folder` that is gone is given up: forgetting no longer looks for it."""
    with exclusive(on_wait), database.opened() as db:
        vaults = registry.load()
        chosen = vaults.folder if folder is None else real(paths.absolute(folder))
        if folder is not None and chosen not in vaults.known:
            raise CmsError(f"{folder} has not been a vault.")
        if folder is not None and not registry.is_there(chosen):
            vaults.known.remove(chosen)
            vaults.owed = [each for each in vaults.owed if each != chosen]
            manifest.discard(chosen)
        if chosen == vaults.folder:
            vaults.folder = vaults.project = ""
        if chosen:
            vaults.save()
        return _report(db, vaults, Outcome([], []), 0)


def _id_of(db: sqlite3.Connection, given: str) -> str:
    if not (n := select_project(db, given)):
        raise CmsError(f"cms knows no project at {given}. `cms project list` has those it does.")
    refuse_excluded(project_folder(db, n))
    return id_of_project(db, n)


def _prepared(given: str) -> str:
    if not given.strip() or "\0" in given or valid_unicode(given) != given:
        raise UsageError("The vault's folder needs a name, in valid Unicode.")
    folder = real(paths.absolute(given))
    home = f"{folder}/{HOME}"
    if any(is_within(home, real(own)) for own in (paths.data_folder(), paths.transcripts())):
        raise CmsError(f"{given} is among cms's own files or the transcripts. Choose another.")
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise CmsError(f"{given} is a file. A vault is a folder.")
    if real(home) != home or (os.path.lexists(home) and not os.path.isdir(home)):
        raise CmsError(
            f"cms writes under {home}, which is a file or a link. Choose another folder."
        )
    try:
        os.makedirs(home, exist_ok=True)
    except OSError as error:
        raise CmsError(f"Cannot create {home}: {error.strerror}.") from error
    return folder


def _report(db: sqlite3.Connection, vaults: Registry, outcome: Outcome, limit: int) -> Json:
    seen = manifest.load(vaults.folder) if vaults.folder else manifest.Manifest("")
    entries = sorted(seen.entries.values(), key=lambda entry: entry.path)
    problems = [
        {"path": f"{seen.folder}/{entry.path}", "reason": entry.problem}
        for entry in entries
        if entry.problem
    ]
    limited_to = project_with_id(db, vaults.project)
    notes = sum(entry.is_note for entry in entries)
    return {
        "folder": vaults.folder or None,
        "index": f"{seen.folder}/{seen.entries[INDEX].path}" if INDEX in seen.entries else None,
        "project": project_folder(db, limited_to) if limited_to else None,
        "pages": len(entries) - notes,
        "notes": notes,
        "written": len(outcome.written),
        "removed": len(outcome.removed),
        "read_back": outcome.edited,
        "problems": problems[:limit],
        "problem_count": len(problems),
        "errors": seen.faults[:limit],
        "warnings": outcome.warnings,
        "former": [folder for folder in vaults.known if folder != vaults.folder],
        "ok": not seen.faults,
    }
