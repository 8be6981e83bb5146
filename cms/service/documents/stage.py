"""The stage of a sync that follows documents. Its modules are imported only when there are some."""

import sqlite3

from cms import clock
from cms.store import journal
from cms.store.database import meta, set_meta, transaction
from cms.store.exclusions import excluded_projects

VERSION = 3  # raise it when files are read, cut or cued differently
PAUSE = 60 * clock.SECOND  # between two looks that nobody asked for
_PROJECTS = """SELECT project FROM learned_paths UNION SELECT project FROM attached_files
               UNION SELECT project FROM documents UNION SELECT project FROM skipped_documents"""


def keep_up(
    db: sqlite3.Connection, exclude: list[str], *, asked: bool = True, anew: bool = False
) -> None:
    if not (projects := [project for (project,) in db.execute(_PROJECTS)]):
        return
    anew = anew or meta(db, "documents_version") != VERSION
    if not (asked or anew or abs(clock.now() - meta(db, "documents_at")) >= PAUSE):
        return
    from cms.service.documents.following import follow
    from cms.service.documents.walking import Walker

    with transaction(db):
        if anew:
            db.execute("UPDATE documents SET stamp = 0")
            db.execute("UPDATE skipped_documents SET stamp = 0")
            db.execute("UPDATE hints SET digest = 0 WHERE type = 'document'")
            db.execute("INSERT OR IGNORE INTO unpointed SELECT n FROM documents")
            set_meta(db, "documents_version", VERSION)
        set_meta(db, "documents_at", clock.now())
    for project in sorted(set(projects).difference(excluded_projects(db, exclude))):
        try:
            follow(db, project, Walker(db, exclude))
        except Exception as error:  # one odd file must not stop every sync from now on
            journal.record_error("documents", error)


def note_first_use(db: sqlite3.Connection) -> None:
    """Then the next sync does not read again what has just been read."""
    if not db.execute("SELECT 1 FROM documents").fetchone():
        set_meta(db, "documents_version", VERSION)
