from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Limit, Project
from cms.cli.parameters import Argument, Option
from cms.errors import UsageError
from cms.service.graph import jobs
from cms.service.scope import Json


def contextualize(
    count: Annotated[
        int | None,
        Argument(metavar="[N]", min=1, help="How many of the newest unlinked; 1 by default."),
    ] = None,
    id: Annotated[
        str | None, Option("--id", metavar="ID", help="This memory, instinct or document.")
    ] = None,
    job: Annotated[
        str | None, Option("--job", metavar="ID", help="Only show this job's status.")
    ] = None,
    project: Project = None,
    limit: Limit = jobs.LISTED_ITEMS,
    as_json: AsJson = False,
) -> None:
    """Link memories to the files, symbols and packages that they mention."""
    if sum(each is not None for each in (count, id, job)) > 1:
        raise UsageError("Give only one of N, --id and --job.")
    if job is None:
        found = jobs.contextualize(count or 1, id=id, project=project, limit=limit)
    else:
        found = jobs.status(job, project=project, limit=limit)
    if as_json:
        screen.print_json(found)
    else:
        _print(found)
    if found["status"] == "failed":
        raise typer.Exit(1)


def _print(job: Json) -> None:
    progress = f"{job['linked']:,} of {screen.count(job['total'], 'item')} linked"
    summary = progress if job["total"] else "nothing was left to link"
    screen.line("Job ", (job["job_id"], "cyan"), f" {job['status']}: {summary}.")
    if job["error"]:
        screen.line((job["error"], "red"))
    for item in job["items"]:
        screen.line(screen.short_id(item["id"]), item["text"], wrap=False)
        for link in item["links"]:
            screen.line(f"{'':10}{link['relation']} ", link["id"], (f"  {link['how']}", "dim"))
        if not item["links"]:
            said = "it names nothing that is known here" if item["result"] == "linked" else ""
            screen.line((f"{'':10}{said or item['result']}", "dim"))
