"""The files that cms writes outside its own folder. `cms forget` goes through them."""

import os
import sqlite3

HANDOFF = "handoff"  # all of it is cms's
INSTRUCTIONS = "instructions"  # the user's own file, with a marked block
BUNDLE = "bundle"


def note(db: sqlite3.Connection, path: str, kind: str) -> None:
    db.execute("REPLACE INTO generated_files VALUES (?, ?)", (os.path.realpath(path), kind))
