"""Load a matched row as the hit that people and programs see."""

import sqlite3

from cms import clock
from cms.search.kinds import Key, Kind, kind_and_ref


class Hit:
    """No dataclass, as loading that module would make `cms search` an eighth slower."""

    def __init__(
        self,
        id: str,
        type: str,
        text: str,
        project: str | None,
        session: str | None,
        at: int,
        branch: str | None = None,
        kind: str | None = None,
        status: str | None = None,
        count: int = 1,
    ) -> None:
        self.id = id
        self.type = type  # command, observation, instinct, memory, document or session
        self.text = text
        self.project = project  # its folder
        self.session = session
        self.at = at
        self.branch = branch
        self.kind = kind  # of an observation or a memory, or an instinct's domain
        self.outcome: str | None = None  # of a run
        self.status = status  # of an instinct or a memory
        self.count = count  # a command's runs, or the sessions that back an instinct
        self.passes: int | None = None  # how many of those runs passed
        self.context = ""  # what else matched: a description, an output, a session's best passage
        self.score = 0.0
        self.likeness: float | None = None  # in meaning, to the query, if that counted
        self.group: tuple[int, int] | None = None  # a run's project and command: one hit for all


class ChunkHit(Hit):
    document: str  # its id
    title: str
    path: str  # from the project's root, or else absolute
    heading: str | None
    page: int | None
    line: int | None
    source: str  # those four in one


class SessionHit(Hit):
    passage: str | None  # the id of the call or observation that matched best


def citation(path: str, heading: str, page: int, line: int) -> str:
    place = f"{path}, page {page}" if page else f"{path}:{line}"
    return f"{place} ({heading})" if heading else place


# What a memory says beside its text, an entry a line.
MEMORY_DETAILS = """coalesce((SELECT group_concat(value, char(10)) FROM json_tree(json_array(
    memories.path, attached, json(tags), json(evidence), json(task), json(log)))
    WHERE type = 'text' AND value != '' AND key != 'state'), '')"""
_LEDGER_TABLES: dict[int, str] = {
    **dict.fromkeys((Kind.COMMAND, Kind.EDIT), "calls"),
    **dict.fromkeys((Kind.PROMPT, Kind.REPLY, Kind.THINKING), "observations"),
}
_PLACE = """JOIN origins ON origins.n = origin JOIN sessions ON sessions.n = origins.session
            LEFT JOIN projects ON projects.n = origins.project"""


def load_passage(db: sqlite3.Connection, key: Key) -> Hit | None:
    kind, ref = kind_and_ref(key)
    if kind in (Kind.COMMAND, Kind.EDIT):
        return _call(db, ref)
    if kind == Kind.TITLE:
        return load_session(db, ref)
    if kind == Kind.MEMORY:
        return _memory(db, ref)
    if kind == Kind.DOCUMENT:
        return _chunk(db, ref)
    return _instinct(db, ref) if kind == Kind.INSTINCT else _observation(db, ref)


def is_older(db: sqlite3.Connection, key: Key, time: int) -> bool:
    """Whether it is a part of the ledger from before then. It costs a fraction of loading it."""
    kind, ref = kind_and_ref(key)
    if not (table := _LEDGER_TABLES.get(kind)):
        return False
    (at,) = db.execute(f"SELECT at FROM {table} WHERE n = ?", (ref,)).fetchone()
    return bool(at < time)


def _call(db: sqlite3.Connection, n: int) -> Hit:
    row = db.execute(
        f"""SELECT calls.id, coalesce(text, target), path, sessions.id, at, origins.branch,
                   outcome, detail, unpacked(output) AS output, origins.project, key
            FROM calls LEFT JOIN commands ON key = command {_PLACE} WHERE calls.n = ?""",
        (n,),
    ).fetchone()
    hit = Hit(row[0], "command", *row[1:6])
    hit.outcome = row["outcome"]
    hit.context = f"{row['detail']}\n{row['output']}".strip()
    hit.group = (row["project"], row["key"])
    return hit


def _observation(db: sqlite3.Connection, n: int) -> Hit:
    row = db.execute(
        f"""SELECT observations.id, unpacked(text), path, sessions.id, at, origins.branch, kind
            FROM observations {_PLACE} WHERE observations.n = ?""",
        (n,),
    ).fetchone()
    return Hit(row[0], "observation", *row[1:])


def _instinct(db: sqlite3.Connection, n: int) -> Hit | None:
    row = db.execute(
        """SELECT instincts.id, text, path, NULL, at, NULL, domain, status, sessions
           FROM instincts LEFT JOIN projects ON projects.n = project WHERE instincts.n = ?""",
        (n,),
    ).fetchone()
    return Hit(row[0], "instinct", *row[1:]) if row else None


def _memory(db: sqlite3.Connection, n: int) -> Hit | None:
    row = db.execute(
        f"""SELECT memories.id, text, projects.path, NULL, at, nullif(branch, ''), kind,
                   iif(expires_at BETWEEN 1 AND :now, 'retired', status), {MEMORY_DETAILS}
            FROM memories LEFT JOIN projects ON projects.n = project WHERE memories.n = :n""",
        {"n": n, "now": clock.now()},
    ).fetchone()
    if row is None:
        return None
    hit = Hit(row[0], "memory", *row[1:-1])
    hit.context = row[-1]
    return hit


def _chunk(db: sqlite3.Connection, n: int) -> Hit | None:
    row = db.execute(
        """SELECT chunks.id, text, projects.path, at, documents.id, title,
                  documents.path, heading, page, line
           FROM chunks JOIN documents ON documents.n = document
           LEFT JOIN projects ON projects.n = project WHERE chunks.n = ?""",
        (n,),
    ).fetchone()
    if row is None:
        return None
    id, text, project, at, document, title, path, heading, page, line = row
    hit = ChunkHit(id, "document", text, project, None, at)
    hit.context = heading or title
    hit.document, hit.title, hit.path = document, title, path
    hit.heading, hit.page, hit.line = heading or None, page or None, line or None
    hit.source = citation(path, heading, page, line)
    return hit


def load_session(db: sqlite3.Connection, n: int) -> SessionHit | None:
    row = db.execute(
        """SELECT sessions.id, iif(title != '', title, iif(asked != '', asked, ending)),
                  path, sessions.id, ended_at, branch
           FROM sessions LEFT JOIN projects ON projects.n = project
           WHERE sessions.n = ? AND ended_at IS NOT NULL""",
        (n,),
    ).fetchone()
    if row is None:
        return None
    hit = SessionHit(row[0], "session", *row[1:])
    hit.passage = None
    return hit
