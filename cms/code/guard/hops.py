"""Warn of a change to a file that depends on a protected one."""

from cms.code.guard.entries import Rule
from cms.code.guard.places import Site
from cms.code.guard.rules import Rules

MAX_FILES = 300  # whose imports are followed


def leaned_on(rules: Rules, root: str, path: str) -> list[tuple[Rule, str]]:
    """Each rule with hops whose file this one imports within that many, with a warning."""
    most = max((rule.hops for rule in filter(Site(root).has, rules.all)), default=0)
    if not most:
        return []
    from cms.code.index.tree import open_tree

    found: dict[Rule, str] = {}
    chains, seen = [[path]], {path}
    tree = open_tree(root)
    tree.parses = True  # the guard has the time, and the index may be behind or not built
    try:
        for chain in chains:  # breadth first: it grows meanwhile
            for imported in tree.imported_by(chain[-1]):
                for rule in rules.on(root, imported):
                    if len(chain) <= rule.hops and rule not in found:
                        found[rule] = _warning([*chain, imported], rule)
                if imported not in seen and len(chain) < most and len(seen) < MAX_FILES:
                    seen.add(imported)
                    chains.append([*chain, imported])
    finally:
        tree.close()
    return list(found.items())


def _warning(chain: list[str], rule: Rule) -> str:
    through = f" through {', '.join(chain[1:-1])}" if len(chain) > 2 else ""
    return f"{chain[0]} imports {chain[-1]}{through}, which is under the user's {rule.quoted()}"
