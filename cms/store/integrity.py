"""Ask SQLite whether the store is sound."""

import sqlite3


def page_faults(db: sqlite3.Connection) -> list[str]:
    return [row[0] for row in db.execute("PRAGMA integrity_check(10)") if row[0] != "ok"]


def reference_faults(db: sqlite3.Connection) -> list[str]:
    pairs = {(row[0], row[2]) for row in db.execute("PRAGMA foreign_key_check")}
    return [f"rows of {table} point to missing {parent}" for table, parent in sorted(pairs)]
