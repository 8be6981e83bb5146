"""Which of the project's files an import refers to. The hook uses this too."""

from cms.code.facts import ANY, Fact
from cms.code.imports import packages, paths, python, scripts
from cms.code.imports.lookup import folder_of, name_of
from cms.code.parsing.languages import SCRIPTS, language_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.code.imports.lookup import Files

_JVM = ("java", "kotlin", "scala", "groovy")
_RESOLVERS = {
    **dict.fromkeys(("python", "cython"), python.resolve),
    **dict.fromkeys(SCRIPTS.split(), scripts.resolve),
    **dict.fromkeys(_JVM, packages.jvm),
    **dict.fromkeys(("c", "cpp", "cuda", "objc", "shader", "shell"), paths.included),
    "go": packages.go,
    "rust": packages.rust,
    "swift": packages.swift,
    "ruby": paths.ruby,
    "terraform": paths.terraform,
}
# Files that are imported by their folder's name, and folders that go by their parent's.
_ENTRIES = ("__init__", "index", "mod", "lib", "main", "init")
_SOURCE_FOLDERS = ("src", "lib", "app")


def resolve(importer: str, fact: Fact, files: "Files") -> list[str]:
    """For an import, or an export that is passed on. An outside package gives []."""
    language, module = language_of(importer), fact.detail
    if not module:
        return []
    resolver = _RESOLVERS.get(language, paths.guessed)
    if language == "php":
        resolver = paths.included if "/" in module else packages.php_class
    found = resolver(importer, module, fact.scope * (fact.name != ANY), files)
    return [path for path in dict.fromkeys(found) if path != importer]


def import_words(path: str) -> list[str]:
    """A file that imports this one from outside its folder's tree holds one of these words."""
    language, folder = language_of(path), folder_of(path)
    stem = name_of(path).partition(".")[0] or name_of(path)
    names = [] if language in ("go", "swift", "terraform") else [stem]
    if stem in _ENTRIES or shares_scope(path):
        names.append(name_of(folder))
    if stem in _ENTRIES and name_of(folder) in _SOURCE_FOLDERS:
        names.append(name_of(folder_of(folder)))
    if language == "rust":
        names = [name.replace("-", "_") for name in names]
    if language and language not in _RESOLVERS:  # `cart_item.ex` holds `CartItem`
        names.append(stem.title().replace("_", ""))
    words = ("".join(c if c.isalnum() or c == "_" else " " for c in name).split() for name in names)
    return list(dict.fromkeys(max(each, key=len) for each in words if each))


def shares_scope(path: str) -> bool:
    """Whether the files of one folder see each other without an import."""
    return language_of(path) in (*_JVM, "go", "swift", "csharp", "php", "terraform")
