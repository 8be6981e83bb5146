"""JavaScript's and TypeScript's imports, by convention: no bundler's settings are evaluated."""

from cms.code.imports.lookup import ancestors, first, folder_of, name_of
from cms.store.checkouts import join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.code.imports.lookup import Files

_ENDINGS = ".ts .tsx .js .jsx .mjs .cjs .mts .cts .d.ts .vue .svelte .json".split()
_SOURCES = {"js": (".ts", ".tsx", ".d.ts"), "jsx": (".tsx",), "mjs": (".mts",), "cjs": (".cts",)}
_ALIASES = {"@/": "", "~/": "", "#/": "", "/": "", "$lib/": "lib/"}
_CONFIGS = ("tsconfig.json", "jsconfig.json")  # either can make bare paths start at its folder
_NODE = frozenset(
    "assert buffer cluster console constants crypto dns domain events fs http https module net os "
    "path process querystring readline stream test timers tls tty url util vm zlib".split()
)


def resolve(importer: str, module: str, name: str, files: "Files") -> list[str]:
    module = module.partition("?")[0]
    if module.startswith("."):
        return _module(join(folder_of(importer), module), files)
    for alias, folder in _ALIASES.items():
        if module.startswith(alias):
            roots = _marked(importer, ("package.json", *_CONFIGS), files) or [""]
            return _rooted(roots, folder + module[len(alias) :], files)
    parts = module.split("/")
    package = "/".join(parts[: 1 + module.startswith("@")])
    if ":" in module or package in _NODE:
        return []
    if folder := _workspace(package, files):
        rest = module[len(package) :]
        return _rooted([folder], rest or "index", files)
    manifests = (files.text(join(each, "package.json")) or "" for each in ancestors(importer))
    if any(f'"{package}":' in text for text in manifests):
        return []
    return _rooted(_marked(importer, _CONFIGS, files), module.lstrip("@~#"), files)


def _module(stem: str, files: "Files") -> list[str]:
    bare, dot, ending = name_of(stem).rpartition(".")
    if dot and ending in _SOURCES:  # TypeScript names the file that it will be compiled to
        return first(files, [stem, *(join(folder_of(stem), bare + e) for e in _SOURCES[ending])])
    forms = [stem + each for each in _ENDINGS] + [join(stem, f"index{each}") for each in _ENDINGS]
    return first(files, forms + [stem] * bool(dot))


def _rooted(folders: list[str], stem: str, files: "Files") -> list[str]:
    places = (join(each, inner, stem) for each in folders for inner in ("src", "", "app", "lib"))
    return next(filter(None, (_module(place, files) for place in places)), [])


def _marked(importer: str, names: tuple[str, ...], files: "Files") -> list[str]:
    """The folders around it that hold one of these files."""
    return [f for f in ancestors(importer) if first(files, (join(f, each) for each in names))]


def _workspace(package: str, files: "Files") -> str:
    """The folder of a package of this project. One without a scope is sought by its name only."""
    ending = "package.json" if package.startswith("@") else f"{package}/package.json"
    for manifest in files.ending_with(ending):
        text = files.text(manifest) or ""
        if f'"{package}"' in text and f'"name":"{package}"' in "".join(text.split()):
            return folder_of(manifest)
    return ""
