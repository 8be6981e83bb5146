"""Which parts of a folder import which."""

from collections import Counter

from cms.code.index.links import Links, links_under
from cms.code.index.tree import Tree
from cms.service.admission.files import ROOT, Screen, inside
from cms.service.code_view.visits import Visit, prefix_of, visiting
from cms.service.scope import Json

MAX_PARTS = 40
FEW_FILES = 8  # of a folder's own; more make one part, which can seem to be in a cycle
MAX_IMPORTS = 200  # that are named for one link

Pair = tuple[str, str]


def dependencies(
    typed: str | None = None, *, by_file: bool = False, project: str | None = None
) -> Json:
    """The parts are its folders, and its own files: together if many, unless `by_file`.

    While `unread` is not 0, asking again gives more.
    """
    with visiting(project, fresh=True) as visit:
        folder = _folder_of(visit, inside(typed))
        found = links_in(visit.tree, folder) if visit.tree else Links({}, 0)
    part_of = _parts(found, folder, by_file)
    pairs: dict[Pair, list[Pair]] = {}
    leaving = 0
    for path, targets in found.targets.items():
        for target in targets:
            if target not in part_of:
                leaving += not target.startswith(prefix_of(folder))
            elif part_of[path] != part_of[target]:
                pairs.setdefault((part_of[path], part_of[target]), []).append((path, target))
    sizes = Counter(part_of.values())
    weights = Counter(part for ends, rows in pairs.items() for part in ends * len(rows))
    kept = sorted(sorted(sizes, key=lambda part: (-weights[part], part))[:MAX_PARTS])
    reach = _reach(list(pairs), kept)
    return {
        "path": folder,
        "on_disk": bool(visit.tree),
        "withheld": visit.withheld,
        "parts": [
            {"path": part, "type": _type_of(part, folder, part_of), "files": sizes[part]}
            for part in kept
        ],
        "links": [
            {
                "from": one,
                "to": other,
                "count": len(rows),
                "in_cycle": one in reach[other],
                "imports": rows[:MAX_IMPORTS],
            }
            for (one, other), rows in sorted(pairs.items())
            if one in reach and other in reach
        ],
        "parts_left_out": len(sizes) - len(kept),
        "leaving": leaving,
        "unread": found.unread,
    }


def _folder_of(visit: Visit, path: str) -> str:
    """A file stands for its folder."""
    is_file = visit.tree and visit.tree.record_of(path)[1]
    return path.rpartition("/")[0] or ROOT if is_file else path


def links_in(tree: Tree, folder: str) -> Links:
    """What a file imports is part of its text, so an excluded file counts as importing nothing."""
    screen = Screen(tree.root)

    def is_barred(path: str) -> bool:
        return bool(screen.bar_to(path, is_indexed=True))

    return links_under(tree, prefix_of(folder), is_barred, screen.terms())


def _parts(found: Links, folder: str, by_file: bool) -> dict[str, str]:
    """For each file of code, the part that it counts for. The folder stands for its own files."""
    prefix = prefix_of(folder)
    tops = {path: prefix + path[len(prefix) :].partition("/")[0] for path in found.targets}
    own = [path for path, top in tops.items() if path == top]
    if not by_file and FEW_FILES < len(own) < len(tops):
        tops |= dict.fromkeys(own, folder)
    return tops


def _type_of(part: str, folder: str, part_of: dict[str, str]) -> str:
    return "files" if part == folder else "file" if part in part_of else "folder"


def _reach(pairs: list[Pair], starts: list[str]) -> dict[str, set[str]]:
    """For each of these parts, all that its imports lead to."""
    after: dict[str, list[str]] = {}
    for one, other in pairs:
        after.setdefault(one, []).append(other)
    reach: dict[str, set[str]] = {start: set() for start in starts}
    for start, reached in reach.items():
        waiting = [start]
        while waiting:
            new = set(after.get(waiting.pop(), ())) - reached
            reached |= new
            waiting += new
    return reach
