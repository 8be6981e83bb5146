"""Check a claim that places a name in a file: where it is defined, exported or read."""

from cms.code import facts
from cms.code.claims import claim as words
from cms.code.claims.claim import MOVED, REFUTED, UNCHECKABLE, UNSURE, VERIFIED, Claim, Finding
from cms.code.claims.occurrences import may_define, occurrences
from cms.code.claims.places import locate, missing
from cms.code.facts import ANY, Fact
from cms.code.index.tree import Survey, Tree
from cms.code.parsing.languages import SCRIPTS, language_of

MAX_STARS = 40  # modules that are followed through `export *`
# Each predicate's kind of fact, and its verb.
PREDICATES = {
    words.DEFINED_AT: (facts.DEFINITION, "define"),
    words.EXPORTED_FROM: (facts.EXPORT, "export"),
    words.REEXPORTED_VIA: (facts.EXPORT, "re-export"),
    words.ENV_READ_AT: (facts.ENV, "read"),
    words.FLAG_READ_AT: (facts.FLAG, "read"),
}


def split_name(written: str) -> tuple[str, str]:
    """`Cart.total()`, `Cart::total` and `Cart#total` are `total` in `Cart`."""
    for joint in ("::", "#", "->", "\\"):
        written = written[:1] + written[1:].replace(joint, ".")
    scope, _, name = written.partition("(")[0].strip().rpartition(".")
    return scope.rpartition(".")[2], name


def check_name(claim: Claim, tree: Tree) -> Finding:
    return _Search(claim, tree).finding()


