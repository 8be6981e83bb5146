"""The rows that hold a text, and all the rows of a session or a project."""

import sqlite3
from collections.abc import Iterable
from typing import Any

import orjson

from cms.store.ids import anchor_of, stable_id
from cms.store.tombstones import Tombstone
from cms.text.traces import Finder

LISTED = "(SELECT value FROM json_each(?))"
LEDGER = ("calls", "observations")


def listed(values: Iterable[object]) -> str:
    """For the place of LISTED."""
    return orjson.dumps(list(values)).decode()


def column(db: sqlite3.Connection, query: str, *values: object) -> list[Any]:
    return [row[0] for row in db.execute(query, values)]


def holding(db: sqlite3.Connection, holds: Finder, project: int | None = None) -> Tombstone:
    """What holds the text in the ledger. A row holds what its folder or its branch is named."""
    stone = Tombstone()
    db.create_function("holds", -1, holds)
    here = "(?1 IS NULL OR project = ?1)"
    places = f"SELECT n FROM origins WHERE {here}"
    for query in (
        f"""SELECT id FROM calls LEFT JOIN commands ON key = command WHERE origin IN ({places})
            AND holds(text, tool, target, detail, unpacked(output))""",
        f"SELECT id FROM observations WHERE origin IN ({places}) AND holds(unpacked(text))",
    ):
        stone.gone.update(column(db, query, project))
    add_origins(db, stone, column(db, f"{places} AND holds(cwd, root, branch)", project))
    stone.titles.update(
        column(
            db,
            f"""SELECT anchor FROM titles WHERE holds(text) AND (?1 IS NULL OR anchor IN
                (SELECT anchor FROM anchors JOIN sessions ON n = session WHERE {here}))""",
            project,
        )
    )
    # A title that a later one has replaced in `titles` may still be its session's.
    titled = column(db, f"SELECT n FROM sessions WHERE {here} AND holds(title)", project)
    add_titles(db, stone, titled)
    waiting = "SELECT call_id, task FROM early_results WHERE holds(output) AND (?1 IS NULL OR {})"
    meanwhile = f"EXISTS ({places} AND at BETWEEN first_at AND last_at)"
    rows = db.execute(waiting.format(meanwhile), (project,))
    stone.results.update(stable_id(call_id or task) for call_id, task in rows)
    return stone


def add_origins(db: sqlite3.Connection, stone: Tombstone, origins: list[int]) -> None:
    for table in LEDGER:
        query = f"SELECT id FROM {table} WHERE origin IN {LISTED}"
        stone.gone.update(column(db, query, listed(origins)))


def add_sessions(db: sqlite3.Connection, stone: Tombstone, sessions: list[int]) -> None:
    """Their rows and messages are named too, as a fork copies those under another session's id."""
    among = listed(sessions)
    ends = f"""SELECT id, coalesce((SELECT max(last_at) FROM origins WHERE session = sessions.n), 0)
               FROM sessions WHERE n IN {LISTED}"""
    stone.sessions.update({stable_id(id): end for id, end in db.execute(ends, (among,))})
    add_origins(db, stone, column(db, f"SELECT n FROM origins WHERE session IN {LISTED}", among))
    stone.titles.update(column(db, f"SELECT anchor FROM anchors WHERE session IN {LISTED}", among))
    # A result whose call was never read names no session, so its time must tell.
    rows = db.execute(
        f"""SELECT call_id, task FROM early_results WHERE EXISTS (SELECT 1 FROM origins
            WHERE session IN {LISTED} AND at BETWEEN first_at AND last_at)""",
        (among,),
    )
    stone.results.update(stable_id(call_id or task) for call_id, task in rows)


def add_project(db: sqlite3.Connection, stone: Tombstone, project: int, until: int) -> None:
    """Its sessions whole, and of other sessions what they did in it."""
    own = """SELECT n FROM sessions WHERE opened_at <= ?2 AND (project = ?1 OR (project IS NULL
             AND n IN (SELECT session FROM origins WHERE project = ?1)))"""
    add_sessions(db, stone, column(db, own, project, until))
    stays = """SELECT id, cwd FROM origins JOIN sessions ON sessions.n = session
               WHERE origins.project = ?"""
    stone.touched.update(stable_id(*row) for row in db.execute(stays, (project,)))
    for table in LEDGER:
        visits = f"""SELECT id FROM {table} JOIN origins ON origins.n = origin
                     WHERE project = ? AND at <= ?"""
        stone.gone.update(column(db, visits, project, until))


def add_titles(db: sqlite3.Connection, stone: Tombstone, sessions: list[int]) -> None:
    among = listed(sessions)
    named = f"SELECT anchor FROM titles JOIN anchors USING (anchor) WHERE session IN {LISTED}"
    stone.titles.update(column(db, named, among))
    ids = column(db, f"SELECT id FROM sessions WHERE n IN {LISTED}", among)
    stone.titles.update(map(anchor_of, ids))
