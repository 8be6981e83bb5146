from typing import Annotated

import typer

from cms.cli import beside_screen, memory_screen, screen
from cms.cli.options import AsJson, Limit, Project
from cms.cli.parameters import Argument, Option
from cms.service import beside, projects
from cms.service.scope import Json

project = typer.Typer()
Objective = Annotated[
    str | None, Option(metavar="TEXT", help="What the work is for; '' clears it.")
]
Summary = Annotated[str | None, Option(metavar="TEXT", help="What the project is; '' clears it.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would change, and stop.")]
Known = Annotated[str, Argument(help="A project's folder, name or id.")]
LISTED_FOLDERS = 5


@project.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    objective: Objective = None,
    summary: Summary = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Show the project, or set its objective and summary; relink or merge projects."""
    context.obj = {"json": as_json, "project": project}  # they may stand before a subcommand
    sets = objective is not None or summary is not None
    if context.invoked_subcommand:
        if sets:
            raise typer.BadParameter("--objective and --summary go after `set`, or alone.")
    elif sets:
        set_(context, objective, summary)
    elif as_json:
        screen.print_json(projects.show(project))
    else:
        _print_project(projects.show(project))


@project.command("set")
def set_(
    context: typer.Context,
    objective: Objective = None,
    summary: Summary = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Set the objective or the summary. Every session starts with them."""
    chosen = project or context.obj["project"]
    found = projects.set_purpose(objective=objective, summary=summary, project=chosen)
    if as_json or context.obj["json"]:
        screen.print_json(found)
        return
    for memory in found["changes"]:
        done = {"candidate": "Proposed", "retired": "Retired"}.get(memory["status"], "Set")
        memory_screen.report(done, memory)
    if not found["changes"]:
        screen.line("There was nothing to clear.")


@project.command("list")
def list_(context: typer.Context, limit: Limit = 50, as_json: AsJson = False) -> None:
    """List the projects, the latest in use first."""
    found = projects.list_projects(limit=limit)
    if as_json or context.obj["json"]:
        screen.print_json(found)
        return
    for each in found:
        away = " · not on this machine" * (not each["on_disk"])
        screen.line(
            screen.short_id(each["id"]), each["path"], (f"  {_counts(each)}{away}", "dim"), hang=10
        )
    if not found:
        screen.note("No projects yet. They come from synced sessions.")
    elif len(found) == limit:
        screen.note(f"These are the first {limit}; -n lists more.")


@project.command()
def relink(
    context: typer.Context,
    old: Known,
    new: Annotated[str | None, Argument(help="Its folder now; by default this one.")] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Say where a project's folder is now, so that its memory follows."""
    from cms.service import relinking

    done = relinking.relink(old, new or context.obj["project"], dry_run=dry_run)
    _report(done, ("Relinked", "relink", "to"), as_json or context.obj["json"])


@project.command()
def merge(
    context: typer.Context,
    source: Annotated[str, Argument(metavar="FROM", help="A project's folder, name or id.")],
    into: Annotated[str | None, Argument(help="By default the current project.")] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Make one project part of another, with all that is known of it."""
    from cms.service import relinking

    done = relinking.merge(source, into or context.obj["project"], dry_run=dry_run)
    _report(done, ("Merged", "merge", "into"), as_json or context.obj["json"])


@project.command()
def audit(
    context: typer.Context,
    project: Project = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Import what CLAUDE.md, AGENTS.md and auto-memory say as candidates; check their claims."""
    found = beside.audit(project or context.obj["project"], dry_run=dry_run)
    if as_json or context.obj["json"]:
        screen.print_json(found)
    else:
        beside_screen.print_findings(found)


def _report(done: Json, words: tuple[str, str, str], as_json: bool) -> None:
    if as_json:
        screen.print_json(done)
    elif not done["changed"]:
        screen.line(f"That is the project at {done['to']} already.")
    else:
        did = f"Would {words[1]}" if done["dry_run"] else words[0]
        screen.line(f"{did} {done['from']} {words[2]} {done['to']}.")
        for name, count in done["carried"].items():
            if count:
                screen.field(name.replace("_", " ").capitalize(), f"{count:,}")
        if done["snapshot"]:
            screen.line((f"`cms snapshot restore {done['snapshot']}` undoes it.", "dim"))


def _counts(found: Json) -> str:
    facts = [
        screen.count(found["sessions"], "session"),
        screen.count(found["instincts"], "instinct"),
        screen.count(found["memories"], "memory"),
        found["candidates"] and screen.count(found["candidates"], "candidate"),
        found["last_session"] and f"last worked on {screen.age(found['last_session'])}",
    ]
    return ", ".join(filter(None, facts))


def _print_project(found: Json) -> None:
    state = "not on this machine" if not found["on_disk"] else found["id"] or "new to cms"
    screen.field("Project", (found["path"], "bold"), (f"  {state}", "dim"))
    others = [folder for folder in found["checkouts"] if folder != found["path"]]
    more = [f"and {len(others) - LISTED_FOLDERS:,} more"] * (len(others) > LISTED_FOLDERS)
    memory_screen.fields("Also at", others[:LISTED_FOLDERS] + more)
    if found["remote"]:
        screen.field("Remote", found["remote"])
    screen.field("Holds", _counts(found))
    for slot in ("objective", "summary"):
        screen.field(slot.capitalize(), found[slot] or (f"none; --{slot} TEXT sets it", "dim"))
    if found["on_disk"]:
        beside_screen.print_findings(found["existing_memory"])
