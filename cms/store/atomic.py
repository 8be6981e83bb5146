"""Write a file all at once, so that a crash leaves the old content or the new."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from cms import paths

PRIVATE, USUAL = 0o600, 0o666
# It ends the name of a draft whose writer has the folder's lock. Whoever gets the lock next knows
# that such a draft is a killed writer's, and finds it without listing the folder.
_LOCKED = "c0ffee00"
_POINTER = "draft-"  # under state/: it holds the path of a draft outside the data folder
_ABANDONED_SECONDS = 3600  # for one whose writer could not have the lock


def replace_file(path: str | os.PathLike[str], content: bytes, mode: int = PRIVATE) -> None:
    """A file that exists keeps its mode and owner; `mode` is for a new one. No link is followed."""
    before = os.lstat(path) if os.path.isfile(path) and not os.path.islink(path) else None
    with _drafting(path) as draft:
        with open(draft, "xb", opener=_opener(PRIVATE if before else mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if before:
            if hasattr(os, "chown"):
                with suppress(OSError):  # only root may give a file away
                    os.chown(draft, before.st_uid, before.st_gid)
            os.chmod(draft, stat.S_IMODE(before.st_mode))
        os.replace(draft, path)


def _opener(mode: int) -> Callable[[str, int], int]:
    return lambda path, flags: os.open(path, flags, mode)


def discard_drafts(folder: str) -> None:
    """Those that killed writers left there, of files that may never be written again."""
    with folder_lock(folder) as is_held, suppress(OSError):
        for name in os.listdir(folder) if is_held else ():
            if name.startswith(".") and name.endswith(f".{_LOCKED}"):
                os.remove(os.path.join(folder, name))


def discard_distant_drafts() -> None:
    """Those that killed writers left outside the data folder, as in a repository's `.cms/`."""
    with suppress(OSError):
        for name in os.listdir(paths.state()):
            if name.startswith(_POINTER):
                _follow(paths.state(name))


def _follow(pointer: str) -> None:
    with suppress(OSError):
        with open(pointer, "rb") as file:
            draft = os.fsdecode(file.read())
        with folder_lock(os.path.dirname(draft)) as is_held:
            is_old = abs(time.time() - os.path.getmtime(pointer)) > _ABANDONED_SECONDS
            if is_old or (is_held and (not draft or draft.endswith(_LOCKED))):
                with suppress(FileNotFoundError):
                    if os.path.basename(draft).startswith("."):
                        os.remove(draft)
                os.remove(pointer)


@contextmanager
def folder_lock(folder: str) -> Iterator[bool]:
    """It ends with its process. False if another has it, or the system has no such lock."""
    with ExitStack() as stack:
        is_held = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder or ".", os.O_RDONLY | os.O_DIRECTORY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_held = True
        yield is_held


@contextmanager
def _drafting(path: str | os.PathLike[str]) -> Iterator[str]:
    """A free name beside it, under which nothing is left afterwards."""
    folder, name = os.path.split(path)
    with folder_lock(folder) as is_held:
        draft = os.path.join(folder, f".{name[:100]}.{_LOCKED if is_held else os.urandom(4).hex()}")
        if os.path.lexists(draft):
            os.remove(draft)
        pointers = _point_to(os.path.abspath(draft))
        try:
            yield draft
        finally:
            for each in (draft, *pointers):
                with suppress(OSError):
                    os.remove(each)


def _point_to(draft: str) -> list[str]:
    """Nothing else would lead to it after a kill. The write goes on if there can be no pointer."""
    if draft.startswith(paths.data_folder() + os.sep):
        return []
    pointer = paths.state(f"{_POINTER}{os.urandom(8).hex()}")
    with suppress(OSError), open(pointer, "xb", opener=_opener(PRIVATE)) as file:
        file.write(os.fsencode(draft))
    return [pointer]
