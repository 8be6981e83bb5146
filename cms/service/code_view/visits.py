"""Open an admitted project, with its tree if that may be read."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from cms.code.index import records
from cms.code.index.tree import Tree, open_tree
from cms.service import freshness, indexing, reading
from cms.service.admission.files import ROOT
from cms.service.admission.projects import admit
from cms.service.scope import Json
from cms.store import database

# Looking for changes in a larger tree would hold up other requests, so it rests between looks.
LARGE_TREE_FILES = 5000
REST_SECONDS = 30
_resting_until: dict[str, float] = {}


class Visit(NamedTuple):
    db: sqlite3.Connection
    project: int
    folder: str  # the root of its working tree, on this machine or another
    tree: Tree | None  # None if that is not read
    withheld: Json | None = None  # why it is not

    @property
    def root(self) -> str:
        """'' if it is not read."""
        return self.tree.root if self.tree else ""


@contextmanager
def visiting(given: str | None, *, fresh: bool = False) -> Iterator[Visit]:
    """Of a project that cms knows, or that of the current folder. `fresh` updates its index."""
    with reading.opened() as db:
        admitted = admit(db, given)
        project, root = admitted.project, admitted.root
        if not root:
            yield Visit(db, project, admitted.folder, None, admitted.withheld)
            return
        _keep_up(db, root, fresh)
        with closing(open_tree(root, db, project)) as tree:
            tree.parses = True
            if fresh and root not in _resting_until and len(tree.under("")) > LARGE_TREE_FILES:
                _resting_until[root] = time.monotonic() + REST_SECONDS
            yield Visit(db, project, root, tree)


def _keep_up(db: sqlite3.Connection, root: str, fresh: bool) -> None:
    if records.is_usable(root):
        if fresh and time.monotonic() >= _resting_until.get(root, 0):
            _resting_until.pop(root, None)
            freshness.freshen(db, root)
    else:
        with database.unless_locked(db):
            indexing.refresh(db, root)


def prefix_of(folder: str) -> str:
    """What the paths of all files in it start with."""
    return "" if folder == ROOT else f"{folder}/"
