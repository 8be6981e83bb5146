"""What a manifest lets one run. The hook imports this, so parsers load only when they are used.

A name that is known only in part is a glob: Make's `test-%` is `test-*`, and ANY is any name.
"""

from cms.code.facts import ANY, PACKAGE, RUNNABLE, Fact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each runner's manifests, from the folder that they serve, in the order in which it tries them.
MANIFESTS = {
    "npm": ("package.json",),
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile", "JUSTFILE"),
    "mise": (
        *("mise.toml", ".mise.toml", "mise.local.toml", ".mise.local.toml", ".config/mise.toml"),
        *("mise/config.toml", ".mise/config.toml", ".config/mise/config.toml"),
    ),
    "python": ("pyproject.toml", "hatch.toml"),
}
TASK_FOLDERS = (".config/mise/tasks", ".mise/tasks", "mise/tasks", ".mise-tasks", "mise-tasks")
MAX_LENGTH = 1_000_000
MAX_NAMES = 20_000

_FAMILIES = {name: family for family, names in MANIFESTS.items() for name in names}
_PYTHON_TABLES = {
    "python": "project.scripts project.gui-scripts tool.poetry.scripts tool.pdm.scripts "
    "tool.rye.scripts tool.pixi.tasks tool.hatch.envs.*.scripts envs.*.scripts",
    "poe": "tool.poe.tasks tool.poe.groups.*.tasks",
}
_KEY = r"""(?:"((?:[^"\\\n]|\\.)*+)"?|'([^'\n]*+)'?|([\w-]++))[ \t]*+([:=.\]])?|#.*|\n"""
_MAKE_VARIABLE = r"\$(?:[({]([^$(){}]*+)[)}]|\w)"
_MAX_NESTING = 6
_MAX_DOTS = 300
# What Sphinx's catch-all rule accepts. Read as ANY, it would vouch for a whole project's targets.
_SPHINX = (
    "html %html% latex% %pdf% %help epub man text texinfo info gettext changes linkcheck doctest "
    "coverage %xml json pickle clean spelling markdown dummy"
)


def is_manifest(path: str) -> bool:
    return bool(family_of(path))


def family_of(path: str) -> str:
    """The runner that reads this file, or ''."""
    name = path.rpartition("/")[2]
    if "mise" in path and (file_task(path) or _is_mise_config(f"/{path}", name)):
        return "mise"
    by_ending = "make" if name.endswith(".mk") else "just" if name.endswith(".just") else ""
    return _FAMILIES.get(name, by_ending)


def file_task(path: str) -> str:
    """The name by which mise runs this file, or ''."""
    for folder in TASK_FOLDERS:
        if inside := f"/{path}".partition(f"/{folder}/")[2]:
            return inside.replace("/", ":").removesuffix(":_default")
    return ""


def runnables(path: str, text: str) -> list[Fact]:
    family = family_of(path)
    if not family:
        return []
    if len(text) <= MAX_LENGTH:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        read = {"npm": _npm, "make": _make, "just": _just, "mise": _mise, "python": _python}[family]
        try:
            return _mise_file(task, text) if (task := file_task(path)) else read(text)
        except (ValueError, TypeError, AttributeError, RecursionError):
            pass  # bad syntax, a value where a table belongs, or past a limit
    return _named(family, 1, [ANY])


def _is_mise_config(path: str, name: str) -> bool:
    """Those of any environment too, such as mise.ci.toml."""
    inside = any(part in path for part in ("/mise/c", "/.mise/c"))  # config.toml and conf.d/
    return name.endswith(".toml") and (inside or name.lstrip(".").startswith("mise."))


def _named(family: str, line: int, names: list[str], included: str = "") -> list[Fact]:
    return [Fact(RUNNABLE, name, line, scope=family, detail=included) for name in names]


class _Keys:
    """The lines of a JSON or TOML text's keys, which neither parser tells."""

    def __init__(self, text: str) -> None:
        import re

        self.lines: dict[str, list[int]] = {}
        line = 1
        for token in re.finditer(_KEY, text):
            line += token[0] == "\n"
            ends_list = token[4] == "]" and not token[3] and text[token.start() - 1] != "."
            if token[4] and not ends_list:
                self.lines.setdefault(token[1] or token[2] or token[3], []).append(line)

    def line(self, *keys: str) -> int:
        from bisect import bisect_left

        line = 1
        for key in keys:
            lines = self.lines.get(key, [line])
            line = lines[min(bisect_left(lines, line), len(lines) - 1)]
        return line


def _npm(text: str) -> list[Fact]:
    import json

    manifest, keys = json.loads(text), _Keys(text)
    name, scripts = manifest.get("name"), (manifest.get("scripts") or {}).keys()
    facts = [Fact(PACKAGE, name, keys.line("name"), scope="npm")] if isinstance(name, str) else []
    return facts + [Fact(RUNNABLE, s, keys.line("scripts", s), scope="npm") for s in scripts]


def _toml(text: str) -> "dict[str, Any]":
    import tomllib

    if any(line.count(".") > _MAX_DOTS for line in text.split("\n")):
        raise ValueError  # tomllib's time is quadratic in the parts of a key
    return tomllib.loads(text)


