"""A command without what ties it to one occasion: test names, paths and ids."""

import re
from functools import lru_cache
from typing import NamedTuple

from cms.text.vocabulary import INTERPRETERS, NAME_WORDS, PROGRAMS, VERBS
from cms.text.wrappers import SHELLS, operands, unwrap

PATH, NAME, NUMBER, ID, TEXT = "<path>", "<name>", "<n>", "<id>", "<text>"

_TOKEN = re.compile(r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\S)++""")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:._-]{0,29}")
_HASH = re.compile(r"(?<![0-9A-Za-z])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}(?![0-9A-Za-z])")
_RANDOM_HOST = re.compile(r"://(?:[0-9a-f]{2,4}-){3}")
_NUMBERED_PART = re.compile(r"(?<=/)\d+(?=/|$)")
_PORT_DIGITS = (4, 5)
# They change how much is printed or tried, and never whether a command works.
_VERBOSITY = re.compile(
    r"-v+|-q+|-[xvs]{1,4}|--verbose|--quiet|--silent|--no-header|--tb=\w+|--lf|--bail|-count=1"
    r"|--no-colou?r|--colou?r(?:=\w+)?|--trace|--nocapture|--run|--"
)
_SPEED_OR_FORMAT = re.compile(r"-j(?:\d+|\$\(.*\))?|--json")
_NAMES_TESTS = frozenset(
    """-k -run -t -g --grep --testNamePattern --testPathPattern --testPathPatterns --tests -Dtest
    --example --test-name-pattern""".split()
)
_TAKES_A_PATH = frozenset(
    """-c -C -f -F -p --config --project --rootdir --manifest-path --prefix --filter --dir --cwd
    --workspace -w --env-file --ignore --settings -r --require --cov""".split()
)
_NO_TEST_NAMES = frozenset((*NAME_WORDS, "run", "watch"))
_DEFAULTS = frozenset("docker-compose.yml compose.yml compose.yaml Makefile Dockerfile".split())
_SUITES = re.compile(r"((?:.*/)?(?:e2e|integration|acceptance)(?:[_-]tests?)?)(?:/(?:\.\.\.)?)?")


class Shape(NamedTuple):
    program: str
    head: str  # the program and its subcommands
    general: tuple[str, ...]  # its words as written, with a placeholder for each particular
    core: tuple[str, ...]  # these, less all that only picks what to test or how much to print
    targets: tuple[str, ...]  # the particulars
    aimed: bool  # at single files or tests


@lru_cache(maxsize=4096)
def shape(text: str, words: tuple[str, ...], purpose: str) -> Shape:
    """`text` is a step as written, and `words` are its words without quotes."""
    name, own = unwrap(words)
    head = _head(name, own, purpose)
    tokens = _TOKEN.findall(text)
    start = _after(tokens, [*own[:1], *head[1:]])
    general, core = tokens[:start], tokens[:start]
    targets, aimed = [], False
    checks = purpose in ("test", "lint")
    for before, token in zip(tokens[start - 1 :], tokens[start:], strict=False):
        picks = _selector(before, token, purpose) if checks else ""
        if suite := checks and _SUITES.fullmatch(token):
            general.append(token)
            core.append(suite[1])
            continue
        if picks and before in _NAMES_TESTS and core[-1] == before:
            core.pop()
        stand_in = picks or _particular(before, token)
        if stand_in != token:
            targets.append(token.strip("\"'").rpartition("/")[2])
            aimed |= bool(picks) and not _is_broad(token)
        if stand_in == token or general[-1] != stand_in:
            general.append(stand_in)
        if not picks and not (checks and _VERBOSITY.fullmatch(token)):
            core.append(stand_in)
    core = [_unscoped(word) for word in core if not _SPEED_OR_FORMAT.fullmatch(word)]
    if "-f" in core and (at := core.index("-f")) and "".join(core[at + 1 : at + 2]) in _DEFAULTS:
        del core[at : at + 2]
    return Shape(name, " ".join(head), tuple(general), tuple(core), tuple(targets), aimed)


def has_placeholder(command: str) -> bool:
    return "<" in command and any(mark in command for mark in (PATH, NAME, NUMBER, ID, TEXT))


def _head(name: str, words: tuple[str, ...], purpose: str) -> list[str]:
    head, arguments = [name], operands(name, words)
    if name in INTERPRETERS or name in SHELLS:
        head += [script for script in arguments[:1] if " " not in script]
        arguments = arguments[1:2] if "".join(arguments[1:2]) in VERBS else []
    elif name in PROGRAMS:  # its operands are files, apart from a verb
        arguments = [word for word in arguments[:1] if word in VERBS or word in ("check", "run")]
    for word in arguments[:2]:
        if not _SUBCOMMAND.fullmatch(word) or _HASH.search(word):
            break
        head.append(word)
        if word != "run" and (name == "git" or purpose in ("test", "lint", "build", "run")):
            break
    return head


def _unscoped(word: str) -> str:
    """A workspace's package answers to its name with and without its `@scope/`."""
    return word.partition("/")[2] if word.startswith("@") and word.count("/") == 1 else word


def _after(tokens: list[str], words: list[str]) -> int:
    """The place after the last of these words, which stand in this order."""
    at = 0
    for word in words:
        if word in tokens[at:]:
            at = tokens.index(word, at) + 1
    return at or 1


def _selector(before: str, token: str, purpose: str) -> str:
    """The placeholder for a word that picks which files or tests to check, else ''."""
    option, equals, _ = token.partition("=")
    if purpose == "test" and equals and option in _NAMES_TESTS:
        return f"{option}={NAME}"
    if token.startswith("-") or before in _TAKES_A_PATH:
        return ""
    if purpose == "test" and before in _NAMES_TESTS:
        return NAME
    if equals:
        return ""
    is_file = "." in token and token.rpartition(".")[2].isalpha()
    if is_file or "/" in token or "::" in token or token == ".":
        return PATH
    is_value = before.startswith("-") and not _VERBOSITY.fullmatch(before)
    if purpose != "test" or is_value or not token[:1].isalpha():
        return ""
    return PATH if token in ("tests", "test", "spec") else "" if token in _NO_TEST_NAMES else NAME


def _is_broad(path: str) -> bool:
    """Whether it names the whole project, or a folder at its top."""
    name = path.removeprefix("./").removesuffix("...").rstrip("/")
    return name in ("", ".", "tests", "test", "spec") or (name.isalpha() and "/" in path)


def _particular(before: str, token: str) -> str:
    if token.isalpha():
        return token
    if token[0] in "\"'" and (token.count(" ") > 2 or "\n" in token):
        return TEXT
    if before in ("-t", "--tag") and ":" in token:  # an image's
        return f"{token.rpartition(':')[0]}:{ID}" if token[-1].isdigit() else token
    if token.lstrip("#").isdigit():
        is_setting = before.startswith("-") or len(token) in _PORT_DIGITS
        return token if is_setting else NUMBER
    if _HASH.search(token) or _RANDOM_HOST.search(token):
        return TEXT if "://" in token else ID
    return _NUMBERED_PART.sub(NUMBER, token) if "/" in token else token
