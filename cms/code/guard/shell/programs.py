"""Find the program behind its wrappers, and the reader that knows what it does to its operands."""

import os

from cms.code.guard.leases import READ, WRITE
from cms.code.guard.shell.command import Arguments, Command, Output, Reader, lines_of, table
from cms.code.guard.shell.words import UNKNOWN
from cms.text.strings import word_table
from cms.text.wrappers import SHELLS, unwrap

# The modules with readers, each loaded when one of its programs is met.
_MODULES = word_table(
    files="""rm rmdir unlink shred trash rimraf mv cp install ln rsync scp tee touch truncate sponge
        mkdir chmod chown chgrp chattr dd tar zip unzip gzip gunzip bzip2 bunzip2 xz unxz diff""",
    editors="""sed gsed perl ruby awk gawk jq yq patch ed ex vi vim nvim nano black isort ruff
        prettier eslint biome stylelint gofmt goimports rustfmt clang-format shfmt autopep8 yapf
        rubocop dos2unix unix2dos apply_patch applypatch""",
    searching="grep egrep fgrep zgrep ugrep rg ag ack fd fdfind",
    finding="find",
    git="git",
    scripts="python node bun deno",
    own="cms",
)
# Their bare words are subcommands, targets and names: `npm run build` is not about build/.
_TAKES_NAMES = frozenset(
    """npm pnpm yarn bun deno make just task mise cargo go gradle mvn dotnet swift docker kubectl
    docker-compose helm gh glab aws gcloud az terraform vault pip uv poetry brew apt apt-get bundle
    rake rails systemctl turbo nx next vite fly vercel wrangler heroku claude
    mix sbt lein stack cabal zig flutter dart composer hatch tox nox bazel ninja act""".split()
)
_ELSEWHERE = frozenset(("docker", "podman", "docker-compose", "kubectl", "oc"))
_TEXT_OPTIONS = "-m -k --message --title --body --description --notes --reason --grep --filter"
_OUTPUT_OPTIONS = "-o --output --out --outfile --output-file --output-document"
_XARGS_OPTIONS = "-I -J -n -P -L -d -s -a -E"
_NOT_FILES = "--exclude --exclude-dir --ignore --ignore-glob --ignore-pattern --deselect --omit"


def read_command(command: Command, words: list[str]) -> Output | None:
    name, inner = unwrap(tuple(words))
    wrapper = words[: len(words) - len(inner)]
    if os.path.basename(words[0]) in _ELSEWHERE and wrapper:
        command.touch(READ, Arguments(wrapper, "--env-file").values("--env-file"))
        if len(wrapper) > 1:  # the command sees a container's files
            return None
    if "xargs" in (names := [os.path.basename(word) for word in wrapper]):
        return _xargs(command, words[names.index("xargs") + 1 :])
    if "watch" in names:
        return command.run(["eval", *inner])
    own = Arguments(wrapper, "-C --chdir --directory --env-file -e")
    command.touch(READ, own.values("--env-file -e" if "dotenv" in names else "--env-file"))
    for folder in own.values("-C --chdir --directory"):
        command.scope.folder = command.path(folder)
    if "/" in inner[0]:
        command.touch(READ, inner[:1])
    command.name, command.words = "cms" if name.startswith("cms.") else name, list(inner[1:])
    if module := _MODULES.get(command.name):
        loaded = __import__(f"cms.code.guard.shell.{module}", fromlist=["READERS"])
        readers: dict[str, Reader] = loaded.READERS
        return readers[command.name](command)
    return _READERS.get(command.name, any_program)(command)


def _unwires(command: Command) -> bool:
    """Whether it takes the guard away: the package, the plugin, or all of Codex's hooks."""
    words = command.words
    if command.name == "claude" and words[:1] in (["plugin"], ["plugins"]):
        is_ours = any(word.partition("@")[0] in ("cms", "--all", "-a") for word in words)
        return is_ours and not {"uninstall", "remove", "rm", "disable"}.isdisjoint(words)
    if command.name == "codex":
        return words[:2] == ["features", "disable"] and "hooks" in words
    return "uninstall" in words and "claude-memory-system" in words


