"""Which files depend on one."""

from cms.code.claims.occurrences import occurrences
from cms.code.facts import DECLARED, DEFINITION
from cms.code.imports import import_words, shares_scope
from cms.code.index.tree import Tree
from cms.code.parsing.languages import language_of


def dependents(tree: Tree, path: str) -> list[str]:
    """Those that import it. Where a package needs no imports, those in it that use its names."""
    folder = path.rpartition("/")[0]
    near = tree.under(folder) if folder else tree.in_folder(folder)
    words = import_words(path)
    far = {file for word in words for file in tree.mentioning(word)}
    found = {file for file in sorted(far) if path in tree.imported_by(file, words)}
    found |= {file for file in near if path in tree.imported_by(file)}
    if shares_scope(path):
        own = [fact for fact in tree.facts(path) if fact.kind == DEFINITION and not fact.scope]
        names = {fact.name for fact in own if fact.detail in DECLARED} - {"main", "init"}
        beside = [file for file in tree.in_folder(folder) if language_of(file) == language_of(path)]
        # An import names a whole package there, so it counts only with a use of this file.
        found = {
            file
            for file in found.union(beside)
            if (file in found and not names)
            or any(occurrences(tree.text(file) or "", name) for name in names)
        }
    return sorted(found - {path})
