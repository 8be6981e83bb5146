"""What every resolver needs: the project's files, and arithmetic on paths from the root."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Protocol

    class Files(Protocol):
        def exists(self, path: str) -> bool: ...
        def text(self, path: str) -> str | None: ...
        def ending_with(self, ending: str) -> list[str]: ...
        def in_folder(self, folder: str) -> list[str]: ...


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def ancestors(path: str) -> list[str]:
    """The folders around it, from its own to the root."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in reversed(range(len(parts)))]


def first(files: "Files", paths: "Iterable[str]") -> list[str]:
    """The first that is in the project, if any is."""
    return next(([p] for p in paths if p and not p.startswith("../") and files.exists(p)), [])


def nearest(importer: str, paths: list[str]) -> list[str]:
    """The one that shares most folders with the importer, and of those the shortest."""
    around = [f"{folder}/" for folder in ancestors(importer)]

    def distance(path: str) -> tuple[int, int, str]:
        return -sum(path.startswith(folder) for folder in around), len(path), path

    return sorted((path for path in paths if path != importer), key=distance)[:1]


def setting(files: "Files", path: str, key: str) -> str:
    """The word after `key`, on the first line of the file that starts with it."""
    for line in (files.text(path) or "").split("\n"):
        words = line.replace("=", " ").split()
        if len(words) > 1 and words[0] == key:
            return words[1].strip("\"'`;{")
    return ""
