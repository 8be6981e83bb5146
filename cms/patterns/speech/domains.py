"""The domain of a line, by what it speaks of."""

from cms.text.words import words

# The first domain with one of the line's words takes it.
_WORDS = {
    "testing": """test tests testing tdd pytest unittest jest vitest mocha rspec playwright cypress
        mock mocks mocking fixture fixtures coverage e2e""",
    "code_style": """format formatter formatters formatting lint linter linting ruff black eslint
        prettier biome mypy tabs spaces indent indentation quotes semicolons comment comments
        docstring docstrings naming camelcase snake annotation annotations hints imports style""",
    "git": """git gh commit commits committed committing push pushes pushed pushing branch branches
        merge merges merging rebase squash pr prs worktree worktrees stash amend staged""",
    "deployment": """deploy deploys deploying deployment release releases production prod staging
        publish kubernetes kubectl helm terraform ci""",
    "prerequisite": "before first access install installed activate venv virtualenv",
    "architecture": """architecture api schema database db postgres postgresql sqlite mysql redis
        module modules layer service services library framework pattern interface storage cache
        queue endpoint endpoints backend frontend orm""",
    "best_practice": """npm pnpm yarn bun pip uv poetry conda docker podman make cargo sudo secrets
        logging errors exceptions warnings dependencies""",
}
_DOMAINS = [(domain, frozenset(listed.split())) for domain, listed in _WORDS.items()]


def domain_of(text: str, otherwise: str = "reminder") -> str:
    found = words(text)
    return next((domain for domain, known in _DOMAINS if not known.isdisjoint(found)), otherwise)