def _python(text: str) -> list[Fact]:
    manifest, keys, facts = _toml(text), _Keys(text), []
    for family, tables in _PYTHON_TABLES.items():
        for table in tables.split():
            for path in _paths(manifest, [*table.split("."), "*"]):
                facts += _named(family, keys.line(*path), [path[-1]])
    for path in _paths(manifest, ["tool", "poe", "*"]):
        if path[-1].startswith("include"):
            facts += _named("poe", keys.line(*path), [ANY])
    return facts


def _paths(table: object, pattern: list[str]) -> list[list[str]]:
    """The chains of keys that fit the pattern."""
    if not pattern or not isinstance(table, dict):
        return [] if pattern else [[]]
    fitting = (key for key in table if pattern[0] in (key, "*"))
    return [[key, *rest] for key in fitting for rest in _paths(table[key], pattern[1:])]


def _mise(text: str) -> list[Fact]:
    manifest, keys, facts = _toml(text), _Keys(text), []
    for name, task in manifest.get("tasks", {}).items():
        alias = task.get("alias", []) if isinstance(task, dict) else []
        aliases = [alias] if isinstance(alias, str) else [*map(str, alias)]
        facts += _named("mise", keys.line("tasks", name), [name, *aliases])
    if "includes" in manifest.get("task_config", {}):
        facts += _named("mise", keys.line("task_config", "includes"), [ANY])
    return facts


def _mise_file(task: str, text: str) -> list[Fact]:
    import re

    listed = re.findall(r"(?m)^(?:#|//) ?\[?(?:MISE|mise)\]? alias(?:es)? ?=(.*)", text)
    aliases = re.findall(r"[\w:.-]+", " ".join(listed))
    return _named("mise", 1, [*dict.fromkeys((task, task.rsplit(".", 1)[0], *aliases))])


def _statements(text: str) -> list[tuple[int, str]]:
    """The lines with their numbers, joined where a backslash continues one."""
    joined: list[tuple[int, list[str]]] = []
    continued = False
    for number, line in enumerate(text.split("\n"), 1):
        if not continued:
            joined.append((number, []))
        joined[-1][1].append(line.removesuffix("\\"))
        continued = line.endswith("\\")
    return [(number, " ".join(parts)) for number, parts in joined]


def _make(text: str) -> list[Fact]:
    import re

    facts: list[Fact] = []
    values: dict[str, str] = {}
    defining = False
    for number, line in _statements(text):
        line = "" if line.startswith("\t") else line.partition("#")[0]
        line = re.sub(r"^ *+(?:(?:export|override) ++)*+", "", line)
        first, *rest = line.split() or [""]
        if len(facts) > MAX_NAMES:
            raise ValueError  # variables multiply them
        if defining or first == "define":
            defining = first != "endef"
        elif setting := re.match(r"([\w.-]++)\s*+([:+?!]*+)=(.*)", line):
            known = setting[1] not in values and setting[2] not in ("+", "!")
            values[setting[1]] = _expanded(setting[3].strip(), values) if known else ANY
        elif first in ("include", "-include", "sinclude"):
            for file in _expanded(" ".join(rest), values).split():
                if not re.search(r"\.env\b|\.d$", file):  # settings and headers are no targets
                    facts += _named("make", number, [ANY], "" if ANY in file else file)
        elif rule := re.match(r"([^:=]*+):(?!:*=)(.*)", _expanded(line, values)):
            targets = "" if first in ("ifeq", "ifneq", "vpath") else rule[1].rstrip("&")
            targets = _SPHINX if targets == "%" and "SPHINXBUILD" in values else targets
            names = re.sub(r"%|\.DEFAULT\b", ANY, targets).split()
            facts += _named("make", number, [n for n in names if not re.match(r"\.[A-Z]", n)])
        elif first.startswith("$") and not first.startswith(("$(info", "$(warning", "$(error")):
            facts += _named("make", number, [ANY])  # it may expand to rules
    return facts


def _expanded(text: str, values: dict[str, str]) -> str:
    """With ANY for whatever only Make can compute."""
    import re

    def value(variable: "re.Match[str]") -> str:
        known = values.get(variable[1], ANY)
        return known if len(known) < 500 else ANY

    for _ in range(_MAX_NESTING if "$" in text else 0):
        text = re.sub(_MAKE_VARIABLE, value, text)
    return text


def _just(text: str) -> list[Fact]:
    import re

    facts = []
    for number, line in _statements(text):
        if other := re.match(r"""import\??\s++['"]([^'"]*+)|set\s++fallback\b(?!.*false)""", line):
            facts += _named("just", number, [ANY], other[1] or "")
        elif module := re.match(r"mod\??\s++([\w-]++)[^:]*+$", line):
            facts += _named("just", number, [module[1], f"{module[1]}::{ANY}"])
        elif recipe := re.match(
            r"alias\s++([\w-]++)\s*+:=|(?:\[[^\]]*+\]\s*+)*+@?([^\W\d][\w-]*+)[^:]*+:(?!=)", line
        ):
            facts += _named("just", number, [recipe[1] or recipe[2]])
    return facts
