"""Ask SQLite whether the store is sound."""

import json
import sqlite3
import zlib
from contextlib import closing

from cms.store.packing import unpacked

_JSON_COLUMNS = {
    "memories": ("tags", "evidence", "task", "log", "history"),
    "offers": ("files",),
    "indexed_files": ("state",),
    "sightings": ("seen",),
}


def faults(db: sqlite3.Connection) -> list[str]:
    """Of the first check that finds any, as each relies on those before it."""
    return page_faults(db) or schema_faults(db) or content_faults(db) or reference_faults(db)


def schema_faults(db: sqlite3.Connection) -> list[str]:
    """A changed letter in a table's definition can leave it valid, but with other names."""
    from cms.store.migrations import upgrade_copy

    with closing(sqlite3.connect(":memory:")) as fresh:
        upgrade_copy(fresh)
        expected = _columns(fresh)
    lost = {table for table, _ in expected - _columns(db)}
    return [f"the definition of {table} has changed" for table in sorted(lost)]


def _columns(db: sqlite3.Connection) -> set[tuple[str, str]]:
    query = """SELECT tables.name, columns.name FROM pragma_table_list AS tables,
               pragma_table_info(tables.name, 'main') AS columns
               WHERE tables.schema = 'main' AND strict"""
    return set(map(tuple, db.execute(query)))


def page_faults(db: sqlite3.Connection) -> list[str]:
    """The first alone, as the others mostly follow from it."""
    (report,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    return [] if report == "ok" else [report.rpartition("***\n")[2]]


def content_faults(db: sqlite3.Connection) -> list[str]:
    """SQLite keeps no checksums, so bytes that were overwritten inside a value pass its checks."""
    tables = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND strict"
    names = [name for (name,) in db.execute(tables)]
    return [f"a text in {name} cannot be read" for name in sorted(names) if not _reads(db, name)]


def _reads(db: sqlite3.Connection, table: str) -> bool:
    types = db.execute("SELECT name, type FROM pragma_table_info(?, 'main')", (table,)).fetchall()
    packed = [place for place, (_, type) in enumerate(types) if type == "ANY"]
    in_json = [at for at, (name, _) in enumerate(types) if name in _JSON_COLUMNS.get(table, ())]
    try:
        for row in db.execute(f'SELECT * FROM main."{table}"'):
            texts = {place: unpacked(row[place]) for place in packed}
            for place in in_json:
                json.loads(texts.get(place, row[place]) or "0")
    except (zlib.error, ValueError):
        return False
    except sqlite3.OperationalError as error:
        if not is_undecodable(error):
            raise
        return False
    return True


def is_undecodable(error: sqlite3.DatabaseError) -> bool:
    """As Python's driver words it for a plain text, and for `unpacked()`. It gives no code."""
    return str(error).startswith(("Could not decode to UTF-8", "user-defined function raised"))


def reference_faults(db: sqlite3.Connection) -> list[str]:
    pairs = {(row[0], row[2]) for row in db.execute("PRAGMA foreign_key_check")}
    return [f"rows of {table} point to missing {parent}" for table, parent in sorted(pairs)]
