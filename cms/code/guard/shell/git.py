"""git: the subcommands that change files of the working tree, or print what files hold."""

import os
from functools import cache

from cms.code.guard.leases import DELETE, READ, WRITE
from cms.code.guard.places import checkouts_over, joined
from cms.code.guard.shell.command import Arguments, Command, Output, table
from cms.code.guard.shell.words import UNKNOWN
from cms.store.checkouts import Checkout, real
from cms.text.globs import is_glob, name_matches

_LOG_OPTIONS = "-L -S -G -n --grep --author --format --since"
_ONLY_NAMES = "--stat --name-only --name-status --numstat --shortstat --quiet --no-patch -s"


def _git(command: Command) -> Output | None:
    words = command.words
    while words and words[0].startswith("-"):
        if words[0] == "-C" and words[1:]:
            command.scope.folder = command.path(words[1])
        words = words[2 if words[0] in ("-C", "-c", "--git-dir", "--work-tree") else 1 :]
    command.words = words[1:]
    return _SUBCOMMANDS[words[0]](command) if words and words[0] in _SUBCOMMANDS else None


def _root(command: Command) -> str:
    roots = checkouts_over(real(command.scope.folder)) if command.scope.folder else []
    return roots[0] if roots else UNKNOWN


def _affect(command: Command, effect: str, pathspecs: list[str], *which: str) -> None:
    """Below a folder, only the files that `git ls-files` lists with these options are affected."""
    spared = [_spared(spec) for spec in pathspecs if _spares(spec)]

    @cache
    def listed(folder: str) -> set[str] | None:
        from cms.store.git import ask_git

        printed = ask_git(folder, "ls-files", "-z", *which)
        return None if printed is None else set(printed.split("\0"))

    def affect(word: str, glob: str) -> None:
        folder = command.path(word)

        def reaches(path: str) -> bool:
            typed = os.path.normpath(joined(word, path)).replace(os.sep, "/")
            if not name_matches(glob, typed) or any(_fits(spec, typed) for spec in spared):
                return False
            return (files := listed(folder)) is None or path in files

        command.watch.sweep(effect, folder, reaches)

    for spec in (spec for spec in pathspecs if not _spares(spec)):
        word = joined(_root(command), spec[2:]) if spec.startswith(":/") else spec
        if is_glob(word) and not os.path.lexists(command.path(word)):
            affect(".", word)
        else:
            affect(word, "*")


def _pathspecs(command: Command, arguments: Arguments) -> list[str]:
    """Without `--`, a word is one if a file has that name and no branch has."""
    existing = (word for word in arguments.operands if os.path.lexists(command.path(word)))
    is_branch = Checkout(_root(command)).has_branch
    return arguments.after_dashes or [word for word in existing if not is_branch(word)]


def _spares(pathspec: str) -> bool:
    return pathspec.startswith((":!", ":^", ":(exclude)"))


def _spared(pathspec: str) -> str:
    return pathspec.lstrip(":!^").removeprefix("(exclude)")


def _fits(pathspec: str, path: str) -> bool:
    return name_matches(pathspec, path) or path.startswith(f"{pathspec.rstrip('/')}/")


def _rm(command: Command) -> None:
    arguments = Arguments(command.words)
    if not arguments.has("--cached -n --dry-run"):
        _affect(command, DELETE, arguments.operands)


def _mv(command: Command) -> None:
    if not Arguments(command.words).has("-n --dry-run"):
        command.run(["mv", *command.words])


def _checkout(command: Command) -> None:
    arguments = Arguments(command.words, "-b -B --orphan")
    if pathspecs := _pathspecs(command, arguments):
        has_source = any(word not in pathspecs for word in arguments.operands)
        _affect(command, WRITE, pathspecs, *["--modified"] * (not has_source))
    elif arguments.has("-f --force"):
        _affect(command, WRITE, [":/"], "--modified")


def _restore(command: Command) -> None:
    arguments = Arguments(command.words, "-s --source")
    if arguments.has("-W --worktree") or not arguments.has("-S --staged"):
        from_index = not arguments.has("-s --source -S --staged")
        _affect(command, WRITE, arguments.operands, *["--modified"] * from_index)


def _reset(command: Command) -> None:
    if "--hard" in command.words:
        _affect(command, WRITE, [":/"], "--modified")


def _stash(command: Command) -> None:
    """A stash of everything is undone as a whole, and passes."""
    arguments = Arguments(command.words, "-m --message")
    named = arguments.operands[1:] if arguments.operands[:1] == ["push"] else arguments.after_dashes
    _affect(command, WRITE, named, "--modified")


def _clean(command: Command) -> None:
    arguments = Arguments(command.words, "-e --exclude")
    if not arguments.has("-n --dry-run"):
        which = ["--others", *(f"--exclude={glob}" for glob in arguments.values("-e --exclude"))]
        which += [] if arguments.has("-x") else ["--exclude-standard"]
        which += ["--ignored"] if arguments.has("-X") else []
        _affect(command, DELETE, arguments.operands or ["."], *which)


def _show(command: Command) -> None:
    arguments = Arguments(command.words, _LOG_OPTIONS)
    for word in arguments.operands:
        if ":" in word and not _spares(word):
            path = word.rpartition(":")[2]
            command.touch(READ, [path if path[:2] in ("./", "..") else f"{_root(command)}/{path}"])
    if not arguments.has(_ONLY_NAMES) or arguments.has("-p --patch"):
        command.touch(READ, _pathspecs(command, arguments))


def _log(command: Command) -> None:
    arguments = Arguments(command.words, _LOG_OPTIONS)
    command.touch(READ, (value.rpartition(":")[2] for value in arguments.values("-L")))
    if arguments.has("-p -u --patch"):
        _show(command)


def _grep(command: Command) -> Output:
    from cms.code.guard.searches import Search
    from cms.code.guard.shell.searching import GREP_OPTIONS, look_for, search_in

    arguments = Arguments(command.words, GREP_OPTIONS)
    search = Search(honours_ignores=not arguments.has("--no-index --no-exclude-standard"))
    folders = []
    for spec in look_for(search, arguments, "git")[1]:
        if _spares(spec):
            search.filter("!" + _spared(spec))
        elif os.path.lexists(command.path(spec)):
            folders.append(spec)
        elif is_glob(spec):
            search.filter(spec.replace("/*", "/**/*"))
    for folder in folders or ["."]:
        search_in(command, search, folder, recurses=True)
    return lambda: command.listing(folders or ["."], search.finds) if arguments.has("-l") else []


def _ls_files(command: Command) -> Output:
    from cms.code.guard.searches import Search

    specs, search = Arguments(command.words).operands or ["*"], Search(honours_ignores=True)
    return lambda: command.listing(
        ["."],
        lambda folder, path: any(_fits(s, path) for s in specs) and search.finds(folder, path),
    )


def _apply(command: Command) -> None:
    from cms.code.guard.shell.editors import patch

    patch(command)


def _rev_parse(command: Command) -> Output | None:
    return (lambda: [_root(command)]) if "--show-toplevel" in command.words else None


_SUBCOMMANDS = table(
    {
        "rm": _rm,
        "mv": _mv,
        "checkout": _checkout,
        "restore": _restore,
        "reset": _reset,
        "stash": _stash,
        "clean": _clean,
        "show diff blame annotate cat-file archive": _show,
        "log": _log,
        "grep": _grep,
        "ls-files": _ls_files,
        "apply": _apply,
        "rev-parse": _rev_parse,
    }
)
READERS = table({"git": _git})
