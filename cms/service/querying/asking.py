"""Answer a question in SQL, or describe the views."""

import sqlite3
from typing import NamedTuple

from cms import paths
from cms.errors import CmsError, UsageError, checked_limit
from cms.service import reading
from cms.service.memory.access import home_of
from cms.service.querying import catalog, limits, running
from cms.service.scope import NO_PROJECT, Json
from cms.store.identity import project_folder
from cms.text.strings import valid_unicode
from cms.workers import in_a_worker


class Answer(NamedTuple):
    columns: list[str]  # no two are alike
    rows: list[Json]
    is_cut: bool  # there were more rows than the limit
    project: str | None  # the folder of the one in scope; None for the whole store
    internal: list[str]  # the tables that it read beside the views, which no scope applies to


def views() -> list[Json]:
    return [
        {
            "name": name,
            "meaning": view.meaning,
            "columns": [{"name": each, "meaning": said} for each, said in view.columns.items()],
        }
        for name, view in catalog.views().items()
    ]


def query(
    sql: str,
    *,
    project: str | None = None,
    everywhere: bool = False,
    limit: int = limits.USUAL_ROWS,
    seconds: float = limits.USUAL_SECONDS,
) -> Answer:
    """Over `project`, else the current folder's, else the whole store."""
    if everywhere and project is not None:
        raise UsageError("Give a project or --everywhere, not both.")
    if not 0 < seconds <= limits.MAX_SECONDS:
        raise UsageError(
            f"The timeout is above 0 and at most {limits.MAX_SECONDS:,} seconds, not {seconds:g}."
        )
    checked_limit(limit)
    sql = _tidy(sql)
    # It creates or upgrades the store, and while it is open a reader finds the WAL's files there.
    with reading.opened() as db:
        selected, folder = (None, None) if everywhere else _scope(db, project)
        try:
            found = in_a_worker(running.run, seconds, paths.database(), selected, sql, limit)
        except TimeoutError:
            raise CmsError(
                f"The query was stopped at its time limit of {seconds:g} s. Look for a join "
                "without a condition or a recursion without an end, or raise --timeout."
            ) from None
    rows = [dict(zip(found.columns, row, strict=True)) for row in found.rows]
    return Answer(found.columns, rows, found.is_cut, folder, found.internal)


def _tidy(sql: str) -> str:
    if len(sql) > limits.MAX_SQL_CHARS:
        raise UsageError(
            f"The SQL has more than {limits.MAX_SQL_CHARS:,} characters, which is the most."
        )
    if "\0" in sql:
        raise UsageError("The SQL is no text: it holds a NUL byte.")
    return valid_unicode(sql).rstrip("; \t\r\n")


def _scope(db: sqlite3.Connection, given: str | None) -> tuple[int | None, str | None]:
    if project := home_of(db, given).project:
        return project, project_folder(db, project)
    return (None, None) if given is None else (NO_PROJECT, paths.absolute(given))
