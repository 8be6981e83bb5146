from typing import Annotated

import typer

from cms.beliefs.lifecycle import DOMAINS
from cms.cli import screen
from cms.cli.options import AsJson, Limit, Project
from cms.service import listing
from cms.service.scope import Json


def instincts(
    domain: Annotated[
        str | None,
        typer.Option(
            "-d",
            "--domain",
            metavar="DOMAIN",
            help="List this domain's instincts, or with `all` every domain's.",
            autocompletion=lambda: [*DOMAINS, "all"],
        ),
    ] = None,
    project: Project = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List what cms has learned: the commands that are proven to work."""
    if domain is None:
        rows = listing.instinct_domains(project=project)[:limit]
    else:
        rows = listing.instincts(domain, project=project, limit=limit)
    if as_json:
        screen.print_json(rows)
    elif not rows:
        screen.note("No instincts yet. They come from commands that passed in a synced session.")
    elif domain is None:
        for row in rows:
            candidates = screen.count(row["count"] - row["active"], "candidate")
            screen.line(f"{row['domain']:<15}{row['active']:>4} active", (f", {candidates}", "dim"))
        screen.note("`cms instincts -d DOMAIN` lists one domain, `-d all` every one.")
    else:
        _print_by_project(rows)
        if len(rows) == limit:
            screen.note(f"These are the first {limit}; -n lists more.")


def _print_by_project(rows: list[Json]) -> None:
    for project in dict.fromkeys(row["project"] for row in rows):
        screen.line((project, "bold"))
        for row in rows:
            if row["project"] == project:
                proof = f"{row['status']}, {screen.count(row['sessions'], 'session')}"
                screen.line(
                    "  ",
                    screen.short_id(row["id"]),
                    (
                        f"{row['confidence']:>4.0%}  ",
                        "green" if row["status"] == "active" else "dim",
                    ),
                    row["text"],
                    (f"  {proof}, {screen.age(row['time'])}", "dim"),
                    hang=18,
                )
