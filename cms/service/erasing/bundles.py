"""Take forgotten records out of a bundle that was exported from here."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from cms.memory import bundle, portable
from cms.memory.forgotten import Forgotten, source_of
from cms.store.atomic import replace_file
from cms.store.tombstones import Tombstones
from cms.text.strings import MARK, decoded


def scrub(db: sqlite3.Connection, path: str, stones: Tombstones, ids: set[str]) -> bool:
    """`ids` are those that have just been erased. One that is no bundle any more raises."""
    data = Path(path).read_bytes()
    sound, value = bundle.read(data), json.loads(decoded(data))
    forgotten, before = Forgotten(db, stones), json.dumps(value)
    numbers = dict(map(tuple, db.execute("SELECT id, n FROM projects")))
    projects = {each.id for each in sound.projects if stones.holds(each.path, *each.remotes)}
    for name in ("memories", "instincts"):
        kept = []
        for record, shape in zip(value.get(name, []), getattr(sound, name), strict=True):
            memory = portable.from_shape(shape, numbers.get(shape.project, 0))
            until = stones.all.projects.get(shape.project, 0)
            is_lost = forgotten.is_gone(memory) or forgotten.needs_blanking(memory)
            is_lost = is_lost or 0 < until >= memory.created_at or shape.project in projects
            if not is_lost and source_of(memory) not in ids:
                past = forgotten.forgotten_past(memory)
                for entry, change in zip(record.get("history", []), memory.history, strict=True):
                    entry |= {"was": None} if change in past else {}
                kept.append(record)
        _keep(value, name, kept)
    rules = [
        rule | {"reason": MARK} if stones.holds(rule["reason"]) else rule
        for rule in value.get("rules", [])
        if rule["project"] not in projects and not stones.holds(rule["path"])
    ]
    _keep(value, "rules", rules)
    used = {each.get("project") for name in bundle.LISTS for each in value.get(name, [])}
    projects |= stones.all.projects.keys() - used
    _keep(value, "projects", [p for p in value.get("projects", []) if p["id"] not in projects])
    if json.dumps(value) == before:
        return False
    content = json.dumps(value, ensure_ascii=False, indent=2).encode(errors="replace") + b"\n"
    bundle.read(content)
    replace_file(path, content)
    return True


def _keep(value: dict[str, Any], name: str, records: list[dict[str, Any]]) -> None:
    if name in value:
        value[name] = records
