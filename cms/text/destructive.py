"""Commands that destroy something or bypass a check, and so are never suggested.

This errs towards yes. It reads only the command line, never what a script or task does.
"""

import re
from functools import lru_cache
from itertools import pairwise

from cms.text.shell import split
from cms.text.vocabulary import DATABASE_CLIENTS, INTERPRETERS, PROGRAMS
from cms.text.wrappers import SHELLS, inline_script, operands, unwrap

_MAX_SCRIPTS = 3

_PROGRAMS = frozenset(
    "rm rmdir unlink shred srm rimraf trash truncate dd wipefs fdisk mkfs kill pkill killall "
    "kill-port taskkill dropdb dropuser shutdown reboot halt poweroff".split()
)
_OPTIONS = frozenset(
    "--no-verify --no-gpg-sign --force-with-lease --force-reset --accept-data-loss "
    "--delete --admin --break-system-packages --insecure --no-check-certificate -destroy "
    "--dangerously-skip-permissions --replicas=0 --skip-tests --update-snapshots "
    "--updateSnapshot --snapshot-update".split()
)
# As a subcommand, or as a word in the name of a task or script.
_VERBS = frozenset(
    "rm rmi del delete destroy drop reset prune purge wipe nuke flush flushall flushdb truncate "
    "kill unmount uninstall unpublish rollback downgrade teardown".split()
)
_ONLY_REDONE_BY_FORCE = frozenset(("build", "compile", "test", "lint", "tsc", "vite"))
_NAMES_TESTS = frozenset(("test", "tests", "spec", "pytest", "jest", "vitest", "rspec", "mocha"))
_ERASING_QUERY = r"(?i)\b(?:drop|truncate\b|delete(?:\s+from|many)|flush(?:all|db))"
_SKIPPING = (
    r"\b(?:SKIP(?:_(?=\w*?(?:TEST|CHECK|LINT|HOOK))\w++)?=|HUSKY=0|LEFTHOOK=0"
    r"|NODE_TLS_REJECT_UNAUTHORIZED=0"
    r"|GIT_SSL_NO_VERIFY=)|(?i:gpgsign|sslverify|strict-ssl)[= ]false|-DskipTests"
    r"|--(?:deselect|no-lint|no-check|skip|skip-checks?|skipLibCheck|no-frozen-lockfile|trusted-host"
    r"|passWithNoTests|testPathIgnorePatterns)(?![\w-])|--ignore[= ]\S{0,400}test|--exit-zero"
    r"|\bsudo |chmod (?:-R|0?777)|\bmv \S*\.git/|-k [\"']not "
)

# Short options that make a subcommand destructive; "" where it always is.
_GIT = {
    "push": "fd", "branch": "DdfM", "tag": "df", "checkout": "f", "switch": "f", "commit": "n",
    "clean": "", "rm": "", "prune": "", "filter-branch": "", "filter-repo": "",
}  # fmt: skip


@lru_cache(maxsize=4096)
def is_risky(text: str, words: tuple[str, ...]) -> bool:
    """Whether a step is destructive, or gets round a check by a variable or a setting."""
    return is_destructive(words) or bool(re.search(_SKIPPING, text))


def is_destructive(words: tuple[str, ...]) -> bool:
    return _is_destructive(words, 0)


def _is_destructive(words: tuple[str, ...], depth: int) -> bool:
    if depth > _MAX_SCRIPTS:
        return True
    name, words = unwrap(words)
    if name.partition(".")[0] in _PROGRAMS:
        return True
    if not words:
        return False
    if script := inline_script(name, words) or (name == "eval" and " ".join(words[1:])):
        return any(_is_destructive(step.words, depth + 1) for step in split(script))
    if name == "find":
        return "-delete" in words or not _PROGRAMS.isdisjoint(_after_exec(words))
    if name in ("curl", "wget", "http"):
        return not {"DELETE", "-XDELETE", "-k", *_OPTIONS}.isdisjoint(words)
    if name in ("rsync", "fuser", "dpkg"):
        return any(word.startswith(("--delete", "--purge", "--remove", "-k")) for word in words)
    if PROGRAMS.get(name) == "look":
        return False
    if any(word in _OPTIONS or word.partition("=")[0] in _OPTIONS for word in words):
        return True
    if "-u" in words and name in ("jest", "vitest", "playwright"):  # it overwrites snapshots
        return True
    if "--force" in words and _ONLY_REDONE_BY_FORCE.isdisjoint((name, *words)):
        return True
    if name in DATABASE_CLIENTS:
        return any(re.search(_ERASING_QUERY, word) for word in words)
    arguments = operands(name, words)
    if name == "git":
        return _git(words, arguments)
    if name == "docker-compose" and "down" in arguments:
        return "-v" in words or "--volumes" in words or "--rmi" in words
    if name in PROGRAMS:  # a test runner, compiler or linter, whose operands are files
        return _names_destruction([name])
    file = arguments[:1] if name in INTERPRETERS or name in SHELLS else []
    return _names_destruction([name, *file, *(word for word in arguments[:3] if "/" not in word)])


def _after_exec(words: tuple[str, ...]) -> list[str]:
    pairs = pairwise(words)
    return [word.rpartition("/")[2] for option, word in pairs if option.startswith("-exec")]


def _git(words: tuple[str, ...], arguments: list[str]) -> bool:
    first, second, *_ = *arguments, "", ""
    if any(word.startswith("core.hooksPath=") for word in words):
        return True
    if first == "reset":
        return "--hard" in words
    if first == "restore":
        return "--staged" not in words or "--worktree" in words
    if first == "checkout" and ("--" in words or "." in words):
        return True
    if first == "push" and any(word.startswith(("+", ":", "--mirror")) for word in words):
        return True
    if first in ("stash", "worktree", "reflog", "remote"):
        return second in ("drop", "clear", "remove", "rm", "expire", "delete")
    if first not in _GIT:
        return False
    short = "".join(word for word in words if word[:1] == "-" and word[1:].isalpha())
    return not _GIT[first] or any(letter in short for letter in _GIT[first])


def _names_destruction(names: list[str]) -> bool:
    for name in names:
        if " " in name:
            continue  # a message or a title
        words = re.split(r"[-_:.]", name.rpartition("/")[2].lower())
        if name in _NAMES_TESTS or (len(words) > 1 and words[0] == "test" and ":" not in name):
            return False  # what follows names tests, such as test_delete.py
        if not _VERBS.isdisjoint(words) or name.endswith(":fresh"):
            return True
    return False
