"""A person's word on an instinct. It outlasts every sync, merge and restore."""

import sqlite3


def decide(db: sqlite3.Connection, id: str, verdict: str, now: int) -> None:
    """It is noted under each name of the instinct, as merges and projects change its id."""
    names = db.execute(
        """SELECT alias FROM instinct_aliases WHERE instinct = ?1
           UNION SELECT anchor FROM instincts WHERE id = ?1""",
        (id,),
    ).fetchall()
    db.executemany(
        "REPLACE INTO decisions VALUES (?, ?, ?)",
        [(name, verdict, now) for (name,) in [(id,), *names]],
    )
    reconsider(db, [id])


def take_over(db: sqlite3.Connection, decisions: list[tuple[str, str, int]]) -> None:
    """Decisions from another copy of the store. The later of two stands."""
    changed = db.executemany(
        """INSERT INTO decisions VALUES (?, ?, ?) ON CONFLICT DO UPDATE
           SET (verdict, at) = (excluded.verdict, excluded.at) WHERE excluded.at > at""",
        decisions,
    ).rowcount
    if changed > 0:
        db.execute("INSERT OR IGNORE INTO unconcluded SELECT family FROM sightings")


def reconsider(db: sqlite3.Connection, ids: list[str]) -> None:
    """Have these instincts weighed again."""
    db.executemany(
        """INSERT OR IGNORE INTO unconcluded SELECT family FROM instincts WHERE id = ?1
           UNION SELECT family FROM hints WHERE key = ?1""",
        [(id,) for id in ids],
    )
