"""Where a name is defined, and who uses it."""

import re
from collections.abc import Iterator
from itertools import islice

from cms.code import facts
from cms.code.claims.sought import split_name
from cms.code.facts import Fact
from cms.code.guard.rules import Rules
from cms.code.index.tree import Tree
from cms.code.parsing.uses import uses
from cms.errors import CmsError, UsageError
from cms.service.code import trees
from cms.service.code.files import exclusion_warnings
from cms.service.code.standpoint import Standpoint
from cms.service.scope import Json, row_limit
from cms.text.clean import clean
from cms.text.strings import valid_unicode

CODE_CAP = 200
_DEFINING = (facts.DEFINITION, facts.RUNNABLE)


def symbol(query: str, *, project: str | None = None, limit: int = 50) -> Json:
    """By name, as `total` or `Cart.total`, or the definition that holds PATH:LINE."""
    if not (query := valid_unicode(query).strip()):
        raise UsageError("Give a name, or PATH:LINE.")
    here, place = Standpoint(project), re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", query)
    root, path = here.find(place[1]) if place else (here.root, "")
    with trees.opened(root) as (_, _, tree):
        found = _Lookup(tree)
        name, definitions = found.at(path, int(place[2])) if place else found.named(query)
        users = list(islice(found.users(name), row_limit(limit) + 1))
        listed = [found.definition(*each) for each in definitions[:limit]]
        return {
            "name": name,
            "definitions": listed,
            "users": users[:limit],
            "more": max(len(users), len(definitions)) > limit,
            "warnings": exclusion_warnings(found.rules, tree.root, sorted(found.shown)),
        }


class _Lookup:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.rules = tree, Rules()
        self.shown: set[str] = set()

    def named(self, query: str) -> tuple[str, list[tuple[str, Fact]]]:
        scope, name = (
            ("", query) if self.tree.naming(query) else split_name(query.removesuffix("!"))
        )
        found = [
            (path, fact)
            for path in self.tree.naming(name)
            for fact in self.tree.survey(path, name).facts
            if fact.kind in _DEFINING
        ]
        within = [(p, f) for p, f in found if scope in (f.scope, *re.split(r"[/.]", p))]
        found = within if scope else found
        return name, sorted(found, key=lambda each: each[1].detail in facts.ASSIGNED)

    def at(self, path: str, line: int) -> tuple[str, list[tuple[str, Fact]]]:
        if not self.tree.exists(path):
            moved = f" It is now {new}." if (new := self.tree.successor(path)) else ""
            raise CmsError(f"There is no {path} in {self.tree.root}.{moved}")
        self.shown.add(path)
        around = [
            f for f in self.tree.facts(path) if f.kind in _DEFINING and f.line <= line <= f.end
        ]
        inmost = max(around, key=lambda f: (f.line, f.end), default=None)
        return (inmost.name, [(path, inmost)]) if inmost else ("", [])

    def definition(self, path: str, fact: Fact) -> Json:
        survey = self.tree.survey(path, fact.name)
        return {
            "name": fact.name,
            "kind": fact.detail if fact.kind == facts.DEFINITION else fact.kind,
            "scope": fact.scope or None,
            "end": fact.end,
            "exported": any(each.kind == facts.EXPORT for each in survey.facts) and not fact.scope,
            "parser": survey.parser,
        } | self._line(path, fact.line)

    def users(self, name: str) -> Iterator[Json]:
        """By name alone, so those in files that import or define it come first."""
        word = max(re.findall(r"\w+", name), key=len, default="")
        naming = set(self.tree.naming(name)) if name else set()
        files = naming.union(self.tree.mentioning(word) if word else ())
        for path in sorted(files, key=lambda path: (path not in naming, path)):
            kinds = dict.fromkeys(uses(path, self.tree.text(path) or "", name), "reference")
            named = self.tree.survey(path, name).facts
            kinds |= {
                f.line: f.kind for f in named if f.kind != facts.EXPORT or f.line not in kinds
            }
            defining = {fact.line for fact in named if fact.kind in (*_DEFINING, facts.PACKAGE)}
            for line in sorted(kinds.keys() - defining):
                yield {"kind": kinds[line]} | self._line(path, line)

    def _line(self, path: str, line: int) -> Json:
        self.shown.add(path)
        if self.rules.excluding(self.tree.root, path):
            return {"path": path, "line": line, "code": None}
        text = "".join((self.tree.text(path) or "").split("\n", line)[line - 1 : line])
        return {"path": path, "line": line, "code": clean(text.strip(), CODE_CAP)}
