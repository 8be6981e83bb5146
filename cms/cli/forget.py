from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Limit
from cms.cli.parameters import Argument, Option
from cms.cli.snapshot import show_copies
from cms.errors import CmsError
from cms.service.erasing import requests
from cms.service.erasing.copies import HOLDS
from cms.service.scope import Json, by_an_agent

Yes = Annotated[
    bool, Option("-y", "--yes", help="Do it without asking, and clear the snapshots that hold it.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would go, and change nothing.")]
SCRUB_HINT = "`cms snapshot scrub` clears them. A restore does not bring it back."
_NOUNS = {name: type for type, name in requests.TYPES.items()} | {"runs": "run"}


def forget(
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="Any that `cms show` opens.")
    ] = None,
    session: Annotated[str | None, Option(metavar="ID", help="A whole session.")] = None,
    whole_project: Annotated[
        bool, Option("--project", help="A whole project: the PATH that follows, or this folder's.")
    ] = False,
    project: Annotated[
        str | None,
        Option("-p", metavar="PATH", help="As --project PATH. Beside --matching, both narrow."),
    ] = None,
    matching: Annotated[
        str | None, Option(metavar="TEXT", help="All that holds this very text, in any case.")
    ] = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """Erase records for good, with what was derived from them."""
    ids = list(ids or ())
    if whole_project and project is None:  # an option cannot have a value that may be left out
        project = ids.pop() if ids else "."
    request = partial(
        requests.forget, ids, session=session, project=project, matching=matching, limit=limit
    )
    if not (ids or yes or dry_run):
        _ask_first(request, as_json)
    _run(request, "forget", "Forgot", yes, dry_run, as_json)


def redact(
    ids: Annotated[list[str], Argument(metavar="ID...", help="Any that `cms show` opens.")],
    yes: Yes = False,
    dry_run: DryRun = False,
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """Blank a record's text for good, and keep its id, time, kind and outcome."""
    request = partial(requests.forget, ids, redact=True, limit=limit)
    _run(request, "redact", "Redacted", yes, dry_run, as_json)


def _ask_first(request: Callable[..., Json], as_json: bool) -> None:
    plan = request(dry_run=True, on_wait=_waiting)
    if as_json:
        screen.print_json(plan)
    else:
        summarize(plan, "Would forget")
    if as_json or not screen.can_ask():
        deed = "do it" if any(plan["counts"].values()) else "forget it all the same"
        raise CmsError(f"Nothing was forgotten. Add --yes to {deed}.")
    if not screen.confirm("Forget it for good?"):
        screen.note("Nothing was forgotten.")
        raise typer.Exit(1)


def _run(
    request: Callable[..., Json], verb: str, past: str, yes: bool, dry_run: bool, as_json: bool
) -> None:
    report = request(dry_run=dry_run, clear_snapshots=yes, on_wait=_waiting)
    if as_json:
        screen.print_json(report)
        return
    summarize(report, f"Would {verb}" if dry_run else past)
    if dry_run or not any(each["state"] == HOLDS for each in report["snapshots"]):
        return
    if not (yes or by_an_agent()) and screen.confirm("Clear it from these too?"):
        show_copies(requests.scrub_snapshots())
    else:
        screen.line(SCRUB_HINT)


def _waiting() -> None:
    screen.note("Waiting for a sync that is running.")


def summarize(report: Json, verb: str) -> None:
    counts = [
        f"{count:,} {name if count > 1 else _NOUNS[name]}".replace("wording", "earlier wording")
        for name, count in report["counts"].items()
        if count
    ]
    screen.line(f"{verb} {', '.join(counts)}." if counts else "No record holds it.")
    if not report["done"]:
        for item in report["items"]:
            kind = (f"{item['type']:<13}", "dim")
            screen.line("  ", screen.short_id(item["id"]), kind, item["text"], wrap=False)
        if more := sum(report["counts"].values()) - len(report["items"]):
            screen.line((f"  … and {more:,} more; -n lists them.", "dim"))
    for path in report["files"]:
        screen.line(f"Removed it from {path}.")
    show_copies(report["snapshots"])
    for warning in report["warnings"]:
        screen.line((warning, "yellow"))
