from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Limit
from cms.cli.parameters import Argument, Option
from cms.service import care

snapshot = typer.Typer()


@snapshot.callback(invoke_without_command=True)
def take(context: typer.Context, as_json: AsJson = False) -> None:
    """Save a copy of the database; list and restore such copies."""
    context.obj = as_json  # `snapshot -j list` means `snapshot list -j`
    if context.invoked_subcommand is None:
        taken = care.take_snapshot()
        if as_json:
            screen.print_json(taken)
        else:
            screen.line(f"Saved {taken['path']} ({screen.size(taken['size_bytes'])}).")


@snapshot.command("list")
def list_(context: typer.Context, limit: Limit = 20, as_json: AsJson = False) -> None:
    """List the snapshots, newest first."""
    found = care.list_snapshots(limit=limit)
    if as_json or context.obj:
        screen.print_json(found)
        return
    if not found:
        screen.note("No snapshots. `cms snapshot` takes one.")
    for each in found:
        screen.line(
            each["name"],
            (f"  {screen.size(each['size_bytes'])}, {screen.age(each['time'])}", "dim"),
            (", automatic" * each["automatic"], "dim"),
        )


@snapshot.command()
def restore(
    context: typer.Context,
    name: Annotated[str | None, Argument(help="A name or path; by default your newest.")] = None,
    as_json: AsJson = False,
) -> None:
    """Go back to a snapshot. The present database is kept as another."""
    report = care.restore_snapshot(name)
    if as_json or context.obj:
        screen.print_json(report)
        return
    screen.line(f"Restored {report['restored']}. The next sync reads what has happened since.")
    if report["previous"]:
        screen.line((f"The database that it replaced is kept as {report['previous']}.", "dim"))


@snapshot.command()
def scrub(
    context: typer.Context,
    dry_run: Annotated[bool, Option("--dry-run", help="Only name them.")] = False,
    as_json: AsJson = False,
) -> None:
    """Clear what was forgotten from snapshots, and delete the damaged files that hold it."""
    from cms.service.erasing.requests import scrub_snapshots

    found = scrub_snapshots(dry_run=dry_run)
    if as_json or context.obj:
        screen.print_json(found)
    elif found:
        show_copies(found)
    else:
        screen.line("No snapshot holds anything that was forgotten.")


def show_copies(copies: list[dict[str, str]]) -> None:
    wordings = {"scrubbed": "Scrubbed {}.", "deleted": "Deleted {}, which was damaged."}
    for each in copies:
        screen.line(wordings.get(each["state"], "{} still holds it.").format(each["path"]))
