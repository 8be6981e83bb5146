"""What is known of a file or a folder, beside its text."""

from cms.code.guard.places import Site
from cms.code.guard.rules import Rules
from cms.code.history.events import Chronicle
from cms.service.admission.files import ROOT, Screen, inside
from cms.service.code import files
from cms.service.code.file_history import events_of, sessions_of
from cms.service.code_view.folders import files_under
from cms.service.code_view.sources import bar_to
from cms.service.code_view.visits import Visit, visiting
from cms.service.scope import Json
from cms.store.checkouts import is_within

MAX_ROWS = 500  # of each list
_LISTS = "notes attachments rules definitions imports dependents".split()


def inspect(typed: str | None = None, *, project: str | None = None, limit: int = 20) -> Json:
    """As `cms file`, with `limit` for its history and sessions. `totals` has the lists' lengths."""
    path = inside(typed)
    with visiting(project) as visit:
        held, bar = files_under(visit, path), bar_to(visit, path)
        is_gone = bar in ("deleted", "moved", "missing")
        is_folder = path == ROOT or bar == "folder" or bool(held and bar)
        chronicle = Chronicle(visit.db, visit.project)
        names = [path] if is_folder else [path, *chronicle.names(path)]
        # What a file defines and imports is read from it, and so is withheld with its text.
        code = files.present(None if bar else visit.tree, path)
        screen, importers = Screen(visit.root), code["dependents"]
        code["dependents"] = [e for e in importers if not screen.bar_to(e, is_indexed=True)]
        found = {
            "path": path,
            "project": visit.folder,
            "type": "folder" if is_folder else "file",
            "exists": not is_gone and bar != "outside" if visit.tree else None,
            "files": sum(not deleted for deleted in held.values()) if is_folder else None,
            "former_paths": names[1:],
            **{part: code[part] for part in ("language", "definitions", "imports", "dependents")},
            **files.attached(visit.db, visit.project, visit.root, names),
            "rules": _rules(visit, path, is_folder),
            "history": [] if is_folder else events_of(chronicle, visit.root, names, limit),
            "sessions": sessions_of(visit.db, visit.project, names, limit),
        }
    lists: Json = {name: found[name] for name in _LISTS}
    totals = {name: len(rows) for name, rows in lists.items()}
    return found | {name: rows[:MAX_ROWS] for name, rows in lists.items()} | {"totals": totals}


def _rules(visit: Visit, path: str, is_folder: bool) -> list[Json]:
    """Those that cover it, and then those for something in it."""
    if not visit.tree:
        return []
    rules, site = Rules(), Site(visit.root)
    covering = rules.on(visit.root, path)
    within = [
        rule
        for rule in rules.all
        if is_folder and rule not in covering and site.has(rule)
        if any(is_within(place, path) for place in (rule.path, *rule.moved_to))
    ]
    return [rule.as_json() | {"covers": rule in covering} for rule in covering + within]
