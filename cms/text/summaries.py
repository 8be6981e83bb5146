"""Finds the lines in which tools say how they ended, by the tables of formats."""

import re

from cms.text import formats, suite_formats

# What a line signals.
FAILED = "failed"  # the run failed
FAULT = "fault"  # something in it failed, unless a later summary says that the run passed
HINT = "hint"  # an error message, of a kind that passing runs also log
DETAIL = "detail"  # explains a failure, and proves none
PASSED = "passed"  # the run passed
PART = "part"  # this much passed; a failure would be reported on another line
EMPTY = "empty"  # no test ran
IDLE = "idle"  # this part has no tests, though others may
NOTE = "note"  # worth keeping, such as a warning

TROUBLE = frozenset((FAILED, FAULT, HINT, DETAIL))

_INDENT = r"[ \t\u2009]*+"  # pnpm pads its error codes with thin spaces
_PREFIXES = (
    r"\[(?!\d+/)[\w:./@#-]{1,60}+\] (?:› )?",  # mise, concurrently, Maven, Playwright
    r"=++ ",  # banners
    r"!!++ ",
    r"__++ ",
    r"⎯++ ",
    r"#\d++ [\d.]++ ",  # docker build
    # turbo, pnpm -r, docker compose
    r"[\w@.][\w@./-]{0,60}+(?::[a-z][\w:-]{0,40}+(?<=:)| [a-z][\w:-]{0,40}+(?<=:)| ++\|) ",
)
_START = re.compile(r"(?:<[A-Z]+>|\\[.*\[(?]|[^\\\[(.<$])(?![?*+{])")  # a macro or one character
_OPEN_STARTS = ("<N>", "<SOME>", "[", "<FILE>", "(")
_LINE_NUMBER = r"\d{1,9}+[:-]"  # grep -n


class Rule:
    """One row of the table. An empty `purposes` means any."""

    __slots__ = ("pattern", "programs", "purposes", "signal", "tool")

    def __init__(self, section: str, signal: str, pattern: str) -> None:
        programs, *purposes = section.split()
        self.programs = programs.split("/")
        self.tool = self.programs[0]
        self.purposes = [purpose for purpose in purposes if purpose != "any"]
        self.signal = signal
        self.pattern = pattern


class Finding:
    """The lines `text[start:end]`, nearly always one, that a rule matched."""

    __slots__ = ("end", "rule", "start")

    def __init__(self, rule: Rule, start: int, end: int) -> None:
        self.rule = rule
        self.start = start
        self.end = end


def read(text: str) -> list[Finding]:
    """Every line of `text` that the table knows, in order."""
    if not _scanners:
        _scanners.append(_compile())
    pattern, by_group = _scanners[0]
    # A leading newline, unlike `^`, lets the engine skip from line to line. It also shifts the
    # offsets by one, so that a match starts where its line does in `text`.
    padded = f"\n{text}\n"
    return [
        Finding(by_group[match.lastindex or 0], match.start(), padded.find("\n", match.end()) - 1)
        for match in pattern.finditer(padded)
    ]


def rules() -> list[Rule]:
    found = []
    section = ""
    for row in filter(None, (suite_formats.TABLE + formats.TABLE).split("\n")):
        if row.startswith("["):
            section = row[1:-1]
        else:
            signal, pattern = row.split(None, 1)
            found.append(Rule(section, signal, pattern))
    return found


_scanners: list[tuple[re.Pattern[str], dict[int, Rule]]] = []


def _compile() -> tuple[re.Pattern[str], dict[int, Rule]]:
    """One pattern for the whole table, where an empty group at the end of each row names it."""
    table = rules()
    rows = [f"{rule.pattern}(?P<_{number}>)" for number, rule in enumerate(table)]
    body = _factored(sorted(rows, key=_generality))
    for macro, meaning in formats.MACROS.items():
        body = body.replace(macro, meaning)
    prefix = f"(?:{'|'.join(_PREFIXES)}){_INDENT}"
    lead = rf"\n{_INDENT}(?:|{_LINE_NUMBER}{_INDENT}(?:|{prefix})|{prefix}(?:|{prefix}))"
    pattern = re.compile(f"{lead}(?:{body})", re.MULTILINE | re.ASCII)
    return pattern, {pattern.groupindex[f"_{number}"]: rule for number, rule in enumerate(table)}


def _factored(rows: list[str]) -> str:
    """An alternation in which rows share what they start with, so that a line meets only a few."""
    branches: list[tuple[str, list[str]]] = []
    families: dict[str, list[str]] = {}
    for row in rows:
        if start := _START.match(row):
            if start[0] not in families:
                branches.append((start[0], families.setdefault(start[0], [])))
            families[start[0]].append(row[start.end() :])
        else:
            # This could start like any other, so later rows must not move ahead of it.
            branches.append(("", [row]))
            families = {}
    return "|".join(
        lead + (f"(?:{_factored(rests)})" if len(rests) > 1 else rests[0])
        for lead, rests in branches
    )


def _generality(row: str) -> int:
    """Rows that name their first character go first, and those that take any word last."""
    return next((rank for rank, start in enumerate(_OPEN_STARTS) if row.startswith(start)), -1)
