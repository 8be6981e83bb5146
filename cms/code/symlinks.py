"""Where a path of a working tree really leads."""

import os

from cms.store.checkouts import is_within, real


def resolved(root: str, path: str) -> str | None:
    """The path with its links followed; None if they lead out of the tree."""
    if "\0" in path:
        return None
    top, target = real(root), real(os.path.join(root, path))
    return target[len(top) :].lstrip("/") or "." if is_within(target, top) else None
