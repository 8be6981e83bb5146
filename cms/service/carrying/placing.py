"""Find the project here that each of another machine's projects is."""

import os
import sqlite3

from cms import settings
from cms.memory.records import EVERYWHERE
from cms.service.carrying.repositories import (
    Repository,
    is_checkout,
    repositories_in,
    repository_at,
)
from cms.service.memory.access import Home
from cms.service.scope import Json
from cms.store.checkouts import find_checkout, is_home, path_key, real
from cms.store.exclusions import excluded_by
from cms.store.identity import aliased, find_project, is_on_disk, project_folder, project_with_id
from cms.store.ids import stable_id
from cms.sync.projects import add_aliases, keep_folder


class Placing:
    """Their projects go by their numbers in `theirs`. Ours are made only once they are needed."""

    def __init__(
        self, db: sqlite3.Connection, theirs: dict[int, Repository], chosen: Home | None = None
    ) -> None:
        self.db, self.theirs, self.chosen = db, theirs, chosen
        self.created: set[int] = set()
        checkout = find_checkout(os.getcwd())
        self._here = checkout.root if checkout else ""
        self._exclude = settings.load().exclude
        self._numbers: dict[Repository, int] = {}  # of our projects
        self._matches = {} if chosen else self._match()

    def found(self, their: int) -> int | None:
        """The project, if there is one already."""
        if their == EVERYWHERE:
            return EVERYWHERE
        if self.chosen:
            return self.chosen.project
        return self._numbers.get(self._matches.get(their, self.theirs[their]))

    def project(self, their: int) -> int:
        if (found := self.found(their)) is None:
            match = self._matches.get(their)
            found = self._create(their, match)
            self._numbers[match or self.theirs[their]] = found
        return found

    def is_excluded(self, their: int) -> bool:
        if their == EVERYWHERE or self.chosen or not self._exclude:
            return False
        sides = filter(None, (self.theirs[their], self._matches.get(their)))
        return any(excluded_by(n, self._exclude) for s in sides for n in (s.path, *s.remotes))

    def home(self, project: int) -> Home:
        if self.chosen and self.chosen.project == project:
            return self.chosen
        if self._here and find_project(self.db, self._here) == project:
            return Home(project, self._here)
        return Home(project, project_folder(self.db, project) * is_on_disk(self.db, project))

    def spelt_here(self, folder: str, their: int, project: int | None) -> str:
        """One of their folders. If something else has that path here, it gets another."""
        if os.path.isdir(folder):
            is_taken = project is None or find_project(self.db, folder) != project
        else:
            is_taken = aliased(self.db, path_key(folder), "checkout", "stated") not in (
                None,
                project,
            )
        return f"{folder}@{self.theirs[their].id[:8]}" if is_taken else folder

    def _ours(self) -> list[Repository]:
        """The store's projects, and the checkouts at hand that it has not met yet."""
        known = repositories_in(self.db)
        self._numbers = {each: n for n, each in known.items()}
        for each in known.values():
            each.look_at(each.path)
        unmet = []
        folders = [self._here, *(each.path for each in self.theirs.values())]
        for root in dict.fromkeys(map(real, filter(is_checkout, folders))):
            if project := find_project(self.db, root):
                known[project].look_at(root)
            else:
                unmet.append(repository_at(root))
        return [*known.values(), *unmet]

    def _match(self) -> dict[int, Repository]:
        ours = self._ours()
        by_number = {n: each for each, n in self._numbers.items()}
        here = by_number.get(find_project(self.db, self._here) or 0) if self._here else None
        pairs = []
        for their, theirs in self.theirs.items():
            for each in ours:
                if any(signs := theirs.likeness(each)) and not theirs.contradicts(each):
                    is_known = each in self._numbers
                    is_here = each is here or each.path == self._here
                    # An id says nothing of a checkout that has only just been given one.
                    rank = (signs[0], signs[1] and is_known, signs[2], is_known, is_here, signs)
                    pairs.append((rank, their, each))
        matches: dict[int, Repository] = {}
        for rank, their, each in sorted(pairs, key=lambda pair: pair[0], reverse=True):
            # Projects that are two there stay two, unless a remote shows them to be one.
            if their not in matches and (rank[0] or each not in matches.values()):
                matches[their] = each
        for their, theirs in self.theirs.items():
            if merged := aliased(self.db, theirs.id, "merged"):  # a person has said so
                matches[their] = by_number[merged]
            elif theirs.is_plain and (holder := find_project(self.db, theirs.path)):
                matches.setdefault(their, by_number[holder])
        return matches

    def _create(self, their: int, checkout: Repository | None) -> int:
        """It keeps their id where it can, as those of its instincts and files derive from that."""
        theirs = self.theirs[their]
        if checkout or theirs.is_plain:
            path = (checkout or theirs).path
        else:
            path = self.spelt_here(theirs.path, their, None)
        id = theirs.id
        while project_with_id(self.db, id):
            id = stable_id("project", id, path)
        insert = "INSERT INTO projects (id, path) VALUES (?, ?) RETURNING n"
        project = int(self.db.execute(insert, (id, path)).fetchone()[0])
        self.created.add(project)
        for side in filter(None, (theirs, checkout)):
            add_aliases(self.db, project, "remote", side.remotes)
            add_aliases(self.db, project, "commit", side.commits)
        if checkout or not theirs.is_plain:
            add_aliases(self.db, project, "checkout", [path_key(path)])
        return project

    def refresh(self) -> None:
        """After a forgotten project has been erased once more."""
        left = {n for (n,) in self.db.execute("SELECT n FROM projects")}
        self._numbers = {each: n for each, n in self._numbers.items() if n in left}
        self.created &= left

    def described(self) -> list[Json]:
        return [
            {
                "from": theirs.path,
                "project": project_folder(self.db, n),
                "created": n in self.created,
            }
            for their, theirs in self.theirs.items()
            if (n := self.found(their)) and not self.is_excluded(their)
        ]

    def keep_folders(self) -> None:
        """A plain folder that memories have arrived in is a project from then on."""
        for project in self.created:
            key = path_key(folder := project_folder(self.db, project))
            stated = "SELECT 1 FROM memories WHERE project = ? AND source NOT GLOB 'instinct:*'"
            is_plain = not aliased(self.db, key, "checkout") and not is_home(key)
            if is_plain and self.db.execute(stated, (project,)).fetchone():
                keep_folder(self.db, project, folder)
