"""Carry over what cannot be rebuilt, from a database that is damaged or has been replaced."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from cms.store import database, failures, integrity
from cms.store.readonly import SCHEMA_VERSION, connect_readonly

# Those that others refer to come first.
IRREPLACEABLE = """projects project_aliases sessions origins commands calls observations copies
                   early_results titles anchors indexed_files commits decisions weakenings
                   offers neglected file_events memories generated_files
                   learned_paths documents chunks""".split()
# What reading the records of a damaged database may raise.
UNREADABLE = (sqlite3.DatabaseError, ValueError, TypeError, KeyError)


def salvage(damaged: Path, check: Callable[[sqlite3.Connection], None] = lambda db: None) -> bool:
    """Fill a new database from it. False, with nothing copied, unless all of the ledger reads.

    `check` raises for damage in the copy that only a higher layer can tell.
    """
    with database.opened() as db:
        try:
            db.execute("ATTACH ? AS damaged", (str(damaged),))
            # Formats so far differ in which of these tables they have, and not in their columns.
            if not 0 < db.execute("PRAGMA damaged.user_version").fetchone()[0] <= SCHEMA_VERSION:
                return False
            present = {row[0] for row in db.execute("SELECT name FROM damaged.sqlite_schema")}
            with database.transaction(db):
                for table in filter(present.__contains__, IRREPLACEABLE):
                    # The WHERE keeps SQLite from copying the table's indexes as they are.
                    rows = f"SELECT * FROM damaged.{table} NOT INDEXED WHERE true"
                    db.execute(f"INSERT INTO main.{table} {rows}")
                if faults := integrity.content_faults(db):
                    raise sqlite3.IntegrityError(faults[0])
                check(db)
                # Without the versions, the next sync derives everything else anew.
                kept = "SELECT * FROM damaged.meta WHERE key NOT LIKE '%version'"
                db.execute(f"REPLACE INTO main.meta {kept}")
        except sqlite3.DatabaseError as error:
            if failures.is_damage(error) or type(error) is sqlite3.IntegrityError:
                return False
            raise
        except UnicodeDecodeError:  # of SQLite's message on its schema
            return False
    return True


def decisions_in(replaced: Path) -> list[tuple[str, str, int]]:
    return _readable(replaced, "SELECT instinct, verdict, at FROM decisions", str, str, int)


def generated_in(replaced: Path) -> list[tuple[str, str]]:
    return _readable(replaced, "SELECT path, kind FROM generated_files", str, str)


def learned_paths_in(damaged: Path) -> list[tuple[object, ...]]:
    """Each begins with its project's id, which is None for the user's own."""
    return _readable(
        damaged,
        """SELECT id, learned_paths.path, root, device, left_out, at
           FROM learned_paths LEFT JOIN projects ON n = project
           WHERE id IS NOT NULL OR NOT project""",
        *(object, str, str, str, int, int),
    )


def _readable(replaced: Path, query: str, *types: type) -> list[Any]:
    """The rows whose values still have these types."""
    try:
        with closing(connect_readonly(str(replaced.resolve()))) as db:
            return [row for row in db.execute(query) if all(map(isinstance, row, types))]
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return []  # it is damaged there, or of a format that had none
