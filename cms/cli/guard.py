from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.groups import ListByDefault
from cms.cli.options import AsJson, EverywhereOrAll, Limit, Project
from cms.cli.parameters import Argument, Option
from cms.code.guard.entries import EXCLUDE, PROTECT
from cms.service.code import guarding
from cms.service.scope import Json

guard = typer.Typer(help="Keep an agent from changing or reading paths.", cls=ListByDefault)

Paths = Annotated[list[str], Argument(metavar="PATH...", help="Files, folders or globs.")]
Reason = Annotated[
    str, Option("-r", "--reason", help="Why. The agent is shown it when it is refused.")
]
Hops = Annotated[
    int | None,
    Option(metavar="N", help="Also warn on edits of files that import it within N hops."),
]


@guard.command()
def protect(
    paths: Paths,
    reason: Reason,
    hops: Hops = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Allow no change without a person's approval. Reading stays free."""
    _print_added(guarding.add_rules(PROTECT, paths, reason, hops=hops, project=project), as_json)


@guard.command()
def exclude(paths: Paths, reason: Reason, project: Project = None, as_json: AsJson = False) -> None:
    """Allow neither changing nor reading."""
    _print_added(guarding.add_rules(EXCLUDE, paths, reason, project=project), as_json)


@guard.command("list")
def list_(
    project: Project = None,
    everywhere: EverywhereOrAll = False,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    """List the rules that hold here, oldest first. `list` can be left out."""
    rules = guarding.list_rules(project=project, everywhere=everywhere, limit=limit)
    if as_json:
        screen.print_json(rules)
        return
    if not rules:
        screen.note("No rules. `cms guard protect PATH --reason R` sets one.")
    for rule in rules:
        _print_rule(rule, f"{screen.project_name(rule['project'])}: " if everywhere else "")


@guard.command()
def remove(
    rule: Annotated[str, Argument(metavar="PATH|ID", help="As `guard list` gives it.")],
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Lift a rule. Only a person can."""
    report = guarding.remove_rule(rule, project=project)
    if as_json:
        screen.print_json(report)
        return
    for each in report["removed"]:
        screen.line(f"Lifted the rule to {each['kind']} {each['path']}.")


def _print_added(report: Json, as_json: bool) -> None:
    if as_json:
        screen.print_json(report)
        return
    for rule in report["rules"]:
        _print_rule(rule)
    for warning in report["warnings"]:
        screen.note(warning)


def _print_rule(rule: Json, project: str = "") -> None:
    moved = f", now {rule['moved_to'][-1]}" if rule["moved_to"] else ""
    hops = f" ({screen.count(rule['hops'], 'hop')})" if rule["hops"] else ""
    screen.line(
        screen.short_id(rule["id"]),
        (rule["kind"], "red" if rule["kind"] == EXCLUDE else "yellow"),
        f"  {project}{rule['path']}{moved}{hops}  ",
        (rule["reason"] + f" · shared by {rule['shared_by']}" * bool(rule["shared_by"]), "dim"),
    )
