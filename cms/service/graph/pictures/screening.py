"""Open a known project's terrain so that nothing excluded or outside it can show."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from cms.code.index.tree import Survey, Tree
from cms.code.parsing.languages import language_of
from cms.code.symlinks import resolved
from cms.memory.graph.nodes import DOCUMENT, ITEMS, NAMED, SYMBOL, Link, Node
from cms.memory.graph.terrain import Terrain
from cms.service.admission.files import Screen
from cms.service.admission.projects import Admitted
from cms.service.graph import terrains

TYPES = (*ITEMS, *NAMED)
MAX_IMPORTERS = 600  # files whose imports are resolved for one step, which takes a millisecond each


class _ScreenedTree(Tree):
    """A file whose contents are withheld has only its name."""

    def __init__(self, tree: Tree, screen: Screen) -> None:
        super().__init__(tree.root, tree.index, tree.lifelines)
        self._screen = screen
        self._hidden: dict[str, bool] = {}
        self._existing: dict[str, bool] = {}
        self.importers_left = MAX_IMPORTERS

    def hides(self, path: str) -> bool:
        if path not in self._hidden:
            is_indexed = "\0" not in path and bool(self.record_of(path)[1])
            self._hidden[path] = bool(self._screen.bar_to(path, is_indexed=is_indexed))
        return self._hidden[path]

    def exists(self, path: str) -> bool:
        if path not in self._existing:  # each import asks for the same few
            folder = path.rpartition("/")[0]
            self._existing[path] = super().exists(path) and bool(resolved(self.root, folder))
        return self._existing[path]

    def imported_by(self, path: str, words: list[str] | None = None) -> list[str]:
        self.importers_left -= bool(language_of(path))
        return super().imported_by(path, words) if self.importers_left >= 0 else []

    def text(self, path: str) -> str | None:
        return None if self.hides(path) else super().text(path)

    def survey(self, path: str, *names: str) -> Survey:
        return Survey("none", [], False) if self.hides(path) else super().survey(path, *names)


class Screened(Terrain):
    """It also leaves out the `hidden` types of node, which a person has filtered away."""

    def __init__(self, plain: Terrain, admitted: Admitted) -> None:
        self.withheld = admitted.withheld if admitted.project else None
        self._screen = Screen(admitted.folder)
        self._tree = _ScreenedTree(plain.tree, self._screen) if plain.tree else None
        super().__init__(plain.db, plain.project, self._tree)
        self.hidden: set[str] = set()

    def shows(self, link: Link) -> bool:
        return self.has(link.source) and self.has(link.target)

    def has(self, node: Node) -> bool:
        if node.type in self.hidden:
            return False
        if node.type == SYMBOL and node.path:
            return not (self._tree.hides if self._tree else self._excludes)(node.path)
        return node.type != DOCUMENT or node.name not in self._excluded_documents

    def end_step(self) -> bool:
        """Whether imports were left out since the last call. The next step may follow more."""
        if not self._tree:
            return False
        left, self._tree.importers_left = self._tree.importers_left, MAX_IMPORTERS
        return left < 0

    @cached_property
    def folders(self) -> set[str]:
        found = {"."}
        for path in self.paths:
            while (path := path.rpartition("/")[0]) and path not in found:
                found.add(path)
        return found

    @cached_property
    def _excluded_documents(self) -> set[str]:
        query = "SELECT id, path FROM documents WHERE project IN (?, 0)"
        rows = self.db.execute(query, (self.project,))
        return {id for id, path in rows if self._excludes(path)}

    def _excludes(self, path: str) -> bool:
        return bool(self._screen.rule_against(path))


@contextmanager
def opened(db: sqlite3.Connection, admitted: Admitted) -> Iterator[Screened]:
    with terrains.at(db, admitted.project, admitted.root) as terrain:
        yield Screened(terrain, admitted)
