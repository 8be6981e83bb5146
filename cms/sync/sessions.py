"""Derive what is known of a session as a whole from its rows."""

import sqlite3
from collections import Counter

from cms.store.checkouts import is_outside, project_path
from cms.store.database import meta, set_meta
from cms.store.packing import unpacked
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
    _apply_titles(db, changed_sessions(db, "titles"))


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
                        sessions.id, agent, cwd = '', cwd, origins.branch""",
            (id,),
        ).fetchall()
        for table in ("observations", "calls"):
            move = f"UPDATE {table} SET origin = :origin WHERE id = :id AND origin != :origin"
            if db.execute(move, {"origin": holders[0]["origin"], "id": id}).rowcount:
                affected.update(holder["session"] for holder in holders)
    touch_sessions(db, affected)


def _summarise(db: sqlite3.Connection, session: int) -> None:
    def first(query: str, order: str, count: int = 1) -> list[sqlite3.Row]:
        """Of the main conversation's rows, or of its subagents' if those are all there is."""
        ordered = f"{query} ORDER BY agent != '', {order} LIMIT {count}"
        return db.execute(ordered, (session,)).fetchall()

    spans = db.execute(
        """SELECT agent, branch, project, min(at) AS start, max(at) AS end FROM (
               SELECT origin, at FROM origins JOIN calls ON origin = origins.n WHERE session = :n
               UNION ALL
               SELECT origin, at FROM origins JOIN observations ON origin = origins.n
               WHERE session = :n
           ) JOIN origins ON n = origin GROUP BY origin""",
        {"n": session},
    ).fetchall()
    placed = [span for span in spans if span["project"]]
    main = [span for span in placed if not span["agent"]] or placed
    said = """SELECT text FROM origins JOIN observations ON origin = origins.n
              WHERE session = ? AND kind IN"""
    prompts = [unpacked(row["text"]) for row in first(f"{said} ('prompt', 'plan')", "at", 3)]
    telling = [prompt for prompt in prompts if len(prompt.split()) >= TELLING_WORDS] or prompts
    asked = telling[0].removeprefix("Implement the following plan:") if telling else ""
    replies = first(f"{said} ('reply', 'recap')", "at DESC")
    db.execute(
        """UPDATE sessions SET (project, branch, started_at, ended_at, asked, changed, ending)
           = (?, ?, ?, ?, ?, ?, ?) WHERE n = ?""",
        (
            min(main, key=lambda span: span["start"])["project"] if main else None,
            max(main, key=lambda span: span["end"])["branch"] if main else "",
            min((span["start"] for span in spans), default=None),
            max((span["end"] for span in spans), default=None),
            _prose(asked, ASKED_CAP),
            "\n".join(_changed_files(db, session)),
            _prose(unpacked(replies[0]["text"]), ENDING_CAP) if replies else "",
            session,
        ),
    )


def _changed_files(db: sqlite3.Connection, session: int) -> list[str]:
    edits: Counter[str] = Counter()
    for target, cwd, root, count in db.execute(
        """SELECT target, cwd, root, count(*) FROM origins JOIN calls ON origin = origins.n
           WHERE session = ? AND action = 'edit' AND outcome = 'passed' AND target != ''
           GROUP BY origin, target ORDER BY min(at), target""",
        (session,),
    ):
        edits[project_path(target, cwd, root)] += count
    # Plans and scratch files outside the project are not what the session changed.
    return [path for path, _ in edits.most_common() if not is_outside(path)][:MAX_CHANGED_FILES]


def _prose(markdown: str, cap: int) -> str:
    lines = (line.strip().lstrip("#").replace("**", "") for line in markdown[: cap * 8].split("\n"))
    return one_line(" ".join(line for line in lines if line.strip(" -=━─═`")), cap)


def _apply_titles(db: sqlite3.Connection, sessions: list[int]) -> None:
    """A change in `titles` sets this stage back to the start, as it may name any session."""
    if not sessions:
        return
    rows = db.execute(
        """SELECT session, text FROM titles CROSS JOIN anchors USING (anchor)
           ORDER BY rank, second, text"""
    )
    best = dict(map(tuple, rows))
    db.executemany(
        """UPDATE sessions SET title = :title
           WHERE n = :n AND title != :title AND ended_at IS NOT NULL""",
        [{"n": session, "title": title} for session in sessions if (title := best.get(session))],
    )
