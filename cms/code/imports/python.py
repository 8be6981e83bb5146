"""Python's imports, without knowing `sys.path`."""

import sys

from cms.code.imports.lookup import ancestors, first, folder_of, name_of, nearest
from cms.store.checkouts import join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.code.imports.lookup import Files

_FORMS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx")


def resolve(importer: str, module: str, name: str, files: "Files") -> list[str]:
    """`from pkg import module` gives the module, and then the package."""
    stem = module.lstrip(".").replace(".", "/")
    stems = [join(stem, name), stem] if name else [stem]
    if dots := len(module) - len(module.lstrip(".")):
        root = join(folder_of(importer), "../" * (dots - 1))
    else:
        found = next(filter(None, (_absolute(importer, each, files) for each in stems)), None)
        if found is None:
            return []
        root = found[0]
    return [
        path
        for each in stems
        for path in first(
            files, (join(root, each + form) for form in _FORMS if each or "/" in form)
        )
    ]


def _absolute(importer: str, stem: str, files: "Files") -> list[str]:
    """The folder that the module is imported from, if the project has it."""
    roots = {
        path: root
        for form in _FORMS
        for path in files.ending_with(stem + form)
        for root in [path.removesuffix(stem + form).rstrip("/")]
        if _is_root(root, importer, stem.partition("/")[0], files)
    }
    return [roots[path] for path in nearest(importer, list(roots))]


def _is_root(root: str, importer: str, top: str, files: "Files") -> bool:
    if root in ("", "src"):
        return True
    if files.exists(f"{root}/__init__.py"):
        return False
    if top in sys.stdlib_module_names:
        return root == folder_of(importer)
    return (
        root in ancestors(importer)
        or name_of(root) in ("src", "lib")
        or bool(first(files, (f"{root}/{top}/__init__.py", f"{root}/pyproject.toml")))
    )
