"""Read and write the files in a working tree's `.cms/`. No link is ever followed.

Every sync reads them, so this imports little.
"""

import os
from typing import NamedTuple

from cms.errors import CmsError
from cms.store.atomic import USUAL, replace_file

NAME = ".cms"
MEMORIES, INSTINCTS, RULES = FOLDERS = "memories", "instincts", "rules"
ENDING = ".toml"
FORMAT = 1
WITHDRAWAL = f"format = {FORMAT}\nwithdrawn = true\n"
MAX_BYTES = 256 << 10
MAX_FILES = 5000  # in each folder


class File(NamedTuple):
    root: str
    path: str  # from the root; a folder's, if none of its files can be read
    data: bytes
    flaw: str = ""  # why it cannot be read

    @property
    def folder(self) -> str:
        return self.path.removeprefix(NAME)[1:].partition("/")[0]

    @property
    def id(self) -> str:
        return self.path.rpartition("/")[2].removesuffix(ENDING)


def path_of(folder: str, id: str) -> str:
    return f"{NAME}/{folder}/{id}{ENDING}"


def scan(root: str) -> list[File]:
    if flaw := _flaw_of_folder(f"{root}/{NAME}"):
        return [File(root, NAME, b"", flaw)]
    return [file for folder in FOLDERS for file in _scan(root, f"{NAME}/{folder}")]


def _scan(root: str, folder: str) -> list[File]:
    if flaw := _flaw_of_folder(f"{root}/{folder}"):
        return [File(root, folder, b"", flaw)]
    try:
        entries = [each for each in os.scandir(f"{root}/{folder}") if each.name[0] != "."]
    except FileNotFoundError:
        return []
    except OSError as error:
        return [File(root, folder, b"", f"it cannot be read ({error.strerror})")]
    if len(entries) > MAX_FILES:
        flaw = f"it has {len(entries):,} files, and the most is {MAX_FILES:,}"
        return [File(root, folder, b"", flaw)]
    entries.sort(key=lambda entry: entry.name)
    return [
        _read(root, f"{folder}/{each.name}", each.is_file(follow_symlinks=False))
        for each in entries
    ]


def read(root: str, path: str) -> File | None:
    """None if it is not there."""
    for folder in (NAME, path.rpartition("/")[0]):
        if flaw := _flaw_of_folder(f"{root}/{folder}"):
            return File(root, folder, b"", flaw)
    if not os.path.lexists(whole := f"{root}/{path}"):
        return None
    return _read(root, path, os.path.isfile(whole) and not os.path.islink(whole))


def _read(root: str, path: str, is_plain: bool) -> File:
    if not is_plain:
        what = "a symbolic link" if os.path.islink(f"{root}/{path}") else "no plain file"
        return File(root, path, b"", f"it is {what}")
    try:
        with open(f"{root}/{path}", "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_BYTES:
                return File(root, path, b"", f"it is larger than {MAX_BYTES >> 10} kB")
            return File(root, path, file.read(size))
    except OSError as error:
        return File(root, path, b"", f"it cannot be read ({error.strerror})")


def _flaw_of_folder(path: str) -> str:
    if not os.path.lexists(path):
        return ""
    above, name = os.path.split(path)
    # Unlike `islink`, this also sees a junction on Windows.
    if os.path.realpath(path) != os.path.join(os.path.realpath(above), name):
        return "it is a symbolic link"
    return "" if os.path.isdir(path) else "it is no folder"


def write(root: str, path: str, text: str) -> None:
    """All or nothing."""
    if (found := read(root, path)) and found.path != path:
        raise CmsError(f"Cannot write in {root}/{found.path}: {found.flaw}.")
    try:
        os.makedirs(os.path.dirname(f"{root}/{path}"), exist_ok=True)
        replace_file(f"{root}/{path}", text.encode(), USUAL)
    except OSError as error:
        raise CmsError(f"Cannot write {root}/{path}: {error.strerror}.") from error
