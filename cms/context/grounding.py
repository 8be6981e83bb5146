"""Hold what is about to be said against the session's working tree."""

import os

from cms import paths
from cms.code.claims.checking import check
from cms.code.claims.claim import Claim, Finding, unpack
from cms.code.index.tree import Tree, open_tree
from cms.store.readonly import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def checker(tree: Tree, *, confined: bool = False) -> "Callable[[Claim], Finding]":
    """The source of every verdict. It does not look into what the guard excludes.

    If `confined`, it follows no link out of the tree either.
    """
    if confined:
        from cms.code.claims.confined import ConfinedTree

        return ConfinedTree(tree).check
    if os.path.lexists(paths.guard()):
        from cms.code.guard.entries import EXCLUDE
        from cms.code.guard.rules import Rules

        rules = Rules()
        if any(rule.kind == EXCLUDE for rule in rules.all):
            from cms.code.claims.screened import ScreenedTree

            return ScreenedTree(tree, rules).check
    return lambda claim: check(claim, tree)


class Ground:
    def __init__(
        self,
        db: Connection,
        project: int,
        root: str,
        *,
        parses: bool = False,
        confined: bool = False,
    ) -> None:
        self.tree = open_tree(root, db, project)
        self.tree.parses = parses
        self._check = checker(self.tree, confined=confined)
        self._found: dict[str, Finding] = {}  # many lines rest on one script

    def findings(self, claims: str) -> list[Finding]:
        for line in claims.split("\n"):
            if line and line not in self._found:
                self._found[line] = self._check(unpack(line)[0])
        return [self._found[line] for line in claims.split("\n") if line]

    def present(self, path: str) -> str:
        """Where a file that a session worked on is now; '' if it is gone."""
        if self.tree.exists(path):
            return path
        from cms.code.claims.places import present

        return present(path, self.tree)
