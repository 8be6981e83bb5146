"""Check claims without following a symbolic link out of the tree."""

from cms.code.claims.screened import ScreenedTree
from cms.code.guard.rules import Rules
from cms.code.index.tree import Tree
from cms.code.symlinks import resolved


class ConfinedTree(ScreenedTree):
    """Such a link is there, but nothing behind it is: not even whether a file exists."""

    def __init__(self, whole: Tree) -> None:
        super().__init__(whole, Rules())

    def exists(self, path: str) -> bool:
        return not self._lies_beyond(path) and super().exists(path)

    def is_folder(self, path: str) -> bool:
        return not self._lies_beyond(path) and super().is_folder(path)

    def _lies_beyond(self, path: str) -> bool:
        return resolved(self.root, path.rpartition("/")[0]) is None and self._refuses(path)

    def _why_barred(self, path: str) -> str:
        if resolved(self.root, path) is None:
            return "is behind a link that leads out of the project"
        return super()._why_barred(path)
