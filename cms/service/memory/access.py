"""What every operation on memories needs: who acts, in which project, and one way to write."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cms import clock, paths
from cms.context.stated import publish_memories
from cms.errors import CmsError, NotFound, no_project
from cms.memory import records
from cms.memory.records import AGENT, EVERYWHERE, USER, Memory
from cms.memory.stating import Act
from cms.search.index import index_queued
from cms.service.scope import CONFINED, acting_client, refuse_excluded, select_project
from cms.store.checkouts import find_checkout, is_plain_home
from cms.store.database import transaction
from cms.store.identity import find_project, find_root, project_folder
from cms.text.strings import valid_unicode


class Home(NamedTuple):
    """The project that a request is about."""

    project: int  # EVERYWHERE in a folder that can be none, such as the user's home
    root: str  # of its working tree; '' if that is not on this machine


def acting() -> Act:
    if client := acting_client():
        return Act(clock.now(), AGENT, client)
    login = os.environ.get("USER") or os.environ.get("USERNAME") or ""
    return Act(clock.now(), USER, valid_unicode(login))


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """One transaction, at whose end the hook and search have the change. No sync is waited for."""
    with transaction(db):
        yield
        publish_memories(db)
        index_queued(db, "memories")


def home_of(db: sqlite3.Connection, given: str | None, *, create: bool = False) -> Home:
    """Of `-p`, or else of the current folder. `create` makes a project of a folder that is none."""
    folder = paths.absolute(given or ".")
    if valid_unicode(folder) != folder:
        raise CmsError(f"The name of {folder!a} is not valid Unicode.")
    if not os.path.isdir(folder):
        if not (project := select_project(db, given)):
            why = f"{given} is neither a folder nor a project that cms knows."
            raise NotFound(why, field="project")
        if not os.path.isdir(folder := project_folder(db, project)):
            return Home(project, "")
    root = find_root(db, folder)
    if is_plain_home(root):
        return Home(EVERYWHERE, "")
    project = find_project(db, folder)
    if not create:
        return Home(project or EVERYWHERE, root)
    refuse_excluded(folder)
    if not project:
        from cms.sync.projects import enrol, keep_folder

        project = enrol(db, root)
        if not find_checkout(root):
            keep_folder(db, project, root)
    return Home(project, root)


def is_out_of_reach(root: str, path: str) -> bool:
    """Whether a link leads out of the tree, and this caller is not to be told what lies there."""
    if not CONFINED.get():
        return False
    from cms.code.symlinks import resolved

    return resolved(root, path) is None


def project_home(db: sqlite3.Connection, given: str | None) -> Home:
    """For what only a project can hold."""
    if (home := home_of(db, given, create=True)).project == EVERYWHERE:
        raise no_project(paths.absolute(given or "."))
    return home


def find_memory(db: sqlite3.Connection, id: str) -> Memory:
    """By its id, or the start of that."""
    from cms.service.ids import resolve

    table, n = resolve(db, id)
    if table != "memories":
        raise CmsError(f"{id} is no memory. `cms memories --all` lists their ids.")
    return records.at_row(db, n)
