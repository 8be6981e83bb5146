"""Keep the full-text index in step with the ledger and the instincts."""

import sqlite3
from collections import Counter

from cms.search.passages import SOURCES, Source
from cms.store.database import insert_rows, meta, set_meta, transaction
from cms.text.words import count_words, spaced_words, words

# Raise it when the words or the passages of a text change: the next sync then rebuilds the index.
VERSION = 1
ROWS_PER_STEP = 4000


def update_index(db: sqlite3.Connection) -> None:
    """Index new rows, and those that the schema's triggers have queued, in short transactions."""
    for name in ("calls", "observations"):
        last, indexed = _last_number(db, name), meta(db, f"indexed_{name}")
        if last > indexed:
            with transaction(db):
                new = f"SELECT ?, n FROM ({SOURCES[name].select}) WHERE n > ?"
                db.execute(f"REPLACE INTO unindexed {new}", (name, indexed))
                set_meta(db, f"indexed_{name}", last)
    for name, source in SOURCES.items():
        queued = "SELECT ref FROM unindexed WHERE source = ? ORDER BY ref LIMIT ?"
        while refs := [row["ref"] for row in db.execute(queued, (name, ROWS_PER_STEP))]:
            with transaction(db):
                _index(db, source, f"[{','.join(map(str, refs))}]")
                db.execute("DELETE FROM unindexed WHERE source = ? AND ref <= ?", (name, refs[-1]))


def rebuild_index(db: sqlite3.Connection) -> None:
    """In one transaction, so that readers, and a killed rebuild, have the old index whole."""
    with transaction(db):
        db.execute("INSERT INTO passage_words (passage_words) VALUES ('delete-all')")
        db.execute("DELETE FROM passages")
        db.execute("DELETE FROM passage_totals")
        for name, source in SOURCES.items():
            db.execute(f"REPLACE INTO unindexed SELECT ?, n FROM ({source.select})", (name,))
        update_index(db)


def _last_number(db: sqlite3.Connection, table: str) -> int:
    row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).fetchone()
    return int(row["seq"]) if row else 0


def _index(db: sqlite3.Connection, source: Source, refs: str) -> None:
    passages: Counter[tuple[int, int]] = Counter()
    lengths: Counter[tuple[int, int]] = Counter()
    outdated = db.execute(
        f"""DELETE FROM passages WHERE ref IN (SELECT value FROM json_each(?))
            AND kind IN ({",".join(map(str, source.kinds))}) RETURNING origin, kind, length""",
        (refs,),
    )
    for origin, kind, length in outdated.fetchall():
        passages[origin, kind] -= 1
        lengths[origin, kind] -= length
    number = _last_number(db, "passages")
    rows, texts = [], []
    wanted = f"SELECT * FROM ({source.select}) WHERE n IN (SELECT value FROM json_each(?))"
    for row in db.execute(wanted, (refs,)):
        for kind, text in source.passages(row):
            spaced = spaced_words(text)
            if length := count_words(spaced):
                number += 1
                rows.append((number, row["n"], kind.value, row["origin"], length))
                texts.append((number, spaced))
                passages[row["origin"], kind.value] += 1
                lengths[row["origin"], kind.value] += length
    insert_rows(db, "INSERT OR FAIL INTO passages VALUES {}", rows)
    db.executemany(
        """INSERT INTO passage_totals VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
           SET passages = passages + excluded.passages, words = words + excluded.words""",
        [(*key, count, lengths[key]) for key, count in passages.items()],
    )
    # One row a statement: FTS5 would flush its buffer before each statement of several.
    db.executemany("INSERT INTO passage_words (rowid, words) VALUES (?, ?)", texts)


def index_faults(db: sqlite3.Connection) -> list[str]:
    """Check the index's own structure, then that it holds every passage's words."""
    try:
        db.execute("INSERT INTO passage_words (passage_words) VALUES ('integrity-check')")
        counts = dict(map(tuple, db.execute("SELECT doc, count(*) FROM occurrences GROUP BY doc")))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith("SQLITE_CORRUPT"):
            return [f"the full-text index is damaged ({error})"]
        raise
    faults = []
    lengths = db.execute("SELECT n, length FROM passages")
    if wrong := sum(counts.get(number) != length for number, length in lengths):
        faults.append(f"the full-text index lacks words of {wrong} passages")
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
