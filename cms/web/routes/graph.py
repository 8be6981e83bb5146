"""The knowledge graph."""

from typing import Annotated

from fastapi import Query

from cms.service.graph.pictures import atlas, finding, screening, viewing
from cms.service.scope import Json
from cms.web.routing import MAX_LIMIT, Name, Project, new_router

MAX_TYPED_CHARS = 200

router = new_router("Graph")

_TYPE = f"({'|'.join(screening.TYPES)})"
Types = Annotated[
    str | None,
    Query(max_length=100, pattern=f"^{_TYPE}(,{_TYPE})*$", description="Such as `session,error`."),
]


@router.get("/graph")
def graph_picture(
    project: Project = None,
    around: Annotated[Name | None, Query(description="The id of a node or a cluster.")] = None,
    path: Annotated[Name | None, Query(description="A file or folder, unless `around`.")] = None,
    depth: Annotated[int, Query(ge=1, le=2, description="Steps from a single node.")] = 1,
    hide: Types = None,
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT, description="For each relation.")] = 20,
) -> Json:
    """A project in clusters, one cluster opened, or one node with its neighbours."""
    hidden = hide.split(",") if hide else []
    return viewing.picture(
        project=project, around=around, path=path, depth=depth, hide=hidden, limit=limit
    )


@router.get("/graph/find")
def find_nodes(
    query: Annotated[str, Query(max_length=MAX_TYPED_CHARS, pattern=r"^[^\x00]*$")],
    project: Project = None,
    limit: Annotated[int, Query(ge=1, le=50)] = 20,
) -> Json:
    """The nodes that a name, a part of one or some words may mean, the likeliest first."""
    return {"items": finding.find(query, project=project, limit=limit)}


@router.get("/graph/map")
def memory_map() -> Json:
    """What the largest projects hold, the user's own memory, and the programs that they share."""
    return atlas.atlas()
