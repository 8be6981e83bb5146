"""Which project a folder belongs to. The hook calls this, so it only looks up.

Beside the aliases that schema.sql names, three kinds come from people and are kept for good:
'stated' (a plain folder), 'merged' (the id of a project that is now part of this one) and
'linked' (such a project's remote).
"""

import os

from cms.store.checkouts import Checkout, find_checkout, is_home, lineage, path_key, real
from cms.store.readonly import Connection


def aliased(db: Connection, value: str, *kinds: str) -> int | None:
    found = db.execute("SELECT kind, project FROM project_aliases WHERE value = ?", (value,))
    projects: dict[str, int] = dict(map(tuple, found))
    return next((projects[kind] for kind in kinds if kind in projects), None)


def project_of_checkout(db: Connection, checkout: Checkout) -> int | None:
    for root in (checkout.main_root(), checkout.root):
        if project := aliased(db, path_key(root), "checkout", "tree", "folder", "stated"):
            return project
    remote = checkout.remote()
    return (
        # A local clone's remote is another checkout's path, and the other way round.
        aliased(db, remote, "checkout", "linked")
        or project_of_remote(db, remote)
        or project_of_remote(db, path_key(checkout.main_root()))
        or moved_project(db, checkout.first_commit())
    )


def project_of_remote(db: Connection, remote: str) -> int | None:
    """Unless its checkout has another remote by now: that one may have been a starter kit."""
    project = aliased(db, remote, "remote")
    if (
        project
        and is_on_disk(db, project)
        and Checkout(project_folder(db, project)).remote() != remote
    ):
        return None
    return project


def moved_project(db: Connection, commit: str) -> int | None:
    """The project that began with this commit, if its folder is gone.

    While that folder exists, a shared commit may only mean a shared template.
    """
    project = aliased(db, commit, "commit")
    return project if project and not is_on_disk(db, project) else None


def project_with_id(db: Connection, id: str) -> int | None:
    """Or the one that it was merged into."""
    row = db.execute("SELECT n FROM projects WHERE id = ?", (id,)).fetchone()
    return int(row[0]) if row else aliased(db, id, "merged")


def id_of_project(db: Connection, project: int) -> str:
    """'' if there is none, as for the user's own memories."""
    row = db.execute("SELECT id FROM projects WHERE n = ?", (project,)).fetchone()
    return str(row[0]) if row else ""


def ids_of_project(db: Connection, project: int) -> list[str]:
    """Its own first, then those of the projects that were merged into it."""
    query = """SELECT id FROM projects WHERE n = ?1 UNION ALL
               SELECT value FROM project_aliases WHERE project = ?1 AND kind = 'merged'"""
    return [id for (id,) in db.execute(query, (project,))]


def is_on_disk(db: Connection, project: int) -> bool:
    return os.path.isdir(project_folder(db, project))


def project_folder(db: Connection, project: int) -> str:
    return str(db.execute("SELECT path FROM projects WHERE n = ?", (project,)).fetchone()[0])


def find_project(db: Connection, folder: str) -> int | None:
    if checkout := find_checkout(folder):
        return project_of_checkout(db, checkout)
    spellings = [folder, os.path.realpath(folder)] if os.path.isdir(folder) else [folder]
    for key in map(path_key, spellings):
        if project := aliased(db, key, "folder"):
            return project
        for above in lineage(key):
            if project := aliased(db, above, "checkout", "tree", "stated"):
                return project
    return None


def find_root(db: Connection, folder: str) -> str:
    """Of the checkout that holds a folder on this machine, else of its project, else the folder."""
    if checkout := find_checkout(folder):
        return checkout.root
    folder = real(folder)
    known = (root for root in lineage(folder) if aliased(db, path_key(root), "tree", "stated"))
    return next((root for root in known if not is_home(root)), folder)
