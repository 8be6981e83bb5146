import sys
from typing import Annotated, Literal

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Limit, Project
from cms.cli.parameters import Argument, Option
from cms.service.documents import requests, views
from cms.service.scope import Json

_STATES = {"added": "green", "changed": "yellow", "removed": "red", "forgotten": "dim"}


def learn(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="[PATH]...", help="Files or folders. With none, it lists them."),
    ] = None,
    remove: Annotated[
        bool, Option("--remove", "--unlearn", help="Unlearn them. The files stay.")
    ] = False,
    scope: Annotated[
        Literal["user", "project"] | None,
        Option("--scope", metavar="SCOPE", help="project (the default), or user for all."),
    ] = None,
    project: Project = None,
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """Index Markdown, text and PDF documents, and follow their changes."""
    if remove and not paths:
        raise typer.BadParameter("name the files or folders to unlearn.")
    if not paths:
        found = views.learned(scope=scope, project=project, limit=limit)
    elif remove:
        found = requests.unlearn(paths, scope=scope, project=project, limit=limit)
    else:
        found = requests.learn(paths, scope=scope, project=project, limit=limit, on_file=_progress)
        _status("")
    if as_json:
        screen.print_json(found)
    elif paths:
        _report(found, remove)
    else:
        _list(found)


def _progress(path: str, place: int, count: int) -> None:
    _status(f"Reading {place:,} of {screen.count(count, 'file')}")


def _status(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:<40}\r", end="", file=sys.stderr, flush=True)


def _report(found: Json, removing: bool) -> None:
    for path in found["gone"]:
        screen.line(f"{path} has gone, so it is no longer learned.")
    notable = [each for each in found["documents"] if each["state"] in _STATES]
    for each in notable:
        state = (f"{each['state']:<10}", _STATES[each["state"]])
        chunks = f"  {screen.count(each['chunks'], 'chunk')}" * bool(each["id"])
        screen.line(screen.short_id(each["id"] or ""), state, each["path"], (chunks, "dim"))
    if more := sum(found[state] for state in _STATES) - len(notable):
        screen.line((f"… and {more:,} more; -n lists them.", "dim"))
    _skipped(found)
    counts = {state: found[state] for state in (*_STATES, "unchanged")}
    counts["skipped"] = len(found["skipped"])
    summary = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    if summary or not found["gone"]:
        where = screen.project_name(found["project"]) if found["project"] else "every project"
        nothing = "none removed" if removing else "no Markdown, text or PDF file was found"
        screen.line(f"Documents for {where}: {summary or nothing}.")
    if found["forgotten"]:
        screen.note("What `cms forget` or `cms redact` took is not learned again.")
    for warning in found["warnings"]:
        screen.note(warning)


def _list(found: Json) -> None:
    if not (found["paths"] or found["total"] or found["skipped"]):
        screen.note("No document is learned here. `cms learn PATH` reads a file or a folder.")
    for each in found["paths"]:
        own = f"  {screen.EVERYWHERE}" * (not each["project"])
        label = "left out" if each["left_out"] else "following"
        screen.line((f"{label:<10}", "blue"), each["path"], (own, "dim"))
    for each in found["documents"]:
        facts = [
            each["title"],
            screen.count(each["chunks"], "chunk"),
            screen.age(each["time"]),
            each["memory"] and f"attached by {each['memory'][:8]}",
            "" if each["project"] else screen.EVERYWHERE,
        ]
        about = ("  " + " · ".join(filter(None, facts)), "dim")
        screen.line(screen.short_id(each["id"]), each["path"], about, wrap=False)
    if more := found["total"] - len(found["documents"]):
        screen.note(f"{more:,} more; `-n {found['total']}` lists them all.")
    _skipped(found)


def _skipped(found: Json) -> None:
    for each in found["skipped"]:
        screen.line(("Skipped ", "yellow"), f"{each['path']}: {each['cause'].rstrip('.')}.")
