import sys
from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.cli.parameters import Argument, Option
from cms.context.items import SHORT_ID
from cms.errors import UsageError
from cms.service.code import claims
from cms.service.scope import Json


def fact_check(
    text: Annotated[
        list[str] | None, Argument(help="Without it, or with -, stdin is read.")
    ] = None,
    file: Annotated[
        str | None, Option("--file", "-f", metavar="FILE", help="Check this file.")
    ] = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Check what a text says about the code. A refuted claim fails."""
    if text and file:
        raise UsageError("Give a text or --file, not both.")
    if file not in (None, "-"):
        draft = claims.read_text(str(file))
    elif text and text != ["-"]:
        draft = " ".join(text)
    elif sys.stdin is None or sys.stdin.isatty():
        raise UsageError("Give a text, --file FILE, or pipe one in.")
    else:
        draft = claims.as_text(sys.stdin.buffer.read(claims.MAX_BYTES + 1), "The input")
    found = claims.fact_check(draft, project=project, file=None if file == "-" else file)
    if as_json:
        screen.print_json(found)
    elif not found:
        screen.note("It makes no claim about the code: no path, placed name or script.")
    for each in () if as_json else found:
        line = f"{each['line']:>4}  " * ("\n" in draft.strip())
        screen.line((line, "dim"), screen.verdict(each["verdict"]), *screen.claim(each))
    if any(each["verdict"] == "refuted" for each in found):
        raise typer.Exit(1)


def check(
    files: Annotated[
        list[str] | None, Argument(help="Check these, and nothing else.", metavar="[FILE]...")
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Also fail on what has moved, or was only mined.")
    ] = False,
    verbose: Annotated[bool, Option("-v", "--verbose", help="List every claim.")] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Check CLAUDE.md, AGENTS.md and stored notes against the code, as a CI gate."""
    report = claims.check_project(files or (), project=project, strict=strict)
    if as_json:
        screen.print_json(report)
    else:
        _print_report(report, verbose)
    if not report["ok"]:
        raise typer.Exit(1)


def _print_report(report: Json, verbose: bool) -> None:
    listed = [f for f in report["findings"] if verbose or f["verdict"] in ("refuted", "moved")]
    for each in listed:
        source = f"{each['file']}:{each['line']}" if each["file"] else each["id"][:SHORT_ID]
        word, style = screen.verdict(each["verdict"])
        screen.line((f"{source}: ", "cyan"), (f"{word.strip()}: ", style), *screen.claim(each))
        if each["id"] and each["verdict"] != "verified":
            screen.line((f"  {each['text']}", "dim"), hang=2)
    sources = (
        f"{screen.count(len(report['files']), 'file')} and {screen.count(report['notes'], 'note')}"
    )
    counts = [
        f"{report[verdict]:,} {verdict}" for verdict in screen.VERDICT_STYLES if report[verdict]
    ]
    screen.line(f"Checked {sources}: {', '.join(counts) or 'no claims about the code'}.")
    if any(each["id"] and each["verdict"] == "refuted" for each in listed):
        screen.note("A refuted note is withheld from agents. `cms review --reject ID` retires it.")
    if any(each["file"] and each["fails"] for each in listed):
        screen.note("To pass over a line that is right as it is, end it in <!-- cms: ignore -->.")