def any_program(command: Command) -> None:
    """It reads what it is given, and writes its output file."""
    if _unwires(command):
        command.run(["cms", "uninstall"])
    # Few programs bundle their letters: there is no `-o` in `-L/usr/local`.
    bundles = command.name in ("curl", "wget")
    spelt = [
        f"-{w}" if w[:1] == "-" != w[1:2] and w[2:] and not bundles else w for w in command.words
    ]
    arguments = Arguments(spelt, f"{_TEXT_OPTIONS} {_OUTPUT_OPTIONS} {_NOT_FILES}")
    passed_over = f"{_TEXT_OPTIONS} {_NOT_FILES}".split()
    given = [value for name, value in arguments.options if value and name not in passed_over]
    command.touch(WRITE, (w for w in arguments.values(_OUTPUT_OPTIONS) if _is_path(command, w)))
    # As in `curl -F key=@file`.
    words = (word.rpartition("@")[2] if "@" in word else word for word in arguments.operands)
    candidates = dict.fromkeys((*arguments.operands, *words, *given))
    command.touch(READ, (word for word in candidates if _is_path(command, word)))


def _is_path(command: Command, word: str) -> bool:
    if command.name in _TAKES_NAMES:
        return ("/" in word or "." in word) and os.path.lexists(command.path(word))
    looks_so = "/" in word and "://" not in word and len(word.split()) == 1
    return looks_so or os.path.lexists(command.path(word))


def _xargs(command: Command, words: list[str]) -> Output:
    inner = list(words)
    while inner and inner[0].startswith("-"):
        del inner[: 2 if inner[0] in _XARGS_OPTIONS.split() else 1]
    own = Arguments(words[: len(words) - len(inner)], _XARGS_OPTIONS)
    command.touch(READ, own.values("-a"))
    lines = command.stdin()
    for mark in own.values("-I -J") or ["{}"] * own.has("-i --replace"):
        outputs = [command.run([word.replace(mark, line) for word in inner]) for line in lines]
        return lambda: [line for output in outputs for line in output()]
    given = lines if own.has("-0 -d --null") else [word for line in lines for word in line.split()]
    return command.run([*(inner or ["echo"]), *given])


def _shell(command: Command) -> Output | None:
    arguments = Arguments(command.words, "-o -O --rcfile")
    if arguments.has("-c --command") and arguments.operands:
        command.scope.set_arguments(arguments.operands[2:])
        return command.run(["eval", arguments.operands[0]])
    if not arguments.operands or arguments.has("-s"):
        return command.run(["eval", "\n".join(command.stdin())]) if command.name in SHELLS else None
    any_program(command)
    return None


def _reads(command: Command) -> Output | None:
    valued = {"head": "-n -c", "tail": "-n -c", "cut": "-d -f -c -b", "sort": "-o -k -t"}
    arguments = Arguments(command.words, valued.get(command.name, ""))
    command.touch(READ, arguments.operands)
    command.touch(WRITE, arguments.values("-o") if command.name == "sort" else [])
    if command.name not in ("cat", "head", "tail", "sort", "uniq"):
        return None
    files = [command.path(word) for word in arguments.operands]
    return lambda: [line for file in files for line in lines_of(file)] if files else command.stdin()


def _ls(command: Command) -> Output:
    arguments = Arguments(command.words, "-I -L -P --ignore")
    named = arguments.operands or ["."]
    if not arguments.has("-d"):
        command.list_names(named)

    def printed() -> list[str]:
        if len(named) > 1 or arguments.has("-d") or not os.path.isdir(command.path(named[0])):
            return named
        paths = command.watch.ruled_in(command.path(named[0]))
        names = dict.fromkeys(path.partition("/")[0] for path in paths)
        return [*(name for name in names if name[0] != "." or arguments.has("-a -A")), UNKNOWN]

    return printed


def _prints(command: Command) -> Output:
    """Programs that only print what they are given, or a part of it."""
    words = [word for word in command.words if word not in ("-n", "-e", "-f", "--")]
    if command.name == "printf":
        words = words[1:] or "".join(words).replace("\\n", "\n").splitlines()
    elif command.name in ("dirname", "basename"):
        part = os.path.dirname if command.name == "dirname" else os.path.basename
        words = [UNKNOWN if UNKNOWN in word else part(word) or "." for word in words[:1]]
    elif command.name == "echo":
        words = [" ".join(words)]
    else:
        words = [command.path(word) or UNKNOWN for word in words or ["."]]
    return lambda: words


_READERS = table(
    {
        f"{' '.join(SHELLS)} su script": _shell,
        "cat head tail sort uniq cut less more bat nl tac wc od xxd strings source .": _reads,
        "ls tree": _ls,
        "echo printf dirname basename realpath readlink pwd": _prints,
        """: true false test [ [[ (( stat du df which type command hash alias unset set read sleep
        exit return shift trap wait kill pkill pgrep ps lsof man seq date tr ssh mktemp""": (
            lambda command: None
        ),
    }
)
