"""The part of the database that the transcripts could not give again, and a copy of just that."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import orjson

from cms import clock, paths
from cms.store import database, failures, integrity
from cms.store.ids import stable_key
from cms.store.tombstones import APPLIED

MARK = "essentials_mark"  # in a copy's `meta`
# Claude Code deletes a transcript after 30 days. Not every user lets it, hence the share.
DOOMED_AFTER = 27 * clock.DAY
DOOMED_SHARE = 0.1
# A few sessions have no transcript of their own, as they lie in that of the one that resumed them.
LODGING_SHARE = 0.02

_STATED = """
    SELECT count(*), sum(revision), max(at) FROM memories WHERE source != 'shared'
        AND (source NOT GLOB 'plan:*' OR decision != '')
    UNION ALL SELECT count(*), 0, max(at) FROM decisions
    UNION ALL SELECT count(*), sum(left_out), max(at) FROM learned_paths
    UNION ALL SELECT count(*), sum(project), 0 FROM project_aliases WHERE kind = 'stated'"""
_STATE = "CAST(nullif(state, x'') AS TEXT)"
_LEDGER = ("calls", "observations")
_ORIGINS = "(SELECT n FROM main.origins)"
# The tables of which only some rows are copied.
_ROWS = {
    "sessions": "n IN temp.held",
    "origins": "session IN temp.held",
    "commands": f"key IN (SELECT command FROM store.calls WHERE origin IN {_ORIGINS})",
    "calls": f"origin IN {_ORIGINS}",
    "observations": f"origin IN {_ORIGINS}",
    "copies": f"origin IN {_ORIGINS}",
    "anchors": "session IN temp.held",
    # A deleted worktree can no longer show that its transcript is an excluded project's.
    "indexed_files": f"{_STATE} ->> 'excluded_by' != ''",
}
# A row that a fork copied is stored under one of its sessions.
_OWNERS_OF_COPIES = """
    INSERT OR IGNORE INTO temp.held SELECT owner.session FROM store.copies
    JOIN store.origins AS copier ON copier.n = copies.origin
    JOIN store.{} AS rows ON rows.id = copies.id
    JOIN store.origins AS owner ON owner.n = rows.origin WHERE copier.session IN temp.held"""


class Essentials(NamedTuple):
    sessions: list[int]  # whose ledger is part of it
    mark: int  # it changes when they do; 0 if the transcripts could rebuild everything
    size: int  # about, in bytes


def survey(db: sqlite3.Connection) -> Essentials:
    stated = [tuple(row) for row in db.execute(_STATED)]
    held = _sessions_at_risk(db)
    if not (held or any(count for count, *_ in stated)):
        return Essentials([], 0, 0)
    everyone = db.execute("SELECT count(*) FROM sessions").fetchone()[0]
    size = os.path.getsize(paths.database()) * len(held) // max(everyone, 1) // 2
    return Essentials(list(held), stable_key(repr((stated, held))) or 1, size)


def _sessions_at_risk(db: sqlite3.Connection) -> dict[int, int]:
    """With their revisions: those that lack a transcript, and then those that will be next."""
    gone, present = set(), []
    files = f"SELECT path, {_STATE} ->> 'session', offset FROM indexed_files"
    for path, session, size in db.execute(files).fetchall():
        if (changed := _changed_at(path)) is None:
            gone.add(session)
        else:
            present.append((changed, size, session or ""))
    safe = {session for _, _, session in present} - gone
    query = "SELECT id, n, revision FROM sessions WHERE n IN (SELECT session FROM origins)"
    sessions = db.execute(query).fetchall()
    lacking = {id for id, _, _ in sessions} - safe
    if lacking.isdisjoint(gone) and len(lacking) <= LODGING_SHARE * len(sessions):
        return {}
    room = DOOMED_SHARE * sum(size for _, size, _ in present)
    for changed, size, session in sorted(present):
        if room < 0 or changed > clock.now() - DOOMED_AFTER:
            break
        room -= size
        safe.discard(session)
    return {n: revision for id, n, revision in sessions if id not in safe}


def _changed_at(transcript: str) -> int | None:
    for path in (transcript, f"{transcript}.zst"):  # Codex compresses its old ones
        try:
            return os.stat(path).st_mtime_ns // 1000
        except OSError:
            continue
    return None


def copy_to(path: Path, essentials: Essentials) -> None:
    """A database like any other, from which a sync derives the rest. The file exists, empty."""
    from cms.store.migrations import upgrade_copy
    from cms.store.salvage import IRREPLACEABLE

    with closing(database.connect_to(str(path))) as db:
        db.execute("PRAGMA page_size = 1024")  # most of its tables and indexes stay empty
        db.execute("PRAGMA journal_mode = MEMORY")
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA temp_store = MEMORY")
        upgrade_copy(db)
        db.execute("ATTACH ? AS store", (paths.database(),))
        db.execute("CREATE TEMP TABLE held (n INTEGER PRIMARY KEY)")
        db.execute("BEGIN")  # deferred: it reads one state of the store, and keeps no writer out
        held = orjson.dumps(essentials.sessions).decode()
        db.execute("INSERT INTO temp.held SELECT value FROM json_each(?)", (held,))
        while sum(db.execute(_OWNERS_OF_COPIES.format(t)).rowcount for t in _LEDGER):
            pass
        for table in (*IRREPLACEABLE, "embedder", "removed_memories"):
            rows = f"SELECT * FROM store.{table} WHERE {_ROWS.get(table, 'true')}"
            db.execute(f"INSERT INTO main.{table} {rows}")
        if faults := integrity.content_faults(db):  # it must not replace a sound one
            raise failures.Damaged(faults[0])
        kept = "SELECT * FROM store.meta WHERE key IN (?, 'revision')"
        db.execute(f"REPLACE INTO main.meta {kept}", (APPLIED,))
        db.execute("REPLACE INTO main.meta VALUES (?, ?)", (MARK, essentials.mark))
        db.commit()
