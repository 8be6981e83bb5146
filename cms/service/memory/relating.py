"""What a memory or an instinct replaces, contradicts and rests on."""

import re
import sqlite3

from cms.context.kin import kin_of
from cms.errors import CmsError
from cms.memory import records
from cms.memory.records import LIVE, Memory
from cms.service import reading
from cms.service.ids import resolve
from cms.service.scope import Json
from cms.service.sessions import TITLE
from cms.text.strings import one_line

MAX_RELATED = 20  # in each way
QUOTED_CHARS = 400
_ID = re.compile(r"\[?[0-9a-f][0-9a-f-]{7,39}\]?")
_IN_A_SESSION = f"""SELECT {{table}}.id, sessions.id AS session, {TITLE} AS text
    FROM {{table}} JOIN origins ON origins.n = origin JOIN sessions ON sessions.n = origins.session
    WHERE {{table}}.n = ?"""
# For each table, the type of its rows and how to name one.
_NAMED = {
    "memories": ("memory", "SELECT id, text, status FROM memories WHERE n = ?"),
    "instincts": ("instinct", "SELECT id, text, status FROM instincts WHERE n = ?"),
    "sessions": (
        "session",
        f"SELECT id, {TITLE} AS text FROM sessions WHERE n = ?",
    ),
    "calls": ("call", _IN_A_SESSION.format(table="calls")),
    "observations": ("observation", _IN_A_SESSION.format(table="observations")),
    "documents": ("document", "SELECT id, title AS text FROM documents WHERE n = ?"),
    "chunks": ("document", "SELECT id, text FROM chunks WHERE n = ?"),
}


def related(id: str) -> Json:
    """`related` gives each with its `relation`. `evidence` is a memory's, with its ids looked up.

    Any other record has neither.
    """
    with reading.opened() as db:
        table, n = resolve(db, id)
        if table not in ("memories", "instincts"):
            return {"related": [], "evidence": []}
        id, heir = db.execute(f"SELECT id, superseded_by FROM {table} WHERE n = ?", (n,)).fetchone()
        ties = [("replaced_by", heir)]
        ties += [("replaces", each) for each in _ids(db, table, "superseded_by = ?", id)]
        ties += [("cited_by", each) for each in _ids(db, "memories", "instr(evidence, ?)", id)]
        rivals = _ids(db, "memories", "replaces = ? AND status = 'candidate'", id)
        ties += [("challenged_by", each) for each in rivals]
        memory = records.load(db, id)
        ties += _ties_of(db, memory) if memory else []
        first = {other: relation for relation, other in reversed(ties) if other}
        return {
            "related": [
                {"relation": relation} | found
                for relation, other in dict.fromkeys(ties)
                if first.get(other) == relation and (found := _named(db, other))
            ],
            "evidence": [_cited(db, each) for each in (memory.evidence if memory else ())],
        }


def _ids(db: sqlite3.Connection, table: str, condition: str, id: str) -> list[str]:
    query = f"SELECT id FROM {table} WHERE {condition} ORDER BY at DESC LIMIT {MAX_RELATED}"
    return [row["id"] for row in db.execute(query, (id,))]


def _ties_of(db: sqlite3.Connection, memory: Memory) -> list[tuple[str, str]]:
    ties = [("belongs_to", memory.parent)]
    if memory.status == "candidate":
        ties.append(("would_replace", memory.replaces))
    if memory.status in LIVE and memory.is_plain:
        ties += [(relation, id) for relation, _, id, _ in kin_of(db, memory)]
    return ties


def _cited(db: sqlite3.Connection, evidence: str) -> Json:
    """It may also be a path, an address or words."""
    found = _named(db, evidence) if _ID.fullmatch(evidence) else None
    return found or {"type": None, "id": None, "text": evidence}


def _named(db: sqlite3.Connection, id: str) -> Json | None:
    """None for one that has been forgotten."""
    try:
        table, n = resolve(db, id)
    except CmsError:
        return None
    type, query = _NAMED[table]
    row = dict(db.execute(query, (n,)).fetchone())
    return {"type": type} | row | {"text": one_line(row["text"], QUOTED_CHARS)}
