"""Learn, unlearn and attach documents, as every surface calls them."""

import os
import sqlite3
from collections import Counter
from collections.abc import Sequence

from cms import clock, paths, settings
from cms.errors import CmsError, UsageError, no_project
from cms.memory.records import EVERYWHERE
from cms.service.documents import shelf as states
from cms.service.documents.following import Followed, OnFile, follow
from cms.service.documents.shelf import Shelf, holds, publish
from cms.service.documents.stage import note_first_use
from cms.service.documents.survey import device_of, is_legible, stored_path
from cms.service.documents.views import folder_of, with_documents
from cms.service.documents.walking import FORMATS, Walker, format_of
from cms.service.memory.access import Home, home_of
from cms.service.scope import Json
from cms.store import database
from cms.store.checkouts import is_outside, real, spelling
from cms.store.database import transaction
from cms.store.exclusions import excluded_by
from cms.text.redact import redact

SCOPES = ("user", "project")
_STATES = (states.ADDED, states.CHANGED, states.UNCHANGED, states.REMOVED, states.FORGOTTEN)


def learn(
    given: Sequence[str],
    *,
    scope: str | None = None,
    project: str | None = None,
    limit: int = 20,
    on_file: OnFile = lambda path, place, count: None,
) -> Json:
    """Files or folders. A fault in what is named is found before anything is learned."""
    with database.opened() as db:
        walker = Walker(db, settings.load().exclude)
        home = _home(db, scope, project)
        for typed in given:
            _check(Shelf(db, home.project), walker, typed, *_named(typed, home, project))
        home = _home(db, scope, project, create=True)
        shelf = Shelf(db, home.project)
        named = dict(_named(typed, home, project) for typed in given)
        gone = [path for path, file in named.items() if not os.path.exists(file)]
        with transaction(db):
            note_first_use(db)
            removed = [each for path in gone for each in _release(shelf, path)]
            for path, file in named.items():
                if path not in gone and not shelf.barrier.bars(path):
                    root = "" if is_outside(path) or shelf.barrier.holds(home.root) else home.root
                    row = (home.project, path, root, device_of(file), clock.now())
                    db.execute("REPLACE INTO learned_paths VALUES (?, ?, ?, ?, false, ?)", row)
        done = follow(db, home.project, walker, list(named), home.root, on_file)
        done.states |= dict.fromkeys(removed, states.REMOVED)
        for path, file in named.items():
            if path not in gone and shelf.barrier.bars(path):
                done.states[path if os.path.isfile(file) else f"{path}/"] = states.FORGOTTEN
        report = _report(db, home, done, limit) | {"gone": gone}
    if not home.project and scope != "user":
        report["warnings"].append("This folder is no project, so they serve every project.")
    return report


def unlearn(
    given: Sequence[str], *, scope: str | None = None, project: str | None = None, limit: int = 20
) -> Json:
    """Their files stay, and can be learned again. One inside a learned folder is left out of it."""
    with database.opened() as db, transaction(db):
        home = _home(db, scope, project)
        shelf, done, warnings = Shelf(db, home.project), Followed(), []
        for typed in given:
            path, _ = _named(typed, home, project)
            if not _is_known(shelf, path) or (home.root and not home.project):
                raise CmsError(
                    f"{typed} was not learned here. `cms learn` lists what was, and --scope user "
                    "selects your own."
                )
            done.states |= dict.fromkeys(_release(shelf, path), states.REMOVED)
            if shelf.is_learned(path):
                row = (home.project, path, clock.now())
                db.execute("REPLACE INTO learned_paths VALUES (?, ?, '', '', true, ?)", row)
            warnings += [
                f"{kept} stays, as {memory[:8]} attaches it."
                for kept, memory in _documents(shelf, path).items()
            ]
        publish(db)
        return _report(db, home, done, limit) | {"gone": [], "warnings": warnings}


def learn_attachment(db: sqlite3.Connection, home: Home, path: str) -> Json:
    """`document` is its id, or None, and then `warnings` may say why."""
    if not format_of(path):
        return {"document": None, "warnings": []}
    note_first_use(db)
    done = follow(db, home.project, Walker(db, settings.load().exclude), [path], home.root)
    query = "SELECT id FROM documents WHERE (project, path) = (?, ?)"
    (id,) = db.execute(query, (home.project, path)).fetchone() or [None]
    warnings = [f"Its text cannot be searched: {cause}." for cause in done.skipped.values()]
    return {"document": id, "warnings": warnings}


