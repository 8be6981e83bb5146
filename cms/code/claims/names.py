"""Check a claim that places a name in a file: where it is defined, exported or read."""

from cms.code import facts
from cms.code.claims import claim as words
from cms.code.claims.claim import MOVED, REFUTED, UNCHECKABLE, UNSURE, VERIFIED, Claim, Finding
from cms.code.claims.occurrences import may_define, occurrences, plainly_defines
from cms.code.claims.places import locate, missing
from cms.code.claims.sought import Sought, family
from cms.code.facts import ANY, Fact
from cms.code.index.tree import Tree
from cms.store.checkouts import is_within

_VERBS = {
    words.DEFINED_AT: "define",
    words.EXPORTED_FROM: "export",
    words.REEXPORTED_VIA: "re-export",
}
_READS = (facts.ENV, facts.FLAG)


def check_name(claim: Claim, tree: Tree) -> Finding:
    sought, places = Sought(claim, tree), locate(claim, tree)
    folders = list(filter(tree.is_folder, places))
    files = [place for place in places if place not in folders]
    files += [path for f in folders for path in sought.candidates() if is_within(path, f)]
    for path in files:
        if found := sought.in_file(path):
            return _at(claim, path, found)
    if doubt := next(filter(None, (_doubt(sought, path) for path in files)), None):
        return doubt
    lack = f"does not {_VERBS.get(claim.predicate, 'read')} {claim.subject}"
    others = sought.anywhere()
    if places:
        lack = f"{places[0] or '.'} {lack}"
    else:
        stance = words.IMPLIED if claim.stance == words.USED and not others else words.STATED
        gone = missing(Claim("", "", claim.path, 0, stance, claim.folder), tree)
        if gone.verdict in (UNCHECKABLE, UNSURE):
            return Finding(claim, gone.verdict, gone.reason)
        if gone.verdict == MOVED and (found := sought.in_file(gone.path)):
            return _moved(claim, gone.path, found)
        lack = gone.reason + f", which {lack}" * (gone.verdict == MOVED)
    if len(others) == 1:
        moved = _moved(claim, *others[0])
        if files and others[0][1][0].detail == "type" and claim.stance == words.USED:
            return Finding(claim, UNCHECKABLE, f"{moved.reason}, and may be implemented here")
        if any(_may_mean_a_use(sought, path) for path in files):
            moved.replaces = ""
        return moved
    if doubt := next(filter(None, (_unlisted(sought, path) for path in files)), None):
        return doubt
    if folders and any(is_within(p, f) for p in tree.mentioning(sought.name) for f in folders):
        return Finding(claim, UNCHECKABLE, f"{claim.subject} occurs in {claim.path}")
    if places and not others and claim.stance != words.STATED and _may_be_foreign(sought):
        return Finding(claim, UNCHECKABLE, f"{claim.subject} may not be a name of this project")
    rivals = " and ".join(path for path, _ in others)
    return Finding(claim, REFUTED, lack + f"; {rivals} both have it" * bool(others))


def _at(claim: Claim, path: str, found: list[Fact]) -> Finding:
    within = claim.stance != words.STATED  # "`total` (cart.py:45)" may point into its body
    if claim.line and not any(f.line <= claim.line <= (f.end if within else f.line) for f in found):
        return _moved(claim, path, found)
    return Finding(claim, VERIFIED, "", path, claim.line or found[0].line)


def _moved(claim: Claim, path: str, found: list[Fact]) -> Finding:
    line = min((fact.line for fact in found), key=lambda line: abs(line - claim.line))
    return Finding(claim, MOVED, f"{claim.subject} is at {path}:{line}", path, line)


