"""Warn of a change to a file that depends on a protected one."""

from cms.code.guard.entries import Rule
from cms.code.guard.places import Site
from cms.code.guard.rules import Rules
from cms.code.index.records import open_index
from cms.code.index.tree import Tree

MAX_FILES = 300  # that are looked at for one warning


class _FreshTree(Tree):
    """A rule holds from the moment that it is set, when the index may be behind or not built."""

    def __init__(self, root: str) -> None:
        super().__init__(root, open_index(root) or open_index(Site(root).main_root), None)
        self.parses = True

    def ending_with(self, ending: str) -> list[str]:
        return super().ending_with(ending) or list(filter(self.exists, (ending, f"src/{ending}")))


def leaned_on(rules: Rules, root: str, path: str) -> list[str]:
    """A warning for each rule with hops whose file this one imports within that many."""
    unmet = [rule for rule in filter(Site(root).has, rules.all) if rule.hops]
    if not unmet:
        return []
    warnings, chains, seen = [], [[path]], {path}
    tree = _FreshTree(root)
    try:
        for chain in chains:  # breadth first: it grows meanwhile
            if len(seen) > MAX_FILES or all(rule.hops < len(chain) for rule in unmet):
                break
            for imported in (each for each in tree.imported_by(chain[-1]) if each not in seen):
                seen.add(imported)
                chains.append([*chain, imported])
                for rule in rules.on(root, imported):
                    if rule in unmet and len(chain) <= rule.hops:
                        unmet.remove(rule)
                        warnings.append(_warning(chains[-1], rule))
    finally:
        tree.close()
    return warnings


def _warning(chain: list[str], rule: Rule) -> str:
    through = f" through {', '.join(chain[1:-1])}" if len(chain) > 2 else ""
    return f"{chain[0]} imports {chain[-1]}{through}, which is under the user's {rule.quoted()}"
