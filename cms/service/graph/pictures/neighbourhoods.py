"""One node, with what lies one or two steps from it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest

from cms.memory.graph import beliefs, code, history, walking
from cms.memory.graph.focus import Focus
from cms.memory.graph.nodes import FILE, ITEMS, SYMBOL, Node
from cms.service.graph import describing, relating
from cms.service.graph.pictures import clusters
from cms.service.graph.pictures.clusters import WING
from cms.service.graph.pictures.screening import Screened
from cms.service.scope import Json

MAX_FOLLOWED = 8  # neighbours, from which a second step is taken
MAX_FOLDERS = 5  # that its files are grouped by
# For a second step. The others search the whole history or tree for each node.
_QUICK_SOURCES = (*walking.KNOWLEDGE, beliefs.of_evidence, history.of_edits, code.of_imports)


def around(terrain: Screened, centre: Json, node: Node, depth: int, limit: int) -> Json:
    """Each relation takes its turn, so that a long one cannot crowd out the rest."""
    groups = relating.groups_of(terrain, node, max(limit, WING))
    picture, imports_cut = _Picture(centre), terrain.end_step()
    near = [row for row, link in _in_turn(node.id, groups) if picture.add(row, link, 1, depth)]
    followed = near[:MAX_FOLLOWED] if depth > 1 else []
    onward = [
        list(islice(_in_turn(row["id"], _onward(terrain, _node_of(row))), WING)) for row in followed
    ]
    for row, link in filter(None, (each for turn in zip_longest(*onward) for each in turn)):
        picture.add(row, link, 2, depth)
    rows = list(picture.rows.values())
    far = [row for row in rows if row["step"] == 2]
    describing.finished(terrain, far)
    filed: list[Json] = [row for row in rows[1:] if row["type"] in (FILE, SYMBOL) and row["path"]]
    homes = clusters.folders_for({row["path"]: 1 for row in filed}, MAX_FOLDERS)
    for row in filed:
        row["folder"] = homes[row["path"]]
    return {
        "centre": centre,
        "nodes": clusters.typed(terrain, rows),
        "edges": list(picture.edges.values())[: clusters.MAX_EDGES],
        "groups": [each | {"items": each["items"][:limit]} for each in groups],
        "imports_cut": imports_cut,
        "truncated": picture.is_full or any(each["total"] > WING for each in groups),
    }


class _Picture:
    def __init__(self, centre: Json) -> None:
        self.rows = {centre["id"]: centre | {"step": 0}}
        self.edges: dict[frozenset[str], Json] = {}
        self.is_full = False
        self._taken: Counter[bool] = Counter()

    def add(self, row: Json, link: Json, step: int, depth: int) -> bool:
        """Whether it is new, and found room. A first step leaves half of that to a second."""
        wing, is_new = row["type"] in ITEMS, row["id"] not in self.rows
        if is_new and self._taken[wing] >= WING * step // depth:
            self.is_full = True
            return False
        self._taken[wing] += is_new
        self.rows.setdefault(row["id"], row | {"step": step})
        self.edges.setdefault(frozenset((link["source"], link["target"])), link)
        return is_new


def _in_turn(start: str, groups: list[Json]) -> Iterator[tuple[Json, Json]]:
    """What only shares a subject with it has no link of its own to draw."""
    linked = [each for each in groups if each["direction"] != relating.ALONGSIDE]
    for turn in zip_longest(*(each["items"][:WING] for each in linked)):
        for group, row in zip(linked, turn, strict=True):
            if row and row["id"] != start:
                ends = (start, row["id"])[:: 1 if group["direction"] == relating.OUT else -1]
                yield row, clusters.edge(ends[0], group["relation"], ends[1])


def _onward(terrain: Screened, node: Node) -> list[Json]:
    """As `relating.groups_of`, but the tree is not asked about what may never be drawn."""
    links = walking.links_of(terrain, Focus(terrain, node), _QUICK_SOURCES)
    steps = relating.steps_from(terrain, node, links)
    return [
        {"relation": relation, "direction": direction, "items": [row for _, row in ranked]}
        for relation, direction in relating.GROUPS
        if (ranked := relating.best_first(terrain, steps.get((relation, direction), [])))
    ]


def _node_of(row: Json) -> Node:
    if row["type"] in ITEMS:
        return Node(row["type"], row["id"])
    path = row["path"] or "" if row["type"] == SYMBOL else ""
    return Node(
        row["type"], row["id"].partition(":")[2].removeprefix(f"{path}::" * bool(path)), path
    )
