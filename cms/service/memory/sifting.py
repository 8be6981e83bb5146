"""Narrow the review queue, the instincts and the tasks, as a person does who looks through them."""

import sys

from cms.service import listing
from cms.service.memory import reviewing, stacking
from cms.service.memory.browsing import has_words
from cms.service.scope import Json


def queue(
    words: str = "", *, status: str | None = None, project: str | None = None
) -> tuple[list[Json], int]:
    """Those that fit, and how many wait in all. Without a project, every project's."""
    rows = reviewing.queue(project=project, everywhere=project is None, limit=sys.maxsize)
    return [r for r in rows if status in (None, r["status"]) and _fits(r, words)], len(rows)


def instincts(
    words: str = "", *, domain: str = "all", status: str | None = None, project: str | None = None
) -> list[Json]:
    rows = listing.instincts(domain, project=project, status=status, limit=sys.maxsize)
    return [{"type": "instinct"} | row for row in rows if _fits(row, words)]


def tasks(words: str = "", *, with_done: bool = False, project: str | None = None) -> list[Json]:
    rows = stacking.listed(
        with_done=with_done, project=project, everywhere=project is None, limit=sys.maxsize
    )
    return [row for row in rows if _fits(row, words)]


def _fits(row: Json, words: str) -> bool:
    return has_words(words, row["text"], row.get("path") or "", *row.get("tags", ()))
