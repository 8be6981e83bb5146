"""Which of the project's files an import refers to."""

from cms.code.facts import Fact
from cms.code.parsing.languages import language_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Files(Protocol):
        def exists(self, path: str) -> bool: ...
        def text(self, path: str) -> str | None: ...
        def ending_with(self, ending: str) -> list[str]: ...
        def in_folder(self, folder: str) -> list[str]: ...


def resolve(importer: str, fact: Fact, files: "Files") -> list[str]:
    module = fact.detail.lstrip(".").replace(".", "/")
    stems = (f"{module}/{fact.scope}".strip("/"), module, f"{module}/__init__")
    return next((found for stem in stems if (found := files.ending_with(f"{stem}.py"))), [])


def import_words(path: str) -> list[str]:
    parts = path.rpartition(".")[0].split("/")
    return "".join(c if c.isalnum() or c == "_" else " " for c in " ".join(parts[-2:])).split()


def shares_scope(path: str) -> bool:
    return language_of(path) in ("go", "java", "kotlin", "scala", "swift", "csharp", "php")
