"""The files that one program's arguments plainly read, and the names that they may create."""

import re
from itertools import pairwise, takewhile

from cms.text.wrappers import SHELLS, operands

INTERPRETERS = SHELLS | set("python node tsx ts-node bun deno ruby perl php pwsh".split())
_SCRIPT = re.compile(r"\.(?:py|[cm]?[jt]sx?|(?:ba|z)?sh|rb|pl|php|ps1|bats)$")
# The second group also takes a part of a file's name, as a filter.
_TESTS_BY_PATH = frozenset("pytest py.test rspec phpunit bats".split())
_TESTS_BY_PATTERN = frozenset("jest vitest mocha playwright".split())
_WITHOUT_VALUE = re.compile(r"-[vqxs]+|--run|--verbose|--|--[\w-]+=.*|[^-].*")
_INPUT_OPTIONS = {
    "docker-compose": ("-f", "--file"),
    "docker": ("-f", "--file"),
    "pip": ("-r", "--requirement"),
    "uv": ("-r", "--requirement", "--requirements"),
    "cargo": ("--manifest-path",),
    "tsc": ("-p", "--project"),
}
_OTHER_MEANING_OF_F = ("logs", "rm", "rmi", "exec", "run", "ps", "inspect")  # in docker
_MAKERS = frozenset("mkdir touch cp mv ln tee curl wget unzip tar venv virtualenv rsync".split())
_MAKING_VERBS = frozenset("clone new init create worktree venv mv checkout startproject".split())


def is_script(path: str) -> bool:
    return bool(_SCRIPT.search(path))


def inputs(program: str, words: tuple[str, ...]) -> list[str]:
    files = [words[0]] * ("/" in words[0] or is_script(words[0]))
    if program in _TESTS_BY_PATH or program in _TESTS_BY_PATTERN:
        return files + _tests(words, exact=program in _TESTS_BY_PATH)
    if program in INTERPRETERS or program in ("source", "."):
        given = [] if {"-c", "-e", "-p", "--eval"} & {*words[1:2]} else operands(program, words)
        if given[:1] == ["test"]:
            return files + _tests(words, exact=False)
        script = given[1:2] if given[:1] in (["run"], ["watch"]) else given[:1]
        return [*files, *filter(is_script, script)]
    return files + option_inputs(program, words)


def _tests(words: tuple[str, ...], exact: bool) -> list[str]:
    """An option's value may be an output."""
    given = (word for before, word in pairwise(words) if _WITHOUT_VALUE.fullmatch(before))
    paths = (word.partition("::")[0] for word in given)
    enough = any if exact else all
    return [path for path in paths if enough(("/" in path, is_script(path)))]


def option_inputs(program: str, words: tuple[str, ...]) -> list[str]:
    options = _INPUT_OPTIONS.get(program, ())
    own = takewhile(lambda word: word not in _OTHER_MEANING_OF_F, words if options else ())
    values = (value for option, value in pairwise(own) if option in options)
    return [value for value in values if re.search(r"\.[a-z]+$|[Dd]ockerfile", value)]


def outputs(program: str, words: tuple[str, ...]) -> list[str]:
    """Generously, as a file that was just made need not be in the tree."""
    if program == "mkdir":
        return [name for word in words[1:] for name in word.split("/")]
    if program in _MAKERS or program.startswith("create-") or _MAKING_VERBS & {*words[1:3]}:
        return [*words[1:]]
    return [value for option, value in pairwise(words) if option in ("-o", "--out", "--output")]
