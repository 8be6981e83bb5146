"""A project from afar, and one of its kinds or folders opened."""

from collections import Counter

from cms import clock
from cms.code.index.tree import Tree
from cms.errors import CmsError
from cms.memory.graph import code, walking
from cms.memory.graph.focus import Focus
from cms.memory.graph.nodes import (
    DEPENDS_ON,
    DOCUMENT,
    FILE,
    INSTINCT,
    ITEMS,
    MEMORY,
    SESSION,
    Link,
    Node,
)
from cms.service.code_view.dependencies import links_in
from cms.service.graph import describing, relating
from cms.service.graph.pictures import clusters
from cms.service.graph.pictures.clusters import FOLDER, REST, ROOT, Cluster, Places, folded, group
from cms.service.graph.pictures.screening import Screened
from cms.service.scope import Json

MAX_FOLDERS = 16
NEARBY_FOLDERS = 7  # beside an open cluster
MAX_MEMBERS = 14  # of an open cluster that are drawn
# What stands: not what was put aside, or is in quarantine.
STANDING = {
    MEMORY: """memories WHERE status IN ('active', 'candidate')
               AND expires_at NOT BETWEEN 1 AND :now""",
    INSTINCT: "instincts WHERE status IN ('active', 'candidate', 'stale')",
    DOCUMENT: "documents WHERE true",
    SESSION: "sessions WHERE ended_at IS NOT NULL",
}
_KINDS = {MEMORY: "kind", INSTINCT: "domain", DOCUMENT: "''", SESSION: "''"}


def overview(terrain: Screened) -> Json:
    kinds = _standing(terrain)
    links = _whole(terrain, kinds)
    files = [Node(FILE, path) for path in terrain.paths] * (FILE not in terrain.hidden)
    linked = clusters.degrees(links)
    # In the choice of folders, the files of which something is known outweigh all the others.
    weight = 1 + len(files) // max(sum(node.type == FILE for node in linked), 1)
    weights = dict.fromkeys([*kinds, *files], 1) | dict.fromkeys(linked, weight)
    places = clusters.clustered(terrain, weights, kinds, MAX_FOLDERS)
    links, unread = _with_imports(terrain, ROOT, links)
    return clusters.drawn(terrain, places, links) | {"unread": unread}


def open_kind(terrain: Screened, cluster: Cluster, limit: int) -> Json:
    """Its most linked members are drawn, with what they lead to."""
    kinds = _standing(terrain)
    links = _whole(terrain, kinds)
    degrees = clusters.degrees(links)
    every = dict.fromkeys([*kinds, *degrees])
    members = [node for node in every if (node.type, kinds.get(node, "")) == cluster]
    members.sort(key=lambda node: (-degrees[node], node))
    inside: Places = {node: node for node in members[:MAX_MEMBERS]}
    listed = describing.described(terrain.db, members[:limit]).values()
    found = _around(terrain, inside, links, kinds)
    return found | {
        "centre": cluster.row(len(members)),
        "groups": [group("holds", describing.finished(terrain, list(listed)), len(members))],
        "truncated": found["truncated"] or len(members) > MAX_MEMBERS,
    }


def open_folder(terrain: Screened, focus: Focus, limit: int) -> Json:
    """Each file and folder in it is drawn, and stands for all that lies below."""
    kinds, near = _standing(terrain), walking.links_of(terrain, focus)
    links, unread = _with_imports(terrain, focus.name, _among(terrain, near, kinds))
    degrees, top = clusters.degrees(links), f"{focus.name}/" * (focus.name != ROOT)
    inside: Places = {}
    for node in (*(Node(FILE, path) for path in terrain.paths), *degrees):
        if node.type == FILE and node.name.startswith(top):
            name, is_deeper, _ = node.name[len(top) :].partition("/")
            is_folder = is_deeper or node.name in terrain.folders
            inside[node] = Cluster(FOLDER, top + name) if is_folder else node
    inside.pop(focus.node, None)
    sizes, entries = Counter(inside.values()), _ranked(inside, links)
    kept = set(entries[:MAX_MEMBERS])
    inside = {node: entry if entry in kept else REST for node, entry in inside.items()}
    files = describing.described(terrain.db, (e for e in entries[:limit] if isinstance(e, Node)))
    describing.finished(terrain, list(files.values()))
    rows = [files[e] if isinstance(e, Node) else e.row(sizes[e]) for e in entries[:limit]]
    own = Cluster(FOLDER, focus.name)
    # A note on the folder itself needs a node to lead to.
    inside |= {focus.node: own} if degrees[focus.node] else {}
    related = relating.groups_of(terrain, focus.node, limit, near)
    return _around(terrain, inside, links, kinds) | {
        "centre": own.row(sizes.total()),
        "imports_cut": bool(terrain.tree) and sizes.total() > code.MAX_FOLDER_FILES,
        "unread": unread,
        "groups": [group("holds", rows, len(entries)), *related],
    }