def _home(
    db: sqlite3.Connection, scope: str | None, project: str | None, *, create: bool = False
) -> Home:
    if scope not in (*SCOPES, None):
        raise UsageError(f"The scope is user or project, not {scope!r}.")
    if scope == "user":
        return Home(EVERYWHERE, "")
    home = home_of(db, project, create=create)
    if scope == "project" and not (home.project or home.root):
        raise no_project()
    return home


def _named(typed: str, home: Home, project: str | None) -> tuple[str, str]:
    """The path as it is stored, and its file. With -p, it may be given from that project's root."""
    if (
        not typed.strip()
        or not is_legible(typed)
        or not is_legible(file := real(paths.absolute(typed)))
    ):
        raise UsageError(f"The path {typed!a} is empty, or has characters that cannot be shown.")
    if project and not os.path.lexists(file) and not is_outside(spelling(typed)):
        if not home.root:
            return spelling(os.path.normpath(typed)), ""
        file = real(f"{home.root}/{typed}")
    return stored_path(file, home.root and real(home.root)), file


def _check(shelf: Shelf, walker: Walker, typed: str, path: str, file: str) -> None:
    if "://" in typed:
        raise CmsError(f"{typed} is an address. Download it, and learn the file.")
    if not file:
        raise CmsError(f"The project's folder is not on this machine, so {typed} cannot be read.")
    if not os.path.exists(file):
        if not _is_known(shelf, path):
            raise CmsError(f"{typed} is not there.")
    elif walker.is_own(file):
        raise CmsError(f"{typed} is cms's own, and cms never learns from its own output.")
    elif pattern := excluded_by(file, walker.exclude):
        raise CmsError(f"{typed} is excluded by {pattern!r} in {paths.config()}.")
    elif walker.is_guarded(file):
        raise CmsError(f"The guard excludes {typed}, and agents can read every document.")
    elif redact(path) != path:
        raise CmsError(f"The name {redact(path)} holds what looks like a secret. Rename it.")
    elif os.path.isdir(file):
        walker.list(file)  # it may be too large
    elif not (format_of(file) and os.path.isfile(file)):
        raise CmsError(f"{typed} is of no type that cms reads. Those are {', '.join(FORMATS)}.")


def _is_known(shelf: Shelf, path: str) -> bool:
    rows = shelf.db.execute(
        """SELECT path FROM learned_paths WHERE project = ?1 AND NOT left_out
           UNION SELECT path FROM documents WHERE project = ?1
           UNION SELECT path FROM skipped_documents WHERE project = ?1""",
        (shelf.project,),
    )
    return any(holds(path, known) for (known,) in rows)


def _documents(shelf: Shelf, within: str) -> dict[str, str]:
    """Their paths, each with its attachment."""
    rows = shelf.db.execute(
        "SELECT path, memory FROM documents WHERE project = ?", (shelf.project,)
    )
    return {path: memory for path, memory in rows if holds(within, path)}


def _release(shelf: Shelf, within: str) -> list[str]:
    """Gives the paths of the documents that went."""
    for table in ("learned_paths", "skipped_documents"):
        rows = shelf.db.execute(
            f"SELECT project, path FROM {table} WHERE project = ?", (shelf.project,)
        )
        going = [tuple(row) for row in rows if holds(within, row["path"])]
        shelf.db.executemany(f"DELETE FROM {table} WHERE (project, path) = (?, ?)", going)
    before = _documents(shelf, within)
    for path in before:
        shelf.hold(path, learned=False)
    return sorted(before.keys() - _documents(shelf, within).keys())


def _report(db: sqlite3.Connection, home: Home, done: Followed, limit: int) -> Json:
    counts = Counter(done.states.values())
    notable = sorted(done.states.items(), key=lambda pair: (pair[1] == states.UNCHANGED, pair[0]))
    return {
        "project": folder_of(db, home.project),
        **{state: counts[state] for state in _STATES},
        "documents": with_documents(db, home.project, dict(notable[:limit])),
        "skipped": [{"path": path, "cause": cause} for path, cause in sorted(done.skipped.items())],
        "warnings": [],
    }
