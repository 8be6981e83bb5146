"""What this machine notes of each shared record, by its id. None of it is text."""

import sqlite3

# These two hold a digest of the file as it was last written or taken in.
OWN = "shared:"  # the record began here
RECEIVED = "received:"
DECLINED = "declined:"  # it was put aside here, and its file has gone since


def load(db: sqlite3.Connection, mark: str) -> dict[str, int]:
    rows = db.execute("SELECT key, value FROM meta WHERE key > ?1 AND key < ?1 || '~'", (mark,))
    return {key.removeprefix(mark): value for key, value in rows}


def clear(db: sqlite3.Connection, id: str) -> None:
    db.execute("DELETE FROM meta WHERE key IN (?, ?, ?)", (OWN + id, RECEIVED + id, DECLINED + id))


def put(db: sqlite3.Connection, mark: str, id: str, digest: int = 1) -> None:
    """In place of any other."""
    clear(db, id)
    db.execute("INSERT INTO meta VALUES (?, ?)", (mark + id, digest))
