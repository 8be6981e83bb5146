"""Keep the full-text index in step with the ledger, the instincts and the memories."""

import sqlite3

from cms.search import columns
from cms.search.meaning import gists
from cms.search.passages import SOURCES, Source
from cms.store.database import insert_rows, last_number, meta, one_state, set_meta, transaction
from cms.text.words import count_words, spaced_words, words

# Raise it when the words or the passages of a text change: the next sync then rebuilds the index.
VERSION = 1
ROWS_PER_STEP = 8000
_BY_NUMBER = ("calls", "observations")  # their new rows are not queued


def update_index(db: sqlite3.Connection) -> None:
    """Index new rows, and those that the schema's triggers have queued, in short transactions."""
    for name in _BY_NUMBER:
        while (done := meta(db, f"indexed_{name}")) < (last := last_number(db, name)):
            end = min(done + ROWS_PER_STEP, last)
            with transaction(db):
                _add(db, SOURCES[name], "n > ? AND n <= ?", done, end)
                set_meta(db, f"indexed_{name}", end)
    for name in SOURCES:
        index_queued(db, name)
    columns.store_blocks(db)


def index_queued(db: sqlite3.Connection, name: str) -> None:
    queued = "SELECT ref FROM unindexed WHERE source = ? ORDER BY ref LIMIT ?"
    while db.execute(queued, (name, 1)).fetchone():
        with transaction(db):
            refs = str([row["ref"] for row in db.execute(queued, (name, ROWS_PER_STEP))])
            listed = "IN (SELECT value FROM json_each(?))"
            _remove(db, SOURCES[name], refs)
            _add(db, SOURCES[name], f"n {listed}", refs)
            db.execute(f"DELETE FROM unindexed WHERE source = ? AND ref {listed}", (name, refs))


def rebuild_index(db: sqlite3.Connection) -> None:
    """In one transaction, so that readers, and a killed rebuild, have the old index whole."""
    with transaction(db):
        db.execute("INSERT INTO passage_words (passage_words) VALUES ('delete-all')")
        for table in ("passage_blocks", "passages", "passage_totals", "unindexed"):
            db.execute(f"DELETE FROM {table}")
        for name, source in SOURCES.items():
            if name in _BY_NUMBER:
                set_meta(db, f"indexed_{name}", 0)
            else:
                _add(db, source, "true")
        update_index(db)
        gists.drop_unused(db)


def _remove(db: sqlite3.Connection, source: Source, refs: str) -> None:
    outdated = db.execute(
        f"""DELETE FROM passages WHERE ref IN (SELECT value FROM json_each(?))
            AND kind IN ({",".join(map(str, source.kinds))}) RETURNING length, origin, kind""",
        (refs,),
    )
    db.executemany(
        """UPDATE passage_totals SET passages = passages - 1, words = words - ?
           WHERE origin = ? AND kind = ?""",
        outdated.fetchall(),
    )


def _add(db: sqlite3.Connection, source: Source, condition: str, *values: object) -> None:
    first = number = last_number(db, "passages")
    rows, texts = [], []
    for row in db.execute(f"SELECT * FROM ({source.select}) WHERE {condition}", values):
        for kind, text in source.passages(row):
            if text and (length := count_words(spaced := spaced_words(text))):
                number += 1
                rows.append((number, row["n"], int(kind), row["origin"], length))
                texts.append((number, spaced))
    insert_rows(db, "INSERT OR FAIL INTO passages VALUES {}", rows)
    db.execute(
        """INSERT INTO passage_totals
           SELECT origin, kind, count(*), sum(length) FROM passages WHERE n > ? GROUP BY 1, 2
           ON CONFLICT DO UPDATE
           SET passages = passages + excluded.passages, words = words + excluded.words""",
        (first,),
    )
    # One row a statement: FTS5 would flush its buffer before each statement of several.
    db.executemany("INSERT INTO passage_words (rowid, words) VALUES (?, ?)", texts)


def index_faults(db: sqlite3.Connection) -> list[str]:
    """Check the index's own structure, then that it holds every passage's words."""
    try:
        with transaction(db):  # FTS5 takes its check for a write; the rest keeps no writer out
            db.execute("INSERT INTO passage_words (passage_words) VALUES ('integrity-check')")
        with one_state(db):
            return _gaps(db)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT"):
            return [f"the full-text index is damaged ({error})"]
        raise


def _gaps(db: sqlite3.Connection) -> list[str]:
    faults = []
    counts = dict(map(tuple, db.execute("SELECT doc, count(*) FROM occurrences GROUP BY doc")))
    lengths = db.execute("SELECT n, length FROM passages")
    if wrong := sum(counts.get(number) != length for number, length in lengths):
        faults.append(f"the full-text index lacks words of {wrong} passages")
    if wrong := columns.wrong_blocks(db):
        faults.append(f"the full-text index has {wrong} blocks that differ from their passages")
    for name, source in SOURCES.items():
        unlisted = db.execute(
            f"""SELECT * FROM ({source.select})
                WHERE n <= coalesce((SELECT value FROM meta WHERE key = 'indexed_' || :name), n)
                AND n NOT IN (SELECT ref FROM unindexed WHERE source = :name) AND n NOT IN
                (SELECT ref FROM passages WHERE kind IN ({",".join(map(str, source.kinds))}))""",
            {"name": name},
        )
        missing = sum(any(words(t) for _, t in source.passages(row)) for row in unlisted)
        if missing:
            faults.append(f"the full-text index lacks {missing} {name}")
    return faults
