"""Nodes as people and programs see them."""

import json
import sqlite3
from collections.abc import Iterable

from cms import clock
from cms.memory.graph.nodes import DOCUMENT, INSTINCT, ITEMS, MEMORY, SESSION, Node
from cms.memory.graph.terrain import Terrain
from cms.service import verdicts
from cms.service.scope import Json
from cms.service.sessions import TITLE_OR_ENDING
from cms.text.strings import one_line

TEXT_CHARS = 300
TABLES = {MEMORY: "memories", INSTINCT: "instincts", SESSION: "sessions", DOCUMENT: "documents"}
_COLUMNS = {
    MEMORY: """text, kind, iif(status IN ('active', 'candidate') AND expires_at BETWEEN 1 AND :now,
               'retired', status) AS status, at, salience, nullif(branch, '') AS branch,
               nullif(role, '') AS role""",
    INSTINCT: "text, domain AS kind, status, at, confidence",
    SESSION: f"{TITLE_OR_ENDING} AS text, ended_at AS at",
    DOCUMENT: "title AS text, path, at",
}


def described(db: sqlite3.Connection, nodes: Iterable[Node]) -> dict[Node, Json]:
    """In their order. An item that no longer exists is left out."""
    nodes, rows = list(nodes), {}
    for type in {node.type for node in nodes}.intersection(ITEMS):
        ids = json.dumps([node.name for node in nodes if node.type == type])
        query = f"""SELECT id, {_COLUMNS[type]} FROM {TABLES[type]}
                    WHERE id IN (SELECT value FROM json_each(:ids))"""
        for row in map(dict, db.execute(query, {"ids": ids, "now": clock.now()})):
            at = row.pop("at")
            rows[Node(type, row["id"])] = row | {"time": clock.iso(at) if at else None}
    return {
        node: {"id": node.id, "type": node.type, "text": node.name, "path": node.file or None}
        | rows.get(node, {})
        for node in nodes
        if node in rows or node.type not in ITEMS
    }


def finished(terrain: Terrain, shown: list[Json]) -> list[Json]:
    """With what the working tree says of each. That takes time, so it comes after any cut."""
    beliefs = [each for each in shown if each["type"] in (MEMORY, INSTINCT)]
    verdicts.checked(terrain.db, beliefs, terrain.tree.root if terrain.tree else None)
    for each in beliefs:
        del each["claims"]
    for each in shown:
        if each["type"] not in ITEMS and each["path"] and terrain.tree:
            each["exists"] = terrain.tree.exists(each["path"])
            if each["type"] == "symbol":
                symbol = Node(each["type"], each["text"], each["path"])
                fact = dict(terrain.definitions(symbol.name)).get(symbol)
                each |= {"exists": fact is not None, "line": fact and fact.line}
    return shortened(shown)


def shortened(shown: list[Json]) -> list[Json]:
    for each in shown:
        each["text"] = one_line(each["text"], TEXT_CHARS)
    return shown


def project_of(db: sqlite3.Connection, item: Node) -> int:
    row = db.execute(f"SELECT project FROM {TABLES[item.type]} WHERE id = ?", (item.name,))
    return int((row.fetchone() or [0])[0] or 0)
