"""Check a claim that one file imports another."""

from cms.code.claims.claim import MOVED, REFUTED, UNCHECKABLE, UNSURE, VERIFIED, Claim, Finding
from cms.code.claims.occurrences import occurrences
from cms.code.claims.places import locate, missing
from cms.code.facts import EXPORT, IMPORT
from cms.code.imports import import_words, resolve, shares_scope
from cms.code.index.tree import Tree
from cms.code.parsing.languages import language_of
from cms.store.checkouts import is_within


def check_import(claim: Claim, tree: Tree) -> Finding:
    importers, no_importer = _end(claim, claim.subject, tree)
    targets, no_target = _end(claim, claim.path, tree)
    for importer in importers:
        for fact in tree.facts(importer):
            if fact.kind != IMPORT:
                continue
            reached = resolve(importer, fact, tree)
            by_name = not reached and f"{fact.detail}.".startswith(f"{claim.path}.")  # a package
            if by_name or any(is_within(p, t) for p in reached for t in targets):
                moved = no_importer or (None if by_name else no_target)
                return moved or Finding(claim, VERIFIED, "", importer, fact.line)
    for gone in (no_importer, no_target):
        if gone and gone.verdict != MOVED:
            return gone
    doubts = (_doubt(claim, importer, target, tree) for importer in importers for target in targets)
    lack = f"{importers[0]} does not import {targets[0]}"
    return next(filter(None, doubts), Finding(claim, REFUTED, lack))


def _end(claim: Claim, written: str, tree: Tree) -> tuple[list[str], Finding | None]:
    """The files that a path or a dotted module means, and the finding if it is not there."""
    for path in (written, written.replace(".", "/")):
        if places := locate(Claim("", "", path, folder=claim.folder), tree):
            return places, None
    gone = missing(Claim("", "", written, folder=claim.folder), tree)
    gone.claim, gone.replaces = claim, written
    return [gone.path] * (gone.verdict == MOVED), gone


def _doubt(claim: Claim, importer: str, target: str, tree: Tree) -> Finding | None:
    survey, words = tree.survey(importer), import_words(target)
    if not survey.exact:
        return Finding(claim, UNSURE, f"{importer} has changed since it was indexed")
    beside = importer.rpartition("/")[0] == target.rpartition("/")[0]
    if importer == target or (beside and shares_scope(importer)):
        return Finding(claim, UNCHECKABLE, "files of one package need no import")
    names = {fact.scope for fact in survey.facts if fact.kind == IMPORT}
    offered = {fact.name for fact in tree.facts(target) if fact.kind == EXPORT and not fact.detail}
    if names & offered and language_of(importer) == "rust":  # a crate's paths hide its files
        return Finding(claim, UNCHECKABLE, f"{importer} may import it through another module")
    if survey.parser == "tree-sitter" and not survey.damaged:
        unresolved = [
            f for f in survey.facts if f.kind == IMPORT and not resolve(importer, f, tree)
        ]
        text = "\n".join(fact.detail for fact in unresolved)
    else:
        text = tree.text(importer) or " ".join(words)
    if any(occurrences(text, word) for word in words):
        return Finding(
            claim, UNCHECKABLE, f"{importer} may import it, in a form that is not followed"
        )
    return None
