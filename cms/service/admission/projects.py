"""Which project a request means, and whether its working tree may be read."""

import os
import sqlite3
from typing import NamedTuple

from cms import paths
from cms.errors import NotFound
from cms.service import indexing, reading, verdicts
from cms.service.memory.access import Home, home_of
from cms.service.scope import Json, refuse_excluded, select_project
from cms.store.checkouts import find_checkout, is_home, is_within, path_key, real
from cms.store.identity import project_folder

# Why a project's tree is not read.
CAUSES = {
    "away": "The project's folder is not on this machine.",
    "home": "No file is read in a home folder, in one above it, or in its hidden folders.",
    "unused": "No file is read here, as it is no repository and no session has run in it.",
}


class Admitted(NamedTuple):
    project: int
    folder: str  # the root of its working tree, on this machine or another
    bar: str  # the cause for which that is not read, or ''

    @property
    def root(self) -> str:
        """'' unless it may be read."""
        return "" if self.bar else self.folder

    @property
    def withheld(self) -> Json | None:
        return {"cause": self.bar, "explanation": CAUSES[self.bar]} if self.bar else None


def refuse_unknown(given: str) -> None:
    """Any folder passes, as a write may make a project of it."""
    if not os.path.isdir(paths.absolute(given)):
        with reading.opened() as db:
            home_of(db, given)


def own_home(db: sqlite3.Connection) -> Home | None:
    """That of the current folder, if cms knows it or it is a repository."""
    home = home_of(db, None)
    return home if home.project or (home.root and find_checkout(home.root)) else None


def admit(db: sqlite3.Connection, given: str | None) -> Admitted:
    """A project that cms knows, or the current folder's. No other is read because it was named."""
    home = home_of(db, given)
    # For a write, a home folder is no project. Sessions may have run there all the same.
    project = home.project or select_project(db, given or ".") or _first_visit(db, home, given)
    return admit_known(db, project, given)


def admit_known(db: sqlite3.Connection, project: int, given: str | None) -> Admitted:
    """`given` says which of the project's working trees, if it has several."""
    if not project:
        return Admitted(project, "", "away")
    root = verdicts.root_for(db, project, given)
    refuse_excluded(folder := root or project_folder(db, project))
    if not os.path.isdir(folder):
        return Admitted(project, folder, "away")
    if not root or _is_personal(root):
        return Admitted(project, folder, "home")
    worked = db.execute("SELECT 1 FROM origins WHERE project = ?", (project,)).fetchone()
    is_used = worked or find_checkout(root) or _is_own(db, root)
    return Admitted(project, root, "" if is_used else "unused")


def _first_visit(db: sqlite3.Connection, home: Home, given: str | None) -> int:
    folder = home.root or paths.absolute(given or ".")
    if _is_personal(folder):
        why = CAUSES["home"]
    elif not _is_own(db, folder):
        why = "Choose one, or start `cms ui` in a repository."
    elif indexing.was_forgotten(db, folder):
        why = "It was forgotten. A new session or memory there makes it one again."
    else:
        refuse_excluded(folder)
        return indexing.project_of(db, folder)
    raise NotFound(f"{folder} is no project that cms knows. {why}", field="project")


def _is_own(db: sqlite3.Connection, root: str) -> bool:
    own = own_home(db)
    return own is not None and own.root == root


def _is_personal(root: str) -> bool:
    """Keys and logins lie there, whether or not it is a repository."""
    place, home = path_key(real(root)), path_key(real(paths.absolute("~")))
    return is_home(root) or is_within(home, place) or place.startswith(f"{home.rstrip('/')}/.")
