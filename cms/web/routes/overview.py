"""What every view of the page needs."""

from cms.service import overview, projects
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
