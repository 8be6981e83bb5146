import json
from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, EverywhereOrAll, Project, Strict
from cms.cli.parameters import Argument, Option
from cms.service.scope import Json

_NOUNS = {"file_events": "file event", "decisions": "verdict", "rules": "guard rule"}


def export(
    output: Annotated[
        str | None, Option("-o", "--output", metavar="FILE", help="By default, stdout.")
    ] = None,
    strict: Strict = False,
    everywhere: EverywhereOrAll = False,
    project_only: Annotated[
        bool, Option("--project-only", help="Without your own, which hold in every project.")
    ] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Write this project's memories, and your own, as a JSON bundle."""
    from cms.service.carrying import exporting

    content, report = exporting.export(
        None if output == "-" else output,
        project=project,
        everywhere=everywhere,
        project_only=project_only,
        strict=strict,
    )
    if not report["output"]:
        screen.print_bytes(content)
    elif as_json:
        screen.print_json(report)
    else:
        others = _counted({name: report[name] for name in ("instincts", "decisions", "rules")})
        held = ", ".join([screen.count(report["memories"], "memory"), *others])
        projects = f" of {screen.count(report['projects'], 'project')}" * (report["projects"] > 1)
        screen.line(f"Wrote {held}{projects} to {report['output']}.")
    for each in report["findings"] or ():
        screen.note(f"{each['id'][:8]}  {each['check']}: {each['detail']}")
    if report["findings"]:
        raise typer.Exit(1)


def import_(
    file: Annotated[str, Argument(help="A bundle (- for stdin), or a memory.db or a snapshot.")],
    as_candidates: Annotated[
        bool,
        Option("--as-candidates", help="For someone else's: each memory waits for a review."),
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Validate it, and say what would happen.")
    ] = False,
    project: Annotated[
        str | None,
        Option("-p", "--project", metavar="PATH", help="Put its projects' records here."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take in a bundle, or merge another machine's database."""
    from cms.service.carrying import importing

    report = importing.import_(
        file,
        as_candidates=as_candidates,
        dry_run=dry_run,
        project=project,
        on_wait=lambda: screen.note("Waiting for the running sync."),
    )
    if as_json:
        screen.print_json(report)
    else:
        _describe(report, as_asked=as_candidates)


def schema(as_json: AsJson = False) -> None:
    """Print the JSON Schema of a bundle."""
    from cms.memory.bundle_shapes import json_schema

    screen.print_bytes(json.dumps(json_schema(), indent=2).encode() + b"\n")


def _describe(report: Json, *, as_asked: bool) -> None:
    others = {name: report[name] for name in ("decisions", "rules")}
    added = [screen.count(report["added"], "memory")] * bool(report["added"])
    added += _counted((report["history"] or {}) | others)
    deeds = [f"add {', '.join(added)}"] * bool(added)
    deeds += [f"update {screen.count(report['updated'], 'memory')}"] * bool(report["updated"])
    if report["dry_run"]:
        screen.line(f"It is valid. An import would {' and '.join(deeds) or 'change nothing'}.")
    else:
        done = " and ".join(deeds).replace("add ", "added ").replace("update ", "updated ")
        screen.line(f"{done[:1].upper()}{done[1:]}." if done else "There is nothing new in it.")
    for name, why in (
        ("unchanged", "here already"),
        ("forgotten", "forgotten here, and left out"),
        ("excluded", "excluded in config.toml, and left out"),
    ):
        if report[name]:
            screen.line((f"{screen.count(report[name], 'memory')}: {why}", "dim"))
    for each in report["projects"]:
        moved = f" (from {each['from']})" * (each["from"] != each["project"])
        if each["created"] or moved or len(report["projects"]) == 1:
            screen.field("New project" if each["created"] else "Project", each["project"] + moved)
    if not report["as_candidates"]:
        return
    if not as_asked:
        screen.note("This is an agent's shell, so memories arrive as candidates.")
    held_back = [name for name, count in report["held_back"].items() if count]
    held_back = [f"{_NOUNS[name]}s" for name in held_back]
    if held_back := ["history"] * (report["type"] == "database") + held_back:
        screen.note(f"Left out, as they cannot be candidates: its {', '.join(held_back)}.")
    if report["added"] and not report["dry_run"]:
        screen.note("They stay out of context until a person promotes them with `cms review`.")


def _counted(counts: dict[str, int]) -> list[str]:
    nouns = {name: _NOUNS.get(name, name.removesuffix("s")) for name in counts}
    return [screen.count(count, nouns[name]) for name, count in counts.items() if count]
