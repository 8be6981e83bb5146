"""The spellings of a path, and the working trees in which a rule holds."""

import os

from cms.code.guard.entries import Rule
from cms.store.checkouts import Checkout, lineage, path_key, real, spelling

WINDOWS = os.name == "nt"


def absolute(path: str, cwd: str) -> str:
    """With forward slashes. `..` stays, as it means something else after a symbolic link."""
    if WINDOWS:
        path = path.replace("\\", "/").removeprefix("//?/")
        if path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):  # Git Bash's /c/
            path = f"{path[1]}:/{path[3:]}"
        return os.path.join(cwd, path).replace("\\", "/")
    if path[1:3] in (":\\", ":/"):  # as WSL sees it
        return f"/mnt/{path[0].lower()}{spelling(path)[2:]}"
    return os.path.join(cwd, path)


def unfollowed(path: str) -> str:
    """Its real place, but if it is a link then the link's own."""
    folder, name = os.path.split(path)
    return real(path) if name in ("", ".", "..") else joined(real(folder), name)


def spellings(path: str, *, follow: bool = True) -> list[str]:
    """An absolute path as written and as the file system resolves it."""
    found = [unfollowed(path), spelling(os.path.normpath(path))]
    if follow and os.path.islink(found[0]):
        found.append(real(path))
    return list(dict.fromkeys(found))


def joined(folder: str, path: str) -> str:
    return folder if path in ("", ".") else f"{folder.rstrip('/')}/{path}"


def below(folder: str, path: str) -> list[str] | None:
    """The names that lead from the folder to the path; None if it lies elsewhere."""
    if path == folder:
        return []
    prefix = f"{folder.rstrip('/')}/"
    return path[len(prefix) :].split("/") if path.startswith(prefix) else None


def ignores_case(path: str) -> bool:
    """Whether the file system does, at the nearest existing name that can tell."""
    for place in lineage(path):
        parent, name = os.path.split(place)
        if name != name.swapcase() and os.path.exists(place):
            other = os.path.join(parent, name.swapcase())
            return os.path.exists(other) and os.path.samefile(place, other)
    return False


def folded(text: str) -> str:
    """As a file system compares names if it ignores their case."""
    if text.isascii():
        return text.lower()
    import unicodedata

    return unicodedata.normalize("NFC", text).lower()


class Site:
    """A working tree or a plain folder, with what tells its repository from others."""

    def __init__(self, root: str) -> None:
        self.root = self.main_root = root
        self.remote = self.first_commit = ""
        self.is_checkout = os.path.exists(f"{root}/.git")
        if self.is_checkout:
            checkout = Checkout(root)
            self.main_root = real(checkout.main_root())
            self.remote, self.first_commit = checkout.remote(), checkout.first_commit()
        # A clone of a local folder has that folder as its remote.
        self._names = {path_key(root), path_key(self.main_root), self.remote} - {""}

    def has(self, rule: Rule) -> bool:
        if path_key(rule.root) in self._names or rule.remote in self._names:
            return True
        # Two repositories can start from one template, so this only tells of a move.
        same_start = bool(rule.first_commit) and rule.first_commit == self.first_commit
        return same_start and not os.path.exists(f"{rule.root}/.git")


def checkouts_over(path: str) -> list[str]:
    """Nearest first. There are several in a submodule, or a worktree inside its main one."""
    return [folder for folder in lineage(path) if os.path.exists(f"{folder}/.git")]
