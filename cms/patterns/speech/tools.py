"""The names of tools, and which of them stand in for one another."""

from cms.text.vocabulary import INTERPRETERS, PROGRAMS, TASK_RUNNERS

# Whoever asks for one of a set rules out the others.
_ALTERNATIVES = (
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
_RIVALS = {
    name: {other for names in _ALTERNATIVES if name in names.split() for other in names.split()}
    - {name}
    for name in " ".join(_ALTERNATIVES).split()
}
_ALSO_WORDS = "build serve configure task just run tap prove air cap tabs spaces".split()
TOOLS = frozenset(
    {name for name, purpose in PROGRAMS.items() if purpose != "look"}
    | {*TASK_RUNNERS, *INTERPRETERS, *_RIVALS}
    | {*"git gh sudo cargo docker-compose kubectl terraform nix brew curl wget sed awk rm".split()}
) - set(_ALSO_WORDS)


def rivals(name: str) -> set[str]:
    return _RIVALS.get(name, set())
