"""Carry the ledger over from a damaged database, whose other tables can all be rebuilt."""

import sqlite3
from pathlib import Path

from cms.store import database
from cms.store.readonly import SCHEMA_VERSION

# Those that others refer to come first.
IRREPLACEABLE = """projects project_aliases sessions origins commands calls observations copies
                   early_results titles anchors indexed_files commits decisions weakenings
                   offers""".split()


def salvage(damaged: Path) -> bool:
    """Fill a new database from it. False, with nothing copied, unless all of the ledger reads."""
    with database.opened() as db:
        try:
            db.execute("ATTACH ? AS damaged", (str(damaged),))
            if db.execute("PRAGMA damaged.user_version").fetchone()[0] != SCHEMA_VERSION:
                return False
            with database.transaction(db):
                for table in IRREPLACEABLE:
                    # The WHERE keeps SQLite from copying the table's indexes as they are.
                    rows = f"SELECT * FROM damaged.{table} NOT INDEXED WHERE true"
                    db.execute(f"INSERT INTO main.{table} {rows}")
                # Without the versions, the next sync derives everything else anew.
                kept = "SELECT * FROM damaged.meta WHERE key NOT LIKE '%version'"
                db.execute(f"REPLACE INTO main.meta {kept}")
        except sqlite3.DatabaseError as error:
            if database.is_damage(error) or type(error) is sqlite3.IntegrityError:
                return False
            raise
    return True
