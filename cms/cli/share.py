from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Limit, Project
from cms.cli.parameters import Argument, Option
from cms.service.scope import Json
from cms.service.sharing import giving, repository

_STYLES = {"used": "green", "own": "green", "skipped": "red", "stale": "red"}
_STYLES |= dict.fromkeys(("waiting", "edited", "untrusted"), "yellow")
_STORED = ("used", "edited", "stale", "declined")  # an instinct then goes by its memory's id


def share(
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[ID]...", help="Memories, instincts or guard rules."),
    ] = None,
    withdraw: Annotated[bool, Option("--withdraw", help="Take these back from the team.")] = False,
    trust: Annotated[
        bool, Option("--trust", help="Use this repository's records. Only a person can.")
    ] = False,
    untrust: Annotated[bool, Option("--untrust", help="Take them all out again.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what it would do.")] = False,
    project: Project = None,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    """Share records with your team, as files in .cms/. With no id, list what is there."""
    if trust + untrust + bool(ids or withdraw) > 1:
        raise typer.BadParameter("--trust and --untrust each stand alone, with no id.")
    if withdraw and not ids:
        raise typer.BadParameter("say what to withdraw. `cms share` lists the ids.")
    if ids:
        act = giving.withdraw if withdraw else giving.share
        report, render = act(ids, project=project, dry_run=dry_run), _print_files
    elif untrust:
        report, render = repository.untrust(project=project, dry_run=dry_run), _print_removed
    else:
        look = repository.trust if trust else repository.status
        report, render = look(project=project, limit=limit, dry_run=dry_run), _print_records
    if as_json:
        screen.print_json(report)
        return
    render(report)
    if dry_run:
        screen.note("This was a dry run, so nothing has changed.")


def _print_files(report: Json) -> None:
    for file in report["files"]:
        screen.line(f"{file['action'].capitalize():<11}{file['path']}")
    for warning in report["warnings"]:
        screen.note(warning)
    if not report["dry_run"] and any(
        file["action"] not in ("unchanged", "kept") for file in report["files"]
    ):
        screen.note("Review .cms/, then commit and push it. cms leaves that to you.")


def _print_removed(report: Json) -> None:
    memories, rules = report["removed"].values()
    taken = screen.count(memories, "memory")
    done = "Would take out" if report["dry_run"] else "No longer trusted. Took out"
    screen.line(f"{done} {taken} and {screen.count(rules, 'rule')}.")


def _print_records(report: Json) -> None:
    screen.line(f"{report['root']} is {'trusted' if report['trusted'] else 'not trusted'}.")
    for record in report["records"]:
        kind = record["kind"] if record["type"] != "instinct" else "instinct"
        facts = [record["author"], record["tree"] != report["root"] and f"in {record['tree']}"]
        # In full, as this is what a person reads before trusting it.
        text = screen.joined(record["text"] or record["path"])
        screen.line(
            screen.short_id(
                (record["state"] in _STORED and record["memory"]) or record["id"] or ""
            ),
            (f"{record['state']:<11}", _STYLES.get(record["state"], "dim")),
            (f"{kind}: ".replace("_", " ") if kind and record["text"] else "", "blue"),
            text,
            ("".join(f" · {fact}" for fact in facts if fact), "dim"),
            (f"  {record['reason']}", "dim"),
            hang=21,
        )
    if left := report["total"] - len(report["records"]):
        screen.note(f"There are {left:,} more. -n lists them.")
    if not report["total"]:
        screen.note("Nothing is shared here. `cms share ID` shares a memory, instinct or rule.")
    elif any(record["state"] == "untrusted" for record in report["records"]):
        screen.note("Those marked untrusted are not used. `cms share --trust` takes them in.")
    elif any(record["state"] == "waiting" for record in report["records"]):
        screen.note("`cms share --trust` accepts the files as they are now.")
