"""Carry over the memories that can still be read in a damaged database."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from cms.memory import records, stating
from cms.memory.forgotten import Forgotten
from cms.memory.records import EVERYWHERE, Memory
from cms.service.memory.access import writing
from cms.store.carving import carved
from cms.store.identity import project_with_id
from cms.store.readonly import connect_readonly
from cms.store.salvage import UNREADABLE


def rescue(db: sqlite3.Connection, damaged: Path) -> int:
    """Gives how many were new here, or later than the copy here."""
    with closing(connect_readonly(str(damaged.resolve()))) as old:
        with suppress(sqlite3.DatabaseError):
            old.execute("PRAGMA writable_schema = ON")  # or a file that was cut short is refused
        count = _take_over(db, old)  # SQLite reads the WAL too, and knows the projects' aliases
    with closing(carved(damaged, "memories", "projects")) as old:
        return count + _take_over(db, old)


def _take_over(db: sqlite3.Connection, old: sqlite3.Connection) -> int:
    count = 0
    with writing(db):
        forgotten = Forgotten(db)
        for memory in _readable(old):
            if (project := _project(db, old, memory)) is None:
                continue
            memory.project = project
            # One that was only redacted is taken, and blanked with the rest.
            # A field may have another type by now.
            with suppress(sqlite3.IntegrityError, AttributeError, TypeError):
                if not forgotten.is_gone(memory):
                    count += stating.take_over(db, memory) != "unchanged"
    return count


def _readable(old: sqlite3.Connection) -> list[Memory]:
    """Row by row, so that a bad one costs only itself."""
    found: list[Memory] = []
    with suppress(*UNREADABLE):
        for (n,) in old.execute("SELECT n FROM memories NOT INDEXED"):
            with suppress(*UNREADABLE):
                found += records.select(old, "n = ?", n)
    return found


def _project(db: sqlite3.Connection, old: sqlite3.Connection, memory: Memory) -> int | None:
    """The same project here, made if need be. None if the damage hides which it is."""
    if memory.project == EVERYWHERE:
        return EVERYWHERE
    try:
        row = old.execute("SELECT id, path FROM projects WHERE n = ?", (memory.project,)).fetchone()
    except sqlite3.DatabaseError:
        row = None
    if row is None:
        ours = records.load(db, memory.id)
        return ours.project if ours else None
    if known := project_with_id(db, row[0]):
        return known
    (n,) = db.execute("INSERT INTO projects (id, path) VALUES (?, ?) RETURNING n", row).fetchone()
    with suppress(sqlite3.DatabaseError):
        named = "SELECT value, kind, ? FROM project_aliases WHERE project = ?"
        aliases = old.execute(named, (n, memory.project)).fetchall()
        db.executemany("INSERT OR IGNORE INTO project_aliases VALUES (?, ?, ?)", aliases)
    return int(n)
