"""The stage of a sync that keeps the vault current. It imports the rest only when there is work."""

import sqlite3
import time

from cms.errors import CmsError
from cms.service.vault import manifest, registry
from cms.service.vault.registry import Registry
from cms.store import journal
from cms.store.ids import stable_id
from cms.text.strings import count


def keep_up(db: sqlite3.Connection, exclude: list[str]) -> list[str]:
    """Gives what a person should know. No fault in it stops the sync."""
    try:
        return _keep_up(db, exclude)
    except Exception as error:
        journal.record_error("vault", error)
        return [f"The vault was not brought up to date: {error}"]


def _keep_up(db: sqlite3.Connection, exclude: list[str]) -> list[str]:
    vaults = registry.load()
    warnings = clear_owed(db, vaults)
    if not vaults.folder:
        return warnings
    if not registry.is_there(vaults.folder):
        return [*warnings, registry.gone(vaults.folder)]
    seen = manifest.load(vaults.folder)
    known = _problems(seen)
    if seen.state != state_of(db, vaults, exclude) or not seen.is_untouched():
        from cms.service.vault.refreshing import refresh

        warnings += refresh(db, vaults, seen, exclude).warnings
    if problems := _problems(seen):
        # No name is given, as it has a memory's words, which must not get into a log.
        files = count(len(problems), "file")
        warnings.append(f"{files} in the vault cannot be kept current. `cms vault` says why.")
        if problems - known:
            journal.record_error("vault", CmsError(warnings[-1]))
    return warnings


def clear_owed(db: sqlite3.Connection, vaults: Registry) -> list[str]:
    """Of vaults that were away when something was forgotten, and are back."""
    if not (back := [folder for folder in vaults.owed if registry.is_there(folder)]):
        return []
    from cms.service.vault.clearing import clear_late

    return clear_late(db, vaults, back)


def state_of(db: sqlite3.Connection, vaults: Registry, exclude: list[str]) -> str:
    """It differs whenever a page may."""
    marks = tuple(db.execute("SELECT count(*), sum(mark) FROM vault_marks").fetchone())
    return stable_id(repr((marks, exclude, vaults.project, edition())))


def edition() -> tuple[object, ...]:
    """What every page depends on. Days are local ones."""
    return manifest.VERSION, time.tzname, time.timezone


def _problems(seen: manifest.Manifest) -> set[str]:
    return {entry.path for entry in seen.entries.values() if entry.problem} | set(seen.faults)
