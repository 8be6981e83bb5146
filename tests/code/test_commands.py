import pytest
from hypothesis import given
from hypothesis import strategies as st

from cms.code.claims.claim import HEDGED, IMPLIED, RUNNABLE, STATED, pack, unpack
from cms.code.claims.commands import command_claims


def claimed(command, folder="."):
    """Each as "what @ where"."""
    return [
        f"{c.runner} {c.subject} @ {c.path}"
        if c.predicate == RUNNABLE
        else f"{c.path} @ {c.folder}"
        for c in command_claims(command, folder)
    ]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("npm run build", ["npm run build @ ."]),
        ("CI=1 timeout 60 npm t -- --watch 2>&1 | tail", ["npm test @ ."]),
        ("npm --prefix web run lint", ["npm run lint @ web"]),
        ("npm run lint -w web", ["npm --workspace web run lint @ ."]),
        ("npm run lint --workspaces", ["npm --workspace * run lint @ ."]),
        ("pnpm --filter @shop/api test:e2e", ["pnpm --filter @shop/api test:e2e @ ."]),
        ("pnpm -F=api run dev", ["pnpm --filter api run dev @ ."]),
        ("pnpm --filter api... build", ["pnpm --filter * build @ ."]),
        ("pnpm -r build", ["pnpm --filter * build @ ."]),
        ("pnpm build --filter api", ["pnpm build @ ."]),
        ("yarn workspace api build", ["yarn workspace api build @ ."]),
        ("bun run dev", ["bun run dev @ ."]),
        ("make -j 4 V=1 lint test", ["make lint @ .", "make test @ ."]),
        ("make -Cdocs html", ["make html @ docs"]),
        ("make -f ci.mk check", ["make -f ci.mk check @ ."]),
        ("just release 1.2 final", ["just release @ ."]),
        ("mise run test:unit -- -v", ["mise run test:unit @ ."]),
        ("uv run --extra dev shop-seed --all", ["uv run shop-seed @ ."]),
        ("poetry run poe check", ["poe check @ ."]),
        ("uv run make lint", ["make lint @ ."]),
        ("cd web && npm test; cd ../api && make run", ["npm test @ web", "make run @ api"]),
        ("(cd web && npm test) && make run", ["npm test @ web", "make run @ ."]),
        ("bash -c 'cd web && npm test'; make run", ["npm test @ web", "make run @ ."]),
        ("./scripts/ci.sh --fast", ["./scripts/ci.sh @ ."]),
        ("cd api && uv run python -u tools/seed.py out.json", ["tools/seed.py @ api"]),
        ("uv run seed.py", ["seed.py @ ."]),
        ("bun run tools/seed.ts", ["tools/seed.ts @ ."]),
        ("source env.sh && node -r dotenv/config app.js", ["env.sh @ .", "app.js @ ."]),
        ("python -m pytest -xq tests/test_a.py::test_b", ["tests/test_a.py @ ."]),
        ("pytest --junitxml out/a.xml -k a/b tests/unit", ["tests/unit @ ."]),
        ("npx vitest run src/cart.test.ts cart", ["src/cart.test.ts @ ."]),
        ("pnpm --filter api exec jest src/a.spec.ts", ["src/a.spec.ts @ "]),
        ("uv pip install -r requirements.txt", ["requirements.txt @ ."]),
        ("docker compose -f dev.yml logs -f web.api", ["dev.yml @ ."]),
        ("docker compose -f dev.yml exec web python manage.py check", ["dev.yml @ ."]),
        ("docker build -f ops/Dockerfile .", ["ops/Dockerfile @ ."]),
    ],
)
def test_a_command_claims_its_scripts_and_inputs(command, expected):
    assert claimed(command) == expected


@pytest.mark.parametrize(
    "command",
    [
        *("npm install", "npm ci", "pnpm add left", "yarn why left", "bun test", "mise install"),
        *("make", "make -j4", "just --list", "just --show test", "npm run x --if-present"),
        *("make $TARGET", "npm run $(cat name)", "python $SCRIPT.py", "pytest tests/*.py"),
        *("uv run pytest", "uv run python -m shop", "python -c 'import a.py'", "uvx ruff check"),
        *("bash /tmp/a.sh", "bash ~/a.sh", "bash ../a.sh", "cd /srv && make test"),
        *("cd $DIR && make test", "cd .. && make test", "cd && make test"),
        *("docker run shop make test", "docker exec shop python a.py", "ssh box make test"),
        *("node dist/main.js", ".venv/bin/pytest", "source venv/bin/activate"),
        *("cat > a.py <<EOF\nprint()\nEOF\npython a.py", "curl -o a.sh example.com && sh a.sh"),
        *("git clone example.com/shop.git && cd shop && make test", "cp a.py b.py; python b.py"),
        *("mkdir -p gen/a && cd gen && make test", "cc -o shop shop.c && ./shop"),
        *("[ -f a.sh ] && ./a.sh", "make lint || true", "if true; then make lint; fi"),
        *("echo make test", "make test 'never closed", ""),
    ],
)
def test_what_is_not_plainly_the_projects_is_no_claim(command):
    assert claimed(command) == []


def test_the_folder_is_followed_from_where_the_command_starts():
    assert claimed("cd .. && make test && sh ci.sh", "apps/web") == [
        "make test @ apps",
        "ci.sh @ apps",
    ]
    assert claimed("sh ../ci.sh", "web") == ["../ci.sh @ web"]


def test_an_unknown_start_leaves_only_the_folders_ending():
    assert claimed("make test && sh ci.sh", "") == ["make test @ ", "ci.sh @ "]
    [claim] = command_claims("cd ../web && npm test", "")
    assert (claim.path, claim.folder) == ("web", "")


def test_a_program_that_a_build_may_leave_is_hedged():
    stances = [c.stance for c in command_claims("./tests/runner; scripts/ci; make a", ".", IMPLIED)]
    assert stances == [HEDGED, IMPLIED, IMPLIED]
    assert command_claims("./gradlew test", ".")[0].stance == STATED


WORDS = "make npm run pnpm --filter -C cd .. web && || ; ( ) ' uv python a.py -f just test $X >"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12), st.sampled_from(["", ".", "a/b"]))
def test_any_line_gives_claims_that_can_be_stored(words, folder):
    claims = command_claims(" ".join(words), folder)
    assert list(map(repr, unpack(pack(claims)))) == list(map(repr, claims))
    assert all(claim.subject or claim.path for claim in claims)
