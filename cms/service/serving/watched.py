"""Which folders and files are worth watching: those that a sync would read."""

import os
from collections.abc import Callable

from cms import paths, settings
from cms.code.ignores import Ignores
from cms.errors import CmsError
from cms.service.code.withholding import Veil
from cms.store.checkouts import find_checkout, is_within, real, spelling
from cms.store.exclusions import excluded_by
from cms.sync import agents
from cms.text.strings import valid_unicode

MAX_FOLDERS = 20_000  # in one tree; other programs need watches too


class Watched:
    """A folder with all under it. No link is followed."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def read_rules(self) -> None:
        """Before each watch."""

    def matters(self, path: str) -> bool:
        return True

    def tops(self) -> list[str]:
        return [real(self.folder)]

    def folders(self, has_ended: Callable[[], bool]) -> list[str]:
        """Those that can be read."""
        found, unseen = list[str](), self.tops()
        while unseen and not has_ended():
            folder = unseen.pop()
            if len(found) > MAX_FOLDERS:
                raise CmsError(f"it holds more than {MAX_FOLDERS:,} folders")
            try:
                with os.scandir(folder) as entries:
                    inside = [each.path for each in entries if each.is_dir(follow_symlinks=False)]
            except OSError:
                continue
            found.append(folder)
            unseen += (
                path for path in inside if valid_unicode(path) == path and self.matters(path)
            )
        return found


class Transcripts(Watched):
    def __init__(self, folder: str, agent: str) -> None:
        super().__init__(folder)
        self._agent = agent

    def read_rules(self) -> None:
        self._top = real(self.folder)
        self._skipped = set(agents.load(self._agent).skipped_folders)

    def matters(self, path: str) -> bool:
        return self._skipped.isdisjoint(spelling(path)[len(self._top) + 1 :].split("/")[1:])


class WorkingTree(Watched):
    def read_rules(self) -> None:
        self._root = real(self.folder)
        self._ignores = Ignores(self._root)
        self._veil = Veil(self._root)
        self._patterns = settings.load().exclude
        self._own = real(paths.data_folder())
        checkout = find_checkout(self._root)
        # Of all that git writes, this alone tells of a commit or a switch of branches.
        self._reflog = real(f"{checkout.git_folder}/logs/HEAD") if checkout else ""

    def tops(self) -> list[str]:
        logs = os.path.dirname(self._reflog)
        return [self._root, *[logs] * os.path.isdir(logs)]

    def matters(self, path: str) -> bool:
        path = spelling(path)
        if path in (self._reflog, self._root):
            return True
        if not is_within(path, self._root) or is_within(path, self._own):
            return False
        if self._ignores.covers(path[len(self._root) + 1 :]) or self._veil.covers(path):
            return False
        return not excluded_by(path, self._patterns)
