from typing import Annotated

import typer

from cms.beliefs.lifecycle import DOMAINS, STATUSES
from cms.cli import screen, unknown_project
from cms.cli.options import AsJson, Limit, Project, Yes
from cms.cli.parameters import Argument, Option
from cms.service import listing
from cms.service.scope import Json

instincts = typer.Typer()
Id = Annotated[str, Argument(help="From a list or an injection; its start will do.")]


@instincts.callback(invoke_without_command=True)
def list_(
    context: typer.Context,
    domain: Annotated[
        str | None,
        Option(
            "-d",
            "--domain",
            metavar="DOMAIN",
            help="List this domain's instincts, or with `all` every domain's.",
            autocompletion=lambda: [*DOMAINS, "all"],
        ),
    ] = None,
    status: Annotated[
        str | None,
        Option(
            "--status",
            metavar="STATUS",
            help=f"List only these: {', '.join(STATUSES)}.",
            autocompletion=lambda: list(STATUSES),
        ),
    ] = None,
    project: Project = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List what cms has learned; confirm, reject or promote it."""
    context.obj = as_json  # `instincts -j reject` means `instincts reject -j`
    if context.invoked_subcommand:
        return
    if overview := domain is None and status is None:
        rows = listing.instinct_domains(project=project)[:limit]
    else:
        rows = listing.instincts(domain or "all", project=project, limit=limit, status=status)
    is_unknown = unknown_project.remarked(project)
    if as_json:
        screen.print_json(rows)
    elif is_unknown and not rows:
        return
    elif not rows:
        screen.note("No instincts yet. They come from synced sessions." if overview else "None.")
    elif overview:
        _print_domains(rows)
    else:
        print_by_project(rows)
        if len(rows) == limit:
            screen.note(f"These are the first {limit}; -n lists more.")


@instincts.command()
def confirm(context: typer.Context, id: Id, as_json: AsJson = False) -> None:
    """Vouch for an instinct: it becomes active, and stays so."""
    from cms.service import steering

    _report("Confirmed", steering.confirm(id), as_json or context.obj)


@instincts.command()
def reject(context: typer.Context, id: Id, as_json: AsJson = False) -> None:
    """Retire an instinct: it is never offered again, whatever later sessions show."""
    from cms.service import steering

    _report("Rejected", steering.reject(id), as_json or context.obj)


@instincts.command()
def promote(
    context: typer.Context,
    ids: Annotated[list[str], Argument(metavar="ID...", help="Their starts will do.")],
    file: Annotated[
        str | None, Option(metavar="PATH", help="Write this file, not the project's own.")
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Take them out of it.")] = False,
    project: Project = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Write proven instincts into a marked block of CLAUDE.md. It shows the diff first."""
    from cms.cli.beside_screen import print_diff
    from cms.service.instructing import promoting

    as_json = as_json or context.obj

    def approve(change: Json) -> bool:
        if not as_json:
            print_diff(change["diff"])
        return yes or (not as_json and screen.confirm(f"Write {change['path']}?"))

    done = promoting.promote(ids, file=file, remove=remove, project=project, approve=approve)
    if as_json:
        screen.print_json(done)
    elif done["written"]:
        screen.line(f"Wrote {done['path']}.")
    elif not done["changed"]:
        screen.line(f"{done['path']} needs no change.")
    else:
        screen.line(f"{done['path']} is unchanged.", " --yes writes it." * (not screen.can_ask()))
    if done["changed"] and not done["written"]:
        raise typer.Exit(1)


def _report(done: str, instinct: Json, as_json: bool) -> None:
    if as_json:
        screen.print_json(instinct)
    else:
        screen.line(f"{done} ", screen.short_id(instinct["id"]), instinct["text"])


def _print_domains(rows: list[Json]) -> None:
    for row in rows:
        others = [
            row["candidates"] and screen.count(row["candidates"], "candidate"),
            row["quarantined"] and f"{row['quarantined']:,} quarantined",
            row["stale"] and f"{row['stale']:,} stale",
        ]
        rest = "".join(f", {other}" for other in others if other)
        screen.line(f"{row['domain']:<15}{row['active']:>4} active", (rest, "dim"))
    screen.note("`cms instincts -d DOMAIN` lists one domain, `-d all` every one.")


def print_by_project(rows: list[Json]) -> None:
    for project in dict.fromkeys(row["project"] for row in rows):
        screen.line((project or screen.EVERYWHERE, "bold"))
        for row in rows:
            if row["project"] == project:
                refuted = row.get("verdict") == "refuted" and row["status"] == "stale"
                state = (
                    f"stale, as {row['reason']}" if refuted else row["decision"] or row["status"]
                )
                was = f", was {row['was']:.0%}" if row.get("was", 0) > row["confidence"] else ""
                proof = f"{state}{was}, {screen.count(row['sessions'], 'session')}"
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
