import os
import sys
from pathlib import Path
from typing import Annotated, Literal

from cms.cli import beside_screen, screen
from cms.cli.options import AsJson
from cms.cli.parameters import Option
from cms.cli.sync import print_report, progress_shown
from cms.service.installing import setup
from cms.service.scope import Json

Scope = Annotated[
    Literal["user", "project"] | None,
    Option(help="Your settings for every project (the default), or one project's."),
]
Folder = Annotated[
    str | None,
    Option("-p", "--project", metavar="PATH", help="That project's folder; implies its scope."),
]
Mode = Annotated[
    Literal["bootstrap", "augment", "audit"] | None,
    Option(help="With `audit`, import what CLAUDE.md and its kin say, as candidates."),
]
Agent = Annotated[
    str, Option("--agent", metavar="NAME", help="The client: claude, codex or gemini.")
]
NoMcp = Annotated[bool, Option("--no-mcp", help="Do not register the MCP server.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the change and make none.")]


def install(
    agent: Agent = "claude",
    scope: Scope = None,
    project: Folder = None,
    mode: Mode = None,
    no_mcp: NoMcp = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Add the hooks and the MCP server to a client, and read your history."""
    with progress_shown(quiet=as_json) as on_progress:
        report = setup.install(
            scope,
            agent=agent,
            project=project,
            mode=mode,
            mcp=not no_mcp,
            dry_run=dry_run,
            on_progress=on_progress,
        )
    if as_json:
        screen.print_json(report)
        return
    _print_changes(report, "Added {} to", "Found {} already in")
    if not dry_run and report["status"]["sessions"] + len(report["sync"]["unreadable"]):
        print_report(report["sync"])
    other = report["existing_memory"]
    if mode or other["files"] or other["warnings"]:  # else there is no mode to choose
        beside_screen.print_findings(other)
    if dry_run:
        return
    _print_findings(report["status"], report["title"])
    for name in report["other_agents"]:
        screen.line(f"You use {name} too: `cms install --agent {name}` gives it this memory.")
    if report["next_step"]:
        screen.line((report["next_step"], "yellow"))


def _print_findings(found: Json, client: str) -> None:
    if not found["sessions"]:
        screen.line(f"There is no history yet. cms will learn from your next {client} session.")
        return
    sessions, projects, runs = (
        screen.count(found[f"{n}s"], n) for n in ("session", "project", "run")
    )
    learned = screen.count(found["active_instincts"], "instinct")
    screen.line(f"Found {sessions} in {projects}, with {runs}, and learned {learned}.")
    for busy in found["busiest_projects"]:
        screen.line(f"{busy['sessions']:>6}  ", (busy["path"], "dim"))
    screen.line((f"Your next {client} session starts with its project's memory.", "green"))
    screen.line("Try `cms context` in a project, or `cms search WORDS` anywhere.")


def uninstall(
    agent: Agent = "claude",
    scope: Scope = None,
    project: Folder = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Take cms out of a client's settings. The memory stays."""
    report = setup.uninstall(scope, agent=agent, project=project, dry_run=dry_run)
    if as_json:
        screen.print_json(report)
        return
    _print_changes(report, "Took {} out of", "Did not find {} in")
    if report["changed"] and not dry_run:
        screen.line(
            f"Your memory stays in {report['data_folder']}; delete that folder to erase it."
        )
        if removal := _removal():
            screen.line(f"So does the program. Once no client uses it, {removal}.")


def _removal() -> str:
    """For the two ways of installing that the README gives."""
    environment = Path(sys.prefix)
    if (environment / "uv-receipt.toml").exists():
        return "run `uv tool uninstall claude-memory-system`"
    if environment.parts[-3:] == (".local", "share", "cms"):
        return f"delete {environment}" + " and its two links in ~/.local/bin" * (os.name != "nt")
    return ""


def _print_changes(report: Json, changed: str, unchanged: str) -> None:
    parts = {"the hooks": report, "the MCP server": report["server"], "the skill": report["skill"]}
    for name, part in parts.items():
        if not part:
            continue
        if not part["changed"]:
            screen.line(f"{unchanged.format(name)} {part['path']}.")
        elif report["dry_run"]:
            beside_screen.print_diff(part["diff"])
            screen.line(f"Dry run: this would change {name} in {part['path']}.")
        else:
            screen.line(f"{changed.format(name)} {part['path']}.")
        if part["backup"]:
            screen.line((f"The earlier file is kept as {part['backup']}.", "dim"))
    for warning in report["warnings"]:
        screen.line((warning, "yellow"))
