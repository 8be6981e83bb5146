"""Merge the ledger of the database that is attached as `theirs`. The caller holds a transaction.

Rows go by their ids, so one that both have stays one. Projects are left to the next sync, which
gives every new origin its own.
"""

import sqlite3
from collections.abc import Callable

from cms.store.database import meta
from cms.sync.events import Call, Events, Result
from cms.sync.ledger import Ledger, rejudge, touch_sessions
from cms.text import outcomes

_COLUMNS = {"observations": ("id", "at", "kind", "text"), "calls": ("id", *Call._fields[2:])}
_ENDING = Call._fields[Call._fields.index("status") :]


def merge_ledger(db: sqlite3.Connection, folder_here: Callable[[sqlite3.Row], str | None]) -> None:
    """`folder_here` gives the folder of one of their origins, or None to leave that out."""
    db.execute("CREATE TEMP TABLE mapped (their INTEGER PRIMARY KEY, our INTEGER NOT NULL)")
    ahead = _map_origins(db, folder_here)
    changed = _copy_rows(db) | _complete_calls(db) | _copy_titles(db, ahead)
    holders = "SELECT DISTINCT session FROM origins WHERE n IN (SELECT value FROM json_each(?))"
    touch_sessions(db, {*ahead, *(n for (n,) in db.execute(holders, (str(list(changed)),)))})
    _pair_results(db)
    db.execute("DROP TABLE temp.mapped")
    version = db.execute("SELECT value FROM theirs.meta WHERE key = 'outcomes_version'").fetchone()
    is_alike = version and version[0] == outcomes.VERSION == meta(db, "outcomes_version")
    if changed and not is_alike:
        rejudge(db)


def _map_origins(
    db: sqlite3.Connection, folder_here: Callable[[sqlite3.Row], str | None]
) -> set[int]:
    """The result is the sessions that are new here, or went on further there."""
    ends = dict(map(tuple, db.execute("SELECT session, max(last_at) FROM main.origins GROUP BY 1")))
    ahead = set()
    found = "SELECT n FROM main.origins WHERE (session, agent, cwd, branch) = (?, ?, ?, ?)"
    for origin in db.execute(
        """SELECT origins.*, id, client, entrypoint, opened_at
           FROM theirs.origins JOIN theirs.sessions ON sessions.n = session ORDER BY origins.n"""
    ).fetchall():
        if (folder := folder_here(origin)) is None:
            continue
        session = _session(db, origin)
        places = [(session, origin["agent"], f, origin["branch"]) for f in (origin["cwd"], folder)]
        times = (origin["first_at"], origin["last_at"])
        if (
            row := db.execute(found, places[0]).fetchone()
            or db.execute(found, places[1]).fetchone()
        ):
            db.execute(
                """UPDATE main.origins SET first_at = min(first_at, ?1), last_at = max(last_at, ?2)
                   WHERE n = ?3 AND (first_at > ?1 OR last_at < ?2)""",
                (*times, row["n"]),
            )
        else:
            row = db.execute(
                """INSERT INTO main.origins (session, agent, cwd, branch, first_at, last_at)
                   VALUES (?, ?, ?, ?, ?, ?) RETURNING n""",
                (*places[1], *times),
            ).fetchone()
        db.execute("INSERT INTO mapped VALUES (?, ?)", (origin["n"], row["n"]))
        if origin["last_at"] > ends.get(session, -1):
            ahead.add(session)
    return ahead


def _session(db: sqlite3.Connection, theirs: sqlite3.Row) -> int:
    db.execute(
        """INSERT INTO main.sessions (id, client, entrypoint, opened_at, revision)
           VALUES (?, ?, ?, ?, 0) ON CONFLICT DO UPDATE
           SET entrypoint = max(entrypoint, excluded.entrypoint),
               opened_at = min(opened_at, excluded.opened_at)
           WHERE excluded.entrypoint > entrypoint OR excluded.opened_at < opened_at""",
        [theirs[name] for name in ("id", "client", "entrypoint", "opened_at")],
    )
    return int(
        db.execute("SELECT n FROM main.sessions WHERE id = ?", (theirs["id"],)).fetchone()[0]
    )


def _copy_rows(db: sqlite3.Connection) -> set[int]:
    """The result is the origins that gained a row, or a copy of one."""
    db.execute("""INSERT OR IGNORE INTO main.commands SELECT key, text FROM theirs.commands
                  WHERE key IN (SELECT command FROM theirs.calls JOIN mapped ON their = origin
                                WHERE id NOT IN (SELECT id FROM main.calls))""")
    changed = []
    for table, names in _COLUMNS.items():
        columns = ", ".join(names)
        changed += db.execute(
            f"""INSERT INTO main.{table} (origin, {columns})
                SELECT our, {columns} FROM theirs.{table} JOIN mapped ON their = origin
                WHERE id NOT IN (SELECT id FROM main.{table}) ORDER BY n RETURNING origin"""
        ).fetchall()
        # A fork and its original may have been on two machines.
        changed += db.execute(
            f"""WITH held AS (SELECT id, origin FROM theirs.{table}
                              UNION ALL SELECT id, origin FROM theirs.copies),
                     pairs AS (SELECT id, our, ours.origin FROM held
                               JOIN mapped ON their = held.origin JOIN main.{table} ours USING (id)
                               WHERE our != ours.origin)
                INSERT OR IGNORE INTO main.copies
                SELECT id, our FROM pairs UNION SELECT id, origin FROM pairs RETURNING origin"""
        ).fetchall()
    return {origin for (origin,) in changed}


def _complete_calls(db: sqlite3.Connection) -> set[int]:
    """Those whose end only the other machine has read."""
    rows = db.execute(
        f"""UPDATE main.calls AS ours SET {", ".join(f"{name} = t.{name}" for name in _ENDING)}
            FROM theirs.calls t WHERE t.id = ours.id AND ours.status IN ('pending', 'background')
            AND t.status NOT IN ('pending', ours.status) RETURNING origin"""
    )
    return {origin for (origin,) in rows}


def _copy_titles(db: sqlite3.Connection, ahead: set[int]) -> set[int]:
    """Of two titles, that of the machine on which the session went on further stands."""
    db.execute(
        """INSERT OR IGNORE INTO main.anchors SELECT anchor, ours.n, second FROM theirs.anchors
           JOIN theirs.sessions t ON t.n = session JOIN main.sessions ours USING (id)"""
    )
    named = """SELECT anchor, rank, text FROM theirs.titles
               WHERE anchor IN (SELECT anchor FROM main.anchors WHERE {})"""
    among = "session IN (SELECT value FROM json_each(?))"
    db.execute(f"REPLACE INTO main.titles {named.format(among)}", (str(list(ahead)),))
    added = db.execute(f"INSERT OR IGNORE INTO main.titles {named.format('true')} RETURNING anchor")
    titled = """SELECT n FROM main.origins JOIN main.anchors USING (session)
                WHERE anchor IN (SELECT value FROM json_each(?))"""
    return {n for (n,) in db.execute(titled, (str([anchor for (anchor,) in added]),))}


def _pair_results(db: sqlite3.Connection) -> None:
    """A call may be on one machine, and its result on the other."""
    waiting = db.execute(
        """SELECT * FROM (SELECT * FROM main.early_results UNION SELECT * FROM theirs.early_results)
           WHERE call_id IN (SELECT call_id FROM main.calls WHERE status = 'pending')
           OR call_id = '' AND task IN (SELECT task FROM main.calls WHERE status = 'background')"""
    )
    Ledger(db).write(Events(results=list(map(Result._make, waiting))))
