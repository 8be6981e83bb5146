"""What a command is for: "test", "build", "lint", "run", "deploy", "setup", "look" or "other"."""

import re

from cms.text.destructive import is_destructive
from cms.text.shell import split
from cms.text.vocabulary import (
    INTERPRETERS,
    NAME_WORDS,
    PROGRAMS,
    SUBCOMMANDS,
    TASK_RUNNERS,
    VERBS,
    WEAK_NAME_WORDS,
)
from cms.text.wrappers import SHELLS, inline_script, operands, program, unwrap

__all__ = ["is_destructive", "program", "purpose"]

_MAX_NESTING = 4  # `node` within `pnpm` within `bash -c` within ...

_ALWAYS_LOOK = {name for name, kind in PROGRAMS.items() if kind == "look"} - set(
    "xargs env exec command time timeout".split()
)
_ASKING = frozenset(
    "--help --version -version --list --collect-only --co --markers --fixtures --listTests".split()
)
_INLINE_CODE = frozenset(("-c", "-e", "-E", "-p", "-pe", "-ne", "-pi", "--eval", "--print", "-"))
_SCRIPT_SUFFIXES = (".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".rb", ".exs", ".php")
_ENTRY_POINTS = frozenset(("main", "app", "index", "__main__"))
_RUN_A_TASK = frozenset(("run", "run-script", "run-many", "affected", "task", "r", "do", "foreach"))
_GIT_WORK = frozenset("merge rebase cherry-pick revert bisect am filter-branch filter-repo".split())
_GH_API_WRITES = frozenset(("POST", "PUT", "PATCH", "DELETE", "-f", "-F", "--field", "--input"))
_HAVE_VERBS = frozenset("vite playwright cypress pre-commit prek vercel webpack".split())
_RUN_SCRIPTS = frozenset("hatch pdm pixi rye pipenv devbox uv poetry".split())
_RUN_INSTALLED_TOOLS = frozenset(("pnpm", "yarn", "bun"))
_MANY_TARGETS = frozenset("make ninja gradle mvn sbt xcodebuild ant rake".split())
_NO_SUBCOMMANDS: dict[str, str] = {}


def purpose(words: tuple[str, ...]) -> str:
    """Everyday reading and plumbing is "look"; work of no known kind is "other"."""
    if not words or words[0] in _ALWAYS_LOOK:
        return "look"
    return _git(words) if words[0] == "git" else _purpose(words, 0)


def _purpose(words: tuple[str, ...], depth: int) -> str:
    if depth > _MAX_NESTING:
        return "other"
    name, words = unwrap(wrapped := words)
    known = PROGRAMS.get(name, "")
    if name == "git":
        return _git(words)
    if len(words) < len(wrapped) and (found := _named_script(wrapped[0], name, words)):
        return found
    if not words or (known == "look" and not _is_local(words[0])) or _only_asks(name, words):
        return "look"
    if script := inline_script(name, words):
        return _script(script, name == "ssh", depth + 1)
    arguments = operands(name, words)
    if name in INTERPRETERS or name in SHELLS:
        return _interpreted(name, words, arguments, depth)
    if found := _by_option(name, words):
        return found
    if name in TASK_RUNNERS:
        return _task(name, words, arguments, depth)
    if found := _subcommand(name, arguments):
        return found
    if known and known != "look":
        # A linter's operand is a folder, even when it is called `test` or `server`.
        return VERBS.get(arguments[0], known) if arguments and name in _HAVE_VERBS else known
    if "/" in words[0] or name.endswith(_SCRIPT_SUFFIXES):
        found = _file(words[0], words[1:])
        if found != "other":
            return found
    return _verb(name, words, arguments)


def _is_local(path: str) -> bool:
    """`./test` and `script/install` are the project's own; `/usr/bin/test` is not."""
    return "/" in path and not path.startswith(("/usr/", "/bin/", "/sbin/", "/opt/", "/nix/"))


def _only_asks(name: str, words: tuple[str, ...]) -> bool:
    if len(words) == 2 and words[1] in ("-v", "-V"):
        return PROGRAMS.get(name) != "test" and not _is_local(words[0])
    return words[-1] == "-h" or not _ASKING.isdisjoint(words)


def _named_script(wrapper: str, name: str, words: tuple[str, ...]) -> str:
    """Python's project tools run scripts by name as well as programs: `hatch run test:cov`."""
    if wrapper not in _RUN_SCRIPTS or name in TASK_RUNNERS or _is_tool(name) or "." in name:
        return ""
    if wrapper in ("uv", "poetry") and name not in VERBS:
        return ""
    return "look" if _only_asks(name, words) else _name(name)


def _git(words: tuple[str, ...]) -> str:
    if len(words) > 1 and words[1] in ("add", "commit", "status", "diff", "log", "show"):
        return "look"
    first, second, *_ = *operands("git", words), "", ""
    if first == "submodule" and second in ("update", "init"):
        return "setup"
    if first == "push" and second in ("heroku", "dokku"):
        return "deploy"
    return "other" if first in _GIT_WORK else "look"


def _script(script: str, remote: bool, depth: int) -> str:
    """Shell text has the purpose of its last step of a known kind."""
    work = [kind for step in split(script) if (kind := _purpose(step.words, depth)) != "look"]
    if not work:
        return "look"
    if remote:  # it does not say how to build or run the project here
        return "deploy" if "deploy" in work else "other"
    return next((kind for kind in reversed(work) if kind != "other"), "other")


def _interpreted(name: str, words: tuple[str, ...], arguments: list[str], depth: int) -> str:
    start = words.index(arguments[0], 1) if arguments else len(words)
    options = words[1:start]
    if "--test" in options:
        return "test"
    if "--check" in options or (name in SHELLS and "-n" in options):
        return "lint"
    if not arguments or (name not in SHELLS and not _INLINE_CODE.isdisjoint(options)):
        return "look"
    file = arguments[0].rpartition("/")[2]
    if file in TASK_RUNNERS or file in SUBCOMMANDS or PROGRAMS.get(file, "look") != "look":
        return _purpose(words[start:], depth + 1)  # `python manage.py test`, `php artisan serve`
    return _file(arguments[0], words[start + 1 :])


def _by_option(name: str, words: tuple[str, ...]) -> str:
    """For the few programs whose purpose hangs on an option."""
    if name == "tsc" and "--noEmit" in words:
        return "lint"
    if name == "cmake":
        if "--build" not in words:
            return "look" if "-E" in words else "setup"
        return "test" if "test" in words[3:] or "check" in words[3:] else "build"
    if name == "gh" and words[1:2] == ("api",):
        query = "graphql" in words and not any("mutation" in word for word in words)
        return "look" if query or _GH_API_WRITES.isdisjoint(words) else "other"
    if name in ("mix", "bun") and words[1:2] in (("run",), ("-e",), ("--eval",)):
        return "look" if "-e" in words[1:4] or "--eval" in words[1:4] else ""
    if name == "cargo" and "--no-run" in words:
        return "build"
    if name == "java" and "-jar" in words:
        return "run"
    return ""


def _subcommand(name: str, arguments: list[str]) -> str:
    table = SUBCOMMANDS.get(name, _NO_SUBCOMMANDS)
    return table.get("_".join(arguments[:2])) or table.get("".join(arguments[:1]), "")


def _verb(name: str, words: tuple[str, ...], arguments: list[str]) -> str:
    """Many tools put a noun before the verb: `gh pr view`, `uv pip install`."""
    for word in arguments[: 3 if name in ("aws", "gcloud", "az") else 2]:
        found = VERBS.get(word) or ("look" if word.startswith(("list-", "describe-")) else "")
        if found in ("look", "setup", "deploy", "build"):
            return found
        # Further back, `test` or `dev` is more often a value than a verb.
        if found and (word == words[1] or (name in SUBCOMMANDS and word == arguments[0])):
            # `start NAME` starts a service or a ticket, not the app.
            return "other" if word == "start" and words[2:3] and words[2][:1] != "-" else found
    return "other"


def _task(name: str, words: tuple[str, ...], arguments: list[str], depth: int) -> str:
    tasks = [word for word in arguments if "=" not in word and not word.isdigit()]
    if name == "yarn" and tasks[:1] in (["workspace"], ["workspaces"]):
        tasks = tasks[2:]
    if tasks and name in _MANY_TARGETS:
        return _targets(name, tasks, words)
    if found := _subcommand(name, tasks):
        return found
    named = bool(tasks) and tasks[0] in _RUN_A_TASK
    if named:
        tasks = tasks[1:] or [word.partition("=")[2] for word in words if "--target" in word]
    if not tasks:
        return "look" if name in ("npm", "pnpm", "just", "mise") else "other"
    first = tasks[0]
    if first.endswith(_SCRIPT_SUFFIXES):
        return _file(first, tuple(tasks[1:]))
    if name in _RUN_INSTALLED_TOOLS and first in words[1:] and _is_tool(first):
        return _purpose(words[words.index(first, 1) :], depth + 1)
    if not named and VERBS.get(first) == "look":
        return "look"
    if name == "mix" and named:  # `mix do compile + test`
        return _targets(name, tasks, words)
    if name in ("tox", "nox"):
        return _name(first) or "test"  # an environment such as py312
    return _name(first) or ("other" if named else _verb(name, words, tasks))


def _is_tool(name: str) -> bool:
    if name in VERBS or name in TASK_RUNNERS or (name in NAME_WORDS and name not in PROGRAMS):
        return name in ("turbo", "nx", "lerna")
    known = PROGRAMS.get(name, "look") != "look" or name in INTERPRETERS or name in SUBCOMMANDS
    return known or name in ("next", "nuxt", "astro", "tauri", "expo", "wrangler", "typeorm")


def _targets(name: str, targets: list[str], words: tuple[str, ...]) -> str:
    """Of several targets the furthest counts: `make clean build test` tests."""
    table = SUBCOMMANDS.get(name, _NO_SUBCOMMANDS)
    fallback = "build" if name in ("make", "ninja") else "other"  # other targets are files
    kinds = {
        table.get(target)
        or ("look" if VERBS.get(target) == "look" else "")
        or ("" if "/" in target else _name(target))
        or fallback
        for target in targets
    }
    if "test" in kinds and any(word.startswith("-DskipTests") for word in words):
        return "build"
    ranked = ("deploy", "test", "run", "build", "lint", "setup", "look")
    return next((kind for kind in ranked if kind in kinds), "other")


def _file(path: str, arguments: tuple[str, ...]) -> str:
    """A script or built program, by its name, its first argument or its folder."""
    folder, _, file = path.rpartition("/")
    stem = file.rpartition(".")[0] or file
    found = _name(stem, weak=False) or (VERBS.get(arguments[0], "") if arguments else "")
    if found:
        return found
    if folder.rpartition("/")[2] in ("test", "tests", "spec", "e2e"):
        return "test"
    # `check_rows.py` and `run_query.py` are more likely one-off scripts than a linter or the app.
    if stem in _ENTRY_POINTS or "server" in _words_of(stem) or stem.startswith("start"):
        return "run"
    return WEAK_NAME_WORDS.get(stem, "other")


def _name(name: str, weak: bool = True) -> str:
    if name in NAME_WORDS:
        return NAME_WORDS[name]
    words = _words_of(name)
    for table in (NAME_WORDS, WEAK_NAME_WORDS) if weak else (NAME_WORDS,):
        for word in words:
            if word in table:
                return table[word]
    return ""


def _words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])", name[:200])]
