"""Open a project's terrain, with the index of its tree up to date."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from cms.code.index import records
from cms.code.index.tree import open_tree
from cms.memory.graph.terrain import Terrain
from cms.service import freshness, indexing, verdicts
from cms.service.memory.access import home_of
from cms.service.scope import refuse_excluded
from cms.store import database
from cms.store.identity import project_folder


def project_for(db: sqlite3.Connection, given: str | None) -> int:
    """A repository in which no session has run has a graph too: that of its code."""
    home = home_of(db, given)
    is_new = not home.project and home.root and os.path.exists(f"{home.root}/.git")
    if is_new and not indexing.was_forgotten(db, home.root):
        return home_of(db, given, create=True).project
    return home.project


@contextmanager
def opened(db: sqlite3.Connection, project: int, folder: str | None = None) -> Iterator[Terrain]:
    """`folder` says which of the project's working trees, if it has several."""
    root = verdicts.root_for(db, project, folder) if project else ""
    refuse_excluded(root or (project_folder(db, project) if project else ""))
    with at(db, project, root) as terrain:
        yield terrain


@contextmanager
def at(db: sqlite3.Connection, project: int, root: str) -> Iterator[Terrain]:
    """Without a root, it has what the store knows."""
    if not root:
        yield Terrain(db, project, None)
        return
    if os.path.exists(records.index_path(root)):
        freshness.freshen(db, root)
    elif _is_a_project_of_code(db, project, root):
        with database.unless_locked(db):
            indexing.refresh(db, root)
    with closing(open_tree(root, db, project)) as tree:
        yield Terrain(db, project, tree)


def _is_a_project_of_code(db: sqlite3.Connection, project: int, root: str) -> bool:
    """A session may also have run in Downloads, which is not worth an index."""
    kept = " UNION ALL ".join(
        f"SELECT 1 FROM {t} WHERE project = ?1" for t in ("memories", "documents")
    )
    return os.path.exists(f"{root}/.git") or bool(db.execute(kept, (project,)).fetchone())
