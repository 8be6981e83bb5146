"""What every operation on memories needs: who acts, in which project, and one way to write."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cms import clock, paths, settings
from cms.context.stated import publish_memories
from cms.errors import CmsError
from cms.memory import records
from cms.memory.records import AGENT, EVERYWHERE, USER, Memory
from cms.memory.stating import Act
from cms.search.index import index_queued
from cms.service.scope import acting_client, select_project
from cms.store.checkouts import find_checkout, is_home, is_within, path_key, real
from cms.store.database import transaction
from cms.store.exclusions import excluded_by
from cms.store.identity import aliased, find_project, find_root, project_folder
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
        if not (project := select_project(db, given)) or _is_mistyped(db, project, given, folder):
            raise CmsError(f"{given} is neither a folder nor a project that cms knows.")
        if not os.path.isdir(folder := project_folder(db, project)):
            return Home(project, "")
    root = find_root(db, folder)
    if is_home(root) and not os.path.exists(f"{root}/.git"):
        return Home(EVERYWHERE, "")
    project = find_project(db, folder)
    if not create:
        return Home(project or EVERYWHERE, root)
    if pattern := excluded_by(folder, settings.load().exclude):
        raise CmsError(f"{root} is excluded by {pattern!r} in {paths.config()}.")
    if not project:
        from cms.sync.projects import enrol, keep_folder

        project = enrol(db, root)
        if not find_checkout(root):
            keep_folder(db, project, root)
    return Home(project, root)


def _is_mistyped(db: sqlite3.Connection, project: int, given: str | None, folder: str) -> bool:
    """A path that is not there must not stand for the project that it would lie in."""
    path = project_folder(db, project)
    is_named = given == path.rpartition("/")[2] or aliased(db, path_key(folder), "checkout", "tree")
    return (
        not (is_named or os.path.exists(folder))
        and os.path.isdir(path)
        and is_within(real(folder), real(path))
    )


def project_home(db: sqlite3.Connection, given: str | None) -> Home:
    """For what only a project can hold."""
    if (home := home_of(db, given, create=True)).project == EVERYWHERE:
        folder = paths.absolute(given or ".")
        raise CmsError(f"{folder} is no project. Go to one's folder, or select it with -p.")
    return home


def find_memory(db: sqlite3.Connection, id: str) -> Memory:
    """By its id, or the start of that."""
    from cms.service.ids import resolve

    table, n = resolve(db, id)
    if table != "memories":
        raise CmsError(f"{id} is no memory. `cms memories --all` lists their ids.")
    return next(records.select(db, "n = ?", n))
