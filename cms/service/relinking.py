"""Say what cms cannot tell by itself: a project's folder has moved, or two projects are one."""

import os
import sqlite3

from cms import paths
from cms.context.offers import take_offers
from cms.errors import CmsError
from cms.search.index import update_index
from cms.service import joining, learning
from cms.service.code import trees
from cms.service.memory.access import Home, home_of, project_home, writing
from cms.service.projects import described
from cms.service.scope import Json, only_a_person, select_project
from cms.service.syncing import exclusive
from cms.store import database, snapshots, tombstones
from cms.store.checkouts import find_checkout, path_key, real
from cms.store.identity import aliased, find_project, project_folder
from cms.sync.projects import move_to
from cms.text.strings import valid_unicode

_CARRIED = {
    "sessions": "sessions WHERE ended_at IS NOT NULL AND",
    "memories": "memories WHERE",
    "documents": "documents WHERE",
    "instincts": "instincts WHERE",
    "commits": "commits WHERE",
    "file_events": "file_events WHERE",
    "offers": "offers WHERE",
}


def relink(old: str, new: str | None = None, *, dry_run: bool = False) -> Json:
    """The project keeps its id, and takes in whatever the new folder has gathered."""
    only_a_person("relink a project")
    if not os.path.isdir(folder := paths.absolute(new or ".")):
        raise CmsError(f"{folder} is no folder on this machine. `cms project merge` needs none.")
    trees.refuse_unfit(root := trees.root_of(folder))
    if new and root != real(folder):
        raise _inside(folder, root)
    with exclusive(), database.opened() as db:
        project, there = _named(db, old), find_project(db, root) or _exactly_at(db, root)
        root = checkout.main_root() if (checkout := find_checkout(root)) else root
        if there and not checkout and not _exactly_at(db, root):
            raise _inside(root, project_folder(db, there))
        report = _plan(db, project, root, dry_run)
        report["changed"] = there != project or report["from"] != root
        if there not in (None, project):
            _refuse_forgotten(db, project)
        if report["changed"] and not dry_run:
            other = there if there != project else None
            report["snapshot"] = _join(db, project, other, leading=other, root=root)
        return report | {"project": described(db, Home(project, ""))}


def merge(source: str, target: str | None = None, *, dry_run: bool = False) -> Json:
    """The target keeps its id and its folder."""
    only_a_person("merge projects")
    with exclusive(), database.opened() as db:
        project, home = _named(db, source), home_of(db, target)
        if not (home.project or home.root):
            raise CmsError(
                f"{paths.absolute(target or '.')} is no project. Name one to merge into."
            )
        trees.refuse_unfit(
            folder := project_folder(db, home.project) if home.project else home.root
        )
        report = _plan(db, project, folder, dry_run) | {"changed": home.project != project}
        if home.project and report["changed"]:
            _refuse_forgotten(db, home.project)
        if report["changed"] and not dry_run:
            home = project_home(db, target)
            if home.project != project:
                report["snapshot"] = _join(db, home.project, project, leading=home.project)
        return report | {"project": described(db, home)}


def _named(db: sqlite3.Connection, given: str) -> int:
    """By its folder, its name or its id. A folder inside a project does not name all of it."""
    given = valid_unicode(given)
    folder = paths.absolute(given)
    by_id = "SELECT n FROM projects WHERE length(?1) >= 4 AND instr(id, ?1) = 1"
    for place in (real(folder), folder, given) if given else ():
        if project := _exactly_at(db, place):
            return project
    if len(begun := db.execute(by_id, (given,)).fetchall()) == 1:
        return int(begun[0]["n"])
    if not (given and (project := select_project(db, given))):
        raise CmsError(f"{given!r} is no project that cms knows. `cms project list` has them.")
    checkout = find_checkout(folder)
    is_a_name = project_folder(db, project).rpartition("/")[2] == given
    if not is_a_name and not (checkout and checkout.root == real(folder)):
        raise _inside(given, project_folder(db, project))
    return project


def _inside(folder: str, root: str) -> CmsError:
    return CmsError(f"{folder} is inside the project at {root}. Give a project's top folder.")


def _exactly_at(db: sqlite3.Connection, folder: str) -> int | None:
    if project := aliased(db, path_key(folder), "checkout", "stated", "tree", "folder"):
        return project
    row = db.execute("SELECT n FROM projects WHERE path = ?", (folder,)).fetchone()
    return int(row["n"]) if row else None


def _refuse_forgotten(db: sqlite3.Connection, kept: int) -> None:
    """Its tombstone would take the other's past too, at the next restore or repair."""
    id, path = db.execute("SELECT id, path FROM projects WHERE n = ?", (kept,)).fetchone()
    if id in tombstones.load().all.projects:
        raise CmsError(
            f"The past of {path} was forgotten, so it cannot take in another's. "
            "Use `cms project merge` with it as FROM."
        )


def _plan(db: sqlite3.Connection, project: int, to: str, dry_run: bool) -> Json:
    carried = {
        name: db.execute(f"SELECT count(*) FROM {rows} project = ?", (project,)).fetchone()[0]
        for name, rows in _CARRIED.items()
    }
    start = project_folder(db, project)
    return {"from": start, "to": to, "carried": carried, "dry_run": dry_run, "snapshot": None}


def _join(
    db: sqlite3.Connection, kept: int, other: int | None, leading: int | None, root: str = ""
) -> str:
    """Returns the snapshot from before, which is the only way back."""
    learning.catch_up(db)
    snapshot = snapshots.take(db, "before-relink" if root else "before-merge")
    with writing(db):
        take_offers(db)  # the hook's log has the projects by number
        beliefs = joining.join(db, other, kept, leading or kept) if other else []
        if root:
            move_to(db, kept, root)
            db.execute("UPDATE learned_paths SET root = '' WHERE project = ?", (kept,))
    joining.learn_again(db, kept, beliefs)
    update_index(db)
    return str(snapshot)
