"""Hold what a call would do against the rules, and stop at the first breach."""

import os

from cms import paths
from cms.code.guard.book import Book
from cms.code.guard.entries import EXCLUDE, PROTECT, Rule
from cms.code.guard.leases import DELETE, MOVE, READ, WRITE, permits
from cms.code.guard.places import joined, unfollowed
from cms.code.guard.rules import Rules
from cms.store.checkouts import real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

OWN = "own"  # the id of the rule that keeps guard.json


class Breach(Exception):
    def __init__(self, rule: Rule, effect: str, path: str, destination: str = "") -> None:
        self.rule = rule
        self.effect = effect
        self.path = path
        self.destination = destination
        self.through = ""  # the folder that the call names, if the path is only inside it


class PersonsCall(Exception):
    """The call does what only a person may. The message says what that is."""


class Watch:
    """Paths are absolute. '' is one that cannot be known, and passes."""

    def __init__(self, book: Book, cwd: str) -> None:
        self.book = book
        self.rules = Rules([*book.rules, _own_rule()], near=cwd)
        self.changed: list[str] = []

    def touch(self, effect: str, path: str, destination: str = "") -> None:
        """The call does this to the path itself."""
        if not path:
            return
        if path.endswith("/ui-token") and real(path) == real(paths.token("ui")):
            raise PersonsCall("use the page's token, with which changes are approved")
        for rule in self.rules.at(path, follow=effect in (READ, WRITE)):
            self._judge(Breach(rule, effect, unfollowed(path), destination))
        if effect != READ:
            self.changed.append(path)

    def sweep(
        self,
        effect: str,
        folder: str,
        reaches: "Callable[[str], bool]" = bool,
        destination: str = "",
    ) -> None:
        """It does so to a folder, and to each path from there that it `reaches`."""
        self.touch(effect, folder, destination)
        self.sweep_inside(effect, folder, reaches, destination)

    def sweep_inside(
        self, effect: str, folder: str, reaches: "Callable[[str], bool]", destination: str = ""
    ) -> None:
        if effect in (DELETE, MOVE) and os.path.islink(folder):
            return
        for rule, path in self._inside(folder, effect == READ):
            if reaches(path):
                moved = destination and joined(destination, path)
                breach = Breach(rule, effect, joined(real(folder), path), moved)
                breach.through = real(folder)
                self._judge(breach)

    def ruled_in(self, folder: str) -> list[str]:
        """The paths from a folder, of all in it, that could matter to a rule."""
        return list(dict.fromkeys(path for _, path in self._inside(folder, False)))

    def _inside(self, folder: str, only_excluded: bool) -> "Iterator[tuple[Rule, str]]":
        if os.path.isdir(folder):
            top = real(folder)
            for rule, path in self.rules.inside(top, only_excluded=only_excluded):
                if rest := path[len(top) :].lstrip("/"):
                    yield rule, rest

    def _judge(self, breach: Breach) -> None:
        if breach.rule.kind == EXCLUDE:
            raise breach
        if breach.effect == READ:
            return
        if breach.rule.id == OWN:
            raise PersonsCall(f"change or remove {breach.path}, which holds the guard's rules")
        change = (breach.effect, breach.path, breach.destination)
        if not any(permits(lease, *change) for lease in self.book.leases):
            raise breach


def _own_rule() -> Rule:
    name, spare = map(os.path.basename, (paths.guard(), paths.guard_spare()))
    return Rule(
        id=OWN, kind=PROTECT, root=real(paths.data_folder()), path=name, moved_to=[spare],
        glob=False, hops=0, remote="", first_commit="", reason="it holds the guard's rules",
    )  # fmt: skip
