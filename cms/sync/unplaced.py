"""Transcripts that do not name their folder. One that cms comes to know later may be theirs."""

import os
import sqlite3

from cms.sync.agent import Agent, Surroundings
from cms.sync.agents import folders_of
from cms.sync.tail import Cursor

_FIELD = "iif(state = x'', NULL, CAST(state AS TEXT) ->> ?)"


def with_known_folders(db: sqlite3.Connection, exclude: list[str]) -> Surroundings:
    rows = db.execute(
        """SELECT cwd FROM origins WHERE cwd != '' UNION SELECT path FROM projects
           UNION SELECT value FROM project_aliases WHERE kind IN ('checkout', 'stated')"""
    )
    return Surroundings(exclude, tuple(folder for (folder,) in rows))


def placeable(db: sqlite3.Connection, agent: Agent, exclude: list[str]) -> list[tuple[Cursor, int]]:
    """Those whose folder can be told by now, each with its size, to be read from the start."""
    found, around = [], None
    for root in folders_of(agent):
        rows = db.execute(
            f"""SELECT {_FIELD} AS sought, path, offset FROM indexed_files
                WHERE path > ? AND path < ? AND sought != ''""",
            ("sought", root + os.sep, root + chr(ord(os.sep) + 1)),
        ).fetchall()
        for sought in {row["sought"] for row in rows}:
            around = around or with_known_folders(db, exclude)
            if agent.find_folder and agent.find_folder(sought, root, around):
                found += [(Cursor(path), size) for each, path, size in rows if each == sought]
    return sorted(each for each in found if os.path.isfile(each[0].path))


def withheld(db: sqlite3.Connection) -> int:
    """How many are left unread because they may be an excluded project's."""
    query = f"SELECT count(*) FROM indexed_files WHERE {_FIELD}"
    return int(db.execute(query, ("withheld",)).fetchone()[0])
