"""Whether a change under `.cms/` counts yet.

An agent can edit those files as a person can, so a change must first be on git's record.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Container
from functools import cached_property

from cms.memory.shared import folder
from cms.memory.shared.contents import local_id
from cms.memory.shared.folder import File
from cms.store.git import ask_git

UNCOMMITTED = "The change counts once it is committed"
UNPUBLISHED = "A rule is weakened or lifted once the remote's main branch has the change"
_MAIN_BRANCH = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
)


class Commits:
    def __init__(self, roots: list[str], accepted: Container[str] = ()) -> None:
        """`accepted` has the paths whose present state a person has just vouched for."""
        self.roots = roots
        self.accepted = accepted
        self._listed: dict[tuple[str, str], dict[str, str] | None] = {}
        self._changes: dict[str, dict[str, list[int]]] = {}

    def objection(self, path: str, file: File | None, *, weakens: bool = False) -> str:
        """To taking in a file as it is, or with None its deletion. '' if there is none."""
        if path in self.accepted:
            return ""
        for root in [file.root] if file else self.roots:
            committed = self._blobs(root, "HEAD")
            if committed is None or not _agree(committed.get(path), file):
                return UNCOMMITTED
            published = self._published(root).get(path) if weakens else None
            if published and not _agree(published, file):
                return UNPUBLISHED
        return ""

    def recency(self, file: File) -> tuple[float, int]:
        """When its tree's history last changed it, and how often. Uncommitted is newest of all."""
        if not _agree((self._blobs(file.root, "HEAD") or {}).get(file.path), file):
            return math.inf, 0
        if file.root not in self._changes:
            changes = self._changes[file.root] = defaultdict[str, list[int]](list)
            log = ("log", "-c", "--name-only", "--no-show-signature", "--format=%x00%ct")
            for commit in (ask_git(file.root, *log, "--", folder.NAME) or "").split("\0")[1:]:
                time, *paths = commit.splitlines()
                for path in paths:
                    changes[path].append(int(time))
        times = self._changes[file.root][file.path]
        return max(times, default=0), len(times)

    @cached_property
    def paths(self) -> dict[str, str]:
        """Of the files that any tree has committed, by the id of the copy that each makes."""
        listed = (File(r, path, b"") for r in self.roots for path in self._blobs(r, "HEAD") or ())
        return {local_id(file): file.path for file in listed}

    def _published(self, root: str) -> dict[str, str]:
        listings = (self._blobs(root, name) for name in (*_MAIN_BRANCH, "@{upstream}"))
        return next((each for each in listings if each is not None), {})

    def _blobs(self, root: str, revision: str) -> dict[str, str] | None:
        """By path. The index is left alone: `git diff` would lock it."""
        if (root, revision) not in self._listed:
            printed = ask_git(root, "ls-tree", "-rz", revision, "--", folder.NAME)
            rows = (row.partition("\t") for row in (printed or "").split("\0") if row)
            blobs = {path: about.split()[-1] for about, _, path in rows}
            self._listed[root, revision] = None if printed is None else blobs
        return self._listed[root, revision]


def _agree(blob: str | None, file: File | None) -> bool:
    if not (blob and file):
        return not (blob or file)
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return any(
        hashlib.new(
            algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False
        ).hexdigest()
        == blob
        for data in (file.data, file.data.replace(b"\r\n", b"\n"))  # git may convert line ends
    )