def _ranked(inside: Places, links: list[Link]) -> list[Node | Cluster]:
    """First those of which most is known, and then those with the most imports and files."""
    known = clusters.degrees(link for link in links if link.source.type in ITEMS)
    degrees = clusters.degrees(links)
    ranks: dict[Node | Cluster, tuple[int, int, int]] = {}
    for node, entry in inside.items():
        knowledge, imports, files = ranks.get(entry, (0, 0, 0))
        ranks[entry] = (knowledge - known[node], imports - degrees[node], files - 1)
    return sorted(ranks, key=lambda entry: (ranks[entry], entry.name))


def _around(terrain: Screened, inside: Places, links: list[Link], kinds: dict[Node, str]) -> Json:
    links = [e for e in links if folded(e.source) in inside or folded(e.target) in inside]
    others = {node: 1 for node in clusters.degrees(links) if node not in inside}
    places = clusters.loosened(clusters.clustered(terrain, others, kinds, NEARBY_FOLDERS), inside)
    # A folder that is also drawn as a member would be there twice.
    ids = {place.id for place in inside.values()}
    places = {n: place for n, place in places.items() if n in inside or place.id not in ids}
    found = clusters.drawn(terrain, places, links)
    for row in found["nodes"]:
        row["inside"] = row["id"] in ids
    return found


def _standing(terrain: Screened) -> dict[Node, str]:
    """Each item with its kind. The user's own are not the project's."""
    values = {"project": terrain.project, "now": clock.now()}
    found: dict[Node, str] = {}
    for type, rows in STANDING.items():
        query = f"SELECT id, {_KINDS[type]} FROM {rows} AND project = :project"
        found |= {Node(type, id): kind for id, kind in terrain.db.execute(query, values)}
    return {node: kind for node, kind in found.items() if terrain.has(node)}


def _whole(terrain: Screened, kinds: dict[Node, str]) -> list[Link]:
    links = _among(terrain, walking.links_of(terrain, Focus(terrain)), kinds)
    degrees = clusters.degrees(links)
    files = sorted((n for n in degrees if n.type == FILE), key=lambda n: (-degrees[n], n))
    return links + list(filter(terrain.shows, code.among(terrain, files[: code.MAX_FOLDER_FILES])))


def _with_imports(terrain: Screened, folder: str, links: list[Link]) -> tuple[list[Link], int]:
    """With those of every file in the folder, and how many files there was no time for yet."""
    if not (tree := terrain.tree) or FILE in terrain.hidden:
        return links, 0
    # What is found is kept for the Code view too, and the terrain's own tree gives up early.
    plain = Tree(tree.root, tree.index, tree.lifelines)
    plain.parses = True
    try:
        found = links_in(plain, folder)
    except CmsError:  # the guard's rules are damaged, so no file may be read
        return links, 0
    known = {(link.source, link.target) for link in links if link.relation == DEPENDS_ON}
    pairs = (
        (Node(FILE, path), Node(FILE, target))
        for path, targets in found.targets.items()
        for target in targets
    )
    imports = [Link(a, DEPENDS_ON, b, "import") for a, b in pairs if (a, b) not in known]
    return links + imports, found.unread


def _among(terrain: Screened, links: list[Link], kinds: dict[Node, str]) -> list[Link]:
    def stands(node: Node) -> bool:
        return node in kinds if node.type in ITEMS else terrain.has(folded(node))

    return [link for link in links if stands(link.source) and stands(link.target)]
