"""How the hook has done."""

from typing import Annotated

from fastapi import Query

from cms.service import trends
from cms.service.scope import Json
from cms.web.routing import Paging, Project, new_router

router = new_router("Telemetry")


@router.get("/telemetry")
def telemetry(
    hours: Annotated[float, Query(gt=0, le=24 * 366)] = 24,
    utc_offset: Annotated[int, Query(ge=-900, le=900, description="In minutes.")] = 0,
    project: Project = None,
) -> Json:
    """As `cms telemetry`, and the same for each of about 48 periods."""
    return trends.trends(hours=hours, project=project, utc_offset=utc_offset)


@router.get("/failures")
def failures(page: Paging, project: Project = None) -> Json:
    """The errors that most sessions met, of the latest 2,000 failed runs."""
    return page.of(trends.repeated_failures(project=project, limit=page.reach))
