"""All that is known of one file, also of one that has been moved or deleted."""

import json
import os
import sqlite3

from cms import paths
from cms.beliefs.lifecycle import USERS_WORDS
from cms.code.dependents import dependents
from cms.code.facts import DECLARED, DEFINITION, RUNNABLE
from cms.code.guard.leases import open_leases
from cms.code.guard.rules import Rules
from cms.code.history.events import Chronicle
from cms.code.index.tree import Tree
from cms.code.parsing.languages import language_of
from cms.errors import CmsError
from cms.memory import records
from cms.memory.anchors import folders_above
from cms.service import reading, verdicts
from cms.service.code import trees
from cms.service.code.file_history import events_of, sessions_of
from cms.service.code.standpoint import Standpoint
from cms.service.memory import views
from cms.service.scope import Json, select_project
from cms.store.checkouts import branch_at, project_path, spelling
from cms.store.identity import is_on_disk, project_folder
from cms.text.strings import valid_unicode


def file(typed: str, *, project: str | None = None, limit: int = 10) -> Json:
    """`limit` is for its history and its sessions."""
    if found := _off_this_machine(typed, project, limit):
        return found
    root, path = Standpoint(project).find(typed)
    with trees.opened(root) as (db, number, tree):
        path = path if tree.exists(path) else tree.successor(path) or path
        found = _remembered(db, number, root, path, limit) | present(tree, path)
    if not any(
        found[part]
        for part in ("exists", "history", "sessions", "notes", "attachments", "rules", "leases")
    ):
        raise CmsError(f"There is no {path} in {root}, and nothing shows that there ever was.")
    return found


def _off_this_machine(typed: str, project: str | None, limit: int) -> Json | None:
    if project is None or os.path.exists(paths.absolute(project)):
        return None
    with reading.opened() as db:
        if not (number := select_project(db, project)) or is_on_disk(db, number):
            return None
        root = project_folder(db, number)
        path = project_path(spelling(valid_unicode(typed)), root, root)
        return _remembered(db, number, "", path, limit) | present(None, path)


def _remembered(db: sqlite3.Connection, project: int, root: str, path: str, limit: int) -> Json:
    chronicle = Chronicle(db, project)
    names = [path, *chronicle.names(path)]
    return {
        "id": chronicle.id_of(path),
        "path": path,
        "project": root or project_folder(db, project),
        "former_paths": names[1:],
        **attached(db, project, root, names),
        "history": events_of(chronicle, root, names, limit),
        "sessions": sessions_of(db, project, names, limit),
    }


def present(tree: Tree | None, path: str) -> Json:
    found: Json = {"exists": None, "language": language_of(path) or None, "parser": None}
    found |= {part: [] for part in "definitions imports dependents rules leases warnings".split()}
    if tree is None:
        return found
    rules, survey = Rules(), tree.survey(path)
    found |= {
        "exists": tree.exists(path),
        "parser": survey.parser if tree.exists(path) else None,
        "dependents": dependents(tree, path),
        "rules": [rule.as_json() for rule in rules.on(tree.root, path)],
        "leases": [e.as_json() for e in open_leases(tree.root) if path in (e.path, e.destination)],
        "warnings": exclusion_warnings(rules, tree.root, [path]),
    }
    if not found["warnings"]:
        found["imports"] = tree.imported_by(path)
        found["definitions"] = [
            {"name": f.name, "kind": f.detail or f.kind, "scope": f.scope or None, "line": f.line}
            for f in survey.facts
            if f.kind == RUNNABLE
            or (f.kind == DEFINITION and (f.detail in DECLARED or not f.scope))
        ]
    return found


def exclusion_warnings(rules: Rules, root: str, shown: list[str]) -> list[str]:
    return [
        f"{path} must not be read, so its code is left out. It is under {rule.quoted()}"
        for path in shown
        if (rule := rules.excluding(root, path))
    ]


def attached(db: sqlite3.Connection, project: int, root: str, names: list[str]) -> Json:
    """What is anchored to it or to a folder above, then what makes a claim about it."""
    places = json.dumps([*names, *folders_above(names[0])])
    stated = records.select(
        db,
        """project = ? AND status = 'active' AND branch IN ('', ?) AND (claims != '' OR path != '')
           AND (path IN (SELECT value FROM json_each(?)) OR attached = '' AND path = '')
           ORDER BY path = '', salience DESC, length(path) DESC, at DESC""",
        *(project, branch_at(root), places),
    )
    # Checking is slow, so only those go on that have one of its names somewhere.
    words = {word for name in names for word in name.split("/")}
    near = [each for each in stated if each.path or any(word in each.text for word in words)]
    memories = [each for each in views.shown(db, near, root) if each["status"] != "retired"]
    rows = db.execute(
        """SELECT id, kind, text, status, confidence FROM instincts
           WHERE project = ? AND claims != '' AND status IN ('active', 'candidate')
           ORDER BY status, confidence DESC""",
        (project,),
    )
    instincts = verdicts.checked(db, [dict(row) for row in rows], root or None)
    notes = [
        note | {"type": type}
        for type, found in (("memory", memories), ("instinct", instincts))
        for note in found
        if note.get("path") or any(_is_about(note, claim, names) for claim in note["claims"])
    ]
    return {
        "notes": [note for note in notes if not note.get("attached")],
        "attachments": [note for note in notes if note.get("attached")],
    }


def _is_about(note: Json, claim: Json, names: list[str]) -> bool:
    """What was said of a folder holds inside it."""
    written = (claim["path"] or "").removeprefix("./").rstrip("/")
    places = {written, (claim["place"] or "").partition(":")[0]} - {"", "."}
    said = note["kind"] in USERS_WORDS or "stated_by" in note
    inside = said and names[0].startswith(tuple(f"{place}/" for place in places))
    gone = not claim["place"] and any(name.endswith(f"/{written}") for name in names)
    return inside or gone or not places.isdisjoint(names)


def before_changing(root: str, path: str) -> Json:
    """Its dependents, and for an agent's sake only what the tree does not refute."""
    with trees.opened(root) as (db, project, tree):
        found = attached(db, project, root, [path, *Chronicle(db, project).names(path)])
        holding = {
            name: [each for each in rows if each["status"] != "stale" and not each.get("role")]
            for name, rows in found.items()
        }
        return holding | {"dependents": dependents(tree, path)}
