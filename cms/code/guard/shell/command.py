"""One run of a program, with its words expanded: what each program's reader works with."""

import os
from collections.abc import Callable, Iterable

from cms.code.guard.leases import READ
from cms.code.guard.shell.words import UNKNOWN, Scope
from cms.code.guard.watch import Watch
from cms.text.strings import by_name, decoded

MAX_INPUT_BYTES = 8 << 20
# The lines that a command prints, worked out only if another uses them. Of a list of files, it
# needs to give only those that could matter to a rule.
Output = Callable[[], list[str]]


def unknown() -> list[str]:
    return [UNKNOWN]


def no_input() -> list[str]:
    return []


def lines_of(path: str) -> list[str]:
    """What a file gives to the program that reads it, such as a patch or a list of paths."""
    if not os.path.isfile(path):
        return unknown()
    try:
        with open(path, "rb") as file:
            return decoded(file.read(MAX_INPUT_BYTES)).splitlines()
    except OSError:
        return unknown()


class Arguments:
    """Read as getopt does. `valued` lists the options that take a value."""

    def __init__(self, words: list[str], valued: str = "") -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: list[str] = []  # they are operands as well
        takers, rest = valued.split(), iter(words)
        for word in rest:
            if word == "--":
                self.after_dashes = list(rest)
                self.operands += self.after_dashes
            elif word[:1] != "-" or word == "-":
                self.operands.append(word)
            elif word[1] == "-" or word in takers:
                name, equals, value = word.partition("=")
                takes_next = name in takers and not equals
                self.options.append((name, next(rest, "") if takes_next else value))
            else:
                for at, letter in enumerate(word[1:], 2):
                    if f"-{letter}" in takers:
                        self.options.append((f"-{letter}", word[at:] or next(rest, "")))
                        break
                    self.options.append((f"-{letter}", ""))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]

    def has(self, names: str) -> bool:
        return bool(self.values(names))


class Command:
    def __init__(
        self, watch: Watch, scope: Scope, listed: set[str], runner: "Runner", stdin: Output
    ) -> None:
        self.watch = watch
        self.scope = scope
        self.listed = listed  # the paths that the call came by in a listing, and did not name
        self.runner = runner
        self.name = ""
        self.words: list[str] = []  # after the name
        self.stdin = stdin
        self.is_piped = stdin is not no_input
        self.path = scope.path

    def run(self, words: list[str], folder: str = ".") -> Output:
        """Follow a command that this one starts."""
        return self.runner(words, self.moved_to(folder), self.stdin)

    def moved_to(self, folder: str) -> Scope:
        scope = self.scope.copy()
        scope.folder = self.scope.folder if folder == "." else self.path(folder)
        return scope

    def touch(self, effect: str, words: Iterable[str]) -> None:
        for word in words:
            if word != "-":
                self.watch.touch(effect, self.path(word))

    def sweep(
        self, effect: str, words: Iterable[str], reaches: Callable[[str], bool] = bool
    ) -> None:
        for word in words:
            self.watch.sweep(effect, self.path(word), reaches)

    def list_names(self, words: Iterable[str]) -> None:
        """To list an excluded folder is to read it. To see that an excluded file exists is not."""
        for path in filter(None, map(self.path, words)):
            if path not in self.listed:
                self.watch.touch(READ, path if os.path.isdir(path) else os.path.dirname(path))

    def listing(self, folders: Iterable[str], shows: Callable[[str, str], bool]) -> list[str]:
        """The ruled paths in some folders that a listing `shows`, given the folder and the rest."""
        found = [
            f"{word.rstrip('/')}/{path}"
            for word in folders
            for path in self.watch.ruled_in(self.path(word))
            if shows(self.path(word), path)
        ]
        self.listed.update(map(self.path, found))
        return [*found, UNKNOWN]


Runner = Callable[[list[str], Scope, Output], Output]
Reader = Callable[[Command], Output | None]


def table(readers: dict[str, Reader]) -> dict[str, Reader]:
    """Its type holds every reader to one signature."""
    return by_name(readers)
