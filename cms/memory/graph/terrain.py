"""What a project has that can be named: files, symbols and packages.

The working tree says, if it is on this machine. Otherwise the ledger tells what it can.
"""

import sqlite3
from collections import defaultdict
from functools import cached_property

from cms.code import facts, packages
from cms.code.claims.claim import IMPLIED, Claim
from cms.code.claims.places import formerly, locate
from cms.code.claims.sought import split_name
from cms.code.facts import Fact
from cms.code.history.lifelines import MOVED, Lifelines
from cms.code.index.tree import Tree
from cms.memory.graph import ledger
from cms.memory.graph.nodes import SYMBOL, Link, Node
from cms.store.checkouts import is_outside, join, spelling
from cms.store.identity import project_folder

Definition = tuple[Node, Fact]


def symbol_of(path: str, fact: Fact) -> Node:
    return Node(SYMBOL, f"{fact.scope}.{fact.name}" if fact.scope else fact.name, path)


def _modules(path: str) -> list[str]:
    """`shop/cart.py` is the `cart` of `cart.total`, and `shop` may pass the name on."""
    return path.replace(".", "/").split("/")[-3:-1]


class Terrain:
    """It remembers its answers, so it serves one request."""

    def __init__(self, db: sqlite3.Connection, project: int, tree: Tree | None) -> None:
        self.db, self.project, self.tree = db, project, tree
        self.lifelines = Lifelines(db, project)
        self.folder = project_folder(db, project) if project else ""
        self._current: dict[str, str] = {}
        self._files: dict[tuple[str, str], list[str]] = {}
        self._definitions: dict[str, list[Definition]] = {}

    def shows(self, link: Link) -> bool:
        """Every link that a walk gives has passed here."""
        return True

    def current(self, path: str) -> str:
        """The name that the file or folder has now, or had last."""
        if path not in self._current:
            if self.tree:
                new = "" if self.tree.exists(path) else self.tree.successor(path)
            else:
                has_left = self.lifelines.last_word_on(path)[1] == MOVED
                new = next(iter(self.lifelines.names(path)), "") if has_left else ""
            self._current[path] = new or path
        return self._current[path]

    def files(self, written: str, folder: str = "") -> list[str]:
        """Those that a path, or the end of one, can mean. `folder` is where it is seen from."""
        if (written, folder) not in self._files:
            found = self._in_tree(self.tree, written, folder) if self.tree else []
            found = found if self.tree else self._in_ledger(written, folder)
            self._files[written, folder] = list(dict.fromkeys(map(self.current, found)))
        return self._files[written, folder]

    def file(self, written: str, folder: str = "") -> str:
        """The one that it means, or ''. A path from the root wins over its namesakes."""
        found = self.files(written, folder)
        is_whole = self.current(join(folder, written)) in found[:1]
        return found[0] if len(found) == 1 or is_whole else ""

    def _in_tree(self, tree: Tree, written: str, folder: str) -> list[str]:
        claim = Claim("", "", written, stance=IMPLIED, folder=folder)
        return [path for path in locate(claim, tree) or formerly(claim, tree) if path]

    def _in_ledger(self, written: str, folder: str) -> list[str]:
        path = join(folder, spelling(written.replace("\\", "/")).removeprefix(f"{self.folder}/"))
        if not path or is_outside(written.removeprefix(f"{self.folder}/")):
            return []
        alike = self._edited_by_name.get(path.rpartition("/")[2], [])
        return sorted((each for each in alike if f"/{each}".endswith(f"/{path}")), key=len)

    @cached_property
    def _edited_by_name(self) -> dict[str, list[str]]:
        """With the folders that they lie in."""
        found = defaultdict(list)
        above = {path[:at] for path in self.paths for at, c in enumerate(path) if c == "/"}
        for path in sorted({*self.paths, *above}):
            found[path.rpartition("/")[2]].append(path)
        return found

    @cached_property
    def paths(self) -> list[str]:
        return self.tree.under("") if self.tree else ledger.known_files(self.db, self.project)

    def definitions(self, written: str) -> list[Definition]:
        """Of `total` or `Cart.total`. An environment variable is defined where it is read."""
        if written not in self._definitions:
            scope, name = split_name(written)
            tree = self.tree
            named = [
                (path, fact)
                for path in (tree.naming(name) if tree and name else ())
                for fact in (tree.survey(path, name).facts if tree else ())
                if scope in ("", fact.scope) or (scope in _modules(path) and not fact.scope)
            ]
            found = [each for each in named if each[1].kind == facts.DEFINITION]
            found = found or [each for each in named if each[1].kind == facts.ENV]
            self._definitions[written] = list({symbol_of(*each): each[1] for each in found}.items())
        return self._definitions[written]

    def symbol_now(self, symbol: Node) -> Node:
        """It goes with its file, and to another file if that alone defines it now."""
        symbol = symbol._replace(path=self.current(symbol.path))
        alike = [node for node, _ in self.definitions(symbol.name) if node.name == symbol.name]
        return alike[0] if len(alike) == 1 else symbol

    def symbol_at(self, path: str, line: int) -> Node | None:
        around = [
            fact
            for fact in (self.tree.facts(path) if self.tree and line else ())
            if fact.kind == facts.DEFINITION and fact.line <= line <= fact.end
        ]
        inmost = max(around, key=lambda fact: (fact.line, -fact.end), default=None)
        return symbol_of(path, inmost) if inmost else None

    @cached_property
    def packages(self) -> dict[str, list[str]]:
        """Each with the manifests that declare it."""
        if not (tree := self.tree):
            return {each.package: [] for each in ledger.installs(self.db, self.project)}
        found = defaultdict(list)
        for path in (path for name in packages.MANIFESTS for path in tree.ending_with(name)):
            for name in sorted(packages.declared(path, tree.text(path) or "")):
                found[name].append(path)
        return dict(found)
