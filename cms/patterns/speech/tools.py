"""The names of tools, and which of them stand in for one another."""

from cms.text.vocabulary import INTERPRETERS, PROGRAMS, TASK_RUNNERS


def exclusions(*sets: str) -> dict[str, set[str]]:
    """Whoever asks for one of a set rules out the others."""
    others: dict[str, set[str]] = {}
    for names in map(str.split, sets):
        for name in names:
            others.setdefault(name, set()).update(set(names) - {name})
    return others


_RIVALS = exclusions(
    "npm pnpm yarn bun",
    "npx pnpx bunx",
    "pip pip3 uv poetry pipenv pdm conda",
    "python python3",
    "pytest unittest",
    "jest vitest mocha",
    "mypy pyright",
    "black ruff",
    "flake8 pylint ruff",
    "eslint biome oxlint",
    "prettier biome",
    "docker podman",
    "grep rg ripgrep",
    "find fd",
    "maven mvn gradle",
    "tabs spaces",
)
_ALSO_WORDS = "build serve configure task just run tap prove air cap tabs spaces".split()
TOOLS = frozenset(
    {name for name, purpose in PROGRAMS.items() if purpose != "look"}
    | {*TASK_RUNNERS, *INTERPRETERS, *_RIVALS}
    | {*"git gh sudo cargo docker-compose kubectl terraform nix brew curl wget sed awk rm".split()}
) - set(_ALSO_WORDS)


def rivals(name: str) -> set[str]:
    return _RIVALS.get(name, set())
