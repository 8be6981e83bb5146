"""The part of the disk that a rule covers in one working tree."""

import os

from cms.code.guard.entries import Rule
from cms.code.guard.places import below, folded, ignores_case, joined
from cms.code.ignores import FOREIGN_FOLDERS
from cms.store.checkouts import real
from cms.text.globs import is_glob, name_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# How far into the globs a path has come. There can be several answers, because of `**`.
Progress = frozenset[int]


class Zone:
    """What lies at `base`, then fits `globs` name by name, and all inside that."""

    def __init__(self, rule: Rule, base: str, globs: list[str]) -> None:
        self.rule = rule
        self.base = base
        self._key = folded if ignores_case(base) else str
        self._base = self._key(base)
        self._globs = [self._key(glob) for glob in globs]

    def covers(self, path: str) -> bool:
        return len(self._globs) in self._progress(path)

    def is_alias(self, file: os.stat_result) -> bool:
        """Whether a hard link leads to the very file that the rule names."""
        return not self._globs and os.path.isfile(self.base) and _same(file, os.stat(self.base))

    def contents(self, folder: str) -> "Iterator[str]":
        """The covered files and folders that exist at or below a real path."""
        if below(self._key(folder), self._base) is not None:
            folder = self.base
        waiting = [(folder, self._progress(folder))] if os.path.lexists(folder) else []
        while waiting:
            path, progress = waiting.pop()
            if covered := len(self._globs) in progress:
                yield path
            # `**` would spend its time among other people's code, and find their fixtures.
            elif not progress or self._is_foreign(path):
                continue
            for entry in _entries(path):
                if covered or entry.is_dir(follow_symlinks=False) or self._may_end(entry.name):
                    waiting.append((joined(path, entry.name), self._after(progress, entry.name)))

    def _is_foreign(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return name in FOREIGN_FOLDERS and path != self.base and name not in self._globs

    def _may_end(self, name: str) -> bool:
        """A quick test that spares most files the rest."""
        last = self._globs[-1]
        return self._key(name).endswith(last[max(map(last.rfind, "*?]")) + 1 :])

    def _progress(self, path: str) -> Progress:
        names = below(self._base, self._key(path))
        if names is None:
            return frozenset()
        progress = self._skipping({0})
        for name in names:
            progress = self._after(progress, name)
        return progress

    def _after(self, progress: Progress, name: str) -> Progress:
        if len(self._globs) in progress:
            return progress
        name, reached = self._key(name), set()
        for at in progress:
            if (glob := self._globs[at]) == "**":
                reached.add(at)
            elif glob == name or name_matches(glob, name):  # `[id]` may be a folder's name
                reached.add(at + 1)
        return self._skipping(reached)

    def _skipping(self, reached: set[int]) -> Progress:
        """`**` may stand for no folder at all."""
        for at, glob in enumerate(self._globs):
            if glob == "**" and at in reached:
                reached.add(at + 1)
        return frozenset(reached)


def zones_of(rule: Rule, root: str) -> list[Zone]:
    """One for each place of the rule, and another where that is a link to somewhere else."""
    zones = []
    for path in (rule.path, *rule.moved_to):
        names = path.split("/")
        if rule.glob and len(names) == 1:  # as in .gitignore, it holds in every folder
            names = ["**", *names]
        plain = next((n for n, name in enumerate(names) if rule.glob and is_glob(name)), len(names))
        base = joined(root, "/".join(name for name in names[:plain] if name != "."))
        zones += [Zone(rule, at, names[plain:]) for at in dict.fromkeys((base, real(base)))]
    return zones


def _same(one: os.stat_result, other: os.stat_result) -> bool:
    return bool(one.st_ino) and os.path.samestat(one, other)


def _entries(path: str) -> list[os.DirEntry[str]]:
    try:
        return [] if os.path.islink(path) else list(os.scandir(path))
    except OSError:
        return []