def _doubt(sought: Sought, path: str) -> Finding | None:
    """What keeps a file without the fact from telling against the claim."""
    claim, survey, text = sought.claim, sought.survey(path), sought.tree.text(path)
    if text is None:
        return Finding(claim, UNCHECKABLE, f"{path} is binary, too large or unreadable")
    stars = [fact for fact in survey.facts if fact.name == ANY and fact.kind == sought.kind]
    if any(sought.through(path, star) is None for star in stars):
        return Finding(claim, UNCHECKABLE, f"{path} exports names that cannot be listed")
    if family(path) in ("script", "rust") and sought.is_called_like(path):
        return Finding(claim, UNCHECKABLE, f"{claim.subject} may be the file's own name")
    if sought.kind in _READS:
        mentioned = _may_read(text, sought.name)
    else:
        mentioned = any(occurrences(text, name) for name in sought.spellings)
    if not mentioned and (survey.parser != "none" or sought.name not in text):
        return None
    if claim.stance == words.USED or (survey.parser == "none" and sought.kind != facts.EXPORT):
        return Finding(claim, VERIFIED, "it occurs there", path)
    if not survey.exact:
        is_simple = sought.kind == facts.DEFINITION and not claim.line and not sought.scope
        if is_simple and any(plainly_defines(b) for b, _ in occurrences(text, sought.name)):
            return Finding(claim, VERIFIED, "", path)
        return Finding(claim, UNSURE, f"{path} has changed since it was indexed")
    if sought.kind in _READS:
        return Finding(claim, UNCHECKABLE, f"{path} has the name, in no known form of a read")
    imported = any(fact.kind == facts.IMPORT and fact.name != ANY for fact in survey.facts)
    in_macro = family(path) == "rust" and sought.kind == facts.EXPORT and not survey.facts
    if in_macro or ((survey.parser != "tree-sitter" or survey.damaged) and not imported):
        return Finding(claim, UNCHECKABLE, f"{path} has the name, and is not parsed in full")
    return None


def _may_read(text: str, name: str) -> bool:
    """A settings class or a CLI library reads `APP_DRY_RUN` as `dry_run`, or as `dryRun`."""
    prefix, _, rest = name.partition("_")
    names = [name, rest] if any(f"{prefix}{end}" in text for end in ('_"', "_'", '"')) else [name]
    return any(occurrences(_letters(text), _letters(each)) for each in names)


def _letters(text: str) -> str:
    return text.lower().replace("-", "").replace("_", "")


def _may_mean_a_use(sought: Sought, path: str) -> bool:
    """As "mock `send` in test_cart.py" does. Then that path is right, and must stay in the text."""
    imports = sum(fact.kind == facts.IMPORT for fact in sought.survey(path).facts)
    is_used = len(occurrences(sought.tree.text(path) or "", sought.name)) > imports
    return sought.claim.stance == words.USED or (sought.claim.stance != words.STATED and is_used)


def _unlisted(sought: Sought, path: str) -> Finding | None:
    """A way of having the name that the index does not list, when no other file has a better."""
    claim, tree = sought.claim, sought.tree
    if sought.kind in _READS:
        if any(occurrences(tree.text(m) or "", sought.name) for m in tree.imported_by(path)):
            return Finding(claim, UNCHECKABLE, f"{path} may read it by a constant that it imports")
        return None
    found = occurrences(tree.text(path) or "", sought.name) * (sought.kind == facts.DEFINITION)
    if sought.may_be_inherited(path):
        return Finding(claim, UNCHECKABLE, f"{sought.scope} may inherit {sought.name}")
    if sought.is_called_like(path) and (sought.scope or claim.stance != words.STATED):
        return Finding(claim, UNCHECKABLE, f"{claim.subject} may be the module's own name")
    if any(claim.stance != words.STATED or may_define(*around) for around in found):
        return Finding(claim, UNCHECKABLE, f"{path} has the name, but as no definition")
    return None


def _may_be_foreign(sought: Sought) -> bool:
    """A rule such as "use `Decimal` in prices.py" is no less true when the file breaks it."""
    name = sought.name
    is_one_word = name.isalpha() and name[1:].islower()
    is_common = is_one_word or name.endswith(("Error", "Exception", "Warning"))
    return (is_common and sought.claim.stance == words.USED) or sought.is_foreign()
