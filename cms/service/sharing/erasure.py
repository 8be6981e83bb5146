"""What forgetting does to the files that a team shares."""

import os
import sqlite3
from collections.abc import Iterable

from cms.errors import CmsError
from cms.memory.shared import folder, marks, notation
from cms.store.checkouts import Checkout, real
from cms.store.git import ask_git


def erase_shared(db: sqlite3.Connection, ids: Iterable[str]) -> list[str]:
    """Turn these records' files into withdrawals in every known checkout, and give their paths.

    A record that came from a teammate is forgotten here alone, so its file stays.
    """
    wanted = set(ids).difference(marks.load(db, marks.RECEIVED))
    own, erased = marks.load(db, marks.OWN), []
    for root in _checkouts(db) if wanted else ():
        for file in folder.scan(root):
            is_named = file.id in wanted and file.folder != folder.RULES
            stands = is_named and file.data != folder.WITHDRAWAL.encode()
            if stands and (file.id in own or not _is_a_teammates(file)):
                folder.write(root, file.path, folder.WITHDRAWAL)
                erased.append(f"{root}/{file.path}")
    return erased


def _is_a_teammates(file: folder.File) -> bool:
    """Two people can mine one instinct, and only one of them has shared it."""
    try:
        author = notation.parse(file.data).get("author")
    except CmsError:
        return False
    return bool(author) and author != author_in(file.root)


def author_in(root: str) -> str:
    return " ".join((ask_git(root, "config", "user.name") or "").split())


def _checkouts(db: sqlite3.Connection) -> list[str]:
    known = (
        "SELECT value FROM project_aliases WHERE kind = 'checkout' UNION SELECT path FROM projects"
    )
    roots = [root for (root,) in db.execute(known) if os.path.exists(f"{root}/.git")]
    return sorted({real(each) for root in roots for each in (root, *Checkout(root).worktrees())})
