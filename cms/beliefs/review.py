"""A person's word on an instinct. It outlasts every sync, and every merge."""

import sqlite3


def decide(db: sqlite3.Connection, id: str, verdict: str, now: int) -> None:
    """It is noted under the aliases too, in case a later miner parts them again."""
    aliases = db.execute("SELECT alias FROM instinct_aliases WHERE instinct = ?", (id,)).fetchall()
    db.executemany(
        "REPLACE INTO decisions VALUES (?, ?, ?)",
        [(each, verdict, now) for (each,) in [(id,), *aliases]],
    )
    reconsider(db, [id])


def reconsider(db: sqlite3.Connection, ids: list[str]) -> None:
    """Have these instincts weighed again."""
    db.executemany(
        """INSERT OR IGNORE INTO unconcluded SELECT family FROM instincts WHERE id = ?1
           UNION SELECT family FROM hints WHERE key = ?1""",
        [(id,) for id in ids],
    )
