"""What is known around a file, a symbol, a decision or any other node."""

from collections import defaultdict

from cms.errors import checked_limit
from cms.memory.graph import nodes, walking
from cms.memory.graph.focus import Focus
from cms.memory.graph.nodes import INSTINCT, ITEMS, MEMORY, MENTIONS, NAMED, Link, Node
from cms.memory.graph.terrain import Terrain
from cms.service.graph import describing, subjects
from cms.service.scope import Json
from cms.text.strings import one_line

IN, OUT, ALONGSIDE = "in", "out", "alongside"
# In the order in which they are listed: what was concluded, what happened, and then the code.
GROUPS = {
    (nodes.SUPERSEDES, IN): "superseded by",
    (nodes.SUPERSEDES, OUT): "supersedes",
    (nodes.FIXES, IN): "fixed by",
    (nodes.FIXES, OUT): "fixes",
    (MENTIONS, IN): "mentioned by",
    (MENTIONS, OUT): "mentions",
    (MENTIONS, ALONGSIDE): "shares a subject with",
    (nodes.CHANGES, IN): "changed by",
    (nodes.CHANGES, OUT): "changes",
    (nodes.EVIDENCED_BY, OUT): "evidenced by",
    (nodes.EVIDENCED_BY, IN): "evidence for",
    (nodes.DEFINES, IN): "defined in",
    (nodes.DEFINES, OUT): "defines",
    (nodes.DEPENDS_ON, OUT): "depends on",
    (nodes.DEPENDS_ON, IN): "needed by",
}
SHARED_SUBJECTS = 5  # of an item, whose other mentions are sought
_STANDING = {None: 0, "active": 0, "candidate": 1, "stale": 2}
ABOVE = "anchor above"  # on the file or a folder that holds the subject
_DISTANCES = {nodes.ANCHOR: 0, ABOVE: 3, nodes.WORDS: 2, nodes.SPELLING: 2, nodes.TEXT: 2}

# Where it leads, by which link, and from where. One that sums up several ends has no "from".
Step = tuple[Node, Link, Node | None]


def related(query: str, *, project: str | None = None, limit: int = 10) -> Json:
    """`limit` is for each group. `subject` is None if nothing is known by that name."""
    checked_limit(limit)
    with subjects.understood(query, project) as (terrain, readings):
        shown = describing.described(terrain.db, [each.node for each in readings])
        meanings = [shown[node] | {"how": how} for node, how in readings if node in shown]
        describing.finished(terrain, meanings)
        return {
            "subject": meanings[0] if meanings else None,
            "alternatives": meanings[1:],
            "project": terrain.folder or None,
            "groups": groups_of(terrain, readings[0].node, limit) if meanings else [],
        }


def steps_from(
    terrain: Terrain, node: Node, links: list[Link] | None = None
) -> dict[tuple[str, str], list[Step]]:
    """`links` are those around it, if the caller has them already."""
    focus = Focus(terrain, node)
    found: dict[tuple[str, str], list[Step]] = defaultdict(list)
    for link in walking.links_of(terrain, focus) if links is None else links:
        if link.source == node or (focus.covers(link.source) and not focus.covers(link.target)):
            found[link.relation, OUT].append((link.target, link, link.source))
        elif link.target == node or not focus.covers(link.source):
            how = link.how if focus.covers(link.target) else ABOVE
            found[link.relation, IN].append((link.source, link._replace(how=how), link.target))
    return found


def best_first(terrain: Terrain, steps: list[Step]) -> list[tuple[Step, Json]]:
    """Each node once: what stands before what was put aside, and a sure link before a guess."""
    shown = describing.described(terrain.db, (step[0] for step in steps))
    best: dict[Node, Step] = {}
    for other, link, near in sorted(steps, key=_distance):
        first = best.setdefault(other, (other, link, near))[1]
        if first is not link and link.at:
            summed = first.plus(link)
            best[other] = (other, summed, near if near == best[other][2] else None)

    def rank(step: Step) -> tuple[object, ...]:
        (other, link, _), row = step, shown[step[0]]
        standing = _STANDING.get(row.get("status"), 3)
        worth = row.get("salience") or row.get("confidence") or link.times.bit_length()
        return (
            standing,
            (*ITEMS, *NAMED).index(other.type),
            _distance(step),
            -worth,
            -link.at,
        )

    found = [step for step in best.values() if step[0] in shown]
    found.sort(key=lambda step: shown[step[0]].get("time") or "", reverse=True)
    return [(step, shown[step[0]]) for step in sorted(found, key=rank)]


def _distance(step: Step) -> int:
    return _DISTANCES.get(step[1].how, 1)


def groups_of(
    terrain: Terrain, node: Node, limit: int, links: list[Link] | None = None
) -> list[Json]:
    steps = steps_from(terrain, node, links)
    if node.type in (MEMORY, INSTINCT):
        steps[MENTIONS, ALONGSIDE] = _alongside(terrain, node, steps)
    groups, listed = [], []
    for (relation, direction), label in GROUPS.items():
        if ranked := best_first(terrain, steps.get((relation, direction), [])):
            items = [row | _about(terrain, step, node) for step, row in ranked[:limit]]
            named = {"relation": relation, "direction": direction, "label": label}
            groups.append(named | {"total": len(ranked), "items": items})
            listed.append(items)
    describing.finished(terrain, [item for items in listed for item in items])
    for items in listed:  # only the check of the tree finds a belief stale
        items.sort(key=lambda item: _STANDING.get(item.get("status"), 3))
    return groups


def _alongside(
    terrain: Terrain, node: Node, steps: dict[tuple[str, str], list[Step]]
) -> list[Step]:
    """The other beliefs and documents that speak of what this one does."""
    near = {node, *(step[0] for group in steps.values() for step in group)}
    named = [step[0] for key, group in steps.items() if key[1] == OUT for step in group]
    found: list[Step] = []
    # A symbol says more than its file, and is tried first.
    named = sorted((each for each in named if each.type in NAMED), key=lambda each: not each.path)
    for subject in named[:SHARED_SUBJECTS]:
        focus = Focus(terrain, subject)
        for link in () if focus.is_folder else walking.links_of(terrain, focus, walking.KNOWLEDGE):
            if link.source not in near and link.source.type in ITEMS and focus.covers(link.target):
                found.append((link.source, link, subject))
    return found


def _about(terrain: Terrain, step: Step, subject: Node) -> Json:
    other, link, near = step

    found: Json = {
        "how": link.how,
        "count": link.times,
        "via": near.id if near and near != subject else None,
    }
    if link.chunk and link.source == other:
        query = "SELECT id AS chunk, heading, page, line FROM chunks WHERE id = ?"
        for row in terrain.db.execute(query, (link.chunk,)):
            found |= {name: value or None for name, value in dict(row).items()}
            found["heading"] = one_line(row["heading"], describing.TEXT_CHARS) or None
    return found
