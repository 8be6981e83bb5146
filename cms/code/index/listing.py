"""The files of a working tree that git does not ignore."""

import os
import stat
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from cms.code.ignores import FOREIGN_FOLDERS, Ignores
from cms.code.index.records import stamp_of
from cms.errors import CmsError
from cms.store.checkouts import lineage
from cms.store.git import ask_git
from cms.text.strings import valid_unicode

MAX_FILES = 500_000
MAX_PLAIN_FILES = 50_000  # so large a folder without git is hardly one project


def list_files(root: str, expected: Iterable[str]) -> dict[str, int]:
    """Tracked and untracked ones, each with its stamp. No link is followed."""
    with ThreadPoolExecutor(1) as beside:  # the expected ones are looked at while git lists
        listing = beside.submit(_candidates, root)
        stamps = _stamps(root, expected)
        listed = set(listing.result())
    for path in stamps.keys() - listed:
        del stamps[path]
    return stamps | _stamps(root, sorted(listed - stamps.keys()))


def is_listed(root: str, path: str) -> bool:
    """Whether `list_files` would have this one, were it a plain file."""
    listed = _ask_for_files(root, path)
    if listed is not None:
        return path in listed.split("\0")
    is_nested = any(os.path.exists(f"{root}/{above}/.git") for above in lineage(path))
    return not is_nested and not Ignores(root).covers(path)


def _stamps(root: str, paths: Iterable[str]) -> dict[str, int]:
    stamps = {}
    for path in paths:
        try:
            status = os.lstat(f"{root}/{path}")
        except (OSError, ValueError):
            continue  # deleted, though git still tracks it
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            stamps[path] = stamp_of(status)
    return stamps


def _candidates(root: str) -> list[str]:
    if (listed := _ask_for_files(root)) is None:
        return _walk(root)
    if listed.count("\0") > MAX_FILES:
        raise _too_large(root, MAX_FILES)
    return listed.split("\0")


def _ask_for_files(root: str, *only: str) -> str | None:
    if not os.path.exists(f"{root}/.git"):
        return None
    foreign = (f"--exclude={name}/" for name in FOREIGN_FOLDERS)
    listing = ("ls-files", "-z", "--cached", "-o", "--exclude-standard", *foreign)
    return ask_git(root, "--literal-pathspecs", *listing, "--", *only)


def _walk(root: str) -> list[str]:
    ignores, found, folders = Ignores(root), list[str](), [""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(f"{root}/{folder}") as listing:
                entries = [(e.name, e.is_dir(follow_symlinks=False)) for e in listing]
        except OSError:
            continue
        if folder and (".git", True) in entries:
            continue  # another project
        for name, is_folder in entries:
            if valid_unicode(name) == name and not ignores.names(folder + name, is_folder):
                (folders if is_folder else found).append(folder + name + "/" * is_folder)
        if len(found) + len(folders) > MAX_PLAIN_FILES:
            raise _too_large(root, MAX_PLAIN_FILES)
    return found


def _too_large(root: str, limit: int) -> CmsError:
    return CmsError(
        f"{root} holds more than {limit:,} files, which is too many to index. Leave some out with "
        ".gitignore, or choose a project's own folder."
    )
