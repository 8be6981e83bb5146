"""Print what was found of other memory, and a change to someone's file."""

from cms.cli import screen
from cms.service.scope import Json

LISTED = 8
_IMPORTED = {
    "unchanged": "known already",
    "restored": "restored",
    "retired": "retired, as their lines are gone",
    "declined": "left out, as they were put aside or forgotten",
}


def print_diff(diff: str) -> None:
    for line in diff.splitlines():
        screen.line((line, {"+": "green", "-": "red"}.get(line[:1], "dim")))


def print_findings(found: Json) -> None:
    imported = found["imported"]
    several = len({each["project"] for each in found["files"]} - {None}) > 1

    def place(project: str | None, path: str) -> str:
        name = path.removeprefix(f"{project}/")
        return f"{project}/{name}" if several and name != path else name

    _some("Other memory", [[place(f["project"], f["path"])] for f in found["files"]], LISTED)
    style = "yellow" if found["mode"] == "audit" else "green"
    screen.field("Mode", (found["mode"], style), f" fits: {found['reason']}")
    wrong: list[list[screen.Part]] = [
        [
            screen.verdict(each["verdict"]),
            f"{screen.project_name(each['project'])}: " * several,
            f"{each['file']}:{each['line']}  ",
            *screen.claim(each),
        ]
        for each in found["findings"]
        if each["verdict"] in ("refuted", "moved")
    ]
    if imported:
        screen.field("Claims", ", ".join(f"{n:,} {name}" for name, n in found["claims"].items()))
    _some("", wrong, len(wrong) if imported else LISTED // 2)
    if imported:
        _print_import(imported)
    elif found["mode"] == "audit":
        screen.field("", "`cms project audit` imports its statements as candidates.")
    for warning in found["warnings"]:
        screen.line((warning, "yellow"))


def _some(name: str, rows: list[list[screen.Part]], most: int) -> None:
    for place, parts in enumerate(rows[:most]):
        screen.field("" if place else name, *parts)
    if len(rows) > most:
        screen.field("", (f"and {len(rows) - most:,} more", "dim"))


def _print_import(counts: Json) -> None:
    rest = "".join(f"; {counts[key]:,} {words}" for key, words in _IMPORTED.items() if counts[key])
    name = "Would import" if counts["dry_run"] else "Imported"
    screen.field(name, screen.count(counts["added"], "candidate"), rest)
    if counts["added"] and not counts["dry_run"]:
        screen.field("", "They stay out of context until you promote them in `cms review`.")
