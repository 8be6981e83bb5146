"""Give all of one project's rows and names to another."""

import sqlite3

from cms.store.identity import id_of_project, project_of_remote
from cms.sync.ledger import touch_sessions
from cms.sync.projects import add_aliases

# What cannot be derived again, and what refers to a project's row.
_DOCUMENTS = ["learned_paths", "skipped_documents", "documents"]
_BY_PROJECT = "project_aliases origins sessions commits offers file_events memories".split()


def fold(db: sqlite3.Connection, source: int, target: int) -> None:
    """Make one project part of another, for good. The caller holds a transaction.

    Inference finds a folder's project by an id that derives from the folder. The id that goes
    stays as an alias, so inference comes to the target from now on.
    """
    remotes = "SELECT value FROM project_aliases WHERE project IN (?, ?) AND kind = 'remote'"
    for (remote,) in db.execute(remotes, (source, target)).fetchall():
        if project_of_remote(db, remote):  # one project now answers to several
            add_aliases(db, target, "linked", [remote])
    add_aliases(db, target, "merged", [id_of_project(db, source)])
    # Its commits and the target's now bear on each other's sessions.
    worked = "SELECT DISTINCT session FROM origins WHERE project IN (?, ?)"
    touch_sessions(db, [session for (session,) in db.execute(worked, (source, target))])
    for table in _DOCUMENTS:  # before the memories that attach them; a path in both is one file
        db.execute(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", (target, source))
        db.execute(f"DELETE FROM {table} WHERE project = ?", (source,))
    for table in _BY_PROJECT:
        db.execute(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", (target, source))
    db.execute("DELETE FROM situations WHERE project = ?", (source,))
    db.execute("DELETE FROM meta WHERE key = ?", (f"git_log_{source}",))
    db.execute("DELETE FROM projects WHERE n = ?", (source,))
