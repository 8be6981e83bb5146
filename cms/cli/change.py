from typing import Annotated

import typer

from cms.cli import memory_screen, screen
from cms.cli.groups import ListByDefault
from cms.cli.options import AsJson, EverywhereOrAll, Limit, Project
from cms.cli.parameters import Argument, Option
from cms.code.guard.entries import PENDING
from cms.code.guard.terms import DEFAULT_DURATION
from cms.service.code import changing
from cms.service.scope import Json

change = typer.Typer(help="Announce a change to a file, and say why.", cls=ListByDefault)

Target = Annotated[str, Argument(metavar="PATH", help="A file or folder.")]
Reason = Annotated[str, Option("-r", "--reason", help="Why, in more than one word.")]
Expires = Annotated[str, Option(metavar="SPAN", help="How long it lasts: 30m, 2h or 1d.")]
Which = Annotated[
    str | None, Argument(metavar="[ID|PATH]", help="Needed only if there are several.")
]


def _add_opening(action: str, help: str) -> None:
    @change.command(action, help=help)
    def opening(
        path: Target,
        reason: Reason,
        expires: Expires = DEFAULT_DURATION,
        project: Project = None,
        as_json: AsJson = False,
    ) -> None:
        _print(changing.announce(action, path, reason, expires=expires, project=project), as_json)


def _add_closing(name: str, help: str) -> None:
    @change.command(name, help=help)
    def closing(
        lease: Which = None,
        reason: Annotated[str, Option("-r", "--reason", help="What came of it.")] = "",
        project: Project = None,
        as_json: AsJson = False,
    ) -> None:
        _print(changing.close(lease, done=name == "done", reason=reason, project=project), as_json)


_add_opening("edit", "Open a lease to edit a path, and get its notes and warnings.")
_add_opening("create", "Open a lease to create a path.")
_add_opening("delete", "Open a lease to delete a path.")


@change.command()
def move(
    path: Target,
    destination: Annotated[str, Argument(metavar="DEST", help="Its new path, or a folder.")],
    reason: Reason,
    expires: Expires = DEFAULT_DURATION,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Open a lease to move or rename a path."""
    lease = changing.announce(
        "move", path, reason, destination=destination, expires=expires, project=project
    )
    _print(lease, as_json)


_add_closing("done", "Close a lease: the change is made.")
_add_closing("abandon", "Close a lease without the change.")


@change.command()
def approve(lease: Which = None, project: Project = None, as_json: AsJson = False) -> None:
    """Let a change to a protected path through the guard. Only a person can."""
    _print(changing.approve(lease, project=project), as_json)


@change.command("list")
def list_(
    project: Project = None,
    everywhere: EverywhereOrAll = False,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    """List the open leases, oldest first. `list` can be left out."""
    leases = changing.list_leases(project=project, everywhere=everywhere, limit=limit)
    if as_json:
        screen.print_json(leases)
        return
    if not leases:
        screen.note("No lease is open.")
    for lease in leases:
        _print_lease(lease)


def _print(lease: Json, as_json: bool) -> None:
    if as_json:
        screen.print_json(lease)
        return
    _print_lease(lease)
    for note in lease.get("notes", ()):
        about = ", ".join([*memory_screen.place_of(note), note["status"]])
        screen.field(
            note["kind"].replace("architecture_note", "architecture"),
            note["text"],
            (f"  {about}", "dim"),
        )
    for each in lease.get("attachments", ()):
        title = f"  {each['text']}" * (each["text"] != each["attached"])
        screen.field("attachment", each["attached"], (title, "dim"))
    for warning in lease.get("warnings", ()):
        screen.field("warning", (warning, "yellow"))
    if lease["status"] not in (PENDING, "done", "abandoned"):
        screen.line(f"When the change is made, run `cms change done {lease['id']}`.")


def _print_lease(lease: Json) -> None:
    to = f" to {lease['destination']}" if lease["destination"] else ""
    closed = lease["status"] in ("done", "abandoned")
    screen.line(
        screen.short_id(lease["id"]),
        (f"{lease['status']:<10}", "yellow" if lease["status"] == PENDING else "green"),
        f"{lease['action']} {lease['path']}{to}  ",
        (lease["reason"], "dim"),
        ("" if closed else f"  (until {screen.local_time(lease['expires'])})", "dim"),
    )
