"""The words that the index has, each with the number of passages that hold it."""

import json
import sqlite3

from cms.text.words import is_unspaced, last_unspaced

_LAST = "\U0010ffff"


def starting_with(db: sqlite3.Connection, prefix: str) -> dict[str, int]:
    query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ?"
    return dict(map(tuple, db.execute(query, (prefix, prefix + _LAST))))


def exactly(db: sqlite3.Connection, candidates: list[str]) -> dict[str, int]:
    query = "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary ON term = value"
    listed = json.dumps(list(dict.fromkeys(candidates)), ensure_ascii=False)
    return dict(map(tuple, db.execute(query, (listed,))))


def initials(db: sqlite3.Connection) -> str:
    """The letters that words begin with, in scripts that have spaces."""
    following = "SELECT substr(term, 1, 1) FROM occurrences WHERE term >= ? LIMIT 1"
    found, start = "", ""
    while row := db.execute(following, (start,)).fetchone():
        if is_unspaced(letter := row[0]):  # there are thousands of these
            letter = last_unspaced(letter)
        else:
            found += letter
        start = letter + _LAST
    return found
