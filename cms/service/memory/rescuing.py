"""Carry over the memories that can still be read in a damaged database."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from cms.memory import records, stating
from cms.memory.forgotten import Forgotten
from cms.memory.records import EVERYWHERE, Memory
from cms.service.memory.access import writing
from cms.store.identity import project_with_id
from cms.store.readonly import connect_readonly
from cms.store.salvage import UNREADABLE

MAX_GAP = 20_000  # row numbers in a row that give nothing, after which no more are tried


def rescue(db: sqlite3.Connection, damaged: Path) -> int:
    """Gives how many were new here, or later than the copy here."""
    count = 0
    with closing(connect_readonly(str(damaged.resolve()))) as old, writing(db):
        with suppress(sqlite3.DatabaseError):
            old.execute("PRAGMA writable_schema = ON")  # or a file that was cut short is refused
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
    """Row by row if need be, so that a bad page costs only its own."""
    with suppress(*UNREADABLE):
        return list(records.select(old, "true"))
    found, n, last = [], 0, 0
    while (n := n + 1) < last + MAX_GAP:
        with suppress(*UNREADABLE):
            for memory in records.select(old, "n = ?", n):
                found.append(memory)
                last = n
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
