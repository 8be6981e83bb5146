"""The stage of a sync that takes in shared records. Only a change loads the modules that do it."""

import os
import sqlite3
from collections import defaultdict
from typing import NamedTuple

from cms import paths
from cms.code.guard import book
from cms.code.guard.entries import Trust
from cms.errors import CmsError
from cms.memory.shared import folder, marks
from cms.service.sharing import trust as trusting
from cms.store import journal
from cms.store.checkouts import find_checkout
from cms.store.database import meta
from cms.store.exclusions import excluded_by
from cms.store.identity import find_project
from cms.store.ids import stable_key

VERSION = 1  # raise it when files are read differently
STAMP, TROUBLE = "sharing_stamp:", "sharing_trouble:"  # in `meta`, before a project's number
_RECEIVING = """SELECT DISTINCT project FROM meta JOIN memories ON id = substr(key, length(?1) + 1)
                WHERE key > ?1 AND key < ?1 || '~'"""
_STATED = "SELECT count(*), sum(revision), max(at) FROM memories WHERE project = ?"
_MINED = """SELECT count(*), sum(digest % 1000003), sum(type = 'memory') FROM hints
            WHERE project IN (0, ?)"""


class Team(NamedTuple):
    """A project, with the trusted repositories that belong to it."""

    project: int
    trusted: list[Trust]
    files: list[folder.File]  # those of all their working trees

    @property
    def roots(self) -> list[str]:
        return [root for trust in self.trusted for root in trusting.trees_of(trust)]


def team_of(project: int, trusted: list[Trust]) -> Team:
    team = Team(project, trusted, [])
    return team._replace(files=[file for root in team.roots for file in folder.scan(root)])


def by_project(db: sqlite3.Connection, trusted: list[Trust]) -> dict[int, list[Trust]]:
    found = defaultdict(list)
    for trust in trusted:
        found[trusting.project_of(db, trust)].append(trust)
    return found


def keep_up(db: sqlite3.Connection, exclude: list[str]) -> set[str]:
    """Gives the roots of the trees that it has read anew."""
    receiving = [project for (project,) in db.execute(_RECEIVING, (marks.RECEIVED,))]
    if not (receiving or book.load().trusted):
        return set()
    read = set()
    with trusting.one_at_a_time():
        if (kept := book.load()).fault:  # what is trusted is not known
            return set()
        # A restored snapshot may hold records of a repository that is no longer trusted.
        teams: dict[int, list[Trust]] = {project: [] for project in receiving}
        teams |= by_project(db, kept.trusted)
        for project, trusted in teams.items():
            if not project or any(excluded_by(trust.root, exclude) for trust in trusted):
                continue
            team = team_of(project, trusted)
            if stamp(db, team, kept) != meta(db, f"{STAMP}{project}"):
                read.update(_take_in(db, team))
    return read


def _take_in(db: sqlite3.Connection, team: Team) -> list[str]:
    from cms.service.sharing.intake import take_in

    try:
        take_in(db, team)
    except (CmsError, OSError, ValueError) as error:  # the rest of the sync goes on
        journal.record_error("sharing", error)
    return team.roots


def stamp(db: sqlite3.Connection, team: Team, kept: book.Book) -> int:
    """Of the files' contents, and of all that decides what becomes of them."""
    folders = {file.folder for file in team.files}
    seen = [VERSION, team.roots, team.files, [vars(each) for each in (*kept.rules, *kept.trusted)]]
    seen.append(tuple(db.execute(_STATED, (team.project,)).fetchone()))
    if folder.INSTINCTS in folders:
        seen.append(tuple(db.execute(_MINED, (team.project,)).fetchone()))
    return stable_key(repr(seen))


def notice(db: sqlite3.Connection, place: str) -> str:
    """One line if the repository around this folder needs the user's attention, else ''."""
    if not (os.path.isdir(place) and (checkout := find_checkout(paths.absolute(place)))):
        return ""
    if trusting.is_trusted(checkout.root, book.load().trusted):
        count = meta(db, f"{TROUBLE}{find_project(db, checkout.root)}")
        trouble = "skipped or waiting for a commit. `cms share` says why"
    else:
        own = marks.load(db, marks.OWN)
        files = [file for file in folder.scan(checkout.root) if file.id not in own]
        count = sum(file.data != folder.WITHDRAWAL.encode() for file in files)
        trouble = "not used, as the repository is not trusted. `cms share` lists them"
    files_are = "1 shared file is" if count == 1 else f"{count:,} shared files are"
    return f"In {folder.NAME}/, {files_are} {trouble}." if count else ""
