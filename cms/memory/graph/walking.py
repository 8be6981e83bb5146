"""Gather the links around a node, or those of a whole project."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from cms.memory.graph import beliefs, code, history
from cms.memory.graph.focus import Focus
from cms.memory.graph.nodes import ANCHOR, FILE, MENTIONS, TEXT, Link, Node
from cms.memory.graph.terrain import Terrain

Source = Callable[[Terrain, Focus], Iterator[Link]]

# Where two of these give one link, the first says how it is known.
KNOWLEDGE: tuple[Source, ...] = (
    beliefs.of_memories,
    beliefs.of_mentions,
    beliefs.of_instincts,
    beliefs.of_documents,
)
EVERY_SOURCE = (
    *KNOWLEDGE,
    beliefs.of_evidence,
    history.of_edits,
    history.of_runs,
    history.of_texts,
    code.of_code,
)


def links_of(
    terrain: Terrain, focus: Focus, sources: Sequence[Source] = EVERY_SOURCE
) -> list[Link]:
    found = (link for source in sources for link in source(terrain, focus))
    return merged(filter(terrain.shows, filter(focus.touches, found)))


def whole(terrain: Terrain) -> list[Link]:
    """Of the code, only what memories, documents and sessions lead to."""
    links = links_of(terrain, Focus(terrain))
    ends = dict.fromkeys(node for link in links for node in (link.source, link.target))
    return merged([*links, *filter(terrain.shows, code.among(terrain, ends))])


def merged(links: Iterable[Link]) -> list[Link]:
    """Each link once. What happened several times is summed."""
    found: dict[tuple[Node, str, Node], Link] = {}
    anchored = set()
    for link in links:
        if link.source == link.target:
            continue
        if link.how == ANCHOR:  # which is also kept as a claim on its file
            anchored.add((link.source, MENTIONS, Node(FILE, link.target.file)))
        elif link[:3] in anchored:
            continue
        first = found.setdefault(link[:3], link)
        if first is not link and link.at and (first.how == TEXT) == (link.how == TEXT):
            found[link[:3]] = first.plus(link)
    return list(found.values())
