from typing import Annotated

import typer

from cms.beliefs.lifecycle import STATUSES
from cms.cli import editor, memory_screen, screen
from cms.cli.groups import ListByDefault
from cms.cli.options import (
    Anchor,
    AsJson,
    Confidence,
    Everywhere,
    Evidence,
    Expires,
    Kind,
    Limit,
    Project,
    Salience,
    Severity,
    Tags,
)
from cms.cli.parameters import Argument, Option
from cms.errors import CmsError, UsageError
from cms.service.memory import browsing
from cms.service.scope import Json

memories = typer.Typer(cls=ListByDefault, help="List what was stated; edit one.")


@memories.command("list")
def list_(
    words: Annotated[list[str] | None, Argument(help="Those that match, best first.")] = None,
    query: Annotated[
        str, Option("-q", "--query", metavar="TEXT", help="The same, as an option.")
    ] = "",
    kind: Kind = None,
    tags: Tags = None,
    status: Annotated[
        str | None, Option("--status", metavar="STATUS", help=f"{', '.join(STATUSES)}.")
    ] = None,
    salience: Annotated[
        int,
        Option("--min-salience", "--salience", min=1, max=5, metavar="1-5", help="At least."),
    ] = 1,
    every_status: Annotated[bool, Option("--all", help="Also those that are not active.")] = False,
    everywhere: Everywhere = False,
    project: Project = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List this project's memories and your own, the latest first. `list` can be left out."""
    rows = browsing.memories(
        " ".join([*(words or ()), query]),
        kind=kind,
        tags=tags or (),
        status=status,
        salience=salience,
        every_status=every_status,
        project=project,
        everywhere=everywhere,
        limit=limit,
    )
    if as_json:
        screen.print_json(rows)
        return
    for place in dict.fromkeys(row["project"] for row in rows) if everywhere else [None]:
        if everywhere:
            screen.line((place or screen.EVERYWHERE, "bold"))
        for row in rows:
            if not everywhere or row["project"] == place:
                memory_screen.entry(row)
    if not rows:
        more = "`cms remember` states one." if every_status else "--all adds those not active."
        screen.note(f"None. {more}" + " --everywhere adds other projects'." * (not everywhere))
    elif len(rows) == limit:
        screen.note(f"These are the first {limit}; -n lists more.")


@memories.command()
def edit(
    id: Annotated[str, Argument(help="The memory's id; its start will do.")],
    words: Annotated[list[str] | None, Argument(help="Its new text.")] = None,
    text: Annotated[
        str | None, Option("--text", metavar="TEXT", help="The same, as an option.")
    ] = None,
    revision: Annotated[
        int | None,
        Option("--revision", metavar="N", help="Refuse unless it is still at this revision."),
    ] = None,
    kind: Kind = None,
    on: Anchor = None,
    tags: Tags = None,
    salience: Salience = None,
    severity: Severity = None,
    confidence: Confidence = None,
    evidence: Evidence = None,
    expires: Expires = None,
    branch: Annotated[str | None, Option(metavar="NAME", help="Its branch.")] = None,
    role: Annotated[str | None, Option(metavar="TYPE", help="Its type of subagent.")] = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Change a memory; '' clears a field. With no change given, your editor opens its text."""
    text = " ".join(words) if words else text
    given = (text, kind, on, tags, salience, severity, confidence, evidence, expires, branch, role)
    if all(value is None for value in given):
        if not screen.can_ask():
            raise UsageError("Give the new text, or an option that changes something.")
        found = in_editor(id, project)
    else:
        found = browsing.edit(
            id,
            revision=revision,
            text=text,
            kind=kind,
            on=on,
            tags=tags,
            salience=salience,
            severity=severity,
            confidence=confidence,
            evidence=evidence,
            expires=expires,
            branch=branch,
            role=role,
            project=project,
        )
    if as_json:
        screen.print_json(found)
    else:
        memory_screen.report("Saved", found)


def in_editor(id: str, project: str | None) -> Json:
    before = browsing.as_stored(id)
    text = editor.edited(before["text"])
    try:
        return browsing.edit(before["id"], revision=before["revision"], text=text, project=project)
    except CmsError:
        screen.note(f"Your text was:\n{text}")
        raise
