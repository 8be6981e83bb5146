"""Import a bundle, or merge another machine's database."""

import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from cms import paths
from cms.beliefs import review
from cms.code.guard import book
from cms.code.guard.entries import Rule
from cms.errors import CmsError, UsageError
from cms.memory import bundle, stand_ins
from cms.memory.forgotten import Forgotten
from cms.memory.records import AGENT, EVERYWHERE, Memory
from cms.search.index import update_index
from cms.service import learning
from cms.service.carrying import cargo as reading
from cms.service.carrying import databases, merging, rules
from cms.service.carrying.arrivals import Arrivals
from cms.service.carrying.cargo import Cargo
from cms.service.carrying.documents import take_documents
from cms.service.carrying.placing import Placing
from cms.service.erasing.rows import erase
from cms.service.forgetting import apply_tombstones, follow_clock
from cms.service.memory.access import acting, project_home, writing
from cms.service.memory.remembering import prepare_tree
from cms.service.scope import Json
from cms.service.syncing import exclusive, run_stages
from cms.store import database, tombstones
from cms.store.identity import project_folder
from cms.sync.projects import assign_projects


def import_(
    source: str,
    *,
    as_candidates: bool = False,
    dry_run: bool = False,
    project: str | None = None,
    on_wait: Callable[[], None] = lambda: None,
) -> Json:
    """`source` is a path, or - for stdin. A fault in it is found before anything is written."""
    as_candidates = as_candidates or acting().by == AGENT
    path = source if source == "-" else paths.absolute(source)
    is_database = path != "-" and databases.is_one(path)
    # Instincts are mined from a history, and could not wait for a review.
    merges = is_database and not as_candidates
    if merges and project:
        raise UsageError(
            "A database brings its own projects, so -p does not apply. `cms project merge` joins "
            "two afterwards."
        )
    with ExitStack() as stack:
        with _refusing(path):
            cargo, copy = _read(stack, path, is_database)
        if cargo.rules and not as_candidates:
            book.load().sound()
        if not dry_run and (merges or (cargo.decisions and not as_candidates)):
            stack.enter_context(exclusive(on_wait))
        db = stack.enter_context(databases.rehearsal() if dry_run else database.opened())
        if merges and not dry_run:
            follow_clock(db, tombstones.load())
        arrival = _Import(db, cargo, as_candidates=as_candidates, dry_run=dry_run)
        report = arrival.run(project, copy if merges else "")
    about = {"source": path, "type": "database" if is_database else "bundle"}
    return about | {"dry_run": dry_run, "as_candidates": as_candidates} | report


@contextmanager
def _refusing(path: str) -> Iterator[None]:
    name = "the input" if path == "-" else path
    try:
        yield
    except OSError as error:
        raise CmsError(f"Cannot read {name}: {error.strerror}.") from error
    except CmsError as error:
        raise CmsError(f"Nothing was imported from {name}. {error}") from error


def _read(stack: ExitStack, path: str, is_database: bool) -> tuple[Cargo, str]:
    """With the path of a database's private copy."""
    if is_database and databases.is_ours(path):
        return Cargo({}), ""
    if is_database:
        copy = stack.enter_context(databases.private_copy(path))
        with closing(database.connect_to(copy)) as theirs:
            return reading.of_database(theirs), copy
    stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))  # noqa: SIM115
    if (data := stream.read(bundle.MAX_BYTES + 1)).startswith(databases.MAGIC):
        raise CmsError("A database cannot come through a pipe. Give its path.")
    return reading.of_bundle(data), ""


class _Import:
    def __init__(
        self, db: sqlite3.Connection, cargo: Cargo, *, as_candidates: bool, dry_run: bool
    ) -> None:
        self.db, self.cargo, self.as_candidates, self.dry_run = db, cargo, as_candidates, dry_run
        self.forgotten = Forgotten(db)

    def run(self, project: str | None, history: str) -> Json:
        """`history` is the database whose ledger is merged, if any."""
        db, cargo, merged = self.db, self.cargo, None
        placing = Placing(db, cargo.projects, project_home(db, project) if project else None)
        if history:
            db.execute("PRAGMA cache_size = -32000")  # kB
            db.execute("ATTACH ? AS theirs", (history,))
        with writing(db):
            decided = self._take_decisions()
            if history:
                merged = self._merge(placing)
            arrivals = Arrivals(db, placing, self.forgotten, as_candidates=self.as_candidates)
            arrivals.take(cargo.memories)
            if merged is not None:
                merged["documents"] = take_documents(db, placing)
            arriving = self._rules(placing)
            if not history:  # a database says itself which folders are projects
                placing.keep_folders()
        if history:
            db.execute("DETACH theirs")
        ruled = rules.add_missing(arriving, dry_run=self.dry_run)
        projects = placing.described()
        if not self.dry_run:
            self._prepare_trees(placing, arrivals.stored)  # first: a sync may regroup projects
            self._derive(is_merge=bool(history))
        held_back = {"decisions": len(cargo.decisions), "rules": len(cargo.rules)}
        return dict(arrivals.outcomes) | {
            "decisions": decided,
            "rules": ruled,
            "history": merged,
            "held_back": held_back if self.as_candidates else None,
            "projects": projects,
        }

    def _merge(self, placing: Placing) -> Json:
        """What was forgotten here goes again before the commit, so that no reader ever sees it."""
        before = merging.totals(self.db)
        merging.Merge(self.db, placing).run()
        assign_projects(self.db)
        if self.forgotten.stones and self.dry_run:
            erase(self.db, self.forgotten.stones)  # the rows alone, and no file
        elif self.forgotten.stones:
            apply_tombstones(self.db)
        placing.refresh()
        return {name: count - before[name] for name, count in merging.totals(self.db).items()}

    def _take_decisions(self) -> int:
        if self.as_candidates:
            return 0
        ours = dict(map(tuple, self.db.execute("SELECT instinct, at FROM decisions")))
        later = [
            (id, verdict, at)
            for id, verdict, at in self.cargo.decisions
            if at > ours.get(id, -1) and not self.forgotten.stones.all.covers(id)
        ]
        review.take_over(self.db, later)
        return len({each[1:] for each in later})  # one verdict is noted under several names

    def _rules(self, placing: Placing) -> list[Rule]:
        """A rule has no status in which it could wait for a review."""
        return [
            rules.as_rule(
                rule, project_folder(self.db, placing.project(their)), placing.theirs[their]
            )
            for their, rule in self.cargo.rules
            if not (self.as_candidates or placing.is_excluded(their))
            and not self.forgotten.stones.holds(rule.path, rule.reason)
        ]

    def _derive(self, *, is_merge: bool) -> None:
        """If this is cut short, the next sync goes on with it, and so does the same import."""
        if is_merge:
            run_stages()
            with writing(self.db):
                stand_ins.dismiss(self.db)
        elif self.cargo.decisions and not self.as_candidates:
            learning.catch_up(self.db)
            update_index(self.db)

    def _prepare_trees(self, placing: Placing, stored: dict[int, list[Memory]]) -> None:
        claiming = {id for (id,) in self.db.execute("SELECT id FROM memories WHERE claims != ''")}
        for project in stored.keys() - {EVERYWHERE}:
            if (home := placing.home(project)).root:
                prepare_tree(self.db, home, [m for m in stored[project] if m.id in claiming])
