"""Which repositories a person has trusted, and their working trees.

Trust goes to one git folder on this disk. No name, remote or commit is part of it, as a stranger
can copy those.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from cms import clock
from cms.code.guard.entries import Trust
from cms.store import lock
from cms.store.checkouts import Checkout, real
from cms.store.identity import find_project


def new_trust(checkout: Checkout) -> Trust:
    folder = real(checkout.repository)
    return Trust(
        id=_mark(folder), root=real(checkout.main_root()), path=folder, reason="", declined=[],
        created_at=clock.now(),
    )  # fmt: skip


def _mark(git_folder: str) -> str:
    """It tells a repository from a later one in its place. git writes that file only once."""
    for name, part in (("description", "st_mtime_ns"), (".", "st_ino")):
        try:
            return str(getattr(os.stat(f"{git_folder}/{name}"), part))
        except OSError:
            continue
    return ""


def is_away(trust: Trust) -> bool:
    """Moved, deleted, or on a disk that is not mounted. What it gave stays as it is."""
    return not os.path.isdir(trust.path)


def is_replaced(trust: Trust) -> bool:
    return not is_away(trust) and _mark(trust.path) != trust.id


def trees_of(trust: Trust) -> list[str]:
    """The main one first. Each must name the repository, and be named by it."""
    if is_away(trust) or is_replaced(trust):
        return []
    repository = Checkout(trust.root)
    repository.repository = trust.path  # it may be bare
    roots = dict.fromkeys((trust.root, *sorted(map(real, repository.worktrees()))))
    return [root for root in roots if real(Checkout(root).repository) == trust.path]


def is_trusted(root: str, trusted: list[Trust]) -> bool:
    return any(root in trees_of(trust) for trust in trusted)


def project_of(db: sqlite3.Connection, trust: Trust) -> int:
    """0 if it has neither a project nor a working tree to make one of."""
    roots = trees_of(trust)
    if (project := find_project(db, roots[0] if roots else trust.root)) or not roots:
        return project or 0
    from cms.sync.projects import enrol

    return enrol(db, roots[0])


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """So that no sync acts on a file, or a trust, that `cms share` has changed meanwhile."""
    held = lock.wait_for_lock("sharing")
    try:
        yield
    finally:
        os.close(held)
