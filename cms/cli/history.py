from typing import Annotated

from cms.cli import screen, unknown_project
from cms.cli.options import AsJson, Branch, Client, Failed, Limit, Project, Since
from cms.cli.parameters import Option
from cms.service import listing
from cms.service.scope import Json
from cms.text.strings import one_line


def history(
    project: Project = None,
    limit: Limit = 20,
    since: Since = None,
    failed: Failed = False,
    branch: Branch = None,
    session: Annotated[str | None, Option(metavar="ID", help="Only this session's.")] = None,
    agent: Client = None,
    as_json: AsJson = False,
) -> None:
    """List shell runs with their true outcomes, newest first."""
    runs = listing.history(
        project=project,
        limit=limit,
        since=since,
        failed=failed,
        branch=branch,
        session=session,
        agent=agent,
    )
    is_unknown = not runs and unknown_project.remarked(project)
    if as_json:
        screen.print_json(runs)
        return
    if not (runs or is_unknown):
        screen.note("No runs.")
    names = [screen.project_name(run["project"]) for run in runs]
    name_width = max(map(len, names)) + 2 if len(set(names)) > 1 and screen.width() >= 100 else 0
    for run, name in zip(runs, names, strict=True):
        print_run(run, name.ljust(name_width)[:name_width])


def print_run(run: Json, project: str = "") -> None:
    word, style = screen.outcome(run["outcome"])
    screen.line(
        screen.short_id(run["id"]),
        (f"{screen.local_time(run['time'])}  ", "dim"),
        (f"{word:<9}", style),
        (project, "dim"),
        one_line(screen.joined(run["command"]), 300),
        wrap=False,
    )
