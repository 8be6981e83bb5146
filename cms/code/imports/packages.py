"""Imports that name a package, crate or namespace, which a build's layout maps to files."""

from cms.code.imports.lookup import ancestors, first, folder_of, name_of, nearest, setting
from cms.store.checkouts import join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.code.imports.lookup import Files

_JVM = (".java", ".kt", ".scala", ".groovy")
_JVM_DEFINES = ("fun", "val", "var", "def", "class", "interface", "object", "trait", "typealias")
_CRATE_ROOTS = ("lib.rs", "main.rs")


def go(importer: str, module: str, name: str, files: "Files") -> list[str]:
    manifests = [join(folder, "go.mod") for folder in ancestors(importer)]
    for manifest in dict.fromkeys(manifests + files.ending_with("go.mod")):
        prefix = setting(files, manifest, "module")
        if prefix and f"{module}/".startswith(f"{prefix}/"):
            inside = files.in_folder(join(folder_of(manifest), module[len(prefix) :]))
            if found := [p for p in inside if p.endswith(".go") and not p.endswith("_test.go")]:
                return found
    return []


def rust(importer: str, module: str, name: str, files: "Files") -> list[str]:
    """The file of the last segment that is a module."""
    segments = module.split("::") + [name] * bool(name)
    file = importer
    if segments[0] == "crate":
        file = _crate_root(importer, files)
    elif segments[0] not in ("self", "super") and not _child(file, segments[0], files):
        file = _other_crate(segments[0], importer, files)
        segments[0] = "crate"
    for segment in segments:
        if not file or segment in ("crate", "self"):
            continue
        inner = _parent(file, files) if segment == "super" else _child(file, segment, files)
        if not inner:
            break
        file = inner
    return [file] if file else []


def _child(file: str, name: str, files: "Files") -> str:
    folder = folder_of(file)
    if name_of(file) not in ("mod.rs", *_CRATE_ROOTS):
        is_root = name_of(folder) in ("tests", "examples", "benches", "bin") or file == "build.rs"
        folder = folder if is_root and not files.exists(f"{folder}/mod.rs") else file[:-3]
    return "".join(first(files, (join(folder, f"{name}.rs"), join(folder, name, "mod.rs"))))


def _parent(file: str, files: "Files") -> str:
    folder = folder_of(folder_of(file) if name_of(file) == "mod.rs" else file)
    inside = [join(folder, each) for each in ("mod.rs", *_CRATE_ROOTS)]
    return "".join(first(files, (f"{folder}.rs", *inside)))


def _crate_root(importer: str, files: "Files") -> str:
    if name_of(importer) in _CRATE_ROOTS:
        return importer
    roots = (join(folder, each) for folder in ancestors(importer) for each in _CRATE_ROOTS)
    return "".join(first(files, roots)) or importer


def _other_crate(name: str, importer: str, files: "Files") -> str:
    manifests = [join(folder, "Cargo.toml") for folder in ancestors(importer)]
    for folder in {name, name.replace("_", "-")}:
        manifests += files.ending_with(f"{folder}/Cargo.toml")
    named = (m for m in manifests if setting(files, m, "name").replace("-", "_") == name)
    return "".join(first(files, (join(folder_of(each), "src/lib.rs") for each in named)))


def jvm(importer: str, module: str, name: str, files: "Files") -> list[str]:
    segments = module.split(".") + [name] * bool(name)
    for count in range(len(segments), 1, -1):  # members and inner classes are in the outer's file
        package, owner = ".".join(segments[: count - 1]), segments[count - 1]
        paths = [path for ending in _JVM for path in files.ending_with(owner + ending)]
        if found := nearest(
            importer, [p for p in paths if setting(files, p, "package") == package]
        ):
            return found
    # A star, or a name that Kotlin or Scala keeps in a file of another name.
    roots = ancestors(importer) + ancestors(importer.replace("src/test/", "src/main/"))
    folders = (files.in_folder(join(root, module.replace(".", "/"))) for root in roots)
    paths = [path for path in next(filter(None, folders), []) if path.endswith(_JVM)]
    return [path for path in paths if not name or _defines(files.text(path) or "", name)]


def _defines(text: str, name: str) -> bool:
    heads = [f"{word} {name}" for word in _JVM_DEFINES]
    if any(head + after in text for head in heads for after in " (:<[\n"):
        return True
    return any(
        "fun " in line and f".{name}(" in line.partition(" = ")[0] for line in text.split("\n")
    )


def php_class(importer: str, module: str, name: str, files: "Files") -> list[str]:
    namespace, name = (module, name) if name else ("", module)
    paths = files.ending_with(f"{name}.php")
    return nearest(importer, [p for p in paths if setting(files, p, "namespace") == namespace])


def swift(importer: str, module: str, name: str, files: "Files") -> list[str]:
    """The files directly in a package's target folder."""
    target = module.partition(".")[0]
    roots = ancestors(importer) + [folder_of(path) for path in files.ending_with("Package.swift")]
    folders = (files.in_folder(join(root, "Sources", target)) for root in roots)
    return [path for path in next(filter(None, folders), []) if path.endswith(".swift")]
