"""Keep evidence and instincts in step with the ledger, touching only what new rows bear on."""

import sqlite3
from dataclasses import fields
from typing import NamedTuple

from cms.beliefs import lifecycle
from cms.patterns.recipes import Evidence, session_evidence
from cms.patterns.wording import quoted, verb

# Raise it when mining or the hook's lookups change: the next sync then mines the whole ledger.
VERSION = 1
# The purposes that make an instinct.
RECIPE_DOMAINS = {
    "test": "testing",
    "lint": "code_style",
    "build": "best_practice",
    "run": "best_practice",
    "deploy": "deployment",
}
_COLUMNS = [field.name for field in fields(Evidence)]


class Pattern(NamedTuple):
    id: str
    passed: list[Evidence]  # newest first; empty once nothing backs it, or it has gone stale
    active: bool


def mine(db: sqlite3.Connection, sessions: list[int]) -> list[Pattern]:
    """Mine these sessions anew, and return every pattern whose evidence changed."""
    touched: set[str] = set()
    for session in sessions:
        old = {tuple(vars(each).values()) for each in _evidence(db, "session", session)}
        new = {tuple(vars(each).values()) for each in session_evidence(db, session)}
        db.executemany(
            "DELETE FROM pattern_evidence WHERE pattern = ? AND session = ?",
            [row[:2] for row in old - new],
        )
        places = ", ".join("?" * len(_COLUMNS))
        db.executemany(
            f"INSERT INTO pattern_evidence ({', '.join(_COLUMNS)}) VALUES ({places})", new - old
        )
        touched.update(row[0] for row in old ^ new)
    return [_judge(db, pattern) for pattern in sorted(touched)]


def forget_mining(db: sqlite3.Connection) -> None:
    for table in ("cues", "hints", "instincts", "pattern_evidence"):
        db.execute(f"DELETE FROM {table}")


def _evidence(db: sqlite3.Connection, column: str, value: object) -> list[Evidence]:
    query = f"SELECT {', '.join(_COLUMNS)} FROM pattern_evidence WHERE {column} = ?"
    return [Evidence(*row) for row in db.execute(f"{query} ORDER BY at DESC, run", (value,))]


def _judge(db: sqlite3.Connection, pattern: str) -> Pattern:
    evidence = _evidence(db, "pattern", pattern)
    passed = [each for each in evidence if each.passes]
    status = lifecycle.status(len(passed), evidence.index(passed[0]) if passed else 0)
    offered = [] if status == "stale" else passed
    if not passed or passed[0].purpose not in RECIPE_DOMAINS:
        db.execute("DELETE FROM instincts WHERE id = ?", (pattern,))
        return Pattern(pattern, offered, False)
    latest = passed[0]
    domain = RECIPE_DOMAINS[latest.purpose]
    text = f"{verb(latest.purpose, latest.command)} with {quoted(latest.command, latest.folder)}"
    confidence = lifecycle.confidence(len(passed), len(evidence) - len(passed))
    db.execute(
        """INSERT INTO instincts (id, project, domain, text, status, confidence, sessions, at)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
           SET (status, confidence, sessions, at)
             = (excluded.status, excluded.confidence, excluded.sessions, excluded.at)""",
        (pattern, latest.project, domain, text, status, confidence, len(passed), latest.at),
    )
    return Pattern(pattern, offered, status == "active")
