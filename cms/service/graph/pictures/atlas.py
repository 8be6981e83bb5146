"""All projects' memory from afar: how much each holds of what, and what they share."""

import sqlite3
from collections import Counter, defaultdict
from itertools import combinations

from cms import clock, settings
from cms.memory.graph.nodes import DOCUMENT, INSTINCT, MEMORY, SESSION
from cms.memory.records import EVERYWHERE
from cms.service import reading
from cms.service.graph.pictures.aggregates import STANDING
from cms.service.scope import Json
from cms.store.exclusions import excluded_by

MAX_PROJECTS = 40  # those that hold the most
MAX_SHARES = 40
MAX_PROGRAMS = 8  # that one share names
# Memories and instincts alike, by what they are about. Any other kind is a note.
_SUBJECTS = {
    "decisions": "decision architecture_note",
    "rules": "rule lint preference constraint guidance",
    "commands": "recipe",
    "fixes": "fix resolved_blocker risk",
    "work": "task work_session milestone message",
    "documents": DOCUMENT,
    "sessions": SESSION,
}
_SUBJECT_OF = {kind: subject for subject, kinds in _SUBJECTS.items() for kind in kinds.split()}


def atlas() -> Json:
    """`holds` counts by subject. `own` is the user's own memory, which holds in every project."""
    with reading.opened() as db:
        held, excluded = _held(db), settings.load().exclude
        folders = {n: path for n, path in db.execute("SELECT n, path FROM projects") if held[n]}
        known = [n for n, path in folders.items() if not excluded_by(path, excluded)]
        known.sort(key=lambda n: (-held[n].total(), folders[n]))
        shown = {n: folders[n] for n in known[:MAX_PROJECTS]}
        return {
            "projects": [{"path": path} | _counts(held[n]) for n, path in shown.items()],
            "more": len(known) - len(shown),
            "own": _counts(held[EVERYWHERE]),
            "shares": _shares(db, shown),
        }


def _held(db: sqlite3.Connection) -> dict[int, Counter[str]]:
    found: dict[int, Counter[str]] = defaultdict(Counter)
    for type, rows in STANDING.items():
        kind = "kind" if type in (MEMORY, INSTINCT) else f"'{type}'"
        query = f"SELECT project, {kind}, count(*) FROM {rows} GROUP BY 1, 2"
        for project, name, count in db.execute(query, {"now": clock.now()}):
            found[project][_SUBJECT_OF.get(name, "notes")] += count
    return found


def _counts(held: Counter[str]) -> Json:
    return {"total": held.total(), "holds": dict(held)}


def _shares(db: sqlite3.Connection, shown: dict[int, str]) -> list[Json]:
    """Two projects share a program if each has a command with it that is known to work."""
    users: dict[str, list[str]] = defaultdict(list)
    query = """SELECT DISTINCT program, project FROM hints
               WHERE kind = 'recipe' AND passed AND program != '' ORDER BY 1"""
    for program, project in db.execute(query):
        users[program] += [shown[project]] if project in shown else []
    shared = defaultdict(list)
    for program, folders in users.items():
        for pair in combinations(sorted(folders), 2):
            shared[pair].append(program)
    most = sorted(shared, key=lambda pair: (-len(shared[pair]), pair))[:MAX_SHARES]
    return [{"projects": list(pair), "programs": shared[pair][:MAX_PROGRAMS]} for pair in most]
