"""A project's graph, or the part around one node, as data and as a file."""

from itertools import zip_longest

from cms.errors import CmsError, UsageError, checked_limit
from cms.memory.graph import walking
from cms.memory.graph.nodes import DOCUMENT, INSTINCT, MEMORY, Link, Node
from cms.memory.graph.terrain import Terrain
from cms.service import reading
from cms.service.graph import describing, formats, relating, subjects, terrains
from cms.service.outputs import write_output
from cms.service.scope import Json
from cms.store import database, generated

MAX_DEPTH = 4
WHOLE_NODES = 10_000
NEARBY_NODES = 200
MAX_EXPANDED = 100  # nodes whose links are followed, in one neighbourhood
_BELIEFS = (MEMORY, DOCUMENT, INSTINCT)


def graph(
    around: str | None = None,
    *,
    depth: int = 1,
    project: str | None = None,
    limit: int | None = None,
) -> Json:
    """At most `limit` nodes; `truncated` says that there are more. Every edge joins two of them."""
    if not 1 <= depth <= MAX_DEPTH:
        raise UsageError(f"The depth is from 1 to {MAX_DEPTH}, not {depth}.")
    checked_limit(limit or 0)
    if around is None:
        with reading.opened() as db:
            if not (number := terrains.project_for(db, project)):
                raise CmsError("Nothing is known of this folder. Select a project with -p.")
            with terrains.opened(db, number, project) as terrain:
                return _whole(terrain, WHOLE_NODES if limit is None else limit)
    with subjects.understood(around, project) as (terrain, readings):
        if not readings:
            raise CmsError(f"Nothing here is known as {around[:80]!r}. `cms search` may find it.")
        return _nearby(terrain, readings[0].node, depth, NEARBY_NODES if limit is None else limit)


def write(found: Json, output: str, format: str) -> None:
    with database.opened() as db:
        write_output(db, output, formats.encoded(found, format), generated.GRAPH)


def _whole(terrain: Terrain, limit: int) -> Json:
    """When it must be cut, the newest beliefs stay, each with what it leads to."""
    links = walking.whole(terrain)
    leads: dict[Node, list[Node]] = {}
    for link in links:
        leads.setdefault(link.source, []).append(link.target)
    order: list[Node] = []
    for type in _BELIEFS:
        query = f"SELECT id FROM {describing.TABLES[type]} WHERE project = ? ORDER BY at DESC, id"
        for (id,) in terrain.db.execute(query, (terrain.project,)):
            order += [Node(type, id), *leads.get(Node(type, id), ())]
    order += [
        end for link in sorted(links, key=lambda e: -e.at) for end in (link.source, link.target)
    ]
    nodes = list(dict.fromkeys(order))
    return _as_json(terrain, nodes[:limit], links, None, len(nodes) > limit)


def _nearby(terrain: Terrain, centre: Node, depth: int, limit: int) -> Json:
    """Breadth first. Each relation takes its turn, so that a long one cannot crowd out the rest."""
    distances, links, queue, truncated = {centre: 0}, [], [centre], False
    for done, node in enumerate(queue):
        if done >= MAX_EXPANDED or len(distances) > limit:
            truncated = True
            break
        groups = relating.steps_from(terrain, node)
        ranked = [relating.best_first(terrain, groups.get(key, [])) for key in relating.GROUPS]
        for (other, link, _), _ in filter(None, (e for turn in zip_longest(*ranked) for e in turn)):
            # It is drawn to this node, also when it is to a symbol or a longer command within it.
            is_out = link.target == other
            links.append(link._replace(source=node) if is_out else link._replace(target=node))
            if other not in distances:
                distances[other] = distances[node] + 1
                queue += [other] * (distances[other] < depth)
    links = list({link[:3]: link for link in links}.values())
    truncated = truncated or len(distances) > limit
    return _as_json(terrain, list(distances)[:limit], links, centre, truncated)


def _as_json(
    terrain: Terrain, nodes: list[Node], links: list[Link], centre: Node | None, truncated: bool
) -> Json:
    shown = describing.described(terrain.db, nodes)
    return {
        "format": formats.MARK,
        "project": terrain.folder or None,
        "subject": centre and centre.id,
        "truncated": truncated,
        "nodes": describing.finished(terrain, list(shown.values())),
        "edges": [
            {"source": link.source.id, "target": link.target.id, "relation": link.relation}
            | {"how": link.how, "count": link.times}
            for link in links
            if link.source in shown and link.target in shown
        ],
    }
