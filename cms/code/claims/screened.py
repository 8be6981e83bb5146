"""Check claims without the files that the guard excludes.

A verdict on what is in one would give it away, a word at a time.
"""

from cms.code.claims.checking import check
from cms.code.claims.claim import PATH_EXISTS, RUNNABLE, UNCHECKABLE, VERIFIED, Claim, Finding
from cms.code.guard.rules import Rules
from cms.code.index.tree import Survey, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ScreenedTree(Tree):
    """An excluded file is there, but it has no text and no name leads to it."""

    def __init__(self, whole: Tree, rules: Rules) -> None:
        super().__init__(whole.root, whole.index, whole.lifelines)
        self.parses = whole.parses
        self._whole, self._rules = whole, rules
        self._excluding: dict[str, str] = {}
        self._refused: dict[str, str] = {}  # what the claim at hand would have looked into

    def check(self, claim: Claim) -> Finding:
        self._refused = {}
        finding = check(claim, self)
        if finding.verdict == VERIFIED and finding.path not in self._refused:
            return finding
        if not self._refused and claim.predicate not in (PATH_EXISTS, RUNNABLE):
            self._refuse_folders(claim)
        for path, why in self._refused.items():
            return Finding(claim, UNCHECKABLE, f"{path} {why}")
        return finding

    def text(self, path: str) -> str | None:
        return None if self._refuses(path) else self._whole.text(path)

    def survey(self, path: str, *names: str) -> Survey:
        if self._refuses(path):
            return Survey("none", [], False)
        return self._whole.survey(path, *names)

    def naming(self, name: str) -> list[str]:
        return [path for path in super().naming(name) if not self._bar(path)]

    def mentioning(self, word: str) -> list[str]:
        return [path for path in super().mentioning(word) if not self._bar(path)]

    def _ask(self, query: str, value: object) -> "list[Any]":
        return self._whole._ask(query, value)  # it owns the index, and may have to drop it

    def _refuse_folders(self, claim: Claim) -> None:
        """A name that is said to be in a folder may be in an excluded file there."""
        from cms.code.claims.places import locate

        for folder in filter(self.is_folder, locate(claim, self)):
            if self._refuses(folder) or any(map(self._refuses, self.under(folder))):
                return

    def _refuses(self, path: str) -> bool:
        if why := self._bar(path):
            self._refused[path] = why
        return bool(why)

    def _bar(self, path: str) -> str:
        if path not in self._excluding:
            self._excluding[path] = "" if "\0" in path else self._why_barred(path)
        return self._excluding[path]

    def _why_barred(self, path: str) -> str:
        rule = self._rules.excluding(self.root, path)
        return f"is under {rule.quoted()}" if rule else ""
