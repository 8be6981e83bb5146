"""What the hook would inject, and what meaning adds, without a trace of having said it."""

import os
from functools import partial

from cms import clock, paths, settings
from cms.context.recall import recall
from cms.context.request import Request
from cms.service import freshness, reading
from cms.service.meaning.asking import meaning_of
from cms.service.meaning.recalling import offer_alike
from cms.service.scope import CONFINED, Json, select_project
from cms.store import database
from cms.store.exclusions import excluded_by
from cms.store.identity import find_root, project_folder
from cms.text.prompts import typed_part
from cms.text.strings import valid_unicode


def context(
    prompt: str | None = None,
    *,
    project: str | None = None,
    explain: bool = False,
    role: str = "",
    exact: bool = False,
) -> Json:
    """For a prompt, or with None for the start of a session. `reason` explains a silence.

    With `explain`, each item says `why` it was chosen, and `held_back` lists those that were not.
    """
    chosen = settings.load()
    with reading.opened() as db:
        folder = paths.absolute(project or ".")
        number = select_project(db, project or folder)
        if number and not os.path.isdir(folder):
            folder = project_folder(db, number)
        request = Request([valid_unicode(folder)])
        request.prompt, request.explain = valid_unicode(prompt or ""), explain
        request.briefing = ("short" if role else "full") if prompt is None else ""
        request.role = valid_unicode(role)
        request.unhurried, request.confined = True, CONFINED.get()
        if os.path.isdir(folder):
            freshness.freshen(db, find_root(db, folder))
        is_silenced = not chosen.enabled or excluded_by(folder, chosen.exclude)
        asked = "" if exact or is_silenced else typed_part(request.prompt)
        nearest, warning = meaning_of(db, asked)
        widen = partial(offer_alike, db, asked, nearest) if nearest else None
        found = recall(db, request, chosen, clock.now(), widen)
        synced = database.meta(db, "synced_at") or db.execute("SELECT 1 FROM hints").fetchone()
    silent = not found.text
    silences = {
        "injection is switched off": not chosen.enabled,
        "nothing is synced yet; run `cms install` or `cms sync`": not synced,
        f"{folder} is excluded in config.toml": excluded_by(folder, chosen.exclude),
        f"no session is known in {folder}; -p selects another project": silent
        and not found.project,
        "all that was found is held back; --explain says why": silent and found.withheld,
        "nothing has held in two sessions here": silent and prompt is None,
        "nothing that was learned here bears on it": silent,
    }
    reason = next((reason for reason, holds in silences.items() if holds), None)
    items = [
        {"id": item.id, "type": item.type, "text": item.line[2:], "domain": item.domain}
        | ({"why": item.why} if explain else {})
        for item in ([] if reason else found.items)
    ]
    answer: Json = {"text": "" if reason else found.text, "items": items, "reason": reason}
    answer["warning"] = warning or None
    if explain:
        chosen_ids = {item.id for item in found.items}  # meaning or a link may overrule the words
        missed = [each for each in found.near_misses if each[0] not in chosen_ids]
        names, held = ("id", "type", "text", "why"), found.withheld + missed
        answer["held_back"] = [dict(zip(names, each, strict=True)) for each in held]
    return answer
