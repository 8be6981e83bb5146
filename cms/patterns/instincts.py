"""Write one family's instincts, with their evidence and aliases."""

import sqlite3

from cms.patterns.weighing import Weighed
from cms.store.database import insert_rows
from cms.text.strings import MARK

_COLUMNS = """id family project kind domain status text reason confidence sessions at decision
              superseded_by anchor claims""".split()
_UPSERT = f"""INSERT INTO instincts ({", ".join(_COLUMNS)}) VALUES ({",".join("?" * len(_COLUMNS))})
    ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[1:])}"""


def store_instincts(db: sqlite3.Connection, family: int, weighed: list[Weighed]) -> None:
    listed = {each.id: each for each in weighed if each.belief.listed}
    taken_in = {alias for each in weighed for alias in each.aliases}
    mined = (
        "SELECT id FROM instincts WHERE family = ? AND text != ?"  # a redacted one stays as it is
    )
    for (id,) in db.execute(mined, (family, MARK)).fetchall():
        if id in listed:
            db.execute("DELETE FROM pattern_evidence WHERE pattern = ?", (id,))
            db.execute("DELETE FROM instinct_aliases WHERE instinct = ?", (id,))
        elif id in taken_in or not _is_vouched_for(db, id):
            db.execute("DELETE FROM instincts WHERE id = ?", (id,))
    for id, each in listed.items():
        belief = each.belief
        named = (id, family, each.project, belief.kind, belief.domain, each.status, belief.text)
        proof = (each.reason, each.confidence, len(each.favouring), each.held_at)
        links = (each.decision, each.superseded_by, each.anchor, each.claims)
        db.execute(_UPSERT, (*named, *proof, *links))
    votes = [(id, *vote) for id, each in listed.items() for vote in each.votes]
    aliases = [(alias, id) for id, each in listed.items() for alias in each.aliases]
    insert_rows(db, "REPLACE INTO pattern_evidence VALUES {}", votes)
    insert_rows(db, "REPLACE INTO instinct_aliases VALUES {}", aliases)


def _is_vouched_for(db: sqlite3.Connection, id: str) -> bool:
    """What a person confirmed stays when its miner lets go of it, while its sessions are here."""
    query = """SELECT 1 FROM decisions JOIN instincts ON id = instinct
               WHERE id = ? AND verdict = 'confirmed'
               AND EXISTS (SELECT 1 FROM sightings WHERE family = instincts.family)"""
    return db.execute(query, (id,)).fetchone() is not None
