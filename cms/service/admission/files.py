"""Which paths may be asked for, and whose contents may be shown."""

import os
import re

from cms import paths, settings
from cms.code.guard import book, places
from cms.code.guard.entries import EXCLUDE
from cms.code.guard.rules import Rules
from cms.code.index.listing import is_listed
from cms.code.symlinks import resolved
from cms.errors import UsageError
from cms.store.checkouts import is_within, real
from cms.store.exclusions import excluded_by
from cms.text.strings import valid_unicode

ROOT = "."
# Why a file's contents are withheld.
CAUSES = {
    "outside": "A symbolic link leads out of the project.",
    "internal": "It belongs to git or to cms, and not to the project.",
    "excluded": "A rule of the guard excludes it.",
    "unguarded": "The guard's rules cannot be read, so it may be excluded. Run `cms doctor`.",
    "private": "The `exclude` setting in config.toml covers it.",
    "ignored": "Git ignores it, or it belongs to another repository.",
}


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


class Screen:
    """The judge of one tree's files. It reads the rules once, so it serves one request."""

    def __init__(self, root: str) -> None:
        self._root, self._data = root, real(paths.data_folder())
        self._book, self._patterns = book.load(), settings.load().exclude
        self._rules = Rules([rule for rule in self._book.rules if rule.kind == EXCLUDE])

    def terms(self) -> str:
        """What its answers rest on, as the key of a cache. It refuses if the rules are damaged."""
        self._book.sound()
        return repr([self._patterns, *map(vars, self._rules.all)])

    def bar_to(self, path: str, *, is_indexed: bool = False) -> str:
        """The cause for which nothing in it may be shown, or ''. A link is judged by both ends.

        Asking git is slow, and needless for a file that `is_indexed`.
        """
        if (target := resolved(self._root, path)) is None:
            return "outside"
        ends = dict.fromkeys((path, target))
        if cause := next(filter(None, map(self.rule_against, ends)), ""):
            return cause
        if (is_indexed and path == target) or not os.path.isfile(f"{self._root}/{target}"):
            return ""
        return "" if all(is_listed(self._root, end) for end in ends) else "ignored"

    def rule_against(self, path: str) -> str:
        """The cause that its name alone gives, or ''. An absolute path may lie anywhere."""
        whole = places.joined(self._root, path) if not os.path.isabs(path) else path
        if ".git" in path.casefold().split("/") or is_within(whole, self._data):
            return "internal"
        if self._book.fault:
            return "unguarded"
        if self._rules.excluding_at(whole):
            return "excluded"
        return "private" if excluded_by(whole, self._patterns) else ""
