"""Folders and the git checkouts that hold them, read from `.git` without running git."""

import os


def spelling(path: str) -> str:
    """A path with forward slashes and no trailing one."""
    if path[1:2] == ":" or path.startswith("\\\\"):
        path = path.replace("\\", "/")
    return path.rstrip("/") or path[:1]


def path_key(path: str) -> str:
    """One key for `D:\\Code\\shop`, `d:/code/shop` and WSL's `/mnt/d/Code/shop`."""
    path = spelling(path)
    if path.startswith("/mnt/") and path[5:6].isalpha() and path[6:7] in ("", "/"):
        path = f"{path[5]}:{path[6:]}"
    return path.lower() if path[1:2] == ":" else path


def lineage(path: str) -> list[str]:
    """The folder and all above it, nearest first. Works for another system's paths too."""
    folders = [path]
    while path := path.rpartition("/")[0]:
        folders.append(path)
    return folders


def join(*paths: str) -> str:
    """With `.` and `..` worked out. One that leaves the root starts with `..`."""
    parts: list[str] = []
    for part in "/".join(paths).split("/"):
        if part == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts)


def real(path: str) -> str:
    return spelling(os.path.realpath(path))


def is_within(path: str, folder: str) -> bool:
    """Or is that folder. Among paths from a root, '' and '.' are the root."""
    return folder in ("", ".", path) or path.startswith(f"{folder.rstrip('/')}/")


def is_outside(path: str) -> bool:
    """Whether a path does not lead down from the folder that it is seen from."""
    return path.startswith(("/", "../", "~")) or path == ".." or path[1:3] == ":/"


def project_path(path: str, cwd: str, root: str) -> str:
    """A path given in `cwd`, as seen from the checkout's root. One outside it is absolute."""
    import posixpath

    if path.startswith("..") or not is_outside(path):
        path = posixpath.join(spelling(cwd), path)
    path = posixpath.normpath(path)
    return "." if path == root else path.removeprefix(f"{root}/")


def is_home(path: str) -> bool:
    """A home folder is no project's root, even when it is a repository of dotfiles."""
    key = path_key(path)
    parent = key.rpartition("/")[0]
    ours = path_key(os.path.expanduser("~"))
    return key in (ours, "/", "/root") or parent in ("/home", "/Users") or parent[1:] == ":/users"


def is_plain_home(root: str) -> bool:
    """One that is no repository either, so that not even naming it makes it a project."""
    return is_home(root) and not os.path.exists(f"{root}/.git")


def _read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), "rb") as file:
            return file.read(1 << 16).decode(errors="replace").strip()
    except (OSError, ValueError):
        return ""


class Checkout:
    """A working tree. A linked worktree shares its `repository` folder with the main one."""

    __slots__ = ("git_folder", "repository", "root")

    def __init__(self, root: str) -> None:
        self.root = root
        self.git_folder = os.path.join(root, ".git")
        if pointer := _read(self.git_folder).removeprefix("gitdir:").strip():
            self.git_folder = os.path.normpath(os.path.join(root, pointer))
        common = _read(self.git_folder, "commondir")
        self.repository = os.path.normpath(os.path.join(self.git_folder, common))

    def main_root(self) -> str:
        if self.repository == os.path.normpath(self.git_folder):
            return self.root
        parent, name = os.path.split(self.repository)
        return spelling(parent if name.startswith(".") else self.repository)  # or it is bare

    def branch(self) -> str:
        return _read(self.git_folder, "HEAD").partition("refs/heads/")[2]

    def first_commit(self) -> str:
        """The oldest commit in the reflog. Like the root commit, it moves with the folder."""
        return "".join(_read(self.repository, "logs", "HEAD").split(maxsplit=2)[1:2])

    def has_branch(self, branch: str) -> bool:
        packed = _read(self.repository, "packed-refs") + "\n"
        loose = _read(self.repository, "refs", "heads", branch)
        return bool(loose) or f" refs/heads/{branch}\n" in packed

    def worktrees(self) -> list[str]:
        """Every linked worktree that git remembers, deleted ones too."""
        folder = os.path.join(self.repository, "worktrees")
        names = os.listdir(folder) if os.path.isdir(folder) else []
        links = [_read(folder, name, "gitdir") for name in names]
        return [spelling(os.path.dirname(link)) for link in links if os.path.isabs(link)]

    def remote(self) -> str:
        """Where it was cloned from: `host/owner/name`, a local path, or ''."""
        urls: dict[str, str] = {}
        section = ""
        for line in _read(self.repository, "config").splitlines():
            name, _, value = (part.strip() for part in line.partition("="))
            if name.startswith("["):
                section = name
            elif name == "url" and section.startswith("[remote "):
                urls.setdefault(section, value.strip('"'))
        url = urls.get('[remote "origin"]') or next(iter(urls.values()), "")
        return _remote_key(url, self.root) if url else ""


def _remote_key(url: str, root: str) -> str:
    """The same for the SSH and HTTPS forms, and free of credentials."""
    url = url.removeprefix("file://")
    if ":" not in url[2:]:
        return path_key(os.path.realpath(os.path.join(root, url))).removesuffix("/.git")
    if "://" in url:
        host, _, path = url.partition("://")[2].rpartition("@")[2].partition("/")
    else:
        host, _, path = url.rpartition("@")[2].partition(":")
    name = path.partition("?")[0].strip("/").removesuffix(".git")
    return f"{host.partition(':')[0]}/{name}".lower()


def find_checkout(folder: str) -> Checkout | None:
    """The checkout on this machine that holds the folder, or held it before it was deleted."""
    if not os.path.isabs(folder) or "\0" in folder:
        return None
    folder = real(folder)
    for root in lineage(folder):
        if os.path.exists(f"{root}/.git") and (root == folder or not is_home(root)):
            return Checkout(root)
    return None


def branch_at(root: str) -> str:
    """'' if the folder is no checkout, or is not given."""
    checkout = find_checkout(root) if root else None
    return checkout.branch() if checkout else ""
