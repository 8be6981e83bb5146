"""The links that the working tree implies: definitions, imports and manifests."""

import re
from collections.abc import Iterable, Iterator

from cms.code import facts, packages
from cms.code.dependents import dependents
from cms.code.imports import resolve
from cms.code.index.tree import Tree
from cms.memory.graph.focus import Focus
from cms.memory.graph.nodes import DEFINES, DEPENDS_ON, FILE, PACKAGE, SYMBOL, Link, Node
from cms.memory.graph.terrain import Terrain, symbol_of

MAX_FOLDER_FILES = 200  # whose imports are followed


def of_code(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    """Around one node. For a whole project, see `among`."""
    if not (tree := terrain.tree):
        return
    if focus.is_folder:
        for path in tree.under(focus.name * (focus.name != "."))[:MAX_FOLDER_FILES]:
            yield from _needs(terrain, tree, path)
    elif focus.type == FILE and tree.exists(focus.name):
        yield from _needs(terrain, tree, focus.name)
        for path in dependents(tree, focus.name):
            yield Link(Node(FILE, path), DEPENDS_ON, focus.node, "import")
        for fact in tree.facts(focus.name):
            if fact.kind == facts.DEFINITION and fact.detail in facts.DECLARED and not fact.scope:
                yield Link(focus.node, DEFINES, symbol_of(focus.name, fact), fact.detail)
    elif focus.type == SYMBOL:
        yield from _definition(terrain, focus.node)
        yield from _importers(terrain, tree, focus.node)
    elif focus.type == PACKAGE:
        word = max(re.findall(r"[^\W_]+", focus.name), key=len, default="")
        spellings = {
            word,
            focus.name.replace("-", "_"),
            bare := word.removeprefix("py"),
            bare.title(),
        }
        users = {path for each in spellings for path in tree.mentioning(each)}
        for path in (*terrain.packages.get(focus.name, ()), *sorted(users)):
            yield from _packages(terrain, tree, path)


def of_imports(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    """The quick part of `of_code`: what one file needs, without a search for what needs it."""
    if terrain.tree and focus.type == FILE and not focus.is_folder:
        yield from _needs(terrain, terrain.tree, focus.name)


def among(terrain: Terrain, nodes: Iterable[Node]) -> Iterator[Link]:
    """Between these files and symbols, and to the packages that they and the manifests need."""
    if not (tree := terrain.tree):
        return
    code = [node for node in nodes if node.file]
    for node in code:
        yield from _definition(terrain, node) if node.type == SYMBOL else ()
    manifests = [path for declaring in terrain.packages.values() for path in declaring]
    files = dict.fromkeys([node.file for node in code] + manifests)
    for path in files:
        links = _needs(terrain, tree, path)
        yield from (each for each in links if each.target.type != FILE or each.target.name in files)


def _needs(terrain: Terrain, tree: Tree, path: str) -> Iterator[Link]:
    for target in tree.imported_by(path):
        yield Link(Node(FILE, path), DEPENDS_ON, Node(FILE, target), "import")
    yield from _packages(terrain, tree, path)


def _packages(terrain: Terrain, tree: Tree, path: str) -> Iterator[Link]:
    found = {name: "manifest" for name, files in terrain.packages.items() if path in files}
    for fact in tree.facts(path):
        name = fact.kind == facts.IMPORT and packages.imported(fact.detail, terrain.packages)
        if name and name not in found and not resolve(path, fact, tree):
            found[name] = "import"
    for name, how in found.items():
        yield Link(Node(FILE, path), DEPENDS_ON, Node(PACKAGE, name), how)


def _definition(terrain: Terrain, symbol: Node) -> Iterator[Link]:
    for node, fact in terrain.definitions(symbol.name):
        if node == symbol:
            yield Link(Node(FILE, symbol.path), DEFINES, symbol, fact.detail or fact.kind)


def _importers(terrain: Terrain, tree: Tree, symbol: Node) -> Iterator[Link]:
    """A name that only one file defines may also come by way of another."""
    is_alone = len(terrain.definitions(symbol.name)) == 1
    for path in tree.naming(symbol.name):
        imports = [f for f in tree.survey(path, symbol.name).facts if f.kind == facts.IMPORT]
        reached = [target for fact in imports for target in resolve(path, fact, tree)]
        if symbol.path in reached or (reached and is_alone):
            yield Link(Node(FILE, path), DEPENDS_ON, symbol, "import")
