from typing import Annotated

from cms.cli import screen
from cms.cli.options import AsJson, Everywhere, Project
from cms.cli.parameters import Option
from cms.service.memory import auditing
from cms.text.strings import one_line


def compact(
    apply: Annotated[bool, Option("--apply", help="Carry the plan out.")] = False,
    everywhere: Everywhere = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Plan to merge duplicates, and to retire what has expired, conflicts or says little."""
    found = auditing.compact(apply=apply, project=project, everywhere=everywhere)
    if as_json:
        screen.print_json(found)
        return
    for each in found["actions"]:
        screen.line(
            (f"{each['action']:<8}", "yellow"),
            screen.short_id(each["id"]),
            one_line(each["text"], 200),
            (f"  {each['reason']}", "dim"),
            hang=18,
        )
        if kept := each["kept"]:
            screen.line(
                ("  keep  ", "green"),
                screen.short_id(kept["id"]),
                one_line(kept["text"], 200),
                hang=18,
            )
    if not found["actions"]:
        screen.note("There is nothing to compact.")
    elif apply:
        screen.note("Done. Nothing was deleted: `cms review --promote ID` brings one back.")
    else:
        screen.note("This is the plan. `cms compact --apply` carries it out.")
