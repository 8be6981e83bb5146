"""Derive what is known of a session as a whole from its rows."""

import sqlite3
from collections import Counter

from cms.store.checkouts import is_outside, project_path
from cms.store.database import meta, set_meta
from cms.sync.ledger import touch_sessions
from cms.text.strings import one_line

ASKED_CAP = 300
ENDING_CAP = 300
MAX_CHANGED_FILES = 30
# A first prompt shorter than this ("hi", "continue") rarely says what the session was for.
TELLING_WORDS = 4


def changed_sessions(db: sqlite3.Connection, stage: str) -> list[int]:
    """The sessions that changed since a stage last asked. Call it in the stage's transaction."""
    rows = db.execute(
        "SELECT n, revision FROM sessions WHERE revision > ? ORDER BY revision", (meta(db, stage),)
    ).fetchall()
    if rows:
        set_meta(db, stage, rows[-1]["revision"])
    return [row["n"] for row in rows]


def settle_sessions(db: sqlite3.Connection) -> None:
    _give_copies_one_owner(db, changed_sessions(db, "copies"))
    for session in changed_sessions(db, "summaries"):
        _summarise(db, session)
    _apply_titles(db)


def _give_copies_one_owner(db: sqlite3.Connection, sessions: list[int]) -> None:
    """A copied row belongs to the session that opened first, else to the one that ended first."""
    contested = {
        row["id"]
        for session in sessions
        for row in db.execute(
            "SELECT id FROM origins JOIN copies ON origin = n WHERE session = ?", (session,)
        )
    }
    affected: set[int] = set()
    for id in contested:
        holders = db.execute(
            """SELECT origin, session FROM copies
               JOIN origins ON origins.n = origin JOIN sessions ON sessions.n = session
               WHERE copies.id = ?
               ORDER BY opened_at, (SELECT max(last_at) FROM origins WHERE session = sessions.n),
                        sessions.id, agent, cwd, origins.branch""",
            (id,),
        ).fetchall()
        for table in ("observations", "calls"):
            move = f"UPDATE {table} SET origin = :origin WHERE id = :id AND origin != :origin"
            if db.execute(move, {"origin": holders[0]["origin"], "id": id}).rowcount:
                affected.update(holder["session"] for holder in holders)
    touch_sessions(db, affected)


def _summarise(db: sqlite3.Connection, session: int) -> None:
    rows = db.execute(
        """SELECT at, agent, cwd, root, branch, project, action AS kind, target, outcome
           FROM origins JOIN calls ON origin = origins.n WHERE session = :session
           UNION ALL
           SELECT at, agent, cwd, root, branch, project, kind, observations.n, ''
           FROM origins JOIN observations ON origin = origins.n WHERE session = :session
           ORDER BY 1, 2""",
        {"session": session},
    ).fetchall()
    main = [row for row in rows if not row["agent"]] or rows
    edits = Counter(
        project_path(row["target"], row["cwd"], row["root"])
        for row in rows
        if row["kind"] == "edit" and row["outcome"] == "passed" and row["target"]
    )
    # Plans and scratch files outside the project are not what the session changed.
    changed = [path for path, _ in edits.most_common() if not is_outside(path)]

    def text(row: sqlite3.Row) -> str:
        found = db.execute("SELECT unpacked(text) FROM observations WHERE n = ?", (row["target"],))
        return str(found.fetchone()[0])

    prompts = list(map(text, [row for row in main if row["kind"] in ("prompt", "plan")][:3]))
    telling = [prompt for prompt in prompts if len(prompt.split()) >= TELLING_WORDS] or prompts
    asked = telling[0].removeprefix("Implement the following plan:") if telling else ""
    replies = [row for row in main if row["kind"] in ("reply", "recap")]
    db.execute(
        """UPDATE sessions SET (project, branch, started_at, ended_at, asked, changed, ending)
           = (?, ?, ?, ?, ?, ?, ?) WHERE n = ?""",
        (
            main[0]["project"] if rows else None,
            main[-1]["branch"] if rows else "",
            rows[0]["at"] if rows else None,
            rows[-1]["at"] if rows else None,
            _prose(asked, ASKED_CAP),
            "\n".join(changed[:MAX_CHANGED_FILES]),
            _prose(text(replies[-1]), ENDING_CAP) if replies else "",
            session,
        ),
    )


def _prose(markdown: str, cap: int) -> str:
    lines = (line.strip().lstrip("#").replace("**", "") for line in markdown[: cap * 8].split("\n"))
    return one_line(" ".join(line for line in lines if line.strip(" -=━─═`")), cap)


def _apply_titles(db: sqlite3.Connection) -> None:
    rows = db.execute(
        """SELECT session, text FROM titles CROSS JOIN anchors USING (anchor)
           ORDER BY rank, second, text"""
    )
    best = dict(map(tuple, rows))
    db.executemany(
        """UPDATE sessions SET title = :title
           WHERE n = :n AND title != :title AND ended_at IS NOT NULL""",
        [{"n": session, "title": title} for session, title in best.items()],
    )
