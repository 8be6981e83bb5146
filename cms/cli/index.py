from typing import Annotated

from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.cli.parameters import Option
from cms.service.code import code_overview

_FOUND = {
    "definitions": "definition",
    "imports": "import",
    "exports": "export",
    "references": "reference",
    "env_reads": "environment read",
    "flag_reads": "flag",
    "runnables": "runnable",
}


def index(
    force: Annotated[bool, Option("-f", "--force", help="Parse every file again.")] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Index this working tree's code. Sync and the commands that need it do so by themselves."""
    report = code_overview.index(project=project, force=force)
    if as_json:
        screen.print_json(report)
        return
    news = [f"{report[what]:,} {what}" for what in ("changed", "moved", "removed") if report[what]]
    files = f"{screen.count(report['files'], 'file')} in {report['root']}"
    screen.line(f"{files}: {', '.join(news) or 'none changed'} ({report['seconds']:.1f} s).")
    for parser in ("tree-sitter", "regex"):
        used = [each for each in report["languages"] if each["parser"] == parser]
        if used:
            screen.field(parser, ", ".join(f"{e['language']} {e['files']:,}" for e in used))
    if found := [screen.count(report[key], noun) for key, noun in _FOUND.items() if report[key]]:
        screen.field("Found", ", ".join(found))
    if report["skipped"]:
        screen.field("Skipped", ", ".join(f"{n:,} {why}" for why, n in report["skipped"].items()))
    if report["syntax_errors"]:
        files = screen.count(report["syntax_errors"], "file")
        screen.field("In part", f"{files}, with syntax that the parser could not follow")
