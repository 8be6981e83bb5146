"""Programs that make, copy, move, pack and remove files."""

import os

from cms.code.guard.leases import DELETE, MOVE, READ, WRITE
from cms.code.guard.places import joined
from cms.code.guard.searches import Search
from cms.code.guard.shell.command import Arguments, Command, Output, table

_TARGET = "-t --target-directory"
_COPY_OPTIONS = {
    "install": "-m -o -g --mode --owner --group",
    "rsync": "-e --exclude --include --filter -f --exclude-from --files-from",
    "scp": "-i -P -o -F -J",
}


def _remove(command: Command) -> None:
    arguments = Arguments(command.words, "-n -s" if command.name == "shred" else "")
    if arguments.has("-r -R --recursive") or command.name in ("trash", "rimraf"):
        command.sweep(DELETE, arguments.operands)
    else:
        command.touch(DELETE, arguments.operands)


def _write(command: Command) -> Output:
    valued = {"touch": "-d -t -r", "truncate": "-s -r", "mkdir": "-m"}.get(command.name, "")
    named = Arguments(command.words, valued).operands
    is_made = command.name == "mkdir"
    command.touch(WRITE, (w for w in named if not (is_made and os.path.isdir(command.path(w)))))
    return command.stdin


def _set_mode(command: Command) -> None:
    arguments = Arguments(command.words)
    # The mode comes first, unless it looks like an option: `chmod -x file`.
    has_mode = arguments.has("--reference -r -w -x -i")
    reaches = arguments.has("-R --recursive")
    command.sweep(WRITE, arguments.operands[not has_mode :], lambda path: reaches)


def _pairs(command: Command, arguments: Arguments) -> list[tuple[str, str]]:
    """Each source with the place that it goes to, as absolute paths."""
    sources = list(arguments.operands)
    folders = [] if command.name == "rsync" else arguments.values(_TARGET)
    if not folders and len(sources) < 2:
        folders = ["."]
    target = folders[0] if folders else sources.pop()
    replaces = command.name != "rsync" and arguments.has("-T --no-target-directory")
    is_folder = os.path.isdir(command.path(target)) or target.endswith("/") or len(sources) > 1
    into = (folders or is_folder) and not replaces
    # To rsync, `src/` is what the folder holds.
    names = (s if command.name == "rsync" else s.rstrip("/") for s in sources)
    places = (joined(target, os.path.basename(name)) if into else target for name in names)
    return [(command.path(s), command.path(to)) for s, to in zip(sources, places, strict=True)]


def move(command: Command) -> None:
    arguments = Arguments(command.words, f"{_TARGET} -S")
    for source, place in _pairs(command, arguments):
        command.watch.sweep(MOVE, source.rstrip("/"), destination=place)
        _arrive(command, source, place, Search())


def _copy(command: Command) -> None:
    own = _COPY_OPTIONS.get(command.name, "")
    arguments = Arguments(command.words, own if command.name == "rsync" else f"{_TARGET} {own}")
    if command.name == "install" and arguments.has("-d"):
        return command.touch(WRITE, arguments.operands)
    if command.name == "rsync" and arguments.has("-n --dry-run"):
        return None
    chosen = _without(arguments.values("--exclude"))
    is_deep = arguments.has("-r -R -a --recursive --archive")
    mirrors = any(name.startswith("--del") for name, _ in arguments.options)
    for source, place in _pairs(command, arguments):
        command.watch.touch(READ, source)
        if is_deep:
            _sweep(command, READ, source, chosen)
        if arguments.has("--remove-source-files"):
            _sweep(command, DELETE, source, chosen)
        _arrive(command, source, place, chosen)
        if mirrors:
            _sweep(command, DELETE, place, chosen)
    return None


def _arrive(command: Command, source: str, place: str, chosen: Search) -> None:
    """A folder overwrites those files of its destination that it has too."""

    def is_brought(path: str) -> bool:
        return os.path.lexists(joined(source, path)) and chosen.visits(source, path)

    command.watch.sweep(WRITE, place, is_brought if source else lambda path: False)


def _without(globs: list[str]) -> Search:
    chosen = Search()
    for glob in globs:
        chosen.filter(f"!{glob.removeprefix('*/').removesuffix('/*')}")
    return chosen


def _sweep(command: Command, effect: str, folder: str, chosen: Search) -> None:
    if chosen.enters(os.path.basename(folder)):
        command.watch.sweep(effect, folder, lambda path: chosen.visits(folder, path))


def _dd(command: Command) -> None:
    for effect, prefix in ((READ, "if="), (WRITE, "of=")):
        command.touch(effect, (word[3:] for word in command.words if word.startswith(prefix)))


def _tar(command: Command) -> None:
    words = [f"-{word.removeprefix('-')}" for word in command.words[:1]] + command.words[1:]
    arguments = Arguments(words, "-f --file -C --directory --exclude -T -X")
    packs = arguments.has("-c --create -r -u")
    command.touch(WRITE if packs else READ, arguments.values("-f --file"))
    for folder in arguments.values("-C --directory"):
        command.scope.folder = command.path(folder)
    if packs:
        for word in arguments.operands:
            _sweep(command, READ, command.path(word), _without(arguments.values("--exclude")))
    elif arguments.has("-x --extract") and not arguments.has("-O"):
        command.touch(WRITE, arguments.operands or ["."])


def _zip(command: Command) -> None:
    at = command.words.index("-x") if "-x" in command.words else len(command.words)
    arguments = Arguments(command.words[:at], "-d")
    if command.name == "unzip":
        command.touch(READ, arguments.operands[:1])
        command.touch(WRITE, arguments.values("-d"))
        return
    command.touch(WRITE, arguments.operands[:1])
    for word in arguments.operands[1:]:
        _sweep(command, READ, command.path(word), _without(command.words[at + 1 :]))


def _compress(command: Command) -> None:
    arguments = Arguments(command.words, "-S")
    keeps = arguments.has("-c --stdout -k --keep -l -t")
    command.sweep(READ if keeps else DELETE, arguments.operands, lambda _: arguments.has("-r"))


def _diff(command: Command) -> None:
    arguments = Arguments(command.words, "-x --exclude -U -I")
    for word in arguments.operands:
        command.touch(READ, [word])
        if not arguments.has("-q --brief"):
            _sweep(command, READ, command.path(word), _without(arguments.values("-x --exclude")))


READERS = table(
    {
        "rm rmdir unlink shred trash rimraf": _remove,
        "tee touch truncate sponge mkdir": _write,
        "chmod chown chgrp chattr": _set_mode,
        "mv": move,
        "cp install ln rsync scp": _copy,
        "dd": _dd,
        "tar": _tar,
        "zip unzip": _zip,
        "gzip gunzip bzip2 bunzip2 xz unxz": _compress,
        "diff": _diff,
    }
)
