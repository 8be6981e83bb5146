"""Every pattern that cms gives to `re`, and whether it is ever searched for or only matched."""

import ast
import importlib
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
ANCHORED = {"match", "fullmatch"}
# Each function of `re`, and which of its arguments is the flags.
FUNCTIONS = dict.fromkeys(("match", "fullmatch", "search", "findall", "finditer"), 2)
FUNCTIONS |= {"compile": 1, "split": 3, "sub": 4, "subn": 4}


TABLES = {"cms.code.parsing.rules": "search"}  # modules whose patterns another compiles


class Use(NamedTuple):
    place: str
    pattern: re.Pattern[Any]
    method: str  # "match", "fullmatch", or "search" for all that scan
    is_guessed: bool = False  # it is a string in a table


def uses() -> list[Use]:
    """Those of each call, and those in the tables of a module whose calls go through variables."""
    trees = {path: ast.parse(path.read_bytes()) for path in sorted(ROOT.glob("cms/**/*.py"))}
    found: dict[object, Use] = {}
    for path, tree in trees.items():
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        if any(map(_function_of_re, ast.walk(tree))) or name in TABLES:
            for use in _in_module(path, tree, vars(importlib.import_module(name))):
                found.setdefault(use[1:], use)
    for use in _built_at_run_time():
        found.setdefault(use[1:], use)
    built = [use.pattern.pattern for use in found.values() if not use.is_guessed]
    return [use for use in found.values() if not _is_a_part(use, built)]


def _is_a_part(use: Use, built: list[Any]) -> bool:
    """A string in a table that is measured within the pattern that was made of it."""
    source = use.pattern.pattern
    return use.is_guessed and any(type(each) is type(source) and source in each for each in built)


def _function_of_re(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=name)) if name in FUNCTIONS:
            return name
        case ast.Call(func=ast.Name(id="compiled")):  # redaction's cached `re.compile`
            return "compile"
    return ""


def _in_module(path: Path, tree: ast.Module, names: dict[str, Any]) -> Iterator[Use]:
    file = path.relative_to(ROOT).as_posix()
    methods, assigned, seen = defaultdict(set), {}, set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            methods[node.value.id].add(node.attr)
        elif isinstance(node, ast.Attribute):
            assigned[node.value] = {node.attr}
    for node in tree.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).startswith("_"):
            assigned[node.value] = methods[ast.unparse(node.targets[0])]
    indirect = TABLES.get(names["__name__"], "")
    for node in ast.walk(tree):
        if function := _function_of_re(node):
            called = assigned.get(node, set()) if function == "compile" else {function}
            method = min(called) if called and called <= ANCHORED else "search"
            if pattern := _compiled(node, function, names):
                seen |= {pattern.pattern}
                yield Use(f"{file}:{node.lineno}", pattern, method)
            if not pattern or _locals_in(node.args[0], names):
                indirect = max(indirect, method)
    for name, value in names.items():
        for each in _values_in(value) if name.lstrip("_").isupper() else ():
            if isinstance(each, re.Pattern):
                if each.pattern not in seen and _is_defined(name, tree):
                    yield Use(f"{file}:{name}", each, "search")
            elif indirect and each not in seen and _is_defined(name, tree):
                with suppress(re.error), warnings.catch_warnings(action="ignore"):
                    if re.search(r"[*+{]", each if isinstance(each, str) else each.decode()):
                        yield Use(f"{file}:{name}", re.compile(each), indirect, is_guessed=True)


def _is_defined(name: str, tree: ast.Module) -> bool:
    imports = (node for node in tree.body if isinstance(node, ast.ImportFrom))
    return all(alias.name != name for node in imports for alias in node.names)


def _locals_in(node: ast.AST, names: dict[str, Any]) -> set[str]:
    used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    return used - names.keys() - names["__builtins__"].keys()


def _compiled(call: ast.Call, function: str, names: dict[str, Any]) -> re.Pattern[Any] | None:
    """A local variable within a pattern stands for a plain word."""
    flags = call.args[FUNCTIONS[function] :] + [k.value for k in call.keywords if k.arg == "flags"]
    for word in ("word", b"word"):
        scope = names | dict.fromkeys(_locals_in(call.args[0], names), word)
        with suppress(TypeError, AttributeError, KeyError, re.error):
            return re.compile(*(eval(ast.unparse(each), scope) for each in [call.args[0], *flags]))
    return None


def _values_in(value: object) -> Iterator[Any]:
    if isinstance(value, str | bytes | re.Pattern):
        yield value
    elif isinstance(value, dict | tuple | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values_in(each)
    elif isinstance(getattr(value, "__self__", None), re.Pattern):
        yield value.__self__
    elif type(value).__module__.startswith("cms."):
        for slot in getattr(value, "__slots__", None) or getattr(value, "__dict__", ()):
            yield from _values_in(getattr(value, slot, None))


def _built_at_run_time() -> list[Use]:
    """What cms compiles from its tables when it first needs them."""
    from cms.code.parsing import lines, patterns
    from cms.text import redact, summaries

    found, compile = [], re.compile

    def spy(*arguments: Any) -> re.Pattern[Any]:
        caller = sys._getframe(1)
        file = Path(caller.f_code.co_filename).relative_to(ROOT).as_posix()
        found.append(Use(f"{file}:{caller.f_lineno}", compile(*arguments), "search"))
        return found[-1].pattern

    re.compile = spy
    try:
        summaries._compile()
        redact._scans.__wrapped__()
        for language in sorted({name for row in patterns.PATTERNS for name in row[0].split()}):
            lines._pattern.__wrapped__(language)
    finally:
        re.compile = compile
    return found
