"""The files that cms writes outside its own folder. `cms forget` goes through them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

HANDOFF = "handoff"  # all of it is cms's
INSTRUCTIONS = "instructions"  # the user's own file, with a marked block
BUNDLE = "bundle"
GRAPH = "graph"
VAULT = "vault"  # a folder: the one that holds a vault's pages and notes


def note(db: sqlite3.Connection, path: str, kind: str) -> None:
    db.execute("REPLACE INTO generated_files VALUES (?, ?)", (os.path.realpath(path), kind))


@contextmanager
def noting(db: sqlite3.Connection, path: str, kind: str) -> Iterator[None]:
    """Before the block writes it, so that no kill leaves a file that nobody knows of."""
    here = "FROM generated_files WHERE path = ?"
    before = db.execute(f"SELECT kind {here}", (path := os.path.realpath(path),)).fetchone()
    note(db, path, kind)
    try:
        yield
    except OSError:
        if before:
            note(db, path, before[0])
        else:
            db.execute(f"DELETE {here}", (path,))
        raise


def vault_folders(db: sqlite3.Connection) -> set[str]:
    return {
        row[0] for row in db.execute("SELECT path FROM generated_files WHERE kind = ?", [VAULT])
    }
