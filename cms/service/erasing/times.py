"""The times up to which tombstones hold, which must be right even if the clock is not."""

import sqlite3

from cms.memory import records
from cms.memory.forgotten import stated_at, texts_of
from cms.store.identity import project_with_id
from cms.store.tombstones import Tombstone, Tombstones
from cms.text.traces import Finder

_OF_A_PROJECT = """SELECT created_at AS at FROM memories WHERE project = ?1
                   UNION ALL SELECT at FROM documents WHERE project = ?1
                   UNION ALL SELECT at FROM learned_paths WHERE project = ?1"""


def end_of_project(db: sqlite3.Connection, project: int, now: int) -> int:
    """Not before the last that it has, which a clock that is behind would spare.

    Its sessions do not count: each is forgotten by its id, and a transcript may bear any date.
    """
    (last,) = db.execute(f"SELECT max(at) FROM ({_OF_A_PROJECT})", (project,)).fetchone()
    return max(now, int(last or 0))


def end_of_statements(db: sqlite3.Connection, now: int) -> int:
    return max(now, int(db.execute("SELECT max(at) FROM memories").fetchone()[0] or 0))


def corrections(db: sqlite3.Connection, stones: Tombstones, since: int, now: int) -> Tombstone:
    """Earlier times for those after `since`. The database has carried out every tombstone.

    So what it holds came after them, and if that bears an earlier time, the clock has gone back.
    """
    found = Tombstone()
    for id, until in stones.all.projects.items():
        if until > since and (project := project_with_id(db, id)):
            # An old transcript may turn up at any time, so a session proves less.
            sessions = "UNION ALL SELECT opened_at FROM sessions WHERE project = ?1" * (until > now)
            query = f"SELECT min(at) FROM ({_OF_A_PROJECT} {sessions}) WHERE at > 1"
            if (first := db.execute(query, (project,)).fetchone()[0]) and first <= until:
                found.projects[id] = first - 1
    texts = {trace: until for trace, until in stones.all.texts.items() if until > since}
    memories = list(records.select(db, "true")) if texts else []
    for trace, until in texts.items():
        holds = Finder(stones.salt, [trace])
        times = [stated_at(each) for each in memories if holds(*texts_of(each))]
        if 0 < (first := min(times, default=0)) <= until:
            found.texts[trace] = first - 1
    return found
