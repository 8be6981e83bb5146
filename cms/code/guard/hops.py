"""Warn of a change to a file that depends on a protected one."""

from cms.code.guard.entries import Rule
from cms.code.guard.places import Site
from cms.code.guard.rules import Rules
from cms.code.imports import import_words
from cms.code.index.records import open_index
from cms.code.index.tree import Tree

MAX_FILES = 300  # that are looked at for one warning


def leaned_on(rules: Rules, root: str, path: str) -> list[str]:
    """A warning for each rule with hops whose file this one imports within that many."""
    unmet = [rule for rule in filter(Site(root).has, rules.all) if rule.hops]
    if not unmet:
        return []
    warnings, chains, seen = [], [[path]], {path}
    tree = Tree(root, open_index(root) or open_index(Site(root).main_root), None)
    tree.parses = not tree.ending_with(path) or not tree.index  # a file that the index never saw
    try:
        for chain in chains:  # breadth first: it grows meanwhile
            if len(seen) > MAX_FILES or all(rule.hops < len(chain) for rule in unmet):
                break
            is_last_hop = all(rule.hops <= len(chain) for rule in unmet)
            imports = tree.imported_by(chain[-1], _words(tree, unmet) if is_last_hop else None)
            for imported in (each for each in imports if each not in seen):
                seen.add(imported)
                chains.append([*chain, imported])
                for rule in rules.on(root, imported):
                    if rule in unmet and len(chain) <= rule.hops:
                        unmet.remove(rule)
                        warnings.append(_warning(chains[-1], rule))
    finally:
        tree.close()
    return warnings


def _words(tree: Tree, rules: list[Rule]) -> list[str] | None:
    """Of which an import of a ruled file holds one. None if a rule is for many files."""
    places = [place for rule in rules for place in (rule.path, *rule.moved_to)]
    if any(rule.glob for rule in rules) or any(map(tree.is_folder, places)):
        return None
    return [word for place in places for word in import_words(place)]


def _warning(chain: list[str], rule: Rule) -> str:
    through = f" through {', '.join(chain[1:-1])}" if len(chain) > 2 else ""
    return f"{chain[0]} imports {chain[-1]}{through}, which is under the user's {rule.quoted()}"
