"""The files and folders of a project, deleted ones too, with their marks."""

from collections import Counter
from collections.abc import Iterable

from cms import clock
from cms.code.guard.rules import Rules
from cms.code.history import commits
from cms.code.history.lifelines import CREATED, DELETED, EDITED, MOVED, Lifelines
from cms.service.admission.files import ROOT, inside
from cms.service.code_view.visits import Visit, prefix_of, visiting
from cms.service.scope import Json
from cms.store.checkouts import is_outside, lineage, project_path

RECENT = clock.DAY


def entries(
    folder: str | None = None,
    *,
    words: str = "",
    project: str | None = None,
    offset: int = 0,
    limit: int = 500,
) -> Json:
    """What a folder holds, folders first; or with `words`, the files below it that have all."""
    folder = inside(folder)
    with visiting(project, fresh=folder == ROOT and not (words or offset)) as visit:
        known = files_under(visit, folder)
        found = _matching(known, words) if words.strip() else _children(known, prefix_of(folder))
        end = offset + limit
        return {
            "items": _marked(visit, folder, found[offset:end]),
            "next_offset": end if found[end:] else None,
            "total": len(found),
            "on_disk": bool(visit.tree),
            "withheld": visit.withheld,
        }


def files_under(visit: Visit, folder: str) -> dict[str, bool]:
    """Each with whether it has been deleted."""
    prefix, lifelines = prefix_of(folder), Lifelines(visit.db, visit.project)
    present = visit.tree.under(prefix[:-1]) if visit.tree else _in_the_ledger(visit)
    known = {path: False for path in present if path.startswith(prefix)}
    rows = visit.db.execute(
        f"""SELECT DISTINCT path FROM file_events WHERE project = ?1 AND event = '{DELETED}'
            AND path > ?2 AND path < ?2 || char(1114111)""",
        (visit.project, prefix),
    )
    for (path,) in rows.fetchall():
        is_back = visit.tree and (path in known or visit.tree.exists(path))
        if not is_back and lifelines.last_word_on(path)[1] == DELETED:
            known[path] = True
    return known


def _in_the_ledger(visit: Visit) -> set[str]:
    """Without the tree, these are the files that sessions have read or edited."""
    calls = visit.db.execute(
        """SELECT DISTINCT target, cwd, root FROM origins JOIN calls ON origin = origins.n
           WHERE project = ? AND action IN ('edit', 'read') AND status = 'ok' AND target != ''
           AND NOT instr(target, '://')""",
        (visit.project,),
    )
    named = {project_path(*call) for call in calls} | set(_anchors(visit))
    folders = {above for path in named for above in lineage(path)[1:]}
    return {path for path in named - folders if path != ROOT and not is_outside(path)}


def _children(known: dict[str, bool], prefix: str) -> list[tuple[str, bool, bool]]:
    """The path of each, whether it is a folder, and whether all of it has been deleted."""
    children: dict[str, tuple[str, bool, bool]] = {}
    for path, deleted in known.items():
        name, slash, _ = path[len(prefix) :].partition("/")
        if name not in children or not deleted:  # a file may have a deleted folder's name
            children[name] = (prefix + name, bool(slash), deleted)
    return sorted(children.values(), key=lambda each: (not each[1], each[0].casefold(), each[0]))


def _matching(known: dict[str, bool], typed: str) -> list[tuple[str, bool, bool]]:
    words = typed.casefold().split()
    found = list(known)
    for word in words:
        found = [path for path in found if word in path.casefold()]

    def rank(path: str) -> tuple[bool, bool, int, str]:
        return words[-1] not in path.rpartition("/")[2].casefold(), known[path], len(path), path

    return [(path, False, known[path]) for path in sorted(found, key=rank)]


def _marked(visit: Visit, folder: str, found: list[tuple[str, bool, bool]]) -> list[Json]:
    notes, changed = _with_folders(_anchors(visit)), _with_folders(_changed_lately(visit, folder))
    rules = Rules(None if visit.tree else [])
    return [
        {
            "path": path,
            "type": "folder" if is_folder else "file",
            "deleted": deleted,
            "notes": notes[path],
            "rule": next((rule.kind for rule in rules.on(visit.folder, path)), None),
            "changed": path in changed,
        }
        for path, is_folder, deleted in found
    ]


def _with_folders(paths: Iterable[str]) -> Counter[str]:
    return Counter(place for path in paths for place in lineage(path))


def _anchors(visit: Visit) -> list[str]:
    rows = visit.db.execute(
        """SELECT path FROM memories WHERE project = ? AND status = 'active' AND path != ''
           AND (expires_at = 0 OR expires_at > ?)""",
        (visit.project, clock.now()),
    )
    return [path for (path,) in rows]


def _changed_lately(visit: Visit, folder: str) -> set[str]:
    values = (visit.project, since := clock.now() - RECENT)
    # The lifelines hold no commit that only edits.
    committed = commits.touched_since(visit.root, folder, since) if visit.root else []
    events = visit.db.execute(
        f"""SELECT path FROM file_events WHERE project = ? AND at > ?
            AND event IN {(CREATED, EDITED, MOVED, DELETED)}""",
        values,
    )
    edits = visit.db.execute(
        """SELECT DISTINCT target, cwd, root FROM origins JOIN calls ON origin = origins.n
           WHERE project = ?1 AND last_at > ?2 AND at > ?2 AND action = 'edit' AND status = 'ok'""",
        values,
    )
    return {path for (path,) in events} | {project_path(*edit) for edit in edits} | {*committed}
