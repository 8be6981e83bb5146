"""Choose the picture that a request means."""

from collections.abc import Iterable

from cms.errors import NotFound
from cms.memory.graph.focus import Focus
from cms.memory.graph.nodes import FILE, SYMBOL, Node
from cms.service import reading
from cms.service.admission.files import inside
from cms.service.admission.projects import admit, admit_known
from cms.service.graph import describing, subjects
from cms.service.graph.pictures import aggregates, clusters, neighbourhoods, screening
from cms.service.graph.pictures.clusters import KIND, Cluster
from cms.service.graph.pictures.screening import Screened
from cms.service.scope import Json
from cms.text.strings import valid_unicode


def picture(
    *,
    project: str | None = None,
    around: str | None = None,
    path: str | None = None,
    depth: int = 1,
    hide: Iterable[str] = (),
    limit: int = 20,
) -> Json:
    """Without a centre, the whole project in clusters. An item's id leads to its own project.

    `nodes` and `edges` are few enough to draw, and a node with a `size` is a cluster. `groups`
    has the centre's relations, at most `limit` of each.
    """
    with reading.opened() as db:
        around = around and valid_unicode(around)
        item = subjects.item_named(db, around) if around else None
        number = describing.project_of(db, item) if item else 0
        is_placed = number or (item and not project)
        admitted = admit_known(db, number, project) if is_placed else admit(db, project)
        with screening.opened(db, admitted) as terrain:
            centre = item or _centre(terrain, around, path and valid_unicode(path))
            found = _of(terrain, centre, depth, set(hide), limit)
            for group in found.get("groups", ()):
                clusters.typed(terrain, group["items"])
            usual: Json = {"centre": None, "groups": [], "imports_cut": False}
            return {"project": terrain.folder or None, "withheld": terrain.withheld} | usual | found


def _of(
    terrain: Screened, centre: Node | Cluster | None, depth: int, hide: set[str], limit: int
) -> Json:
    terrain.hidden = hide - {centre.type} if centre else hide
    if centre is None:
        return aggregates.overview(terrain)
    if isinstance(centre, Cluster):
        return aggregates.open_kind(terrain, centre, limit)
    if (focus := Focus(terrain, centre)).is_folder:
        return aggregates.open_folder(terrain, focus, limit)
    shown = describing.described(terrain.db, [centre] * terrain.has(centre))
    if not shown:
        raise NotFound("That comes from a file that is excluded.", field="around")
    (row,) = describing.finished(terrain, list(shown.values()))
    return neighbourhoods.around(terrain, row, centre, depth, limit)


def _centre(terrain: Screened, around: str | None, path: str | None) -> Node | Cluster | None:
    if not around:
        return Node(FILE, terrain.current(inside(path, "path"))) if path else None
    type, _, name = around.partition(":")
    if type == KIND and (cluster := Cluster(*name.split("/", 1))).type in screening.TYPES:
        return cluster
    if type == FILE and name:
        return Node(FILE, terrain.current(inside(name, "around")))
    if type == SYMBOL and "::" in name:
        inside(name.rpartition("::")[0], "around")
    typed = around.strip()[: subjects.MAX_CHARS]
    if not (readings := typed and subjects.Reader(terrain, terrain.folder).read(typed)):
        raise NotFound(f"Nothing here is known as {around[:80]!r}.", field="around")
    return readings[0].node
