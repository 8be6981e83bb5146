"""Find the names in a declarator, a destructuring pattern, a list of strings or an import path."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cms.code.facts import ANY

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_NAME = 200

# Nodes whose children each bind names.
_GROUPS = frozenset(
    "pattern_list tuple_pattern list_pattern list_splat_pattern object_pattern array_pattern "
    "rest_pattern pattern identifiers parenthesized_declarator reference_declarator pointer_type "
    "attributed_declarator structured_binding_declarator nested_namespace_specifier".split()
)
# Nodes with the name in one field.
_FIELDS = {
    "pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left",
    "generic_type": "type", "reference_type": "type", "scoped_type_identifier": "name",
    "template_type": "name", "template_function": "name", "template_method": "name",
    "qualified_identifier": "name", "scope_resolution": "name",
    "init_declarator": "declarator", "pointer_declarator": "declarator",
    "array_declarator": "declarator", "function_declarator": "declarator",
}  # fmt: skip
# Nodes that have children, and are a name all the same.
_WHOLE = frozenset(
    "destructor_name operator_name operator setter string user_type simple_identifier".split()
)
_SEQUENCES = frozenset(
    "list tuple set expression_list argument_list parenthesized_expression binary_operator".split()
)

# A name's node, the node that qualifies it, and whether it is declared with parameters.
Binding = tuple["Node", "Node | None", bool]


def text_of(data: bytes, node: "Node") -> str:
    """On one line, without quotes or a symbol's colon."""
    start = node.start_byte
    text = data[start : min(node.end_byte, start + 4 * MAX_NAME)].decode(errors="ignore")
    if not text.isidentifier():
        text = " ".join(text.strip("\"'`:").split())
    return text[:MAX_NAME]


def module_name(written: str, beside: bool = False) -> str:
    if "://" in written:  # a URL's user and query may hold a credential
        scheme, _, rest = written.partition("?")[0].partition("://")
        host, slash, path = rest.partition("/")
        return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"
    return f"./{written.lstrip('/')}" if beside and not written.startswith(".") else written


def bindings(target: "Node") -> Iterator[Binding]:
    waiting: list[Binding] = [(target, None, False)]
    while waiting:
        node, owner, callable_ = waiting.pop()
        kind = node.type
        if not node.child_count or kind in _WHOLE:
            yield node, owner, callable_
        elif kind in _GROUPS:
            waiting += [
                (child, owner, callable_)
                for child in reversed(node.named_children)
                if not child.is_extra
            ]
        elif kind in _FIELDS and (inner := node.child_by_field_name(_FIELDS[kind])):
            if kind.endswith("_declarator"):  # the innermost decides: `(*f)()` is a pointer
                callable_ = kind == "function_declarator"
            waiting.append((inner, node.child_by_field_name("scope") or owner, callable_))


def listed(data: bytes, value: "Node") -> Iterator[tuple[str, int]]:
    """The strings in a list, with their lines, and ANY for each part that is computed."""
    waiting = [value]
    while waiting:
        node = waiting.pop()
        if node.type in _SEQUENCES:
            waiting += [child for child in reversed(node.named_children) if not child.is_extra]
        else:
            plain = node.type == "string" and node.named_child_count == 3
            name = text_of(data, node.named_children[1]) if plain else ""
            yield name if name.isidentifier() else ANY, node.start_point[0] + 1


def paths(statement: str) -> Iterator[tuple[str, str, str, int]]:
    """(module, name, alias, lines from the top) for each leaf of `use a::{b, c::d as e}`."""
    outer = [""]
    path = alias = ""
    renaming, line, at = False, 0, 0
    for token in re.findall(
        r"//.*|/\*(?s:.*?)(?:\*/|\Z)|(?:[\w$.:\\#`]+\*?)|=>|[{},;*\n]", statement + "\n;"
    ):
        if token[0] in "/\n":
            line += token.count("\n")
        elif token == "{":
            outer.append((outer[-1] + path)[: 4 * MAX_NAME])
            path = ""
        elif token in "},;":
            if path:
                *modules, name = re.split(r"(::|[.\\])", (outer[-1] + path).lstrip(":\\"))
                if name == "self" and modules:
                    *modules, name, _ = modules
                name = ANY if name in ("_", "given") else name
                yield "".join(modules[:-1])[:MAX_NAME], name[:MAX_NAME], alias[:MAX_NAME], at
            if token == "}" and len(outer) > 1:
                outer.pop()
            path, alias, renaming = "", "", False
        elif token in ("as", "=>"):
            renaming = True
        elif renaming:
            alias = token
        else:  # the last word is the path: `use`, `static` and the like stand before it
            path, at = token.replace("`", "").replace("r#", ""), line
