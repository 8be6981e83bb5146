"""Ask SQLite whether the store is sound."""

import sqlite3
import zlib

from cms.store.packing import unpacked

_JSON_COLUMNS = {
    "memories": ("tags", "evidence", "task", "log", "history"),
    "offers": ("files",),
    "indexed_files": ("state",),
}


def page_faults(db: sqlite3.Connection) -> list[str]:
    return [row[0] for row in db.execute("PRAGMA integrity_check(10)") if row[0] != "ok"]


def content_faults(db: sqlite3.Connection) -> list[str]:
    """SQLite keeps no checksums, so bytes that were overwritten inside a value pass its checks."""
    tables = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND strict"
    names = [name for (name,) in db.execute(tables)]
    return [f"a text in {name} cannot be read" for name in sorted(names) if not _reads(db, name)]


def _reads(db: sqlite3.Connection, table: str) -> bool:
    types = db.execute("SELECT type FROM pragma_table_info(?, 'main')", (table,)).fetchall()
    packed = [place for place, (type,) in enumerate(types) if type == "ANY"]
    try:
        for row in db.execute(f'SELECT * FROM main."{table}"'):
            for place in packed:
                unpacked(row[place])
    except (zlib.error, UnicodeDecodeError):
        return False
    except sqlite3.OperationalError as error:
        if not is_undecodable(error):
            raise
        return False
    broken = (
        f"SELECT 1 FROM main.{table} WHERE length({{0}}) AND NOT json_valid(CAST({{0}} AS TEXT))"
    )
    columns = _JSON_COLUMNS.get(table, ())
    return not any(db.execute(broken.format(column)).fetchone() for column in columns)


def is_undecodable(error: sqlite3.DatabaseError) -> bool:
    """As Python's driver words it for a plain text, and for `unpacked()`. It gives no code."""
    return str(error).startswith(("Could not decode to UTF-8", "user-defined function raised"))


def reference_faults(db: sqlite3.Connection) -> list[str]:
    pairs = {(row[0], row[2]) for row in db.execute("PRAGMA foreign_key_check")}
    return [f"rows of {table} point to missing {parent}" for table, parent in sorted(pairs)]
