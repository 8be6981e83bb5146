"""The nodes that a few typed letters may mean."""

from collections.abc import Iterable, Iterator
from itertools import islice

from cms.memory.graph.nodes import DOCUMENT, FILE, INSTINCT, MEMORY, PACKAGE, SESSION, Node, command
from cms.service import reading
from cms.service.admission.projects import admit
from cms.service.graph import describing, subjects
from cms.service.graph.pictures import clusters, screening
from cms.service.graph.pictures.screening import Screened
from cms.service.scope import Json
from cms.service.sessions import TITLE
from cms.text.strings import valid_unicode

EACH = 6  # of one sort of node
_TEXTS = {
    MEMORY: ("memories", "text", "status != 'active', at DESC"),
    INSTINCT: ("instincts", "text", "status != 'active', at DESC"),
    DOCUMENT: ("documents", "title", "at DESC"),
    SESSION: ("sessions", TITLE, "ended_at DESC"),
}


def find(typed: str, *, project: str | None = None, limit: int = 20) -> list[Json]:
    """Whatever has it in its name or text, or else what `cms related` would take it for."""
    if not (typed := valid_unicode(typed).strip()):
        return []
    with reading.opened() as db, screening.opened(db, admit(db, project)) as terrain:
        found = list(_holding(terrain, typed))
        # This is slower, but knows ids, other words and slips.
        if not found and (item := subjects.item_named(db, typed)):
            found = [item]
        found = found or [
            each.node for each in subjects.Reader(terrain, terrain.folder).read(typed)
        ]
        nodes = list(filter(terrain.has, dict.fromkeys(found)))[:limit]
        rows = describing.shortened(list(describing.described(db, nodes).values()))
        return clusters.typed(terrain, rows)


def _holding(terrain: Screened, typed: str) -> Iterator[Node]:
    def best(names: Iterable[str]) -> list[str]:
        fitting = [name for name in names if sought in name.casefold()]
        fitting.sort(key=lambda n: (sought not in n.rpartition("/")[2].casefold(), len(n), n))
        return fitting[:EACH]

    sought = typed.casefold()
    yield from (Node(FILE, path) for path in best([*terrain.paths, *terrain.folders]))
    names = best(terrain.tree.all_names() if terrain.tree else ())
    yield from islice((node for name in names for node, _ in terrain.definitions(name)), EACH)
    yield from (Node(PACKAGE, name) for name in best(terrain.packages))
    query = "SELECT DISTINCT command FROM hints WHERE project = ? AND kind = 'recipe'"
    yield from map(command, best(line for (line,) in terrain.db.execute(query, (terrain.project,))))
    for type, (table, text, order) in _TEXTS.items():
        query = f"""SELECT id FROM {table} WHERE project = ? AND instr(lower({text}), lower(?))
                    ORDER BY {order}, id LIMIT {EACH}"""
        yield from (Node(type, id) for (id,) in terrain.db.execute(query, (terrain.project, typed)))
