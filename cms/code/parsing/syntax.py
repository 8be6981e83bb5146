"""Turn a query's matches into facts. queries/README.md says what each capture means."""

from typing import TYPE_CHECKING

from cms.code.facts import ANY, DEFINITION, IMPORT, Fact
from cms.code.parsing import grammars
from cms.code.parsing.exports import Exports
from cms.code.parsing.names import bindings, listed, module_name, paths, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

    Parts = dict[str, list[Node]]

# In the order in which roles apply when they capture the same node.
_ROLES = (
    "public private public.rest private.rest importing import paths export listing unparsed "
    "function class type module macro variable attribute members local"
).split()
_RANK = {role: rank for rank, role in enumerate(_ROLES)}
_BY_VALUE = {"class": "class"} | dict.fromkeys(
    ("arrow_function", "function_expression", "generator_function"), "function"
)
_NONE = (None,)
_CHAINED = "assignment_expression"
_AS_MEMBER = {"function": "method", "variable": "field"}
_WITH_MEMBERS = ("class", "type", "members")
_WITH_LOCALS = ("function", "local")
MAX_HEAD = 300  # bytes before a name in which its modifiers are looked for


class _Scope:
    __slots__ = ("end", "fields", "holder", "module", "name", "public", "role", "sealed")

    def __init__(self, end: int, name: str, role: str, outer: "_Scope | None") -> None:
        self.end, self.name, self.role = end, name, role
        self.public: bool | None = None  # None leaves it to the language's rule
        self.sealed: bool = role in _WITH_LOCALS or bool(outer and outer.sealed)  # exports nothing
        self.module: Node | None = None  # that its names are imported from
        # The nearest class, and the fields that it has so far.
        self.holder: str = outer.holder if outer else ""
        self.fields: set[str] | None = outer.fields if outer else None
        if role in _WITH_MEMBERS or role == "module":
            self.holder, self.fields = name, set()


