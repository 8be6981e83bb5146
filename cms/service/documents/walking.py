"""Which files are documents, and which of them a folder holds."""

import os
import sqlite3
from dataclasses import dataclass, field

from cms import paths
from cms.code.guard.rules import Rules
from cms.code.ignores import Ignores
from cms.errors import CmsError
from cms.memory.shared.folder import NAME as SHARED_FOLDER
from cms.store import generated
from cms.store.checkouts import find_checkout, is_within, lineage, real
from cms.store.exclusions import excluded_by
from cms.text.strings import by_name

MARKDOWN, TEXT, PDF = "markdown", "text", "pdf"
FORMATS = by_name({".md .markdown .mdx": MARKDOWN, ".txt .text .rst .adoc": TEXT, ".pdf": PDF})
MAX_ENTRIES = 200_000
MAX_DOCUMENTS = 10_000
GUARDED = "the guard excludes it"


def format_of(path: str) -> str:
    """'' for a file that cms cannot read."""
    return FORMATS.get(os.path.splitext(path)[1].lower(), "")


@dataclass
class Listing:
    """All paths are absolute."""

    files: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)  # of what lies there, nothing can be told
    passed: dict[str, str] = field(default_factory=dict)  # what a person may miss, with the cause


class Walker:
    def __init__(self, db: sqlite3.Connection, exclude: list[str]) -> None:
        self.exclude, self._rules = exclude, Rules()
        written = "SELECT path FROM generated_files WHERE kind != ?"
        self.own = {real(paths.data_folder())}
        self.own.update(real(path) for (path,) in db.execute(written, (generated.INSTRUCTIONS,)))

    def is_own(self, path: str) -> bool:
        return not self.own.isdisjoint(lineage(path)) or SHARED_FOLDER in path.split("/")

    def is_guarded(self, path: str) -> bool:
        """What agents may not read must not reach them as a document."""
        return bool(self._rules.excluding_at(path))

    def list(self, top: str) -> Listing:
        """Of a file or a folder that is there. No link is followed."""
        if self.is_own(top):
            return Listing()
        if excluded_by(top, self.exclude):
            return Listing(unseen=[top])
        if self.is_guarded(top):
            return Listing(passed={top: GUARDED})
        if real(top) != top:
            return Listing(passed={top: _leads_to(top)})
        if os.path.isdir(top):
            return self._walk(top)
        return Listing([top] if format_of(top) and os.path.isfile(top) else [])

    def _walk(self, top: str) -> Listing:
        root = (checkout.root if (checkout := find_checkout(top)) else top).rstrip("/")
        ignores, found, folders, count = Ignores(root), Listing(), [top], 0
        while folders:
            try:
                with os.scandir(folder := folders.pop()) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
            except OSError as error:
                found.unseen.append(folder)
                found.passed[folder] = f"it cannot be read ({error.strerror})"
                continue
            for entry in entries:
                path, is_folder = f"{folder.rstrip('/')}/{entry.name}", os.path.isdir(entry)
                if not (is_folder or format_of(path)) or self.is_own(path):
                    continue
                if ignores.names(path[len(root) + 1 :], is_folder):
                    continue
                if entry.is_symlink():
                    if os.path.exists(path) and not _is_near(real(path), top):
                        found.passed[path] = _leads_to(path)
                elif excluded_by(path, self.exclude):
                    found.unseen.append(path)
                elif self.is_guarded(path):
                    found.passed[path] = GUARDED
                elif is_folder and not os.path.isfile(f"{path}/.git"):  # a worktree or a submodule
                    folders.append(path)
                elif entry.is_file():
                    found.files.append(path)
            if (count := count + len(entries)) > MAX_ENTRIES or len(found.files) > MAX_DOCUMENTS:
                raise CmsError(
                    f"{top} holds more than {MAX_DOCUMENTS:,} documents or {MAX_ENTRIES:,} files. "
                    "Learn the folders that matter in it."
                )
        return found


def _is_near(target: str, top: str) -> bool:
    """Then a link only leads to what the folder has anyway, or round in a loop."""
    return is_within(target, top) or is_within(top, target)


def _leads_to(link: str) -> str:
    return f"it is a link; learn {real(link)} by name"
