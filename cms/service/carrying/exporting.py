"""Write a bundle."""

import sqlite3
from typing import NamedTuple

from cms import paths
from cms.code.guard import book
from cms.errors import CmsError, UsageError
from cms.memory import bundle, records, stand_ins
from cms.memory.portable import exact_time, to_record
from cms.memory.records import EVERYWHERE
from cms.memory.shared import marks
from cms.service.carrying import rules
from cms.service.carrying.repositories import (
    Repository,
    is_checkout,
    repositories_in,
    repository_at,
)
from cms.service.memory.access import Home, home_of
from cms.service.outputs import write_output
from cms.service.scope import Json
from cms.store import database, generated
from cms.store.checkouts import is_home, is_outside
from cms.store.git import ask_git
from cms.store.identity import find_project


class Export(NamedTuple):
    content: bytes
    report: Json


def export(
    output: str | None = None,
    *,
    project: str | None = None,
    everywhere: bool = False,
    project_only: bool = False,
    strict: bool = False,
) -> Export:
    """`findings` in the report are the audit's, and null without `strict`."""
    if everywhere and (project or project_only):
        raise UsageError(
            "--everywhere takes every project, so it goes with neither -p nor --project-only."
        )
    with database.opened() as db:
        home = None if everywhere else _chosen(db, project, project_only)
        with database.one_state(db):
            contents = _Gathering(db, home, project_only).contents()
        content, findings = bundle.rendered(contents), None
        if output:
            output = paths.absolute(output)
            write_output(db, output, content, generated.BUNDLE)
        if strict:
            from cms.service.memory.auditing import audit

            findings = audit(db, home.project, home.root) if home else audit(db, None)
    counts = {name: len(contents[name]) for name in bundle.LISTS}
    counts["decisions"] = len({(d["verdict"], d["time"]) for d in contents["decisions"]})
    return Export(content, {"output": output, **counts, "findings": findings})


def _chosen(db: sqlite3.Connection, given: str | None, project_only: bool) -> Home | None:
    """None for all. A checkout is a project even before cms has anything of it."""
    home = home_of(db, given)
    if home.project or is_checkout(home.root):
        return home
    if given or project_only:
        raise CmsError(f"{paths.absolute(given or '.')} is no project that cms knows.")
    return None


class _Gathering:
    def __init__(self, db: sqlite3.Connection, home: Home | None, project_only: bool) -> None:
        self.db, self.home = db, home
        self.known = repositories_in(db)
        self.wanted = {home.project} if home else set(self.known)
        self.wanted = self.wanted - {EVERYWHERE} if project_only else self.wanted | {EVERYWHERE}
        self.named: dict[str, Repository] = {}  # those that a record belongs to

    def contents(self) -> Json:
        among = "project IN (SELECT value FROM json_each(?))"
        found = {m.id: m for m in stand_ins.of_proven(self.db) if m.project in self.wanted}
        found |= {m.id: m for m in records.select(self.db, among, str(list(self.wanted)))}
        for id in marks.load(self.db, marks.RECEIVED):  # these travel with git, and need trust
            found.pop(id, None)
        lists: Json = {"memories": [], "instincts": []}
        for memory in sorted(found.values(), key=lambda each: (each.created_at, each.id)):
            project = self._name(self.known[memory.project]) if memory.project else None
            record = {"id": memory.id, "project": project} | to_record(memory)
            lists["instincts" if stand_ins.instinct_of(memory) else "memories"].append(record)
        lists |= {"decisions": self._decisions(), "rules": self._rules()}
        projects = [_as_record(self.named[id]) for id in sorted(self.named)]
        return {"format": bundle.FORMAT, "version": bundle.VERSION, "projects": projects} | lists

    def _name(self, repository: Repository) -> str:
        return self.named.setdefault(repository.id, repository).id

    def _decisions(self) -> list[Json]:
        """They name no project, so only those are left out that are known to be of another."""
        rows = self.db.execute(
            """WITH others AS (SELECT id, anchor FROM instincts
                               WHERE project NOT IN (SELECT value FROM json_each(?)))
               SELECT instinct, verdict, at FROM decisions WHERE instinct NOT IN (
                   SELECT id FROM others UNION SELECT anchor FROM others UNION
                   SELECT alias FROM instinct_aliases JOIN others ON id = instinct_aliases.instinct
               ) ORDER BY at, instinct""",
            (str(list(self.wanted)),),
        )
        return [{"id": id, "verdict": verdict, "time": exact_time(at)} for id, verdict, at in rows]

    def _rules(self) -> list[Json]:
        """One outside every project is about this machine, and a shared one travels with git."""
        all_rules = [rule for rule in book.load().sound().rules if not rule.shared_as]
        owners = {root: self._owner(root) for root in {rule.root for rule in all_rules}}
        return [
            rules.as_record(rule, self._name(owner))
            for rule in sorted(all_rules, key=lambda each: (each.created_at, each.id))
            if (owner := owners[rule.root])
        ]

    def _owner(self, root: str) -> Repository | None:
        if root.endswith("/") or (is_home(root) and not is_checkout(root)):
            return None
        if project := find_project(self.db, root):
            return self.known[project] if project in self.wanted else None
        return repository_at(root) if not self.home or self.home.root == root else None


def _as_record(repository: Repository) -> Json:
    if remote := repository.look_at(repository.path):
        repository.remotes = {remote}  # an earlier one may have been a starter kit's
    if is_checkout(repository.path):
        # A clone's reflog starts here, and the hook runs no git to find its root commit.
        head = ask_git(repository.path, "rev-parse", "--verify", "--quiet", "HEAD")
        repository.commits |= set((head or "").split())
    return {
        "id": repository.id,
        "path": repository.path if is_outside(repository.path) else f"/{repository.path}",
        "remotes": sorted(repository.remotes),
        "commits": sorted(repository.commits),
    }
