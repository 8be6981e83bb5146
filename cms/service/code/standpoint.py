"""From a path as a person types it to its working tree, and its place there."""

import os

from cms import paths
from cms.code.guard import places
from cms.code.guard.entries import Entry, Rule
from cms.errors import CmsError, UsageError
from cms.service.code import trees
from cms.store.checkouts import find_checkout, real
from cms.text.strings import valid_unicode

MAX_PATH_CHARS = 4096


class Standpoint:
    """Where a request is made: the folder of `-p` or the current one, and its working tree."""

    def __init__(self, project: str | None) -> None:
        self.folder = real(paths.absolute(project or "."))
        try:
            self.root = trees.root_of(project)
        except CmsError:
            if not os.path.isdir(self.folder):
                raise
            self.root = self.folder  # only a plain folder's root needs the database
        self.folder = self.folder if os.path.isdir(self.folder) else self.root
        self.site = places.Site(self.root)

    def place(self, typed: str) -> tuple[str, str]:
        """The tree that holds a path, and the path from there. Outside any, that is the disk."""
        if not typed.strip() or len(typed) > MAX_PATH_CHARS or valid_unicode(typed) != typed:
            raise UsageError(f"{typed[:80]!a} is not a path.")
        given = places.absolute(os.path.expanduser(typed), self.folder)
        path = places.unfollowed(given.rstrip("/") or "/")
        checkout = find_checkout(path if path == self.root else os.path.dirname(path))
        for root in (checkout.root if checkout else self.root, os.path.splitdrive(path)[0] + "/"):
            if (names := places.below(root, path)) is not None:
                return root, "/".join(names) or "."
        raise UsageError(f"{typed} is not a path on this machine.")

    def find(self, typed: str) -> tuple[str, str]:
        """For a look-up. A path that is not there may be from the root, as cms prints them."""
        root, path = self.place(typed)
        if not os.path.lexists(f"{root}/{path}") and os.path.lexists(f"{self.root}/{typed}"):
            return self.place(f"{self.root}/{typed}")
        if root != self.root and not os.path.exists(f"{root}/.git"):
            raise CmsError(f"{typed} is outside {self.root}. Select its project with -p.")
        return root, path

    def adjoins(self, entry: Entry) -> bool:
        """Whether its root is this one, or lies above or below it."""
        pairs = ((self.root, entry.root), (entry.root, self.root))
        return any(places.below(*pair) is not None for pair in pairs)

    def sees(self, rule: Rule) -> bool:
        return self.site.has(rule) or self.adjoins(rule)
