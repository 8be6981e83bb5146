"""Find the working tree that a request means, and open it with its index up to date."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from cms import paths
from cms.code.history.lifelines import Lifelines
from cms.code.index import building
from cms.code.index.tree import Tree, open_tree
from cms.errors import CmsError, no_project
from cms.service import indexing, reading
from cms.service.scope import NO_PROJECT, refuse_excluded, select_project
from cms.store import database, failures
from cms.store.checkouts import find_checkout, is_plain_home
from cms.store.identity import find_root, project_folder
from cms.text.strings import valid_unicode


def root_of(folder: str | None) -> str:
    """Of `-p`, or else of the current folder."""
    place = paths.absolute(folder or ".")
    if not os.path.exists(place):
        with database.opened() as db:
            place = project_folder(db, n) if (n := select_project(db, folder)) else place
    if not os.path.isdir(place):
        raise CmsError(f"{place} is no folder on this machine, so there is no code to look at.")
    if valid_unicode(place) != place:
        raise CmsError(f"The name of {place!a} is not valid Unicode.")
    if checkout := find_checkout(place):
        return checkout.root
    with database.opened() as db:
        return find_root(db, place)


@contextmanager
def opened(root: str) -> Iterator[tuple[sqlite3.Connection, int, Tree]]:
    """The store, the tree's project in it, and the tree."""
    refuse_unfit(root)
    with reading.opened() as db:
        if indexing.was_forgotten(db, root):  # its code is read, and nothing is kept
            project, tree = NO_PROJECT, Tree(root, building.in_memory(root), None)
        else:
            project = indexing.project_of(db, root)
            tree = _fresh_tree(db, project, root)
        with closing(tree):
            tree.parses = True
            yield db, project, tree


def _fresh_tree(db: sqlite3.Connection, project: int, root: str) -> Tree:
    """If the store is locked or read-only, only the lifelines lag."""
    try:
        with failures.explained(), database.unless_locked(db):
            indexing.refresh(db, root)
    except failures.Unwritable:
        return Tree(root, building.in_memory(root), Lifelines(db, project))
    return open_tree(root, db, project)


def refuse_unfit(root: str) -> None:
    if is_plain_home(root):
        raise no_project(root)
    refuse_excluded(root)
