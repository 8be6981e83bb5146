"""Keep notes and attachments with their files when those move."""

import sqlite3

from cms import clock
from cms.code.guard.rules import new_place
from cms.memory import records


def follow_moves(
    db: sqlite3.Connection, project: int, root: str, moves: list[tuple[str, str, int]]
) -> None:
    """Each is an old path, its new one and when. It is no edit: every copy follows its own tree."""
    if not moves:
        return
    for memory in records.select(db, "project = ? AND (path != '' OR attached != '')", project):
        before = places = (memory.path, memory.attached)
        for old, new, at in moves:
            if at > memory.created_at - clock.SECOND:  # git counts whole seconds
                path, attached = (
                    (place not in ("", ".") and new_place(root, place, old, new)) or place
                    for place in places
                )
                places = (path, attached)
        if places != before:
            memory.text = places[1] if memory.text == memory.attached else memory.text
            memory.path, memory.attached = places
            records.save(db, memory)
