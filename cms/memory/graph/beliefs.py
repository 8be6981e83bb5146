"""The links that the rows of memories, instincts and documents imply, and the stored mentions."""

import json
import re
from collections.abc import Iterator

from cms.code.claims import claim as claims
from cms.memory import anchors, records
from cms.memory.graph import nodes
from cms.memory.graph.focus import Focus
from cms.memory.graph.items import item_with_id
from cms.memory.graph.keys import word_of
from cms.memory.graph.ledger import holding
from cms.memory.graph.nodes import (
    ANCHOR,
    CHANGES,
    COMMAND,
    DOCUMENT,
    ERROR,
    EVIDENCED_BY,
    FILE,
    FIXES,
    INSTINCT,
    MEMORY,
    MENTIONS,
    SESSION,
    SUPERSEDES,
    SYMBOL,
    Link,
    Node,
)
from cms.memory.graph.terrain import Terrain
from cms.memory.records import Memory
from cms.store.checkouts import is_outside
from cms.text.dead_ends import NO_WAY_ROUND
from cms.text.signatures import signature

_QUOTED = re.compile(r"`` (.+?) ``|`([^`]+)`")
_FAILURE = re.compile(r'` (?:fails|failed|sometimes fails|keeps failing) with "([^"]+)"')
_LINKED = {"memories": MEMORY, "instincts": INSTINCT, "chunks": DOCUMENT}


def _scope(terrain: Terrain, focus: Focus, column: str = "project") -> str:
    """The user's own items belong to every neighbourhood, and to no one project's graph."""
    if focus.is_on_an_item and not terrain.project:
        return "true"
    return f"{column} IN ({terrain.project}{'' if focus.is_whole else ', 0'})"


