"""Programs that read a file or, if they are told so, rewrite it: filters, formatters, patch."""

from cms.code.guard.leases import READ, WRITE
from cms.code.guard.patches import check_patch
from cms.code.guard.shell.command import Arguments, Command, lines_of, table
from cms.code.guard.shell.words import UNKNOWN
from cms.text.strings import by_name

# For each filter: the options that give its script, those that give a file with it, and others
# that take a value. Without the first two kinds, the first operand is the script.
_FILTERS = by_name(
    {
        "sed gsed": ("-e --expression", "-f --file", ""),
        "perl ruby": ("-e -E", "", "-I -M -m -r -F"),
        "awk gawk": ("-e", "-f", "-F -v -i"),
        "jq yq": ("", "-f --from-file", "--indent --arg --argjson -o -p"),
    }
)
# The words that make a formatter write; '' if it does so unless it is told only to check.
_FORMATTERS = by_name(
    {
        "black isort rustfmt dos2unix unix2dos ed ex vi vim nvim nano": "",
        "ruff": "format --fix --fix-only --add-noqa",
        "prettier gofmt goimports shfmt": "-w --write",
        "eslint stylelint biome": "--fix --write --apply",
        "clang-format autopep8 yapf": "-i --in-place",
        "rubocop": "-a -A --autocorrect --autocorrect-all",
    }
)
_FORMATTER_SETTINGS = """--config --exclude --extend-exclude --skip --ignore-path --ignore-pattern
    --stdin-filename --stdin-filepath"""
_PATCH_HEADERS = ("--- ", "+++ ", "rename from ", "rename to ")


def _filter(command: Command) -> None:
    script, script_file, valued = _FILTERS[command.name]
    # `-i.bak` has a suffix, whose letters are no options; BSD's sed takes an empty one apart.
    words = [w.partition(".")[0] if w[:1] == "-" and "i." in w[:5] else w for w in command.words]
    arguments = Arguments([word for word in words if word], f"{script} {script_file} {valued}")
    files = arguments.operands
    if not arguments.has(f"{script} {script_file}") and command.name not in ("perl", "ruby"):
        files = files[1:]
    command.touch(READ, arguments.values(script_file))
    command.touch(WRITE if arguments.has("-i --in-place --inplace") else READ, files)


def _format(command: Command) -> None:
    """A folder above a protected file passes: most runs leave most files as they are."""
    arguments, wanted = Arguments(command.words, _FORMATTER_SETTINGS), _FORMATTERS[command.name]
    asked = not wanted or arguments.has(wanted) or command.words[:1] == wanted.split()[:1]
    writes = asked and not arguments.has("--check --check-only --diff --dry-run")
    files = arguments.operands[command.name in ("ruff", "biome") :]
    command.touch(WRITE if writes else READ, files)


def patch(command: Command) -> None:
    """`patch`, and `git apply`, whose operands are the patches."""
    arguments = Arguments(command.words, "-p -i --input -d --directory -o --output")
    targets = arguments.operands[: command.name == "patch"]
    sources = arguments.operands[len(targets) :] + arguments.values("-i --input")
    command.touch(READ, sources)
    if arguments.has("--dry-run --check --stat --cached"):
        return
    lines = [line for word in sources for line in lines_of(command.path(word))] or command.stdin()
    for folder in arguments.values("-d --directory"):
        command.scope.folder = command.path(folder)
    strip = next((int(n) for n in arguments.values("-p") if n.isdecimal() and len(n) < 4), 1)
    named = (_patched(line, strip) for line in lines if line.startswith(_PATCH_HEADERS))
    command.touch(WRITE, arguments.values("-o --output") or targets or named)


def _patched(header: str, strip: int) -> str:
    if header.startswith("rename"):
        return header.split(" ", 2)[2]
    path = header[4:].partition("\t")[0].strip('"')
    return UNKNOWN if path == "/dev/null" else path.split("/", strip)[-1]


def _apply_patch(command: Command) -> None:
    """Codex's, which takes the patch as its operand or its input."""
    lines = command.words[0].split("\n") if command.words else command.stdin()
    check_patch(command.watch, lines, command.path)


READERS = table(
    {
        " ".join(_FILTERS): _filter,
        " ".join(_FORMATTERS): _format,
        "patch": patch,
        "apply_patch applypatch": _apply_patch,
    }
)
