"""`forget`, `redact` and the scrubbing of snapshots, as every surface calls them."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from cms import clock, paths
from cms.errors import CmsError, UsageError
from cms.memory import records
from cms.memory.forgotten import texts_of
from cms.service import forgetting, reading, safekeeping
from cms.service.erasing import copies, leftovers
from cms.service.erasing.choosing import Choice, refuse_an_agent
from cms.service.erasing.matching import column, holding
from cms.service.erasing.rows import Erased
from cms.service.ids import resolve
from cms.service.scope import Json, by_an_agent, only_a_person, select_project
from cms.service.syncing import exclusive, run_stages
from cms.store import database
from cms.store.checkouts import path_key
from cms.store.database import meta, set_meta
from cms.store.identity import project_folder
from cms.store.tombstones import Tombstones
from cms.text.strings import MARK, one_line, valid_unicode
from cms.text.traces import Finder, folded, trace_of

MIN_TEXT_BYTES = 3
MAX_TEXT_CHARS = records.MAX_TEXT_CHARS
TELLING_CHARS = 12  # a shorter text turns up anywhere by chance
PREVIEW_CAP = 200
# Each type of record, with the name of its count.
TYPES = {
    **{"project": "projects", "session": "sessions", "memory": "memories", "wording": "wordings"},
    **{"instinct": "instincts", "command": "runs", "call": "calls", "observation": "observations"},
    **{"document": "documents", "chunk": "chunks"},
}


def forget(
    ids: Sequence[str] = (),
    *,
    session: str | None = None,
    project: str | None = None,
    matching: str | None = None,
    redact: bool = False,
    dry_run: bool = False,
    clear_snapshots: bool = False,
    limit: int = 20,
    on_wait: Callable[[], None] = lambda: None,
) -> Json:
    """`project` alone forgets it, and beside `matching` narrows. `limit` is for `items`."""
    _check(ids, session, project, matching)
    with reading.opened() as db:
        is_stated = bool(ids) and all(_is_a_memory(db, id) for id in ids)
    if not is_stated:
        for id in ids if by_an_agent() else ():
            with database.opened() as db:
                resolve(db, id)
        only_a_person("forget anything but a memory that an agent stated")
    with exclusive(on_wait):
        if not is_stated:
            run_stages()  # what has not been read yet must go too
        with database.opened() as db:
            stones = forgetting.resume(db)
            safekeeping.follow_tombstones(db)  # a repeat of a killed act may find nothing to choose
            choice = Choice(db, stones, clock.now(), redact)
            _choose(db, choice, ids, session, project, matching)
            if by_an_agent():
                refuse_an_agent(choice)
            stone = choice.tombstone()
            stones.include(stone)
            clear = clear_snapshots and not (dry_run or by_an_agent())
            if dry_run:
                with choice.trial(stone) as erased:
                    erased.of("project").update(leftovers.erase_projects(db, stones))
                files, warnings = [], []
            else:
                set_meta(db, forgetting.UNSCRUBBED, len(stones) if clear else 0)
                stones.save()
                erased, cleared = forgetting.carry_out(db, stones)
                safekeeping.follow_tombstones(db)
                files, warnings = cleared.files, cleared.warnings + _left(db, stones, erased, ids)
                if matching and project is None:
                    warnings += _other_files(Finder(stones.salt, stone.texts))
            snapshots = copies.review(stones, clear=clear)
            if clear:
                set_meta(db, forgetting.UNSCRUBBED, 0)
    items = [
        {"id": id, "type": type, "text": one_line(text, PREVIEW_CAP) if dry_run else None}
        for type in TYPES
        for id, text in erased.of(type).items()
    ]
    return {
        "done": not dry_run,
        "counts": {name: len(erased.of(type)) for type, name in TYPES.items()},
        "items": items[:limit],
        "files": files,
        "snapshots": snapshots,
        "warnings": warnings,
    }


def scrub_snapshots(*, dry_run: bool = False) -> list[Json]:
    """Of all that was ever forgotten."""
    if not dry_run:
        only_a_person("scrub snapshots")
    with exclusive(), database.opened() as db:
        stones = forgetting.resume(db)
        safekeeping.follow_tombstones(db)
        return copies.review(stones, clear=not dry_run)


def _check(ids: Sequence[str], session: str | None, project: str | None, text: str | None) -> None:
    forms = bool(ids) + (session is not None) + (text is not None)
    if forms > 1 or not (forms or project is not None):
        raise UsageError("Give one of these: ids, --session ID, --project [PATH], --matching TEXT.")
    if project is not None and not project.strip():
        raise UsageError("The project's path is empty.")
    if text is None:
        return
    if len(folded(text.strip())) < MIN_TEXT_BYTES:
        raise UsageError(f"Give at least {MIN_TEXT_BYTES} letters, or nearly everything matches.")
    if len(text) > MAX_TEXT_CHARS:
        raise UsageError(f"The text is over {MAX_TEXT_CHARS:,} characters. Give a part of it.")
    if valid_unicode(text) != text or "\0" in text:
        raise UsageError("The text is not valid Unicode, so nothing that is stored can hold it.")
    if text == MARK:
        raise UsageError(f"{MARK} only stands for what has been removed already.")


def _is_a_memory(db: sqlite3.Connection, id: str) -> bool:
    try:
        return resolve(db, id)[0] == "memories"
    except CmsError:
        return False  # a sync may yet bring it


def _choose(
    db: sqlite3.Connection,
    choice: Choice,
    ids: Sequence[str],
    session: str | None,
    project: str | None,
    text: str | None,
) -> None:
    if ids or session is not None:
        for table, n in [resolve(db, id) for id in ids or [session or ""]]:
            if session is not None and table != "sessions":
                raise CmsError(f"{session} is no session. `cms forget {session}` forgets it alone.")
            choice.add(table, n)
        return
    chosen = None if project is None else _project(db, project)
    if text is not None:
        choice.add_text(text.replace("\r\n", "\n"), chosen)
    elif chosen:
        choice.add_project(chosen)


def _project(db: sqlite3.Connection, given: str) -> int:
    """A mistyped path must not stand for the project that it would lie in."""
    folder = paths.absolute(given := valid_unicode(given))
    if n := select_project(db, given):
        path = project_folder(db, n)
        known = column(db, "SELECT value FROM project_aliases WHERE project = ?", n)
        is_known = not {path_key(given), path_key(folder)}.isdisjoint((*known, path_key(path)))
        if os.path.exists(folder) or is_known or given == path.rpartition("/")[2]:
            return n
    raise CmsError(f"cms knows no project at {folder}.")


def _left(
    db: sqlite3.Connection, stones: Tombstones, erased: Erased, ids: Sequence[str]
) -> list[str]:
    """Where it may still be read."""
    warnings = []
    if meta(db, forgetting.UNWIPED):
        warnings.append(
            f"Another program is reading {paths.database()}, so the text is still in that file or "
            "in its WAL, though cms no longer shows it. Close the program and run `cms sync`."
        )
    if erased.of("chunk") and not erased.of("project"):
        warnings.append("A document's own file is yours, and still holds what was learned from it.")
    named = tuple(id.strip("[] ") for id in ids)
    texts = {
        text
        for type, found in erased.records.items()
        for id, text in found.items()
        if id.startswith(named) and type != "document"  # which has only its path for a text
    }
    telling = [trace_of(stones.salt, text) for text in texts if len(text) >= TELLING_CHARS]
    if holds := Finder(stones.salt, telling):
        stated = sum(holds(*texts_of(each)) for each in records.select(db, "true"))
        learned = sum(map(holds, column(db, "SELECT text FROM chunks")))
        if count := len(holding(db, holds).gone) + stated + learned:
            warnings.append(
                f"The same text is also in {count:,} other record{'s' * (count > 1)}. "
                "`cms forget --matching TEXT` finds every one."
            )
    return warnings


def _other_files(holds: Finder) -> list[str]:
    """Settings, their backups and a rule's path are the user's to change."""
    folder = Path(paths.data_folder())
    files = [*folder.glob("config.toml"), *folder.glob("guard.json"), *folder.glob("backups/*")]
    return [
        f"{path} holds it too, and is yours to edit."
        for path in files
        if path.is_file() and holds.in_file(str(path))
    ]
