"""Notice what any process changes in the data folder, as the topics that a page shows.

A file's stamp says when to look, and a mark of its content whether anything changed. So a read
that merely touches a file, as opening a database does, is no news.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from cms import paths
from cms.store.database import one_state
from cms.store.readonly import connect_readonly
from cms.store.tombstones import APPLIED

TOPICS = ("history", "memory", "code", "guard", "telemetry")
Marks = dict[str, object]  # by topic
_Queries = dict[str, tuple[str, ...]]

_DRAWN = "SELECT total(mark) FROM vault_marks WHERE part"  # triggers draw them at every change
_FORGOTTEN = f"SELECT value FROM meta WHERE key = '{APPLIED}'"  # that rewrites texts in place
_OF_THE_STORE: _Queries = {
    "history": (
        _FORGOTTEN,
        f"{_DRAWN} LIKE 'day %' OR part = 'store'",
        "SELECT max(revision) FROM sessions",
        "SELECT count(*) FROM projects",
        "SELECT count(*), total(iif(key = 'synced_at', 0, value)) FROM meta "
        "WHERE key IN ('synced_at', 'indexed_calls', 'indexed_observations')",
    ),
    "memory": (
        f"{_DRAWN} LIKE 'memory %' OR part LIKE 'instinct %'",
        "SELECT count(*), max(at) FROM documents",
        "SELECT count(*), total(state = 'linked') FROM link_states",
        "SELECT count(*) FROM mentions",
    ),
    "code": (_FORGOTTEN, "SELECT count(*) FROM file_events"),
    "telemetry": ("SELECT count(*), total(length(result) * unicode(result)) FROM offers",),
}
_OF_AN_INDEX: _Queries = {
    "code": (
        "SELECT count(*), total(n), total(digest % 1000003) FROM files",
        "SELECT value FROM about WHERE key = 'head'",
    )
}


class _Source:
    def __init__(self, path: str, read: Callable[[str], Marks]) -> None:
        self.path = path
        self.read = read
        self.marks: Marks = {}
        self._stamp: object = None
        self._is_settled = False

    def changed(self) -> set[str]:
        stamp = (_stamp(self.path), _stamp(f"{self.path}-wal"))
        if stamp == self._stamp and self._is_settled:
            return set()
        # One more look follows, as a commit shows a moment after its last write to the file.
        self._is_settled, self._stamp = stamp == self._stamp, stamp
        try:
            marks = self.read(self.path) if stamp[0] else {}
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                self._is_settled = False
                return set()
            marks = {}  # it is being made or is damaged, which the routes will say
        before, self.marks = self.marks, marks
        return {topic for topic in TOPICS if before.get(topic) != marks.get(topic)}


class Changes:
    """It only reads, and shares nothing with other operations, so it needs no turn."""

    def __init__(self) -> None:
        self._indexes: dict[str, _Source] = {}
        self._files = [
            _Source(paths.database(), partial(_queried, _OF_THE_STORE)),
            _Source(paths.guard(), lambda path: {"guard": _content(path)}),
            _Source(paths.state("telemetry.log"), lambda path: {"telemetry": _stamp(path)}),
            _Source(paths.config(), lambda path: dict.fromkeys(TOPICS, _content(path))),
        ]
        self.take()

    def take(self) -> set[str]:
        """The topics that changed since the last call."""
        with suppress(OSError):
            for name in os.listdir(paths.state("code")):
                if name.endswith(".db") and name not in self._indexes:
                    path = paths.state("code", name)
                    self._indexes[name] = _Source(path, partial(_queried, _OF_AN_INDEX))
        sources = (*self._files, *self._indexes.values())
        return {topic for source in sources for topic in source.changed()}


def _stamp(path: str) -> tuple[int, int, int] | None:
    """None also for an empty file, such as the log that comes and goes with a reader."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status.st_size else None


def _content(path: str) -> int:
    with open(path, "rb") as file:
        return hash(file.read())


def _queried(queries: _Queries, path: str) -> Marks:
    with closing(connect_readonly(path)) as db, one_state(db):
        return {topic: [db.execute(q).fetchone() for q in each] for topic, each in queries.items()}
