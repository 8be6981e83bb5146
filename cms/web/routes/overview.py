"""The projects, and the state of the memory."""

from cms.service import glance, overview, projects
from cms.service.scope import Json
from cms.web.routing import Paging, Project, new_router

router = new_router("Overview")


@router.get("/projects")
def list_projects(page: Paging) -> Json:
    """The latest in use first. `current` is the one in whose folder the server was started."""
    return page.of(projects.list_projects(limit=page.reach)) | {"current": projects.current()}


@router.get("/status")
def status(project: Project = None) -> Json:
    """As `cms status`."""
    return overview.status(project=project)


@router.get("/overview")
def at_a_glance(project: Project = None) -> Json:
    """Counts, what waits for a person, and what a project's next session will be told."""
    return glance.glance(project)
