"""Imports that name a file, whole or by the end of its path."""

from cms.code.imports.lookup import ancestors, first, folder_of, name_of, nearest
from cms.store.checkouts import join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.code.imports.lookup import Files


def included(importer: str, module: str, name: str, files: "Files") -> list[str]:
    """Beside the importer, or else anywhere. `<stdio.h>` is not any `compat/stdio.h`."""
    path = module.strip("<>")
    if not module.startswith("<") and (found := first(files, [join(folder_of(importer), path)])):
        return found
    ending = join(path).lstrip("./")
    paths = files.ending_with(ending)
    if module.startswith("<") and "/" not in path:
        paths = [each for each in paths if name_of(folder_of(each)) in ("", "include", "inc")]
    return nearest(importer, paths)


def ruby(importer: str, module: str, name: str, files: "Files") -> list[str]:
    path = module if module.endswith((".rb", ".rake")) else f"{module}.rb"
    if module.startswith("."):
        return first(files, (join(folder_of(importer), path), join(path)))
    loaded_from = ("lib", "spec", "test")
    paths = [found for folder in loaded_from for found in files.ending_with(f"{folder}/{path}")]
    return nearest(importer, paths or files.ending_with(path) * ("/" in path)) or first(
        files, [path]
    )


def terraform(importer: str, module: str, name: str, files: "Files") -> list[str]:
    return [p for p in files.in_folder(join(folder_of(importer), module)) if p.endswith(".tf")]


def guessed(importer: str, module: str, name: str, files: "Files") -> list[str]:
    """`Shop.Cart` may be shop/cart.ex, Shop/Cart.hs or shop/cart/init.lua, as the importer ends."""
    ending = "." + importer.rpartition(".")[2].replace("exs", "ex").replace("pl", "pm")
    if module.startswith("package:"):  # Dart's
        package, _, path = module.removeprefix("package:").partition("/")
        manifests = (join(folder, "pubspec.yaml") for folder in ancestors(importer))
        own = (m for m in manifests if f"name: {package}\n" in (files.text(m) or ""))
        inside = first(files, (join(folder_of(manifest), "lib", path) for manifest in own))
        return inside or nearest(importer, files.ending_with(f"{package}/lib/{path}"))
    if module.lower().endswith(ending.lower()):
        return included(importer, module, name, files)
    stem = module.replace("::", "/").replace(".", "/")
    for each in dict.fromkeys((stem, snake_case(stem))):
        paths = files.ending_with(each + ending) + files.ending_with(f"{each}/init{ending}")
        if paths:
            return nearest(importer, paths)
    return []


def snake_case(text: str) -> str:
    pairs = zip(f" {text}", text, strict=False)
    return "".join("_" * (c.isupper() and before.islower()) + c for before, c in pairs).lower()
