"""Turn what a person typed for a project or a time into what the store knows."""

import os
import re
import sqlite3
import threading
from contextvars import ContextVar
from datetime import datetime
from typing import Any

from cms import clock, paths, settings
from cms.errors import CmsError, NotAllowed, UsageError
from cms.store.checkouts import lineage, path_key, spelling
from cms.store.identity import aliased, find_project
from cms.text.strings import valid_unicode

Json = dict[str, Any]

NO_PROJECT = 0  # a folder of which nothing is known: it selects no row
DECLARED_AGENT = ContextVar("agent", default="")  # set by a surface that knows its caller is one
# Set by a surface whose caller is to learn nothing through a link that leads out of a project.
CONFINED = ContextVar("confined", default=False)
# The service expects one operation in a process at a time: it shares parsers and caches.
ONE_AT_A_TIME = threading.Lock()
_CLIENTS = {"CLAUDECODE": "Claude Code", "CODEX_THREAD_ID": "Codex", "GEMINI_CLI": "Gemini CLI"}
_UNIT = {"m": 60 * clock.SECOND, "h": clock.HOUR, "d": clock.DAY, "w": 7 * clock.DAY}
_UNIT |= {"mo": 30 * clock.DAY, "y": 365 * clock.DAY}
_LONGEST = 1000 * _UNIT["y"]  # a longer span would not fit an integer of SQLite's, or a date


def select_project(db: sqlite3.Connection, given: str | None) -> int | None:
    """None for the whole store. A bare name that is no folder here may be a project's name."""
    if given is None:
        return None
    given = valid_unicode(given)
    folder = paths.absolute(given)
    if os.path.exists(folder):
        return find_project(db, folder) or NO_PROJECT
    if not re.search(r"[/\\]", given):
        projects = db.execute("SELECT n, path FROM projects ORDER BY path").fetchall()
        named = [row for row in projects if row["path"].rpartition("/")[2] == given]
        if len(named) > 1:
            choices = ", ".join(row["path"] for row in named)
            raise CmsError(f"Several projects are named {given}: {choices}. Give the whole path.")
        if named:
            return int(named[0]["n"])
    # As typed first: it may be another system's path.
    if not os.path.isabs(given) and (project := find_project(db, given)):
        return project
    project = find_project(db, given) or find_project(db, folder)
    return project if project and not _is_mistyped(db, project, folder) else NO_PROJECT


def _is_mistyped(db: sqlite3.Connection, project: int, folder: str) -> bool:
    """A path that never was there must not stand for the project that it would lie in."""
    if aliased(db, path_key(folder), "checkout", "tree", "folder", "stated"):
        return False
    for above in lineage(spelling(folder)):
        if os.path.isdir(above):
            worked = db.execute("SELECT 1 FROM origins WHERE cwd = ?", (folder,))
            return find_project(db, above) == project and not worked.fetchone()
    return False


def refuse_excluded(folder: str, refusal: type[CmsError] = CmsError) -> None:
    from cms.store.exclusions import excluded_by  # a search does without it

    if pattern := excluded_by(folder, settings.load().exclude):
        raise refusal(f"{folder} is excluded by {pattern!r} in {paths.config()}.")


def acting_client() -> str:
    """The agent that is making this call, or ''. A missing terminal says nothing."""
    found = (name for variable, name in _CLIENTS.items() if os.environ.get(variable))
    return next(found, "") or DECLARED_AGENT.get()


def by_an_agent() -> bool:
    return bool(acting_client())


def only_a_person(deed: str) -> None:
    if by_an_agent():
        raise NotAllowed(
            f"Only a person may {deed}, and this is an agent's shell. "
            "Ask the user to run the command in a terminal of their own."
        )


def moment(given: str | None, now: int, *, ahead: bool = False) -> int | None:
    """`3d` is three days ago, or `ahead`. A date without a zone is local."""
    if given is None:
        return None
    if span := re.fullmatch(r"(\d{1,6}) ?(mo|[mhdwy])[a-z]*", given.strip().lower()):
        return now + (1 if ahead else -1) * min(int(span[1]) * _UNIT[span[2]], _LONGEST)
    try:
        return round(datetime.fromisoformat(given.strip()).timestamp() * clock.SECOND)
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"{given!r} is not a time. Give a span such as 12h, 3d, 2w or 6mo, or a date such as "
            "2026-01-31.",
            field="expires" if ahead else "since",
        ) from None


def row_limit(limit: int) -> int:
    """Limits have no upper bound, but SQLite's integers do."""
    return min(limit, 1 << 62)
