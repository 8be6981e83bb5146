"""What .gitignore files leave out, for the hook and for a folder that is no repository."""

import os

from cms.text.globs import is_glob, matches, name_matches
from cms.text.strings import decoded

MAX_BYTES = 1 << 18  # of each file
# Left out whatever the project says: other people's code, and tools' own folders.
FOREIGN_FOLDERS = frozenset(
    """.git .hg .svn .jj node_modules bower_components __pycache__ .venv venv site-packages .tox
    .nox .mypy_cache .pytest_cache .ruff_cache .gradle .next .nuxt .terraform""".split()
)


class Ignores:
    def __init__(self, root: str) -> None:
        self.root = root
        self._rules: dict[str, list[tuple[str, bool, bool]]] = {}

    def covers(self, path: str) -> bool:
        """Whether a path from the root, which need not exist, or a folder above it is left out."""
        names = path.split("/")
        return any(
            self.names("/".join(names[:depth]), depth < len(names) or not self._is_file(path))
            for depth in range(1, len(names) + 1)
        )

    def names(self, path: str, is_folder: bool) -> bool:
        """Whether this very path is left out. The nearest file's last word on it holds."""
        folder, _, name = path.rpartition("/")
        if is_folder and name in FOREIGN_FOLDERS:
            return True
        while True:
            for glob, only_folders, ignored in self._rules_in(folder):
                if (is_folder or not only_folders) and _fits(glob, path[len(folder) :], name):
                    return ignored
            if not folder:
                return False
            folder = folder.rpartition("/")[0]

    def _is_file(self, path: str) -> bool:
        return os.path.isfile(f"{self.root}/{path}")

    def _rules_in(self, folder: str) -> list[tuple[str, bool, bool]]:
        if folder not in self._rules:
            files = [f"{folder}/.gitignore"] if folder else [".git/info/exclude", ".gitignore"]
            lines = [line.rstrip() for file in files for line in self._lines(file)]
            self._rules[folder] = [
                (line.removeprefix("!").rstrip("/"), line.endswith("/"), line[0] != "!")
                for line in reversed(lines)
                if line and line[0] != "#"
            ]
        return self._rules[folder]

    def _lines(self, file: str) -> list[str]:
        if not self._is_file(file):
            return []
        try:
            with open(f"{self.root}/{file}", "rb") as opened:
                return decoded(opened.read(MAX_BYTES)).splitlines()
        except OSError:
            return []


def _fits(glob: str, path: str, name: str) -> bool:
    if "/" in glob:
        # `build/**` is all in the folder, and not the folder, which can have an exception.
        glob = f"{glob}/*" if glob.endswith("/**") else glob
        return matches(glob.lstrip("/"), path.lstrip("/"))
    if glob[:1] == "*" and not is_glob(glob[1:]):  # most rules, and much quicker so
        return name.endswith(glob[1:])
    return name_matches(glob, name)
