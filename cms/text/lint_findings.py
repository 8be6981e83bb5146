"""The findings in what linters print. The text may be an excerpt, with gaps between its lines."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cms.text.output import GAP

# Longer lines lose their middle, which bounds the work that any pattern does on one line.
_LINE_CHARS = 400

_FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:]++)"
_RULE = r"(?P<rule>[@A-Za-z][\w@/.()-]{1,70})"
_RUNNER_PREFIX = re.compile(  # mise and concurrently; turbo and pnpm -r; docker compose
    r"(?:\[[\w:./@#-]{2,60}+\]|[\w@./-]{1,60}+[: ][a-z][\w:-]{0,40}+(?<=:)|[\w.-]{1,60}+ ++\|)"
    r"(?: ++|$)"
)
_PLACE = rf"{_FILE}(?::\d++(?::\d++)?:?|: line \d++, col \d++,) ++"
_PLACED = re.compile(_PLACE)
_POSITION = re.compile(r":\d")

# The other patterns are compiled on first use, by `re`: most histories need few of them.
# What follows the place on its line, each with a part without which it cannot match.
_AFTER_PLACE = (
    ("MD", r"(?:error |warning )?(?P<rule>MD\d{3})/\S++ (?P<message>[^\[]*+)"),  # markdownlint
    (": ", r"[CRWEF]\d{4}: (?P<message>.+) \((?P<rule>[a-z][a-z-]{2,60})\)$"),  # pylint
    ("/", r"[CRWEF]: (?:\[\w++\] )?(?P<rule>[A-Z]\w++/[\w/]{2,60}+): (?P<message>.+)"),  # RuboCop
    (" ", r"(?P<rule>[A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(?P<message>.+)"),  # ruff, flake8
    ("[Error/", rf"(?P<message>.+) \[Error/{_RULE}\]$"),  # ESLint and oxlint, unix
    ("[Warning/", rf"(?P<message>.+) \[Warning/{_RULE}\]$"),
    (" - ", rf"(?:[Ee]rror|[Ww]arning) - (?P<message>.+) \({_RULE}\)$"),  # ESLint, compact
    ("): ", rf"(?:error|warning) {_RULE}(?<=\)): (?P<message>.+?)(?: help: |$)"),  # oxlint, agent
    (") [", rf"(?P<message>.+) \({_RULE}\) \[(?:error|warning)\]$"),  # stylelint, unix
    ("[SC", r"\w++: (?P<message>.+) \[(?P<rule>SC\d{4})\]$"),  # ShellCheck, gcc
    ("  [", r"error: (?P<message>.+)  \[(?P<rule>[a-z][a-z-]{2,40})\]$"),  # mypy
)
_GO = r"(?P<message>.+) \((?P<rule>[a-z][a-z\d_]{2,30}|[A-Z]{1,2}\d{4})\)$"
# These run many checks, and name the check ahead of the message.
_GO_COLLECTIONS = ("gocritic", "gosec", "govet", "revive", "testifylint", "modernize", "perfsprint")
_STATICCHECK = ("staticcheck", "stylecheck", "gosimple")

# Code that does not compile, or could not be read, breaks no rule of style.
_BROKEN_CODE = frozenset(
    "typecheck compile E902 E999 F821 syntax syntax-error parse-error fatal astroid-error "
    "import-error undefined-variable name-defined import import-not-found no-undef Lint/Syntax "
    "CssSyntaxError SC1009 SC1072 SC1073 SC1091".split()
)


class LintFinding(NamedTuple):
    file: str  # as the linter wrote it
    rule: str
    message: str  # '' if a gap took it


def lint_findings(output: str) -> list[LintFinding]:
    """Those whose file and rule both show."""
    if not _POSITION.search(output) and " line " not in output:
        return []
    lines = [_bare(line) for line in output.split("\n")]
    found = list(_on_one_line(lines))
    for marks, read in (
        (
            ("  error  ", "  warning  ", "  Error: ", "  Warning: ", "✖", "⚠", "×", "‼"),
            _under_file_names,
        ),
        (("--> ",), _ruff_blocks),
        (("= note: ", "= help: "), _rust_blocks),
        ((" lint/",), _biome_blocks),
        ((",-[", "╭─["), _oxlint_blocks),
        ((" SC",), _shellcheck_blocks),
        ((".ex",), _credo_blocks),
    ):
        if any(map(output.__contains__, marks)):
            found += read(lines)
    return [
        LintFinding(file, _usual_rule(rule), message.partition(GAP)[0].strip())
        for file, rule, message in found
        if rule not in _BROKEN_CODE
    ]


def _bare(line: str) -> str:
    if len(line) > _LINE_CHARS:
        line = line[: _LINE_CHARS // 2] + GAP + line[-_LINE_CHARS // 2 :]
    line = line.strip()
    if (":" in line or "]" in line or " |" in line) and (prefix := _RUNNER_PREFIX.match(line)):
        return line[prefix.end() :]
    return line


def _usual_rule(rule: str) -> str:
    """oxlint writes `plugin(rule)`."""
    plugin, bracket, name = rule.partition("(")
    if not bracket:
        return rule
    plugin = plugin.removeprefix("eslint-plugin-")
    return name.rstrip(")") if plugin == "eslint" else f"{plugin}/{name.rstrip(')')}"


def _on_one_line(lines: list[str]) -> Iterator[LintFinding]:
    for line in lines:
        if ":" not in line or not (place := _PLACED.match(line)):
            continue
        file, rest = place["file"], line[place.end() :]
        if file.endswith(".go"):
            if found := re.match(_GO, rest):
                yield _go_finding(file, found["rule"], found["message"])
        elif not file.isdigit():
            for mark, pattern in _AFTER_PLACE:
                if mark in rest and (found := re.match(pattern, rest)):
                    yield LintFinding(file, found["rule"], found["message"])
                    break


def _go_finding(file: str, linter: str, message: str) -> LintFinding:
    if check := re.match(r"([A-Za-z][\w-]{1,40}+): ", message):
        if linter in _STATICCHECK:
            return LintFinding(file, check[1], message[check.end() :])
        if linter in _GO_COLLECTIONS:
            return LintFinding(file, f"{linter}/{check[1]}", message[check.end() :])
    return LintFinding(file, linter, message)


def _under_file_names(lines: list[str]) -> Iterator[LintFinding]:
    """ESLint's and stylelint's tables. A gap may hide the name of the next file."""
    file = ""
    for line in lines:
        if row := line[:1].isdigit() and re.match(r"\d++:\d++ ++(?:\w++:?|[✖⚠×‼]) ++", line):
            message, _, rule = line[row.end() :].rpartition("  ")
            if file and message and re.fullmatch(_RULE, rule):
                yield LintFinding(file, rule, message)
        elif not line or line == GAP:
            file = ""
        elif "." in line and (" " not in line or line[0] == "/"):
            file = line


def _ruff_blocks(lines: list[str]) -> Iterator[LintFinding]:
    for heading, line in pairwise(lines):
        if line.startswith("--> ") and (
            found := re.match(r"([A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(.+)", heading)
        ):
            yield LintFinding(_file_of(line[4:]), found[1], found[2])


def _rust_blocks(lines: list[str]) -> Iterator[LintFinding]:
    """The rule is named in a note at the end, which after a gap may be another finding's."""
    file = message = previous = ""
    for line in lines:
        if line.startswith(("error", "warning")):
            file = ""
        elif line.startswith("--> ") and previous.startswith(("error: ", "warning: ")):
            file, message = _file_of(line[4:]), previous.partition(": ")[2]
        elif line == GAP:
            message = ""
        elif file and line.startswith("= "):
            if named := re.search(r"/rust-clippy/\S{1,40}#(\w{2,60})", line):
                rule = f"clippy::{named[1]}"
            elif named := re.search(r"`(?:-[DW] |#\[(?:warn|deny)\()([\w:-]{2,70}+)", line):
                rule = named[1].replace("-", "_")
            else:
                continue
            yield LintFinding(file, rule, message)
            file = ""
        previous = line


