"""Facts from a syntax tree."""

from typing import TYPE_CHECKING

from cms.code.facts import DEFINITION, EXPORT, IMPORT, Fact
from cms.code.parsing.grammars import query

if TYPE_CHECKING:
    from tree_sitter import Node


def syntax_facts(language: str, data: bytes, root: "Node") -> list[Fact]:
    from tree_sitter import QueryCursor

    facts, scopes = [], [(len(data) + 1, "", "module")]
    for _, found in QueryCursor(query(language)).matches(root):
        text = {key: data[n[0].start_byte : n[0].end_byte].decode() for key, n in found.items()}
        role = next(key for key in found if key not in ("name", "from", "alias", "_self"))
        node, name = found[role][0], text.get("name", "")
        line, end = node.start_point[0] + 1, node.end_point[0] + 1
        while scopes[-1][0] <= node.start_byte:
            scopes.pop()
        _, scope, around = scopes[-1]
        if role == "import":
            facts.append(Fact(IMPORT, text.get("alias", name), line, 0, name, text["from"]))
        elif name.isidentifier() and (role != "variable" or around != "function"):
            facts.append(
                Fact(DEFINITION, name, line, end, scope, role.replace("attribute", "field"))
            )
            if not scope and name[0] != "_":
                facts.append(Fact(EXPORT, name, line))
            if role in ("function", "class"):
                scopes.append((node.end_byte, name, role))
    return facts
