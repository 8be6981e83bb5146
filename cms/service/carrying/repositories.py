"""What tells one project from another, on any machine."""

import os
import sqlite3
from dataclasses import dataclass, field

from cms.store.checkouts import Checkout, is_outside, path_key
from cms.store.git import root_commit
from cms.store.ids import stable_id


@dataclass(eq=False)
class Repository:
    """Or a plain folder, which has neither remotes nor commits."""

    id: str
    path: str
    remotes: set[str] = field(default_factory=set)
    commits: set[str] = field(default_factory=set)

    @property
    def is_plain(self) -> bool:
        return not (self.remotes or self.commits)

    def look_at(self, root: str) -> str:
        """Add what a checkout on this machine shows. The result is its remote of today."""
        if not is_checkout(root):
            return ""
        checkout = Checkout(root)
        if not self.commits:
            self.commits |= set(root_commit(root).split())
        self.commits |= {checkout.first_commit()} - {""}
        self.remotes |= {remote := checkout.remote()} - {""}
        return remote

    def contradicts(self, other: "Repository") -> bool:
        """A shared commit may only mean a shared template, and a shared path a container."""
        if self.remotes & other.remotes:
            return False
        hosted = all(any(not is_outside(r) for r in each.remotes) for each in (self, other))
        return hosted or bool(self.commits and other.commits and not self.commits & other.commits)

    def likeness(self, other: "Repository") -> tuple[bool, ...]:
        """The best signs first."""
        same_id, same_path = self.id == other.id, path_key(self.path) == path_key(other.path)
        remote, commit = bool(self.remotes & other.remotes), bool(self.commits & other.commits)
        return remote, same_id and same_path, commit, same_id, same_path


def is_checkout(folder: str) -> bool:
    return os.path.isabs(folder) and os.path.exists(f"{folder}/.git")


def repositories_in(db: sqlite3.Connection) -> dict[int, Repository]:
    """As a store remembers them, by their numbers there."""
    found = {
        n: Repository(id, path) for n, id, path in db.execute("SELECT n, id, path FROM projects")
    }
    for value, kind, project in db.execute("SELECT value, kind, project FROM project_aliases"):
        if kind in ("remote", "commit"):
            (found[project].remotes if kind == "remote" else found[project].commits).add(value)
    return found


def repository_at(root: str) -> Repository:
    """For a folder that is no project yet."""
    found = Repository("", root)
    found.id = stable_id("project", found.look_at(root) or path_key(root))
    return found