class Walk:
    """One pass over a file's matches, in the order of the text."""

    def __init__(self, language: str, data: bytes, root: "Node") -> None:
        self.grammar = grammars.GRAMMARS[language]
        self.data = data
        self.facts: list[Fact] = []
        self.exports = Exports()
        self.unparsed: set[int] = set()  # lines
        self._scopes = [_Scope(len(data) + 1, "", "file", None)]
        self._taken = 0  # the node that is an import or a function, and so no variable
        self._named_import = 0  # the module's node in the last import that bound a name
        for start, _, rank, _, node, parts in _in_order(grammars.matches(language, data, root)):
            while self._scopes[-1].end <= start:
                self._scopes.pop()
            self._take(_ROLES[rank], node, parts, self._scopes[-1])

    def _take(self, role: str, node: "Node", parts: "Parts", around: _Scope) -> None:
        match role:
            case "variable":
                if "value" in parts:
                    role = _BY_VALUE.get(parts["value"][0].type, role)
                local = role == "variable" and around.role in _WITH_LOCALS
                if not local and node.id != self._taken:
                    self._define(role, node, parts, around)
            case "function" | "class" | "type" | "module" | "macro":
                self._taken = node.id
                self._define(role, node, parts, around)
            case "local":
                self._enter(node, around.name, role)
            case "attribute":
                self._attribute(node, parts["name"][0], around)
            case "importing":
                inner = self._enter(node, around.name, around.role)
                inner.module, inner.public = parts["from"][0], around.public
            case "import" if around.module or "from" in parts or "beside" in parts:
                self._import_parts(
                    node, parts, around, passed=bool(around.module and around.public)
                )
            case "export" if around.module:
                self._import_parts(node, parts, around, passed=True)
            case "paths":
                self._import_paths(node, around)
            case "members":
                self._enter(
                    node, self._inner_name(parts.get("name", _NONE)[0]) or around.name, role
                )
            case "public" | "private":
                self._enter(node, around.name, around.role).public = role == "public"
            case "public.rest" | "private.rest":
                around.public = role == "public.rest"
            case "export":
                name, alias = self._text(parts, "name"), self._text(parts, "alias")
                self.exports.name(alias or name or ANY, _line(node, parts), name or alias)
            case "listing":
                self.exports.list_only(listed(self.data, parts["value"][0]))
            case "unparsed" if not around.sealed:
                self.unparsed.update(range(node.start_point[0] + 1, node.end_point[0] + 2))

    def _define(self, role: str, node: "Node", parts: "Parts", around: _Scope) -> None:
        row, column = node.end_point
        end, name = row + (column > 0), ""
        for target, owner, callable_ in bindings(parts["name"][0]):
            name = text_of(self.data, target)
            again = name == around.name and node.end_byte == around.end  # `f = function f() {}`
            if not name or again or (name == "_" and role == "variable"):
                continue
            owner = owner or parts.get("scope", _NONE)[0]
            scope = self._inner_name(owner) if owner else ""
            detail = "function" if callable_ and role == "variable" else role
            if scope or around.role in _WITH_MEMBERS:
                detail = _AS_MEMBER.get(detail, detail)
            line = target.start_point[0] + 1
            fact = Fact(DEFINITION, name, line, max(end, line), scope or around.name, detail)
            self.facts.append(fact)
            if detail == "field" and around.fields is not None:
                around.fields.add(name)
            if not around.sealed and self._is_public(name, node, target, around):
                self.exports.define(fact)
        # `a = b = 1` defines both side by side. Any other value is a scope, as `api = {load() {}}`.
        if role != "variable" or ("value" in parts and parts["value"][0].type != _CHAINED):
            self._enter(node, name or around.name, role)

    def _is_public(self, name: str, node: "Node", target: "Node", around: _Scope) -> bool:
        if around.public is not None:
            return around.public
        if around.role != "file" and not self.grammar.offers_members:
            return False
        if name == self.grammar.catch_all:
            self.exports.name(ANY, target.start_point[0] + 1, ANY)
        at = target.start_byte
        return self.grammar.offers(
            name, self.data[max(node.start_byte, at - MAX_HEAD) : at].split()
        )

    def _attribute(self, node: "Node", target: "Node", around: _Scope) -> None:
        name = text_of(self.data, target)
        if around.fields is not None and name not in around.fields:
            around.fields.add(name)
            line = target.start_point[0] + 1
            self.facts.append(Fact(DEFINITION, name, line, 0, around.holder, "field"))
            if self.grammar.offers_members and self._is_public(name, node, target, around):
                self.exports.define(self.facts[-1])

    def _import_parts(self, node: "Node", parts: "Parts", around: _Scope, passed: bool) -> None:
        self._taken = node.id
        source = around.module or (parts.get("from") or parts["beside"])[0]
        module = module_name(text_of(self.data, source), beside="beside" in parts)
        name, alias = self._text(parts, "name"), self._text(parts, "alias")
        if name == "." or (passed and not alias and not name):
            name = ANY
        if name or alias:
            self._named_import = source.id
        elif source.id == self._named_import:  # the call in `a = require("a")`
            return
        self._import(module, name, alias, _line(source, parts), around, passed)

    def _import_paths(self, node: "Node", around: _Scope) -> None:
        statement = self.data[node.start_byte : node.end_byte].decode(errors="ignore")
        top = node.start_point[0] + 1
        for module, name, alias, line in paths(statement):
            if around.role == "module" and module.partition("::")[0] == "super":
                module = module.replace("super", "self", 1)  # around an inline module is this file
            if not module:
                module, name, alias = name, "", alias or name
            self._import(module, name, alias, top + line, around, statement.startswith("pub"))

    def _import(
        self, module: str, name: str, alias: str, line: int, around: _Scope, passed: bool
    ) -> None:
        fact = Fact(IMPORT, alias or name, line, 0, name * (name != ANY), module)
        self.facts.append(fact)
        if passed:
            self.exports.pass_on(fact)
        elif not around.sealed:
            offered = self.grammar.offers_imports and name and around.role == "file"
            self.exports.bind(fact, bool(offered) and self.grammar.offers(fact.name, []))

    def _enter(self, node: "Node", name: str, role: str) -> _Scope:
        self._scopes.append(_Scope(node.end_byte, name, role, self._scopes[-1]))
        return self._scopes[-1]

    def _text(self, parts: "Parts", part: str) -> str:
        return text_of(self.data, parts[part][0]) if part in parts else ""

    def _inner_name(self, node: "Node | None") -> str:
        """`Cart` of `*Cart[T]`."""
        found = next(bindings(node), None) if node else None
        return text_of(self.data, found[0]) if found else ""


def _in_order(matches: "list[tuple[int, Parts]]") -> "list[tuple[int, int, int, int, Node, Parts]]":
    """By start, the outer node first."""
    roles: dict[int, str] = {}
    found = []
    for number, (pattern, parts) in enumerate(matches):
        role = roles.get(pattern) or roles.setdefault(pattern, next(r for r in parts if r in _RANK))
        node = parts[role][0]
        found.append((node.start_byte, -node.end_byte, _RANK[role], number, node, parts))
    return sorted(found)


def _line(node: "Node", parts: "Parts") -> int:
    return (parts.get("alias") or parts.get("name") or [node])[0].start_point[0] + 1
