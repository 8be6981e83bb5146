"""Which working trees are indexed when: by a sync, and before a read."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from glob import glob

from cms import paths
from cms.code.index import records
from cms.errors import CmsError
from cms.store import lock
from cms.store.checkouts import find_checkout, is_home
from cms.store.database import BRIEF_SECONDS, transaction, unless_locked
from cms.store.exclusions import excluded_by
from cms.store.identity import find_project, find_root
from cms.store.readonly import connect_readonly
from cms.sync.sessions import changed_sessions


def due_trees(
    db: sqlite3.Connection,
    exclude: list[str],
    every: bool,
    project: int | None,
    folders: Iterable[str] = (),
) -> list[str]:
    """The roots of those where a session has gone on or asked for a sync, or of every one.

    The trees of these `folders` are due in any case.
    """
    with transaction(db):
        sessions = changed_sessions(db, "trees")
    worked = "SELECT DISTINCT root FROM origins WHERE session = ?"
    due = {*folders, *lock.take_folders()}
    due |= {row[0] for n in sessions for row in db.execute(worked, (n,))}
    indexed = _indexed_roots(exclude)
    if every:
        known = "SELECT root FROM origins UNION SELECT path FROM projects"
        due |= {row[0] for row in db.execute(known)} | indexed
    roots = {find_root(db, folder) for folder in due if folder and os.path.isdir(folder)}
    # A repository's own folder first, as its worktrees start from its index.
    return sorted((r for r in roots if project is None or find_project(db, r) == project), key=len)


def index_tree(db: sqlite3.Connection, root: str, exclude: list[str], *, anew: bool) -> None:
    """If it is a project's. A session may also have run in Downloads."""
    if is_home(root) or excluded_by(root, exclude):
        return
    project = find_project(db, root)
    claimed = "SELECT 1 FROM hints WHERE project = ? AND (claims != '' OR files != '')"
    if os.path.exists(records.index_path(root)) or (
        project and (find_checkout(root) or db.execute(claimed, (project,)).fetchone())
    ):
        from cms.service.indexing import refresh

        refresh(db, root, anew=anew)


def freshen(db: sqlite3.Connection, root: str) -> None:
    """For a read of the memory, which takes the index as it is rather than wait or fail."""
    if os.path.exists(records.index_path(root)):  # building one is left to a sync
        from cms.service.indexing import refresh

        with suppress(CmsError, OSError), unless_locked(db):
            refresh(db, root, patience=BRIEF_SECONDS)


def _indexed_roots(exclude: list[str]) -> set[str]:
    """The index of a tree that is gone, or has been excluded, is deleted on the way."""
    roots = set()
    for name in glob("*.db", root_dir=paths.state("code")):
        path = paths.state("code", name)
        try:
            with closing(connect_readonly(path)) as index:
                row = index.execute("SELECT value FROM about WHERE key = 'root'").fetchone()
        except sqlite3.DatabaseError:
            continue  # it is being made, or its next refresh will replace it
        if row and os.path.isdir(row[0]) and not excluded_by(row[0], exclude):
            roots.add(row[0])
        elif row:
            records.discard(path)
    return roots
