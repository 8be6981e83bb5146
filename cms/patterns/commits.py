"""Read each project's git log, which shows what people kept of a session's work."""

import os
import re
import sqlite3
from typing import NamedTuple

from cms import clock
from cms.store.checkouts import Checkout
from cms.store.database import meta, set_meta, transaction
from cms.store.git import ask_git, commit_time
from cms.store.ids import stable_key
from cms.sync.ledger import touch_sessions

# A commit this soon after an edit of the same file is taken to hold that edit.
COMMIT_WINDOW = 3 * clock.DAY
MAX_COMMITS = 2000
MAX_FILES = 200
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})")


class Commit(NamedTuple):
    at: int
    files: list[str]
    reverted: bool


def commits_after(db: sqlite3.Connection, project: int, first: int, last: int) -> list[Commit]:
    """Those that can hold edits made between two times."""
    rows = db.execute(
        """SELECT at, files, reverted FROM commits
           WHERE project = ? AND at BETWEEN ? AND ? ORDER BY at, hash""",
        (project, first, last + COMMIT_WINDOW),
    )
    return [Commit(at, files.split("\n"), bool(reverted)) for at, files, reverted in rows]


def read_git_logs(db: sqlite3.Connection) -> None:
    """Store new commits, and have the sessions before them mined again."""
    for project, path in db.execute("SELECT n, path FROM projects").fetchall():
        if not os.path.exists(os.path.join(path, ".git")):
            continue
        since = db.execute(
            "SELECT min(started_at) FROM sessions WHERE project = ?", (project,)
        ).fetchone()[0]
        stamp = stable_key(f"{path} {since} {_moves(Checkout(path))}")
        if since is None or stamp == meta(db, f"git_log_{project}"):
            continue
        if (log := _log(path, since)) is not None:
            with transaction(db):
                _store(db, project, log)
                set_meta(db, f"git_log_{project}", stamp)


def _moves(checkout: Checkout) -> list[int]:
    """What changes when a commit is made or fetched, in any worktree."""
    folder = checkout.repository
    worktrees = os.path.join(folder, "worktrees")
    names = sorted(os.listdir(worktrees)) if os.path.isdir(worktrees) else []
    logs = [os.path.join(worktrees, name, "logs", "HEAD") for name in names]
    logs += [os.path.join(folder, name) for name in ("logs/HEAD", "refs/heads", "reftable")]
    return [os.stat(path).st_mtime_ns for path in logs if os.path.exists(path)]


def _log(path: str, since: int) -> str | None:
    return ask_git(
        path,
        *("-c", "core.quotePath=false", "log", "--branches", "--no-merges", "--no-renames"),
        *("--no-show-signature", "--name-only", f"-{MAX_COMMITS}", f"--since={clock.iso(since)}"),
        "--format=%x00%H 0%at%n%b%x01",  # the 0 stands in for a date that git cannot read
    )


def _store(db: sqlite3.Connection, project: int, log: str) -> None:
    changed, reverted = [], []
    for entry in log.split("\0")[1:]:
        message, _, names = entry.rpartition("\x01")
        hash, seconds = message.split(maxsplit=2)[:2]
        if undone := _REVERTS.findall(message):
            reverted += undone
            continue
        files = "\n".join(names.strip().split("\n")[:MAX_FILES])
        at = commit_time(seconds) + clock.SECOND  # git rounds down
        changed += db.execute(
            "INSERT OR IGNORE INTO commits VALUES (?, ?, ?, ?, false) RETURNING at",
            (project, hash, at, files),
        ).fetchall()
    for hash in reverted:
        changed += db.execute(
            """UPDATE commits SET reverted = true
               WHERE project = ? AND hash = ? AND NOT reverted RETURNING at""",
            (project, hash),
        ).fetchall()
    if times := [row["at"] for row in changed]:
        sessions = db.execute(
            """SELECT DISTINCT session FROM origins
               WHERE project = ? AND first_at <= ? AND last_at >= ?""",
            (project, max(times), min(times) - COMMIT_WINDOW),
        )
        touch_sessions(db, [row["session"] for row in sessions])
