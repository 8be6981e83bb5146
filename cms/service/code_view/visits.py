"""Which project may be looked into, and which paths may be asked for."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from cms import paths
from cms.code.guard import places
from cms.code.index import records
from cms.code.index.tree import Tree, open_tree
from cms.errors import NotFound, UsageError
from cms.service import freshness, indexing, reading, trees
from cms.service.memory.access import Home, home_of
from cms.store import database
from cms.store.checkouts import find_checkout, is_home, is_within, real
from cms.store.identity import project_folder
from cms.text.strings import valid_unicode

ROOT = "."
# Looking for changes in a larger tree would hold up other requests, so it rests between looks.
LARGE_TREE_FILES = 5000
REST_SECONDS = 30
_resting_until: dict[str, float] = {}


class Visit(NamedTuple):
    db: sqlite3.Connection
    project: int
    folder: str  # the root of its working tree, on this machine or another
    tree: Tree | None  # None if it is on another

    @property
    def root(self) -> str:
        """'' if it is not on this machine."""
        return self.tree.root if self.tree else ""


@contextmanager
def visiting(given: str | None, *, fresh: bool = False) -> Iterator[Visit]:
    """Of a project that cms knows, or that of the current folder. `fresh` updates its index."""
    with reading.opened() as db:
        project, root = _admitted(db, given)
        if not root:
            yield Visit(db, project, project_folder(db, project), None)
            return
        _keep_up(db, root, fresh)
        with closing(open_tree(root, db, project)) as tree:
            tree.parses = True
            if fresh and root not in _resting_until and len(tree.under("")) > LARGE_TREE_FILES:
                _resting_until[root] = time.monotonic() + REST_SECONDS
            yield Visit(db, project, root, tree)


def _admitted(db: sqlite3.Connection, given: str | None) -> Home:
    project, root = home_of(db, given)
    is_own = root and find_checkout(root) and root == home_of(db, None).root
    holds_home = root and (is_home(root) or is_within(real(paths.absolute("~")), root))
    if holds_home or not (project or is_own):
        raise NotFound(
            f"{root or given or paths.absolute('.')} is no project whose code cms shows. "
            "Choose one that it knows, or start `cms ui` in a repository. It shows no home folder.",
            field="project",
        )
    if not root:
        trees.refuse_excluded(project_folder(db, project))
        return Home(project, "")
    trees.refuse_excluded(root)
    return Home(project or indexing.project_of(db, root), root)


def _keep_up(db: sqlite3.Connection, root: str, fresh: bool) -> None:
    if index := records.open_index(root):
        index.close()
        if fresh and time.monotonic() >= _resting_until.get(root, 0):
            _resting_until.pop(root, None)
            freshness.freshen(db, root)
    else:
        with database.unless_locked(db):
            indexing.refresh(db, root)


def inside(typed: str | None, field: str = "path") -> str:
    """A path that leads down from a project's root, in the one way that cms spells it."""
    path = typed or ROOT
    is_absolute = re.match(r"[/\\]|[A-Za-z]:(?:[/\\]|$)", path)
    # On Windows a colon names a drive or an alternate stream, and a backslash parts names.
    is_special = "\0" in path or (places.WINDOWS and re.search(r"[:\\]", path))
    if is_absolute or is_special or ".." in re.split(r"[/\\]", path) or valid_unicode(path) != path:
        why = f"The path {path[:200]!a} does not lead down from the project's root."
        raise UsageError(why, field=field)
    return "/".join(name for name in path.split("/") if name not in ("", ".")) or ROOT


def resolved(root: str, path: str) -> str | None:
    """The path with its links followed; None if they lead out of the project."""
    names = places.below(real(root), real(os.path.join(root, path)))
    return None if names is None else "/".join(names) or ROOT


def prefix_of(folder: str) -> str:
    """What the paths of all files in it start with."""
    return "" if folder == ROOT else f"{folder}/"
