"""Merge the history of the database that is attached as `theirs`: all that is no memory.

The caller holds a transaction and the sync lock.
"""

import sqlite3
from itertools import groupby

from cms import settings
from cms.code.history.events import Chronicle
from cms.code.history.lifelines import CREATED, MOVED
from cms.patterns.commits import COMMIT_WINDOW
from cms.service.carrying.ledgers import merge_ledger
from cms.service.carrying.placing import Placing
from cms.service.scope import Json
from cms.store.checkouts import lineage, path_key, spelling
from cms.store.exclusions import excluded_by
from cms.sync.ledger import touch_sessions
from cms.sync.projects import add_aliases

_INFERRED = ("tree", "folder")  # the kinds of alias that each sync works out anew
_OF_A_FOLDER = ("checkout", "stated")
COUNTED = {
    "sessions": "sessions WHERE n IN (SELECT session FROM main.origins)",
    "calls": "calls",
    "observations": "observations",
    "commits": "commits",
    "file_events": "file_events",
    "offers": "offers",
}


def totals(db: sqlite3.Connection) -> Json:
    query = "SELECT count(*) FROM main.{}"
    return {name: db.execute(query.format(rows)).fetchone()[0] for name, rows in COUNTED.items()}


class Merge:
    def __init__(self, db: sqlite3.Connection, placing: Placing) -> None:
        self.db, self.placing = db, placing
        self._exclude = settings.load().exclude
        self._excluded = set(filter(placing.is_excluded, placing.theirs))
        self._suffixes: dict[str, str] = {}  # for each of their roots, what it gains here

    def run(self) -> None:
        for their in self.placing.theirs.keys() - self._excluded:
            self._take_aliases(their)
        merge_ledger(self.db, self._folder_here)
        for their in self._having("commits"):
            self._take_commits(their, self.placing.project(their))
        for their in self._having("file_events"):
            self._take_lifelines(their, self.placing.project(their))
        for their in self._having("offers"):
            self._take_offers(their, self.placing.project(their))
        # What upkeep did there says nothing of an instinct that is in use here.
        self.db.execute(
            """INSERT OR IGNORE INTO main.weakenings SELECT * FROM theirs.weakenings
               WHERE instinct NOT IN (SELECT id FROM main.instincts)"""
        )

    def _having(self, table: str) -> list[int]:
        found = {n for (n,) in self.db.execute(f"SELECT DISTINCT project FROM theirs.{table}")}
        return sorted(found & {0, *self.placing.theirs} - self._excluded)

    def _take_aliases(self, their: int) -> None:
        """What their disk showed, ours cannot. With it, every later sync finds the same project."""
        query = "SELECT value, kind FROM theirs.project_aliases WHERE project = ?"
        aliases = self.db.execute(query, (their,)).fetchall()
        if all(kind in _INFERRED for _, kind in aliases):
            return
        project, added = self.placing.project(their), 0
        for value, kind in aliases:
            if kind == "tree" and not self.placing.theirs[their].is_plain:
                kind = "checkout"  # a deleted worktree, known by a branch in their repository
            if kind in _INFERRED:
                continue
            if kind in _OF_A_FOLDER:
                here = self.placing.spelt_here(value, their, project)
                self._suffixes[value], value = here.removeprefix(value), here
            added += add_aliases(self.db, project, kind, [value])
        if added:  # sessions that were here already may be in those folders
            first = "SELECT min(n) FROM main.origins"
            self.db.execute(f"UPDATE main.origins SET root = NULL WHERE n = ({first})")

    def _folder_here(self, origin: sqlite3.Row) -> str | None:
        folder: str = origin["cwd"]
        if origin["project"] in self._excluded or excluded_by(folder, self._exclude):
            return None
        root = next((r for r in lineage(spelling(folder)) if path_key(r) in self._suffixes), "")
        if suffix := root and self._suffixes[path_key(root)]:
            return root + suffix + spelling(folder)[len(root) :]
        return folder

    def _take_commits(self, their: int, project: int) -> None:
        changed = self.db.execute(
            """INSERT INTO main.commits
               SELECT ?, hash, at, files, reverted FROM theirs.commits WHERE project = ?
               ON CONFLICT DO UPDATE SET reverted = true WHERE excluded.reverted AND NOT reverted
               RETURNING at""",
            (project, their),
        )
        if times := [at for (at,) in changed]:
            sessions = self.db.execute(
                """SELECT DISTINCT session FROM main.origins
                   WHERE project = ? AND first_at <= ? AND last_at >= ?""",
                (project, max(times), min(times) - COMMIT_WINDOW),
            )
            touch_sessions(self.db, [n for (n,) in sessions])

    def _take_lifelines(self, their: int, project: int) -> None:
        """A file has one lifeline, and a commit one event on it, whichever machines saw them."""
        chronicle = Chronicle(self.db, project)
        same = """SELECT lifeline FROM main.file_events WHERE project = ? AND path = ? AND event = ?
                  AND (at = ? OR commit_hash = ? AND commit_hash != '' AND lease = '')"""
        rows = self.db.execute(
            "SELECT * FROM theirs.file_events WHERE project = ? ORDER BY lifeline, at", (their,)
        ).fetchall()
        new = []
        for lifeline, group in groupby(rows, key=lambda row: row["lifeline"]):
            events = list(group)
            keys = [(project, e["path"], e["event"], e["at"], e["commit_hash"]) for e in events]
            known = [self.db.execute(same, key).fetchone() for key in keys]
            first = events[0]["former"] or events[0]["path"]
            holder, left = chronicle.last_word_on(first)
            if shared := next(filter(None, known), None):
                lifeline = shared[0]
            elif holder and (events[0]["event"], left) != (CREATED, MOVED):
                lifeline = holder
            new += [
                (lifeline, *event[1:3], project, *event[4:9])
                for event, is_known in zip(events, known, strict=True)
                if not is_known
            ]
        self.db.executemany(
            "INSERT OR IGNORE INTO main.file_events VALUES (?,?,?,?,?,?,?,?,?)", new
        )

    def _take_offers(self, their: int, project: int) -> None:
        """They are judged again, which also counts how often each hint has been ignored."""
        added = self.db.execute(
            """INSERT OR IGNORE INTO main.offers
               SELECT session, at, key, event, ?, domain, chars, command, files,
                      iif(result = 'unmeasured', result, 'pending')
               FROM theirs.offers WHERE project = ? RETURNING session""",
            (project, their),
        )
        known = "SELECT n FROM main.sessions WHERE id = ?"
        ids = {id for (id,) in added}
        touch_sessions(self.db, [n for id in ids for (n,) in self.db.execute(known, (id,))])