def of_memories(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    said = "id || path || attached || evidence || log || claims || parent || superseded_by"
    also = "false"
    if focus.is_on_an_item:  # evidence may name it by a part of its id, or by one of its rows
        also = "evidence != '[]' OR source GLOB 'plan:*'"
    elif focus.paths:
        also = "path != ''"
    chosen = f"{_scope(terrain, focus)} AND ({holding(said)} OR {also})"
    rows = terrain.db.execute(f"SELECT id, claims FROM memories WHERE {chosen}", focus.values)
    claimed = dict(map(tuple, rows))
    among = "id IN (SELECT value FROM json_each(?))"
    for memory in records.select(terrain.db, among, json.dumps(list(claimed))):
        yield from _of_memory(terrain, memory)
        yield from _claimed(terrain, Node(MEMORY, memory.id), claimed[memory.id])


def _of_memory(terrain: Terrain, memory: Memory) -> Iterator[Link]:
    node = Node(MEMORY, memory.id)
    if memory.path:
        path = terrain.current(memory.path)
        text = terrain.tree.text(path) if terrain.tree and memory.line else None
        symbol = terrain.symbol_at(path, anchors.line_now(text, memory.line, memory.line_mark))
        yield Link(node, MENTIONS, symbol or Node(FILE, path), ANCHOR)
    if memory.attached and not (records.is_address(memory.attached) or is_outside(memory.attached)):
        yield Link(node, MENTIONS, Node(FILE, terrain.current(memory.attached)), "attachment")
    if memory.superseded_by and (heir := item_with_id(terrain.db, memory.superseded_by)):
        yield Link(heir, SUPERSEDES, node, "replacement")
    if memory.parent and memory.attached:
        yield Link(Node(MEMORY, memory.parent), EVIDENCED_BY, node, "attachment")
    elif memory.parent:
        yield Link(node, EVIDENCED_BY, Node(MEMORY, memory.parent), "work log")
    planned = [memory.source.removeprefix("plan:")] * memory.source.startswith("plan:")
    for each in (*memory.evidence, *planned):
        if item := item_with_id(terrain.db, each.strip("[]")):
            yield Link(node, EVIDENCED_BY, item, "evidence")
        elif memory.project and (path := terrain.file(re.sub(r"(?::\d++){1,8}$", "", each))):
            yield Link(node, EVIDENCED_BY, Node(FILE, path), "evidence")
    for each in memory.log.files if memory.log and memory.project else ():
        if not is_outside(path := terrain.file(each) or each):
            yield Link(node, CHANGES, Node(FILE, path), "work log")


def _claimed(terrain: Terrain, item: Node, packed: str) -> Iterator[Link]:
    for claim in claims.unpack(packed):
        if claim.predicate == claims.RUNNABLE or claim.stance == claims.MALFORMED:
            continue
        is_whole = claim.folder == "." and claim.stance == claims.STATED
        is_whole = is_whole and not is_outside(claim.path)
        plain = claim.path.removeprefix("./")
        path = terrain.current(plain) if is_whole else terrain.file(claim.path, claim.folder)
        if path:
            yield Link(item, MENTIONS, Node(FILE, path), "claim")
        if path and claim.predicate == claims.DEFINED_AT:
            defined = (node for node, _ in terrain.definitions(claim.subject) if node.path == path)
            yield from (Link(item, MENTIONS, node, "claim") for node in defined)


def of_instincts(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    said = "i.id || i.text || i.claims || ifnull(superseded_by, '') || ifnull(files, '')"
    rows = terrain.db.execute(
        f"""SELECT i.id, i.kind, i.text, i.claims, superseded_by, ifnull(files, '') AS files
            FROM instincts AS i LEFT JOIN hints ON key = i.id
            WHERE {_scope(terrain, focus, "i.project")} AND {holding(said)}""",
        focus.values,
    )
    for id, kind, text, packed, heir, files in rows.fetchall():
        node = Node(INSTINCT, id)
        if heir:
            yield Link(Node(INSTINCT, heir), SUPERSEDES, node, "replacement")
        for path in (line.partition(" ")[2] for line in files.splitlines()):
            if not is_outside(path):
                relation = CHANGES if kind == "fix" else MENTIONS
                yield Link(node, relation, Node(FILE, terrain.current(path)), kind)
        yield from _claimed(terrain, node, packed)
        if kind in ("fix", "recipe"):
            yield from _of_commands(node, kind, text)


def _of_commands(node: Node, kind: str, text: str) -> Iterator[Link]:
    """The wordings are those of cms/patterns/fixes.py: only an offered fix has them as columns."""
    quoted = [nodes.command("".join(each)) for each in _QUOTED.findall(text)]
    if kind == "recipe":
        yield from (Link(node, MENTIONS, each, kind) for each in quoted[-1:])
        return
    relation = MENTIONS if text.endswith(NO_WAY_ROUND) else FIXES
    if (failure := _FAILURE.search(text)) and (error := signature(failure[1].removesuffix("…"))):
        yield Link(node, relation, Node(ERROR, error), kind)
    yield from (Link(node, relation, each, kind) for each in quoted[:1])
    if not text.startswith("When "):  # there, the other quotation is of an edit
        yield from (Link(node, MENTIONS, each, "remedy") for each in quoted[1:2])


def of_evidence(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    if not focus.is_on(INSTINCT, SESSION):
        return
    sought = {INSTINCT: "pattern = :id", SESSION: "sessions.id = :id"}
    rows = terrain.db.execute(
        f"""SELECT pattern, sessions.id, signal, passes + failures, pattern_evidence.at
            FROM pattern_evidence JOIN sessions ON sessions.n = session
            JOIN instincts ON instincts.id = pattern
            WHERE {sought.get(focus.type, "instincts.project = :project")}""",
        {"id": focus.name, "project": terrain.project},
    )
    for id, session, signal, times, at in rows:
        how = signal.replace("_", " ")
        yield Link(Node(INSTINCT, id), EVIDENCED_BY, Node(SESSION, session), how, max(times, 1), at)


def of_documents(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    rows = terrain.db.execute(
        f"""SELECT id, path, memory, project FROM documents
            WHERE {_scope(terrain, focus)} AND {holding("id || path || memory")}""",
        focus.values,
    )
    for id, path, memory, project in rows.fetchall():
        if project and not is_outside(path):
            yield Link(
                Node(DOCUMENT, id), EVIDENCED_BY, Node(FILE, terrain.current(path)), "source"
            )
        if memory:
            yield Link(Node(MEMORY, memory), EVIDENCED_BY, Node(DOCUMENT, id), "attachment")


def of_mentions(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    listed = "(SELECT value FROM json_each(:{}))".format
    sought = f"word IN {listed('words')} OR mentions.path IN {listed('paths')} OR item = :id"
    sought += """ OR item IN
        (SELECT id FROM chunks WHERE document = (SELECT n FROM documents WHERE id = :id))"""
    if focus.is_whole or focus.is_folder:
        sought = "true"
    elif focus.type in (COMMAND, ERROR):
        sought = "type = :type"
    words = [word_of(focus.type, focus.name), *(word_of(FILE, path) for path in focus.paths)]
    if terrain.tree and focus.type == FILE:  # its symbols may have been in another file then
        words += {word_of(SYMBOL, fact.name) for fact in terrain.tree.facts(focus.name)}
    rows = terrain.db.execute(
        f"""SELECT item, source, kind, documents.id, type, name, mentions.path, how
            FROM mentions CROSS JOIN link_states USING (item) LEFT JOIN chunks ON chunks.id = item
            LEFT JOIN documents ON documents.n = document
            WHERE ({sought}) AND {_scope(terrain, focus, "+mentions.project")}""",
        {"words": json.dumps(words), "paths": json.dumps(focus.paths)}
        | {"id": focus.name, "type": focus.type},
    )
    for item, source, kind, document, type, name, path, how in rows.fetchall():
        target = Node(type, name)
        if type == FILE:
            target = Node(FILE, (not terrain.tree and terrain.file(name)) or terrain.current(name))
        elif type == SYMBOL:
            target = terrain.symbol_now(Node(type, name, path))
        relation = FIXES if (kind, type) == ("resolved_blocker", ERROR) else MENTIONS
        chunk = item if document else ""
        yield Link(Node(_LINKED[source], document or item), relation, target, how, chunk=chunk)
