"""Judge claim checking on real drift: what was true of one release, checked against a later one.

usage: python benchmarks/drift.py OLD NEW [OLD NEW ...] [-v]

OLD and NEW are folders with two releases of a Python package, as `pip install --no-deps --target`
makes them. Python's `ast` writes the claims from OLD and gives the right verdicts in NEW. cms gets
the claims as sentences, and NEW alone, with no history. -v prints every disagreement.
"""

import ast
import os
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

WORDINGS = (
    "`{name}` is defined in {path}.",
    "`{name}` lives in `{path}`.",
    "See `{name}` in {path}.",
    "@defined-at({name}, {path})",
)
DECLARATIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Module:
    def __init__(self, path: str, tree: ast.Module) -> None:
        self.declared: dict[str, list[int]] = defaultdict(list)
        self.assigned: set[str] = set()
        self.imported: set[str] = set()  # dotted, whether modules or names in them
        self.variables: set[str] = set()
        self.listed: list[str] | None = None
        self._note_assignments(tree)
        for node in ast.walk(tree):
            if isinstance(node, DECLARATIONS):
                self.declared[node.name].append(node.lineno)
            elif isinstance(node, ast.Import):
                self.imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = path.split("/")[: -node.level] if node.level else []
                base = ".".join([*package, *filter(None, [node.module])])
                self.imported.update([base, *(f"{base}.{alias.name}" for alias in node.names)])
            elif variable := _variable_read(node):
                self.variables.add(variable)
        writes = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and n.id == "__all__"]
        for node in tree.body if len(writes) == 1 else ():
            if isinstance(node, ast.Assign) and node.targets[0] is writes[0]:
                items = getattr(node.value, "elts", [None])
                if all(isinstance(item, ast.Constant) for item in items):
                    self.listed = [item.value for item in items]

    def _note_assignments(self, node: ast.AST, local: bool = False) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(getattr(child, "ctx", None), ast.Store):
                if isinstance(child, ast.Name) and not local:
                    self.assigned.add(child.id)
                elif isinstance(child, ast.Attribute) and ast.unparse(child.value) == "self":
                    self.assigned.add(child.attr)
            inner = isinstance(child, (*DECLARATIONS[:2], ast.Lambda, ast.comprehension))
            self._note_assignments(child, inner or (local and not isinstance(child, ast.ClassDef)))


def _variable_read(node: ast.AST) -> str | None:
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("os.getenv", "os.environ.get"):
        key = node.args[0] if node.args else None
    elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        key = node.slice if ast.unparse(node.value) == "os.environ" else None
    else:
        return None
    return key.value if isinstance(key, ast.Constant) else None


def read(folder: Path) -> dict[str, Module]:
    modules = {}
    for file in sorted(folder.rglob("*.py")):
        path = file.relative_to(folder).as_posix()
        try:
            modules[path] = Module(path, ast.parse(file.read_bytes()))
        except (SyntaxError, RecursionError):
            continue
    return modules


def dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def cases(old: dict[str, Module], new: dict[str, Module]) -> Iterator[tuple[str, str, str, str]]:
    """The kind of claim, its sentence, the right verdict and, if it has moved, the new file."""
    declaring, assigning, reading = defaultdict(list), defaultdict(list), defaultdict(list)
    for path, module in new.items():
        for names, files in zip(
            (module.declared, module.assigned, module.variables),
            (declaring, assigning, reading),
            strict=True,
        ):
            for name in names:
                files[name].append(path)

    def elsewhere(files: list[str]) -> tuple[str, str]:
        return ("moved", files[0]) if len(files) == 1 else ("refuted", "")

    files = {dotted(path): path for path in old}
    for path, before in old.items():
        after = new.get(path)
        if after:  # `ast` cannot tell a file that moved from one that went
            yield "path", f"@path-exists({path})", "verified", ""
        for number, (name, lines) in enumerate(before.declared.items()):
            stays = after and (name in after.declared or name in after.assigned)
            verdict = ("verified", "") if stays else elsewhere(declaring[name] or assigning[name])
            yield "name", WORDINGS[number % len(WORDINGS)].format(name=name, path=path), *verdict
            if after and name in after.declared and number % 10 == 0:
                same = ("verified", "") if lines[0] in after.declared[name] else ("moved", path)
                yield "line", f"`{name}` is defined at {path}:{lines[0]}.", *same
        for variable in before.variables:
            stays = after and variable in after.variables
            verdict = ("verified", "") if stays else elsewhere(reading[variable])
            yield "env", f"@env-read-at({variable}, {path})", *verdict
        for name in before.listed or () if after and after.listed is not None else ():
            yield "export", f"@exported-from({name}, {path})", *_holds(name in after.listed)
        for name in sorted(before.imported) if after else ():
            # Whether `from pkg import module` also imports pkg/__init__.py is a matter of taste.
            if (target := files.get(name)) in new and not target.endswith("__init__.py"):
                yield "import", f"{path} imports {target}.", *_holds(name in after.imported)


def _holds(true: bool) -> tuple[str, str]:
    return ("verified" if true else "refuted or moved", "")


def judge(old: Path, new: Path, verbose: bool) -> Iterator[tuple[str, str, str, bool]]:
    from cms.service.code.claims import fact_check

    made = list(cases(read(old), read(new)))
    found = defaultdict(list)
    for finding in fact_check("\n\n".join(case[1] for case in made), project=str(new)):
        found[finding["line"] // 2].append(finding)
    for number, (kind, sentence, wanted, place) in enumerate(made):
        given = found[number][0] if len(found[number]) == 1 else {"verdict": "no single claim"}
        right = given["verdict"] in wanted and (given.get("place") or "").startswith(place)
        if verbose and not right:
            print(
                f"{sentence}  wanted {wanted} {place}, got {given['verdict']}", given.get("reason")
            )
        yield kind, wanted, given["verdict"], right


def main() -> None:
    folders = [Path(name).resolve() for name in sys.argv[1:] if name != "-v"]
    warnings.simplefilter("ignore")  # of old escapes in the packages
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as home:
        os.environ["CMS_HOME"] = home
        for old, new in zip(folders[::2], folders[1::2], strict=True):
            for kind, wanted, given, right in judge(old, new, "-v" in sys.argv):
                state = "still true" if wanted == "verified" else "drifted"
                for row in (new.name, f"[{kind}]", f"[{state}]", "[all]"):
                    rows[row].update(claims=1, right=right, unchecked=given == "uncheckable")
                    rows[row]["wronged"] += wanted == "verified" and given == "refuted"
    print(f"{'':<24}{'claims':>8}{'right':>9}{'uncheckable':>13}{'true but refuted':>18}")
    for name, row in sorted(rows.items(), key=lambda pair: pair[0].startswith("[")):
        share = row["right"] / row["claims"]
        print(
            f"{name:<24}{row['claims']:>8}{share:>9.2%}{row['unchecked']:>13}{row['wronged']:>18}"
        )


if __name__ == "__main__":
    main()
