from typing import Annotated

import typer

from cms.cli import memory_screen, screen
from cms.cli.options import AsJson, Everywhere, Limit, Project
from cms.cli.parameters import Option
from cms.errors import CmsError
from cms.service.memory import reviewing
from cms.service.scope import Json, by_an_agent

_KEYS = {"p": "promote", "r": "reject", "e": "edit", "s": "skip", "q": "quit"}


def review(
    promote: Annotated[
        list[str] | None,
        Option(metavar="ID", help="Make it active; that also brings back a retired one."),
    ] = None,
    reject: Annotated[list[str] | None, Option(metavar="ID", help="Retire it.")] = None,
    only_list: Annotated[bool, Option("--list", help="List what waits, and ask nothing.")] = False,
    everywhere: Everywhere = False,
    project: Project = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """Go through candidates, contradicted notes and quarantined instincts, a key each."""
    decides = promote or reject
    if decides:
        rows = reviewing.decide(promote or [], reject or [])
    else:
        rows = reviewing.queue(project=project, everywhere=everywhere, limit=limit)
    if as_json:
        screen.print_json(rows)
    elif decides:
        for row in rows:
            memory_screen.report("Rejected" if row["status"] == "retired" else "Promoted", row)
            if row["status"] == "stale":
                screen.note("It stays withheld while the code contradicts it. Edit or reject it.")
    elif not rows:
        screen.note("Nothing waits for review.")
    elif only_list or not screen.can_ask() or by_an_agent():
        for row in rows:
            present(row, everywhere)
        screen.note("`cms review --promote ID` and `cms review --reject ID` decide.")
    else:
        _walk(rows, project, everywhere)


def present(row: Json, with_project: bool, *, whole: bool = False) -> None:
    memory_screen.entry(row, whole=whole)
    replaces = row.get("replaces_text")
    for text in (replaces and f"It would replace: {replaces}", with_project and row["project"]):
        if text:
            screen.line(" " * 10, (text, "dim"), hang=10)


def allows(row: Json, choice: str) -> bool:
    """No one's word makes the code agree, and an instinct's wording is mined."""
    barred = {"promote": row["status"] == "stale", "edit": row["type"] == "instinct"}
    return not barred.get(choice)


def _walk(rows: list[Json], project: str | None, everywhere: bool) -> None:
    place = 0
    while place < len(rows):
        row = rows[place]
        screen.line()
        screen.line((f"{place + 1} of {len(rows)}", "bold"))
        present(row, everywhere, whole=True)
        choice = _choose({key: name for key, name in _KEYS.items() if allows(row, name)})
        if choice == "quit":
            return
        try:
            rows[place] = _carry_out(choice, row, project)
        except CmsError as error:
            screen.note(str(error))
            place += 1  # what it shows of this one may be out of date
        else:
            place += choice != "edit" or rows[place]["status"] == "active"


def _choose(choices: dict[str, str]) -> str:
    screen.line(
        (" " * 10 + "  ".join(f"[{key}]{name[1:]}" for key, name in choices.items()), "cyan")
    )
    while True:
        try:
            keys = typer.getchar().lower()
        except EOFError:
            return "quit"
        if not keys or keys[0] in choices:
            return choices[keys[:1] or "q"]


def _carry_out(choice: str, row: Json, project: str | None) -> Json:
    if choice == "edit":
        from cms.cli.memories import in_editor

        return row | in_editor(row["id"], project)
    if choice != "skip":
        ids = [row["id"]]
        verdicts = ids * (choice == "promote"), ids * (choice == "reject")
        reviewing.decide(*verdicts, revision=row.get("revision"))
        screen.line(" " * 10, "Promoted." if choice == "promote" else "Rejected.")
    return row
