"""Turn what changed between two indexes of a tree into events."""

import os
import sqlite3

from cms import clock
from cms.code.history import commits
from cms.code.history.events import Chronicle, Event
from cms.code.history.lifelines import CREATED, DELETED, EDITED, MOVED
from cms.code.history.renames import Trace, match
from cms.code.index.building import Changes
from cms.code.index.reading import hashed_lines, sketch_of
from cms.code.index.records import digest_of
from cms.text.clean import clean

# A move by copying, and deleting later, may take this long.
MOVE_WINDOW = clock.HOUR
MAX_FETCHED = 100  # files that were deleted unseen, and are read from git


def from_commits(chronicle: Chronicle, root: str, old_head: str) -> list[Event]:
    """Those that change who has a name. git itself keeps the others: see `commits_of`."""
    events, vacated = [], set()
    for event in commits.committed(root, old_head):
        retaken = event.path in vacated or (old_head and chronicle.last_word_on(event.path)[0])
        if event.event != CREATED or retaken:
            events.append(event._replace(reason=clean(event.reason, commits.REASON_CAP)))
            vacated.add(event.former or event.path)
    return events


def unseen(chronicle: Chronicle, index: sqlite3.Connection, root: str, now: int) -> list[Event]:
    """Committed files that were moved or deleted before the index ever saw them."""
    seen = {row[0] for row in index.execute("SELECT path FROM departed")}
    changes = [c for c in commits.differences(root, "HEAD") if (c.former or c.path) not in seen]
    moves = {change.former: change.path for change in changes if change.event == MOVED}
    if deleted := [change.path for change in changes if change.event == DELETED]:
        untracked = commits.untracked(root) + [c.path for c in changes if c.event == CREATED]
        gone = []
        for path in deleted[:MAX_FETCHED] if untracked else ():
            data = (commits.tracked_content(root, path) or "").encode()
            gone.append(Trace(path, digest_of(data), sketch_of(hashed_lines(data))))
        moves |= match(gone, _traces(index, untracked))
    events = _events(Changes(removed=deleted), moves, now)
    # An index that is built anew finds them again.
    return [e for e in events if chronicle.last_word_on(e.former or e.path)[1] != e.event]


def from_changes(
    index: sqlite3.Connection,
    root: str,
    changes: Changes,
    heads: tuple[str, str],
    announced: dict[str, str],
    now: int,
) -> list[Event]:
    """What was done in the tree itself. A switch of branch creates and deletes nothing."""
    by_git = commits.differences(root, *heads) if all(heads) and heads[0] != heads[1] else []
    explained = {path for change in by_git for path in (change.path, change.former)}
    query = "SELECT path, digest, sketch FROM departed WHERE at > ?"
    lately = index.execute(query, (now - MOVE_WINDOW,))
    # A file that git has come to ignore leaves the index, and not the tree.
    gone = {row[0]: Trace(*row) for row in lately if not _is_there(root, row[0])}
    changes.removed = [path for path in changes.removed if not _is_there(root, path)]
    moves = {}
    if gone and (changes.added or changes.removed):
        query = "SELECT path FROM files WHERE since > ?"
        new = {row[0] for row in index.execute(query, (now - MOVE_WINDOW,))}
        staged = commits.differences(root, "--cached") if heads[1] else []
        known = {change.former: change.path for change in (*by_git, *staged)} | announced
        moves = {old: path for old, path in known.items() if old in gone and path in new}
        left = [gone[path] for path in gone.keys() - moves.keys()]
        alike = match(left, _traces(index, sorted(new.difference(moves.values()))))
        # Between two commits, git's word holds: two branches may each have a file of one mould.
        moves |= {old: path for old, path in alike.items() if not {old, path} <= explained}
    spent = [(path,) for path in explained.union(moves, moves.values())]  # never matched again
    index.executemany(f"UPDATE departed SET at = {now - MOVE_WINDOW} WHERE path = ?", spent)
    index.executemany("UPDATE files SET since = 0 WHERE path = ?", spent)
    committed = {(change.former, change.path) for change in by_git}
    return [
        event
        for event in _events(changes, moves, now)
        if (event.former, event.path) not in committed
        and (event.event == MOVED or event.path not in explained)
    ]


def _is_there(root: str, path: str) -> bool:
    """By its very name, as after a change of case the old one may still open it."""
    folder, name = os.path.split(f"{root}/{path}")
    return os.path.lexists(f"{root}/{path}") and name in os.listdir(folder)


def _traces(index: sqlite3.Connection, paths: list[str]) -> list[Trace]:
    query = "SELECT path, digest, sketch FROM files JOIN contents ON n = file WHERE path = ?"
    return [Trace(*row) for path in paths for row in index.execute(query, (path,))]


def _events(changes: Changes, moves: dict[str, str], now: int) -> list[Event]:
    arrived = set(moves.values())
    return [
        *(Event(now, MOVED, path, old) for old, path in moves.items()),
        *(Event(now, DELETED, path) for path in changes.removed if path not in moves),
        *(Event(now, CREATED, path) for path in changes.added if path not in arrived),
        *(Event(now, EDITED, path) for path in changes.edited),
    ]
