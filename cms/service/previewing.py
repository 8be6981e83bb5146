"""What the hook would inject, without leaving a trace of having said it."""

import os

from cms import clock, paths, settings
from cms.context.recall import Request, recall
from cms.service.scope import Json, select_project
from cms.store import database
from cms.store.exclusions import excluded_by
from cms.store.identity import project_folder
from cms.text.strings import valid_unicode


def context(prompt: str | None = None, *, project: str | None = None) -> Json:
    """For a prompt, or with None for the start of a session. `reason` explains a silence."""
    chosen = settings.load()
    with database.opened() as db:
        folder = paths.absolute(project or ".")
        number = select_project(db, project or folder)
        if number and not os.path.isdir(folder):
            folder = project_folder(db, number)
        request = Request(
            [valid_unicode(folder)], valid_unicode(prompt or ""), prompt is None, "", set()
        )
        found = recall(db, request, chosen, clock.now())
        synced = database.meta(db, "synced_at")
    silences = {
        "injection is switched off": not chosen.enabled,
        "nothing is synced yet; run `cms install` or `cms sync`": not synced,
        f"{folder} is excluded in config.toml": excluded_by(folder, chosen.exclude),
        f"no session is known in {folder}; -p selects another project": not found.project,
        "no command has passed in two sessions here, or none fits max_chars": prompt is None
        and not found.text,
        "no proven command bears on it, or none fits max_chars": not found.text,
    }
    if reason := next((reason for reason, holds in silences.items() if holds), None):
        return {"text": "", "items": [], "reason": reason}
    items = [{"id": item.id, "type": item.type, "text": item.line[2:]} for item in found.items]
    return {"text": found.text, "items": items, "reason": None}