class _Search:
    def __init__(self, claim: Claim, tree: Tree) -> None:
        self.claim, self.tree = claim, tree
        self.kind, self.verb = PREDICATES[claim.predicate]
        self.scope, self.name = "", claim.subject.lstrip("$")
        self.spellings = [self.name]
        if self.kind == facts.FLAG:
            bare = self.name.lstrip("-")
            forms = (bare, bare.replace("_", "-"), bare.replace("-", "_"))
            self.spellings = [*dict.fromkeys(d + form for form in forms for d in ("", "--", "-"))]
        elif self.kind != facts.ENV:
            self.scope, self.name = split_name(claim.subject)
            self.spellings = [*dict.fromkeys((self.name, self.name.lstrip("$@#")))]

    def finding(self) -> Finding:
        claim, tree = self.claim, self.tree
        places = locate(claim, tree)
        files = [file for place in places for file in self._files_at(place)]
        for path in files:
            if found := self._in_file(path):
                return self._at(path, found)
        for path in files:
            if doubt := self._doubt(path):
                return doubt
        lack = f"{(places or [claim.path])[0] or '.'} does not {self.verb} {claim.subject}"
        if not places:
            stance = words.IMPLIED if claim.stance == words.USED else words.STATED
            gone = missing(Claim("", "", claim.path, 0, stance, claim.folder), tree)
            if gone.verdict == MOVED and (found := self._in_file(gone.path)):
                return self._moved(gone.path, found)
            if gone.verdict in (UNCHECKABLE, UNSURE):
                return Finding(claim, gone.verdict, gone.reason)
            lack = gone.reason + f", which does not {self.verb} it" * (gone.verdict == MOVED)
        others = self._elsewhere()
        if len(others) == 1:
            return self._moved(*others[0])
        if doubt := next(filter(None, map(self._unlisted, files)), None):
            return doubt
        if any(map(tree.is_folder, places)) and self._is_mentioned_under(places):
            return Finding(claim, UNCHECKABLE, f"{claim.subject} occurs in {claim.path}")
        rivals = " and ".join(path for path, _ in others)
        return Finding(claim, REFUTED, lack + f"; {rivals} both have it" * bool(others))

    def _files_at(self, place: str) -> list[str]:
        if not self.tree.is_folder(place):
            return [place]
        return [path for path in self._candidates() if f"/{path}".startswith(_under(place))]

    def _is_mentioned_under(self, places: list[str]) -> bool:
        starts = tuple(map(_under, places))
        return any(f"/{path}".startswith(starts) for path in self.tree.mentioning(self.name))

    def _candidates(self) -> list[str]:
        return sorted({path for name in self.spellings for path in self.tree.naming(name)})

    def _survey(self, path: str) -> Survey:
        return self.tree.survey(path, *self.spellings, ANY)

    def _in_file(self, path: str) -> list[Fact]:
        found = [f for f in self._survey(path).facts if f.kind == self.kind]
        named = [fact for fact in found if fact.name != ANY]
        if self.kind == facts.EXPORT:
            passed_on = self.claim.predicate == words.REEXPORTED_VIA
            own = [fact for fact in named if fact.detail or not passed_on]
            return own or [star for star in found if star.name == ANY and self._through(path, star)]
        if self.scope[:1].isupper() and named and self.scope not in (f.scope for f in named):
            # Another class's method of that name, unless this one inherits it.
            return [] if self._is_a_method_elsewhere() or not self._has(path, self.scope) else named
        return [fact for fact in named if fact.scope == self.scope] or named

    def _is_a_method_elsewhere(self) -> bool:
        surveys = map(self._survey, self._candidates())
        return any(fact.scope == self.scope for survey in surveys for fact in survey.facts)

    def _has(self, path: str, word: str) -> bool:
        return bool(occurrences(self.tree.text(path) or "", word))

    def _through(self, path: str, star: Fact) -> bool | None:
        """Whether the name comes with an `export *`. None if that cannot be told."""
        from cms.code.imports import resolve

        due, seen, unknown = [(path, star)], {path}, False
        for importer, fact in due:
            modules = resolve(importer, fact, self.tree) if fact.detail else []
            unknown |= not modules or len(seen) > MAX_STARS
            for module in set(modules) - seen if len(seen) <= MAX_STARS else ():
                seen.add(module)
                exports = [f for f in self._survey(module).facts if f.kind == facts.EXPORT]
                if any(export.name != ANY for export in exports):
                    return True
                due += [(module, export) for export in exports]
        return None if unknown else False

    def _at(self, path: str, found: list[Fact]) -> Finding:
        line = self.claim.line
        within = self.claim.stance != words.STATED  # "`total` (cart.py:45)" may point into its body
        if line and not any(f.line <= line <= (f.end if within else f.line) for f in found):
            return self._moved(path, found)
        return Finding(self.claim, VERIFIED, "", path, line or found[0].line)

    def _moved(self, path: str, found: list[Fact]) -> Finding:
        line = min((fact.line for fact in found), key=lambda line: abs(line - self.claim.line))
        return Finding(self.claim, MOVED, f"{self.claim.subject} is at {path}:{line}", path, line)

    def _doubt(self, path: str) -> Finding | None:
        """What keeps a file without the fact from refuting the claim."""
        claim, survey, text = self.claim, self._survey(path), self.tree.text(path)
        if text is None:
            return Finding(claim, UNCHECKABLE, f"{path} is binary, too large or unreadable")
        stars = [fact for fact in survey.facts if fact.name == ANY and fact.kind == self.kind]
        if any(self._through(path, star) is None for star in stars):
            return Finding(claim, UNCHECKABLE, f"{path} exports names that cannot be listed")
        is_read = self.kind in (facts.ENV, facts.FLAG)
        if is_read:  # a settings class or a CLI library reads `DRY_RUN` as `dry_run` or `dryRun`
            mentioned = bool(occurrences(_letters(text), _letters(self.name)))
        else:
            mentioned = any(occurrences(text, name) for name in self.spellings)
        if not mentioned and (survey.parser != "none" or self.name not in text):
            return None
        if claim.stance == words.USED or (survey.parser == "none" and self.kind != facts.EXPORT):
            return Finding(claim, VERIFIED, "it occurs there", path)
        if not survey.exact:
            return Finding(claim, UNSURE, f"{path} has changed since it was indexed")
        if is_read:
            return Finding(claim, UNCHECKABLE, f"{path} has the name, in no known form of a read")
        imported = any(fact.kind == facts.IMPORT and fact.name != ANY for fact in survey.facts)
        if (survey.parser != "tree-sitter" or survey.damaged) and not imported:
            return Finding(claim, UNCHECKABLE, f"{path} has the name, and is not parsed in full")
        return None

    def _unlisted(self, path: str) -> Finding | None:
        """A definition of a kind that the index does not list, when no other file has a better."""
        if self.kind != facts.DEFINITION:
            return None
        found = occurrences(self.tree.text(path) or "", self.name)
        if any(may_define(*around) for around in found) and self.claim.stance != words.STATED:
            return Finding(self.claim, VERIFIED, "it is set there", path)
        if any(may_define(*around) or self.claim.stance != words.STATED for around in found):
            return Finding(self.claim, UNCHECKABLE, f"{path} has the name, but as no definition")
        return None

    def _elsewhere(self) -> list[tuple[str, list[Fact]]]:
        """Two at most. A variable or a re-export counts only where nothing better has the name."""
        better: list[tuple[str, list[Fact]]] = []
        lesser = better.copy()
        # `stop` in a script is no sign that a Python method has moved there.
        is_plain = self.kind == facts.DEFINITION and self.name.isalpha() and self.name.islower()
        family = _family(self.claim.path) if is_plain else ""
        for path in self._candidates():
            if family in ("", _family(path)) and (found := self._in_file(path)):
                declared = [fact for fact in found if fact.detail in ("", *facts.DECLARED)]
                (better if declared else lesser).append((path, declared or found))
            if len(better) > 1:
                break
        return (better or lesser)[:2]


def _family(path: str) -> str:
    language = language_of(path)
    return "script" if language in SCRIPTS.split() else language.removesuffix("pp")


def _under(folder: str) -> str:
    return f"/{folder}/" if folder else "/"


def _letters(text: str) -> str:
    return text.lower().replace("-", "").replace("_", "")
