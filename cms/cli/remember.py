import sys
from typing import Annotated

import typer

from cms.cli import memory_screen, screen
from cms.cli.options import (
    Anchor,
    AsJson,
    Confidence,
    Evidence,
    Expires,
    Kind,
    Project,
    Salience,
    Severity,
    Tags,
)
from cms.cli.parameters import Argument, Option
from cms.memory.records import MAX_TEXT_CHARS
from cms.service.memory import remembering
from cms.service.scope import Json
from cms.text.strings import decoded


def remember(
    text: Annotated[list[str], Argument(help="What to remember; - reads it from stdin.")],
    kind: Kind = None,
    on: Anchor = None,
    propose: Annotated[
        bool, Option("--propose", help="Keep it out of context until it is promoted.")
    ] = False,
    replaces: Annotated[
        str | None, Option(metavar="ID", help="The memory or instinct that it supersedes.")
    ] = None,
    tags: Tags = None,
    salience: Salience = None,
    severity: Severity = None,
    confidence: Confidence = None,
    evidence: Evidence = None,
    expires: Expires = None,
    scope: Annotated[
        str | None,
        Option("--scope", metavar="SCOPE", help="user, project (the default), branch or role."),
    ] = None,
    branch: Annotated[
        str | None, Option(metavar="NAME", help="It holds on this branch alone.")
    ] = None,
    role: Annotated[
        str | None, Option(metavar="TYPE", help="It reaches this type of subagent alone.")
    ] = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """State something for later sessions. What it says of the code is checked."""
    found = remembering.remember(
        decoded(sys.stdin.buffer.read(8 * MAX_TEXT_CHARS)) if text == ["-"] else " ".join(text),
        kind=kind,
        on=on,
        propose=propose,
        replaces=replaces,
        tags=tags or (),
        salience=salience,
        severity=severity,
        confidence=confidence,
        evidence=evidence or (),
        expires=expires,
        scope=scope,
        branch=branch,
        role=role,
        project=project,
    )
    report(found, "Remembered", as_json)


def attach(
    what: Annotated[str, Argument(help="A PDF, a text file or a URL.")],
    to: Annotated[
        str | None, Argument(help="A memory's id, a file, a folder or FILE:LINE.")
    ] = None,
    on: Annotated[
        str | None, Option("--on", "--to", metavar="PLACE", help="The same, as an option.")
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="What it is about.")] = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Tie a PDF, a text file or a URL to a memory, a file, a folder or a line."""
    from cms.service.memory import anchoring

    if not (place := to or on):
        raise typer.BadParameter("say what to attach it to: a memory's id, or a path.")
    report(anchoring.attach(what, place, title=title, project=project), "Attached", as_json)


def report(found: Json, done: str, as_json: bool) -> None:
    if as_json:
        screen.print_json(found)
        return
    memory_screen.report("Known already as" if found["merged"] else done, found)
    for warning in found["warnings"]:
        screen.note(warning)
    short = found["id"][:8]
    if found["status"] == "stale":
        screen.note(f"It is withheld while the code contradicts it. `cms memories edit {short}`.")
    elif found["status"] == "candidate":
        screen.note(f"It stays out of context until a person runs `cms review --promote {short}`.")
    for other in found["similar"]:
        verb = "contradicts" if other["relation"] == "opposed" else "resembles"
        screen.note(f"It {verb} {other['type']} {other['id'][:8]}: {other['text'][:200]}")
    if found["similar"] and found["status"] == "active":
        screen.note("If both cannot stand, `cms review --reject ID` retires one.")
