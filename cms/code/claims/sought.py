"""Look for a claim's name among the facts of a tree."""

from cms.code import facts
from cms.code.claims import claim as words
from cms.code.claims.claim import Claim
from cms.code.claims.occurrences import occurrences
from cms.code.facts import ANY, Fact
from cms.code.index.tree import Survey, Tree
from cms.code.parsing.languages import SCRIPTS, language_of

MAX_STARS = 40  # modules that are followed through `export *`
_KINDS = {
    words.DEFINED_AT: facts.DEFINITION,
    words.EXPORTED_FROM: facts.EXPORT,
    words.REEXPORTED_VIA: facts.EXPORT,
    words.ENV_READ_AT: facts.ENV,
    words.FLAG_READ_AT: facts.FLAG,
}


def split_name(written: str) -> tuple[str, str]:
    """`Cart.total()`, `Cart::total` and `Cart#total` are `total` in `Cart`."""
    for joint in ("::", "#", "->", "\\"):
        written = written[:1] + written[1:].replace(joint, ".")
    scope, _, name = written.partition("(")[0].strip().rpartition(".")
    return scope.rpartition(".")[2], name


class Sought:
    def __init__(self, claim: Claim, tree: Tree) -> None:
        self.claim, self.tree, self.kind = claim, tree, _KINDS[claim.predicate]
        self.scope, self.name = "", claim.subject.lstrip("$")
        self.spellings = [self.name]
        if self.kind == facts.FLAG:
            bare = self.name.lstrip("-")
            forms = (bare, bare.replace("_", "-"), bare.replace("-", "_"), bare.removeprefix("no-"))
            self.spellings = [*dict.fromkeys(d + form for form in forms for d in ("", "--", "-"))]
        elif self.kind != facts.ENV:
            self.scope, self.name = split_name(claim.subject)
            self.spellings = [*dict.fromkeys((self.name, self.name.strip("$@#!")))]

    def candidates(self) -> list[str]:
        return sorted({path for name in self.spellings for path in self.tree.naming(name)})

    def survey(self, path: str) -> Survey:
        return self.tree.survey(path, *self.spellings, ANY)

    def in_file(self, path: str) -> list[Fact]:
        """The facts that make the claim true of that file."""
        found = [fact for fact in self.survey(path).facts if fact.kind == self.kind]
        named = [fact for fact in found if fact.name != ANY]
        if self.kind == facts.EXPORT:
            passed_on = self.claim.predicate == words.REEXPORTED_VIA
            own = [fact for fact in named if fact.detail or not passed_on]
            return own or [star for star in found if star.name == ANY and self.through(path, star)]
        within = [fact for fact in named if self.scope == split_name(fact.scope)[1]]
        # A qualifier may be a module's name or a variable's, but a capital one is not another's.
        return within or [fact for fact in named if not (fact.scope and self.scope[:1].isupper())]

    def through(self, path: str, star: Fact) -> bool | None:
        """Whether the name comes with an `export *`. None if that cannot be told."""
        from cms.code.imports import resolve

        due, seen, unknown = [(path, star)], {path}, False
        for importer, fact in due:
            modules = resolve(importer, fact, self.tree) if fact.detail else []
            unknown |= not modules or len(seen) > MAX_STARS
            for module in set(modules) - seen if len(seen) <= MAX_STARS else ():
                seen.add(module)
                exports = [f for f in self.survey(module).facts if f.kind == facts.EXPORT]
                if any(export.name != ANY for export in exports):
                    return True
                due += [(module, export) for export in exports]
        return None if unknown else False

    def anywhere(self) -> list[tuple[str, list[Fact]]]:
        """Two files at most. A variable or a re-export counts only for want of a better."""
        better: list[tuple[str, list[Fact]]] = []
        lesser = better.copy()
        # `stop` in a script is no sign that a Python method has moved there.
        is_plain = self.kind == facts.DEFINITION and self.name.isalpha() and self.name.islower()
        wanted = family(self.claim.path) if is_plain else ""
        for path in self.candidates():
            if wanted in ("", family(path)) and (found := self.in_file(path)):
                declared = [fact for fact in found if fact.detail in ("", *facts.DECLARED)]
                (better if declared else lesser).append((path, declared or found))
            if len(better) > 1:
                break
        return (better or lesser)[:2]

    def is_called_like(self, path: str) -> bool:
        """As a module is, or a component that is a file's default export."""
        *folders, name = path.rpartition(".")[0].split("/")
        own = folders[-1] if folders and name in ("__init__", "index", "mod") else name
        return own.replace("-", "").lower() == self.name.lower()

    def may_be_inherited(self, path: str) -> bool:
        if not self.scope[:1].isupper():
            return False
        text = self.tree.text(path) or ""
        if occurrences(text, self.name) and self.tree.naming(self.scope):
            return True  # the file may be the base's
        owners = [f for f in self.tree.survey(path, self.scope).facts if f.kind == facts.DEFINITION]
        heads = [text.split("\n")[owner.line - 1].partition(self.scope)[2] for owner in owners]
        return any(head.strip(" :{}()") for head in heads) and bool(self.candidates())

    def is_foreign(self) -> bool:
        """Whether it is the language's or a library's name, which no file here could define."""
        import builtins

        from cms.code.imports import resolve

        imports = (
            (path, fact)
            for path in self.candidates()
            for fact in self.survey(path).facts
            if fact.kind == facts.IMPORT and fact.name != ANY
        )
        is_built_in = language_of(self.claim.path) == "python" and hasattr(builtins, self.name)
        return is_built_in or any(
            fact.detail[:1] != "."
            and not resolve(path, fact, self.tree)
            and not self._is_ours(fact)
            for path, fact in imports
        )

    def _is_ours(self, fact: Fact) -> bool:
        """An import of a module that has gone resolves to nothing too."""
        first = fact.detail.replace("/", ".").replace(":", ".").partition(".")[0]
        return first in ("crate", "super", "@", "~") or bool(self.tree.folders_ending_with(first))


def family(path: str) -> str:
    language = language_of(path)
    return "script" if language in SCRIPTS.split() else language.removesuffix("pp")
