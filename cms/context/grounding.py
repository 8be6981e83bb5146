"""Hold what is about to be said against the session's working tree."""

from cms.code.claims.checking import check
from cms.code.claims.claim import Finding, unpack
from cms.code.index.tree import open_tree
from cms.store.readonly import Connection


class Ground:
    def __init__(self, db: Connection, project: int, root: str, *, parses: bool = False) -> None:
        self.tree = open_tree(root, db, project)
        self.tree.parses = parses
        self._found: dict[str, Finding] = {}  # many lines rest on one script

    def findings(self, claims: str) -> list[Finding]:
        for line in claims.split("\n"):
            if line and line not in self._found:
                self._found[line] = check(unpack(line)[0], self.tree)
        return [self._found[line] for line in claims.split("\n") if line]

    def present(self, path: str) -> str:
        """Where a file that a session worked on is now; '' if it is gone."""
        if self.tree.exists(path):
            return path
        from cms.code.claims.places import present

        return present(path, self.tree)
