"""The one check of a claim, for the hook and for every command.

Each predicate imports its own module, as the hook has no time for the others.
"""

from cms.code.claims import claim as words
from cms.code.claims.claim import UNCHECKABLE, VERIFIED, Claim, Finding
from cms.code.index.tree import Tree


def check(claim: Claim, tree: Tree) -> Finding:
    if claim.stance == words.MALFORMED:
        return Finding(claim, UNCHECKABLE, claim.subject)
    finding = _check(claim, tree)
    if finding.verdict == words.UNSURE and tree.parses:  # even a command has no index of it
        finding.verdict = UNCHECKABLE
    if finding.verdict not in (VERIFIED, UNCHECKABLE) and not _is_meant(finding, tree):
        return Finding(claim, UNCHECKABLE, "it may be an example, a plan, a denial or the past")
    return finding


def _is_meant(finding: Finding, tree: Tree) -> bool:
    claim = finding.claim
    if claim.stance != words.TENTATIVE:
        return claim.stance != words.HEDGED
    from cms.code.claims.places import formerly, locate

    return bool(locate(claim, tree) or (finding.verdict == words.MOVED and formerly(claim, tree)))


def _check(claim: Claim, tree: Tree) -> Finding:
    if claim.predicate == words.RUNNABLE:
        from cms.code.claims.running import check_runnable

        return check_runnable(claim, tree)
    if claim.predicate == words.PATH_EXISTS:
        from cms.code.claims.places import check_path

        return check_path(claim, tree)
    if claim.predicate == words.IMPORTS:
        from cms.code.claims.dependencies import check_import

        return check_import(claim, tree)
    from cms.code.claims.names import check_name

    return check_name(claim, tree)
