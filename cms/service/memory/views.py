"""A memory as people and programs see it, with what the working tree says of it now."""

import sqlite3
from collections.abc import Iterable
from dataclasses import asdict

from cms import clock
from cms.memory import anchors, records
from cms.memory.records import LIVE, Memory
from cms.service import verdicts
from cms.service.memory.access import is_out_of_reach
from cms.service.scope import Json
from cms.store.identity import project_folder

_AS_THEY_ARE = "id kind text status reason tags salience confidence evidence stated_by revision"
_NULL_IF_EMPTY = """branch role path line severity author decision source parent replaces
                    superseded_by slot attached"""


def shown(db: sqlite3.Connection, memories: Iterable[Memory], folder: str | None) -> list[Json]:
    """`folder` says which of a project's working trees to check against."""
    now, rows = clock.now(), []
    for memory in memories:
        rows.append(as_json(db, memory, now))
        if memory.line_mark and (root := verdicts.root_for(db, memory.project, folder or None)):
            from cms.code.index.tree import Tree

            is_unread = is_out_of_reach(root, memory.path)
            text = None if is_unread else Tree(root, None, None).text(memory.path)
            rows[-1]["line"] = anchors.line_now(text, memory.line, memory.line_mark)
    return verdicts.checked(db, rows, folder or None)


def in_full(db: sqlite3.Connection, memory: Memory, folder: str | None = None) -> Json:
    children = shown(db, records.parts_of(db, memory.id), folder)
    history = [
        {"time": clock.iso(each.at), "change": each.what, "by": each.by, "was": each.text or None}
        for each in memory.history
    ]
    return shown(db, [memory], folder)[0] | {
        "history": history,
        "attachments": [c for c in children if c["attached"] and c["status"] != "retired"],
        "parts": [child for child in children if not child["attached"]],
    }


def as_json(db: sqlite3.Connection, memory: Memory, now: int) -> Json:
    found = {name: getattr(memory, name) for name in _AS_THEY_ARE.split()}
    found |= {name: getattr(memory, name) or None for name in _NULL_IF_EMPTY.split()}
    if memory.status in LIVE and memory.has_expired(now):
        found |= {"status": "retired", "reason": "it has expired"}
    task = memory.task and asdict(memory.task)
    if task:
        del task["moved_at"], task["returned"]
    return found | {
        "scope": _scope(memory),
        "project": project_folder(db, memory.project) if memory.project else None,
        "task": task,
        "log": memory.log and asdict(memory.log),
        "expires": clock.iso(memory.expires_at) if memory.expires_at else None,
        "created": clock.iso(memory.created_at),
        "time": clock.iso(memory.at),
    }


def _scope(memory: Memory) -> str:
    narrowest = {"role": memory.role, "branch": memory.branch, "project": memory.project}
    return next((name for name, value in narrowest.items() if value), "user")
