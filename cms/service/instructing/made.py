"""The files and folders that cms made for its blocks. They go again with the last of them."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from cms.errors import CmsError
from cms.service.instructing import marked_block
from cms.service.instructing.agents import SHARED, front_matter
from cms.store import database, failures, readonly
from cms.store.ids import stable_key

_OPENINGS = ("", f"@{SHARED}", f"@../{SHARED}")


def _key(path: Path) -> str:
    return f"made_{stable_key(os.path.realpath(path))}"


def goes(path: Path, text: str) -> bool:
    """Whether the file is cms's and `text` all that cms began it with. It creates no store."""
    is_own_rule = bool(text.strip()) and text.split() == front_matter(path).split()
    if not is_own_rule and text.rstrip("\r\n") not in _OPENINGS:
        return False
    was_made = _was_made(path)
    # Another clone's store has no record, but a rule file's name and start tell whose it is.
    return is_own_rule if was_made is None else was_made


def _was_made(path: Path) -> bool | None:
    with failures.explained():
        if (db := readonly.open_current()) is None:
            return None
        with closing(db):
            row = db.execute("SELECT value FROM meta WHERE key = ?", (_key(path),)).fetchone()
    return bool(row[0]) if row else None


def write(db: sqlite3.Connection, block: marked_block.Block, text: str | None) -> None:
    """None removes the file. The caller holds a transaction."""
    if text is None:
        db.execute("DELETE FROM meta WHERE key = ?", (_key(block.path),))
    elif "<!-- cms:" not in block.text:
        database.set_meta(db, _key(block.path), block.content is None)
    for folder in reversed([each for each in block.path.parents if not os.path.lexists(each)]):
        try:
            folder.mkdir()
        except OSError as error:
            raise CmsError(f"Cannot make {folder}: {error.strerror or error}.") from error
        database.set_meta(db, _key(folder), True)
    marked_block.write(block, text)
    with suppress(OSError):  # a folder that holds something else stays
        for folder in block.path.parents if text is None else ():
            if not database.meta(db, _key(folder)):
                break
            folder.rmdir()
            database.set_meta(db, _key(folder), False)
