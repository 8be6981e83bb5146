"""Bring a tree's index up to date. Only what differs from its stamp is read."""

import math
import os
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cms import clock, paths
from cms.code.index import records
from cms.code.index.listing import list_files
from cms.code.parsing.languages import language_of
from cms.errors import CmsError
from cms.store import lock
from cms.store.database import transaction
from cms.store.failures import is_damage
from cms.store.integrity import page_faults

if TYPE_CHECKING:
    from cms.code.index.reading import Entry

PARALLEL_FROM_FILES = 400
GROUP_FILES = 100
DEPARTED_DAYS = 90
_UNREPORTED = "INSERT OR IGNORE INTO unreported VALUES (?, ?)"


class DamagedIndex(CmsError):
    """It has been discarded, so another try builds it anew."""


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


@contextmanager
def writing(
    root: str, *, like: str = "", anew: bool = False, patience: float = math.inf
) -> Iterator[sqlite3.Connection]:
    """The tree's index, after any other writer. A new one starts as a copy of that `like` it."""
    held = lock.wait_for_lock(records.index_name(root), patience)
    try:
        if anew or not records.is_usable(root):
            _create(root, "" if anew else like)
        with closing(_connect(root)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        if not is_damage(error) or _is_sound(root):  # the caller also writes to the store
            raise
        records.discard(records.index_path(root))
        raise DamagedIndex(f"The index of {root} was damaged ({error}). Try again.") from error
    finally:
        os.close(held)


def _is_sound(root: str) -> bool:
    try:
        with closing(_connect(root)) as db:
            return not page_faults(db)
    except sqlite3.DatabaseError:
        return False


def _connect(root: str) -> sqlite3.Connection:
    db = sqlite3.connect(records.index_path(root), timeout=30, isolation_level=None)
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA synchronous = OFF")  # what a power cut damages is built again
    db.execute("PRAGMA cache_size = -32000")  # kB; names arrive in no order
    db.execute("PRAGMA wal_autocheckpoint = 4000")
    return db


def _create(root: str, like: str) -> None:
    records.discard(records.index_path(root))
    os.close(paths.open_private(records.index_path(root), os.O_WRONLY))
    with closing(_connect(root)) as db:
        if _start(db, like):
            db.executescript("DELETE FROM about; DELETE FROM departed; UPDATE files SET since = 0")
        db.execute("PRAGMA journal_mode = WAL")
        note(db, "root", root)
        db.execute(f"PRAGMA user_version = {records.VERSION}")


def in_memory(root: str) -> sqlite3.Connection:
    """The tree's index as it would be now, for when the stored one cannot be written."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.execute("PRAGMA foreign_keys = ON")
    is_copy = _start(db, root)
    update(db, root, clock.now(), first=not is_copy)
    return db


def _start(db: sqlite3.Connection, like: str) -> bool:
    """Whether it starts as a copy of that tree's index, and not empty."""
    db.execute("PRAGMA page_size = 16384")
    if like and (source := records.open_index(like)):
        with closing(source):
            source.backup(db)
        return True
    db.executescript(Path(__file__).with_name("schema.sql").read_text("utf-8"))
    return False


def noted(db: sqlite3.Connection, key: str) -> str | None:
    row = db.execute("SELECT value FROM about WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else None


def note(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("REPLACE INTO about VALUES (?, ?)", (key, value))


def update(db: sqlite3.Connection, root: str, now: int, *, first: bool) -> int:
    """Returns how many files had new content. It commits as it goes, and can be interrupted."""
    indexed = dict(db.execute("SELECT path, stamp FROM files"))
    if (stamps := list_files(root, indexed)) == indexed:
        return 0
    with transaction(db):
        db.execute("DELETE FROM about WHERE key = 'totals'")
        _remove(db, sorted(indexed.keys() - stamps.keys()), now)
    due = [path for path, stamp in stamps.items() if indexed.get(path) != stamp]
    digests = dict(db.execute("SELECT path, digest FROM files")) if due else {}
    count = 0
    for entries in _read(root, due, digests):
        changed = [(e.path, e.path in digests) for e in entries if e.digest != digests.get(e.path)]
        count += len(changed)
        with transaction(db):
            for entry in entries:
                if not entry.parser:
                    db.execute(
                        "UPDATE files SET stamp = ? WHERE path = ?", (entry.stamp, entry.path)
                    )
                elif entry.path in digests:
                    _insert(db, entry, since=_drop(db, entry.path))
                else:
                    _insert(db, entry, since=0 if first else now)
            db.executemany("DELETE FROM departed WHERE path = ?", [e[:1] for e in entries])
            db.executemany(_UNREPORTED, [] if first else changed)
    return count


def unreported(db: sqlite3.Connection) -> Changes:
    changes = Changes()
    lists = {(0, 1): changes.added, (1, 1): changes.edited, (1, 0): changes.removed, (0, 0): []}
    query = "SELECT path, existed, path IN (SELECT path FROM files) FROM unreported"
    for path, existed, exists in db.execute(query):
        lists[existed, exists].append(path)
    return changes


def _remove(db: sqlite3.Connection, removed: list[str], now: int) -> None:
    db.execute("DELETE FROM departed WHERE at < ?", (now - DEPARTED_DAYS * clock.DAY,))
    db.executemany(
        """REPLACE INTO departed SELECT path, digest, sketch, ?
           FROM files JOIN contents ON n = file WHERE path = ?""",
        [(now, path) for path in removed],
    )
    for path in removed:
        _drop(db, path)
    db.executemany(_UNREPORTED, [(path, True) for path in removed])


def _drop(db: sqlite3.Connection, path: str) -> int:
    """Returns since when it was there."""
    query = "SELECT n, since, facts FROM files JOIN contents ON n = file WHERE path = ?"
    n, since, facts = db.execute(query, (path,)).fetchone()
    names = {(fact.name, n) for fact, _ in records.unpack_facts(facts)}
    db.executemany("DELETE FROM names WHERE name = ? AND file = ?", names)
    db.execute("DELETE FROM files WHERE n = ?", (n,))
    return int(since)


def _read(root: str, paths: list[str], digests: dict[str, int]) -> "Iterator[list[Entry]]":
    if not paths:
        return
    from cms.code.index.reading import Due, read_file

    # By language, so that each is prepared once, and in one worker if it has few files.
    due = [Due(path, digests.get(path)) for path in sorted(paths, key=language_of)]
    groups = deque(due[at : at + GROUP_FILES] for at in range(0, len(due), GROUP_FILES))
    if len(due) >= PARALLEL_FROM_FILES and (os.cpu_count() or 1) > 1:
        from cms.workers import in_workers

        yield from in_workers(read_file, groups, root)
    for group in groups:
        yield [read_file(each, root) for each in group]


def _insert(db: sqlite3.Connection, entry: "Entry", since: int) -> None:
    path = entry.path
    place = (path, path.rpartition("/")[2], entry.stamp, entry.digest, since)
    row = (*place, language_of(path), entry.parser, entry.damaged, *entry.counts)
    n = db.execute(f"INSERT INTO files VALUES (NULL{',?' * len(row)})", row).lastrowid
    db.execute("INSERT INTO contents VALUES (?,?,?,?)", (n, entry.words, entry.sketch, entry.facts))
    db.execute("INSERT INTO names SELECT value, ? FROM json_each(?)", (n, entry.names))
