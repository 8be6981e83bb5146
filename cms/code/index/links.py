"""Which files of a folder import which. Resolving is slow, so it is done in turns and kept."""

import time
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from cms.code.index.tree import Tree

TURN_SECONDS = 0.7
_CODE = "SELECT path, digest, imports FROM files WHERE parser IN ('tree-sitter', 'regex')"


class Links(NamedTuple):
    targets: dict[str, list[str]]  # for each file of code, the files that it imports
    unread: int  # files for which there was no time yet


def links_under(tree: Tree, prefix: str, is_barred: Callable[[str], bool], terms: str) -> Links:
    """A barred file is not read. `terms` must differ whenever `is_barred` does."""
    rows = tree.index.execute(_CODE).fetchall() if tree.index else []
    # A file that comes or goes can change where any import leads.
    kept = _kept(tree.root, hash(frozenset(row[0] for row in rows)), terms)
    targets, unread, deadline = {}, 0, time.monotonic() + TURN_SECONDS
    for path, digest, imports in rows:
        if not path.startswith(prefix):
            continue
        if imports and (path, digest) not in kept:
            if time.monotonic() > deadline:
                unread += 1
            else:
                kept[path, digest] = [] if is_barred(path) else tree.imported_by(path)
        targets[path] = kept.get((path, digest), [])
    return Links(targets, unread)


@lru_cache(maxsize=2)
def _kept(root: str, files: int, terms: str) -> dict[tuple[str, int], list[str]]:
    return {}
