"""Write what happened to a file onto its lifeline."""

import os
import sqlite3
from typing import NamedTuple

from cms.code.history.lifelines import CREATED, DELETED, EDITED, MOVED, Lifelines
from cms.store.checkouts import is_within
from cms.store.identity import id_of_project
from cms.store.ids import stable_id


class Event(NamedTuple):
    at: int
    event: str
    path: str
    former: str = ""
    reason: str = ""
    commit: str = ""
    lease: str = ""

    def is_in(self, place: str) -> bool:
        """Of a file or a folder, before or after a move."""
        return is_within(self.path, place) or is_within(self.former or self.path, place)


class Chronicle(Lifelines):
    def __init__(self, db: sqlite3.Connection, project: int, root: str = "") -> None:
        super().__init__(db, project)
        self.root = root  # of the tree in which events are seen
        self.project_id = id_of_project(db, project)

    def id_of(self, path: str) -> str:
        """A file has its id before anything happens to it, so an index need write none."""
        return self.last_word_on(path)[0] or stable_id("file", self.project_id, path)

    def events(self, lifeline: str) -> list[Event]:
        rows = self.db.execute(
            """SELECT at, event, path, former, reason, commit_hash, lease FROM file_events
               WHERE lifeline = ? ORDER BY at""",
            (lifeline,),
        )
        return [Event(*row) for row in rows]

    def record(self, event: Event) -> None:
        if event.commit and self._has(event):
            return
        lifeline = self.id_of(event.former or event.path)
        holder, left = self.last_word_on(event.path)
        if event.event == CREATED and (left == MOVED or self._has_two_owners(event.path)):
            lifeline = stable_id("file", holder, event.path)  # the first lives on elsewhere
        elif event.event == MOVED and holder not in ("", lifeline) and not left:
            self._join(holder, lifeline)
        if event.event == EDITED and not event.reason:  # of several in a row, the last will do
            self._drop_last(lifeline, EDITED)
        elif event.event == MOVED and not event.commit:
            self._drop_last(lifeline, DELETED)  # it had only been on its way
        self.db.execute(
            "REPLACE INTO file_events VALUES (?,?,?,?,?,?,?,?,?)",
            (lifeline, *event[:2], self.project, *event[2:]),
        )

    def _has_two_owners(self, path: str) -> bool:
        """The move may not be the last word: one edits a file that a teammate has renamed."""
        here = [p for p in (path, *self.names(path)) if os.path.lexists(f"{self.root}/{p}")]
        return bool(self.root) and len(here) > 1 and path in here

    def _has(self, event: Event) -> bool:
        query = "SELECT 1 FROM file_events WHERE (project, path, commit_hash) = (?, ?, ?)"
        values = (self.project, event.path, event.commit)
        return self.db.execute(query, values).fetchone() is not None

    def _join(self, supposed: str, lifeline: str) -> None:
        """What was taken for a new file is an old one, under a new name."""
        self.db.execute(
            f"""DELETE FROM file_events
                WHERE lifeline = ? AND event = '{CREATED}' AND reason = ''""",
            (supposed,),
        )
        update = "UPDATE OR REPLACE file_events SET lifeline = ? WHERE lifeline = ?"
        self.db.execute(update, (lifeline, supposed))

    def _drop_last(self, lifeline: str, event: str) -> None:
        self.db.execute(
            """DELETE FROM file_events WHERE lifeline = ?1 AND event = ?2 AND reason = ''
               AND at = (SELECT max(at) FROM file_events WHERE lifeline = ?1)""",
            (lifeline, event),
        )
