"""Gather many nodes into a few clusters, and their links into weighted edges."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cms.memory.graph.nodes import FILE, ITEMS, SYMBOL, Link, Node
from cms.service.graph import describing
from cms.service.graph.pictures.screening import Screened
from cms.service.scope import Json

KIND, FOLDER, ROOT = "kind", "folder", "."
MAX_EDGES = 120
MAX_CODE_EDGES = 40  # of those, between files and folders: imports would crowd out all else
WING = 20  # places on each side of a picture: items are on one, and the named nodes on the other
_ENDS = ("source", "target")


class Cluster(NamedTuple):
    type: str  # of its members, or FOLDER
    name: str = ""  # their kind, or its path

    @property
    def id(self) -> str:
        if self.type == FOLDER:
            return Node(FILE, self.name).id
        return f"{KIND}:{self.type}{f'/{self.name}' * bool(self.name)}"

    def row(self, size: int) -> Json:
        named = {"path": self.name} if self.type == FOLDER else {"kind": self.name or None}
        return {"id": self.id, "type": self.type, "text": self.name, "size": size} | named


REST = Cluster("rest")  # the members of an open cluster for which there is no room
Places = dict[Node, Node | Cluster]  # where each node is drawn


def folded(node: Node) -> Node:
    """From afar, a symbol is part of its file."""
    return Node(FILE, node.path) if node.type == SYMBOL and node.path else node


def degrees(links: Iterable[Link]) -> Counter[Node]:
    return Counter(folded(end) for link in links for end in (link.source, link.target))


def folders_for(weights: Mapping[str, int], most: int) -> dict[str, str]:
    """For each path, one of `most` folders or fewer. A heavy folder is split before a light one."""
    held: Counter[str] = Counter()
    for path, weight in weights.items():
        while path := path.rpartition("/")[0]:
            held[path] += weight
    own = {"": sum(weights.values())}

    def nearest(path: str) -> str:
        while path not in own:
            path = path.rpartition("/")[0]
        return path

    for folder in sorted(held, key=lambda each: (-held[each] / (1 + each.count("/")), each)):
        above = nearest(folder)
        if sum(map(bool, own.values())) >= most and own[above] > held[folder]:
            break
        own[above] -= held[folder]
        own[folder] = held[folder]
    return {path: nearest(path) or ROOT for path in weights}


def clustered(
    terrain: Screened, weights: Mapping[Node, int], kinds: Mapping[Node, str], folders: int
) -> Places:
    """Files by folder, and the rest by kind. A folder that is linked as such lies in itself."""
    paths = {n: n.name + "/" * (n.name in terrain.folders) for n in weights if n.type == FILE}
    homes = folders_for({path: weights[node] for node, path in paths.items()}, folders)
    by_kind: Places = {node: Cluster(node.type, kinds.get(node, "")) for node in weights}
    return by_kind | {node: Cluster(FOLDER, homes[path]) for node, path in paths.items()}


def loosened(places: Places, fixed: Places) -> Places:
    """The smallest clusters give way to their members, while their wing has room."""
    members: dict[Node | Cluster, list[Node]] = defaultdict(list)
    for node, place in places.items():
        members[place].append(node)
    taken = Counter(place.type in ITEMS for place in {*members, *fixed.values()} - {REST})
    for place, nodes in sorted(members.items(), key=lambda each: (len(each[1]), each[0].id)):
        if taken[wing := place.type in ITEMS] + len(nodes) - 1 <= WING:
            taken[wing] += len(nodes) - 1
            places |= {node: node for node in nodes}
    return places | fixed


def drawn(terrain: Screened, places: Places, links: Iterable[Link]) -> Json:
    """An edge's `weight` is how many links it stands for, in either direction."""
    counts: Counter[Node | Cluster] = Counter()
    for node, place in places.items():
        counts[place] += node.type != FILE or node.name not in terrain.folders
    shown = describing.described(terrain.db, (each for each in counts if isinstance(each, Node)))
    rows = [place.row(n) for place, n in counts.items() if isinstance(place, Cluster)]
    rows += typed(terrain, describing.finished(terrain, list(shown.values())))
    ids = {node: at.id for node, at in places.items() if at in shown or isinstance(at, Cluster)}
    bundles: dict[frozenset[str], Counter[tuple[str, str, str]]] = defaultdict(Counter)
    for link in links:
        source, target = ids.get(folded(link.source)), ids.get(folded(link.target))
        if source and target and source != target:
            bundles[frozenset((source, target))][source, link.relation, target] += 1
    heaviest = sorted(bundles.values(), key=lambda bundle: (-bundle.total(), min(bundle)))
    edges = [edge(*bundle.most_common(1)[0][0], bundle.total()) for bundle in heaviest]
    code = _few([each for each in edges if _is_in_code(each)], MAX_CODE_EDGES)
    kept = _few([each for each in edges if not _is_in_code(each) or each in code], MAX_EDGES)
    return {"nodes": rows, "edges": kept, "truncated": len(kept) < len(edges)}


def _is_in_code(edge: Json) -> bool:
    return all(edge[end].startswith(f"{FILE}:") or edge[end] == REST.id for end in _ENDS)


def _few(edges: list[Json], most: int) -> list[Json]:
    """Each node keeps its first, so that none seems to stand alone. Then the first of the rest."""
    firsts = {e[end]: at for at, e in reversed(list(enumerate(edges))) for end in _ENDS}
    kept = list(dict.fromkeys([*firsts.values(), *range(len(edges))]))[:most]
    return [edges[at] for at in sorted(kept)]


def typed(terrain: Screened, rows: list[Json]) -> list[Json]:
    """The graph takes a folder for a file. A picture tells them apart."""
    for row in rows:
        if row["type"] == FILE and row["path"] in terrain.folders:
            row["type"] = FOLDER
    return rows


def edge(source: str, relation: str, target: str, weight: int = 1) -> Json:
    return {"source": source, "target": target, "relation": relation, "weight": weight}


def group(label: str, rows: list[Json], total: int | None = None) -> Json:
    """Shaped like one of `cms related`."""
    return {"label": label, "total": len(rows) if total is None else total, "items": rows}
