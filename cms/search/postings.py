"""Where the index has a word or a phrase, as places in the passages' columns."""

import json
import sqlite3


def of_word(db: sqlite3.Connection, word: str, first: int) -> list[int]:
    """A place for each occurrence."""
    return _listed(db, "doc", "occurrences WHERE term = ?1 AND doc >= ?2", word, first)


def of_phrase(db: sqlite3.Connection, phrase: str, first: int) -> list[int]:
    """A place for each passage."""
    return _listed(db, "rowid", "passage_words(?1) WHERE rowid >= ?2", f'"{phrase}"', first)


def _listed(db: sqlite3.Connection, number: str, rows: str, text: str, first: int) -> list[int]:
    # As one value: a row for each would cost more than the scan.
    query = f"SELECT json_group_array({number} - ?2) FROM {rows}"
    places: list[int] = json.loads(db.execute(query, (text, first)).fetchone()[0])
    return places