def _biome_blocks(lines: list[str]) -> Iterator[LintFinding]:
    for at, line in enumerate(lines):
        if " lint/" in line and (found := re.match(rf"{_PLACE}lint/(\w++/\w{{2,60}}+)", line)):
            below = "".join(lines[at + 1 : at + 3])
            marked = below[:2] in ("× ", "✖ ", "! ", "⚠ ", "i ", "ℹ ")
            yield LintFinding(found["file"], found[2], below[2:] if marked else "")


def _oxlint_blocks(lines: list[str]) -> Iterator[LintFinding]:
    for heading, line in pairwise(lines):
        if line.startswith((",-[", "╭─[")) and (found := re.match(rf"\S {_RULE}: (.+)", heading)):
            yield LintFinding(_file_of(line[3:]), found["rule"], found[2])


def _shellcheck_blocks(lines: list[str]) -> Iterator[LintFinding]:
    file = ""
    for line in lines:
        if line.startswith("In ") and (heading := re.fullmatch(r"In (.+) line \d++:", line)):
            file = heading[1]
        elif not line or line == GAP:
            file = ""
        elif file and (found := re.match(r"\^-*+\^? (SC\d{4})(?: \(\w++\))?: (.+)", line)):
            yield LintFinding(file, found[1], found[2])


def _credo_blocks(lines: list[str]) -> Iterator[LintFinding]:
    message = ""
    for line in lines:
        text = line.lstrip("┃ ")
        if heading := re.match(r"\[[RWFDC]\] [↑↗→↘↓] ", text):
            message = text[heading.end() :]
            if place := _PLACED.match(message):  # --format oneline
                yield from _credo_finding(place["file"], message[place.end() :])
                message = ""
        elif place := re.match(rf"{_FILE}(?<=\.ex|exs):\d[\d:]*+(?: [RWFDC]: (.+))?", text):
            yield from _credo_finding(place["file"], place[2] or message)  # flycheck, or default
            message = ""
        elif message and line.startswith("┃") and text:
            message = f"{message} {text}"[:_LINE_CHARS]
        else:
            message = ""


def _credo_finding(file: str, message: str) -> Iterator[LintFinding]:
    """Credo names its check only when verbose; otherwise the first words stand for it."""
    if named := re.search(r" ?\[Credo\.Check\.([\w.]{2,60}+)\] ?", message):
        yield LintFinding(file, named[1], message.replace(named[0], ""))
        return
    wording = re.sub(r"`[^`]*+`|\([^()]*+\)", "", message).partition(":")[0]
    if words := re.findall(r"(?<!\S)@?([a-z]{1,15})(?=[ ,.]|$)", wording.lower()):
        yield LintFinding(file, f"credo/{'-'.join(words[:5])}", message)


def _file_of(place: str) -> str:
    return place.rstrip("]").rstrip("0123456789:")
