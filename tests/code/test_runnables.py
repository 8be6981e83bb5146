import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cms.code.claims.checking import check
from cms.code.claims.prose import claims_in
from cms.code.facts import ANY, PACKAGE, RUNNABLE
from cms.code.runnables import MAX_LENGTH, is_manifest, runnables
from cms.service.code import trees
from tests.support import ROOT, git, repository

MAKEFILE = """\
BIN := shop
URL = http://localhost:80
.PHONY: lint gone
-include .env
define HELP
usage: make help
endef
lint test: deps  # note: both
\techo inside: a recipe
$(BIN) \\
  install:: main.c
ifeq ($(URL),a:b)
release-%: ; ./release $*
endif
$(shell pwd)/out: FLAGS = -g
"""
JUSTFILE = """\
set shell := ["bash", "-c"]
export URL := "a:b"
alias t := test
# lint: no recipe
[group('ci')]
test *flags='-k a:b': build
    echo inside: a recipe
@build:
[private] _tidy:
mod docs
"""
PYPROJECT = """\
[project]
dependencies = ["seed"]
gui-scripts = { shop-ui = "shop:ui" }
[project.scripts]
seed = "shop:seed"
[tool.poetry.scripts]
"shop.old" = "shop:old"
[tool.hatch.envs.docs.scripts]
serve = "mkdocs serve"
[tool.poe.tasks.check]
cmd = "ruff check"
"""
MISE = """\
[tasks.ci]
depends = ["lint"]
[tasks.lint]
alias = "l"
[tasks."test:unit"]
run = "pytest"
"""
PACKAGE_JSON = """{
  "name": "@shop/web",
  "config": {"build": "fast"},
  "scripts": {
    "dev": "echo \\"build\\": now",
    "build": "vite build"
  }
}"""
LISTED = {
    "Makefile": (MAKEFILE, "lint:8 test:8 shop:10 install:10 release-*:13 */out:15"),
    "justfile": (JUSTFILE, "t:3 test:6 build:8 _tidy:9 docs:10 docs::*:10"),
    "pyproject.toml": (PYPROJECT, "seed:5 shop-ui:3 shop.old:7 serve:9 check:10"),
    ".config/mise/config.toml": (MISE, "ci:1 lint:3 l:3 test:unit:5"),
    "mise-tasks/db/seed.sh": ('#!/bin/sh\n#MISE alias="s"\n', "db:seed.sh:1 db:seed:1 s:1"),
    "web/package.json": (PACKAGE_JSON, "dev:5 build:6"),
}


def listed(path, text):
    return " ".join(f"{f.name}:{f.line}" for f in runnables(path, text) if f.kind == RUNNABLE)


@pytest.mark.parametrize("path", LISTED)
def test_a_manifest_lists_its_names_with_their_lines(path):
    text, expected = LISTED[path]
    assert is_manifest(path)
    assert listed(path, text) == expected
    assert listed(path, "\ufeff" + text.replace("\n", "\r\n")) == expected


def test_a_package_has_its_name():
    [fact] = [f for f in runnables("package.json", PACKAGE_JSON) if f.kind == PACKAGE]
    assert (fact.name, fact.line) == ("@shop/web", 2)


@pytest.mark.parametrize("path", ["promise.toml", "src/mise.py", "Makefile.am", "a/package.json5"])
def test_other_files_are_no_manifests(path):
    assert not is_manifest(path)
    assert runnables(path, "a: b") == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        *(("package.json", text) for text in ("", '{"scripts": {', "[]", '{"scripts": [1]}')),
        *(("Makefile", text) for text in ("include a.mk", "%:", ".DEFAULT:", "$(TOOLS):")),
        ("Makefile", "$(foreach x,$(XS),$(eval $(call rule,$(x))))"),
        *(("justfile", text) for text in ("import 'a.just'", "set fallback")),
        ("mise.toml", "[task_config]\nincludes = ['t']"),
        ("pyproject.toml", "[tool.poe]\ninclude = 'a.toml'"),
        ("pyproject.toml", "<<<<<<< HEAD"),
        pytest.param("package.json", "[" * 100_000, id="deep"),
        pytest.param("Makefile", "a:\n" * MAX_LENGTH, id="long"),
        pytest.param("Makefile", "a:\n" * 30_000, id="many"),
    ],
)
def test_a_broken_or_open_manifest_may_have_any_name(path, text):
    assert [fact.name for fact in runnables(path, text)] == [ANY]


@given(st.sampled_from(sorted(LISTED)), st.integers(0, 300), st.text("\n\t\\$(){}[]:=\"'a#"))
def test_damage_never_raises(path, cut, junk):
    text = LISTED[path][0][:cut] + junk
    assert all(1 <= fact.line <= text.count("\n") + 1 for fact in runnables(path, text))


def test_the_hook_can_import_the_check():
    code = "import sys, cms.code.claims.running; print({'re', 'json', 'typing'} & {*sys.modules})"
    done = subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, capture_output=True)
    assert done.stdout.strip() == b"set()"


def package(name, *scripts):
    return json.dumps({"name": name, "scripts": dict.fromkeys(scripts, "true")})


FILES = {
    ".gitignore": "generated/\n",
    "package.json": package("shop", "lint"),
    "apps/web/package.json": package("@shop/site", "dev", "storybook"),
    "apps/web/src/main.ts": "",
    "apps/api/package.json": package("@shop/api", "dev", "db:seed"),
    "examples/broken/package.json": "{",
    "Makefile": "include rules.mk\ntest:\nrelease-%:\n",
    "rules.mk": "deploy:\n",
    "tool.c": "",
    "docs/Makefile": "SPHINXBUILD ?= sphinx-build\n%: Makefile\n",
    "generated/Makefile": "all:\n",
    "justfile": "fmt:\n",
    "mise.toml": "[tasks.ci]\nrun = 'true'\n",
    "apps/mise.toml": "",
    ".mise/tasks/db/reset.sh": "",
    "pyproject.toml": PYPROJECT,
}


@pytest.fixture
def shop(tmp_path):
    root = tmp_path / "shop"
    repository(root)
    for path, text in FILES.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    return root


def verdict(text, tree):
    [found] = claims_in(text)
    finding = check(found.claim, tree)
    return f"{finding.verdict} {finding.place()}".strip()


VERDICTS = {
    "npm run lint, .": "verified package.json:1",
    "npm run dev, apps/web/src": "verified apps/web/package.json:1",
    "npm run lint, docs": "verified package.json:1",
    "npm run storybook": "verified apps/web/package.json:1",
    "cd web && npm run dev": "verified apps/web/package.json:1",
    "npm run storybook, .": "refuted",
    "npm run dev, .": "refuted",
    "npm run gone": "refuted",
    "npm run dev, nowhere": "uncheckable",
    "pnpm --filter site dev": "verified apps/web/package.json:1",
    "pnpm --filter ./apps/api dev": "verified apps/api/package.json:1",
    "pnpm --filter @shop/site db:seed": "refuted",
    "pnpm --filter gone run dev": "refuted",
    "yarn db:seed, .": "verified apps/api/package.json:1",
    "pnpm typecheck, .": "refuted",
    "pnpm vitest, .": "uncheckable",
    "pnpm run vitest, .": "refuted",
    "yarn run vitest, .": "uncheckable",
    "make test": "verified Makefile:2",
    "make deploy, .": "verified rules.mk:1",
    "make -f rules.mk test, .": "refuted",
    "make html, docs": "verified docs/Makefile:2",
    "make gone": "refuted",
    "make release-minor": "uncheckable",
    "make tool": "uncheckable",
    "make main.o": "uncheckable",
    "make test, apps": "uncheckable",
    "make gone, generated": "uncheckable",
    "just fmt, apps/web": "verified justfile:1",
    "just test": "refuted",
    "mise run ci, apps": "verified mise.toml:1",
    "mise run db:reset, apps": "verified .mise/tasks/db/reset.sh:1",
    "mise run gone, .": "refuted",
    "mise gone, .": "uncheckable",
    "uv run seed": "verified pyproject.toml:5",
    "uv run gone": "uncheckable",
    "hatch run docs:serve": "verified pyproject.toml:9",
    "poe check": "verified pyproject.toml:10",
    "poe seed": "refuted",
    "fmt": "verified justfile:1",
}


def test_each_runner_finds_its_manifest_as_the_real_one_does(shop):
    with trees.opened(str(shop)) as (_, _, tree):
        assert {each: verdict(f"@runnable({each})", tree) for each in VERDICTS} == VERDICTS


def test_a_manifest_that_changed_after_the_index_counts_as_it_is_now(shop):
    with trees.opened(str(shop)) as (_, _, tree):
        (shop / "package.json").write_text(package("shop", "format"))
        (shop / "justfile").unlink()
        assert verdict("@runnable(npm run lint, .)", tree) == "refuted"
        assert verdict("@runnable(npm run format)", tree) == "verified package.json:1"
        assert verdict("@runnable(just fmt, .)", tree) == "refuted"


def test_without_any_manifest_nothing_is_refuted(tmp_path):
    repository(tmp_path / "bare")
    with trees.opened(str(tmp_path / "bare")) as (_, _, tree):
        assert verdict("Run `make test`.", tree) == "uncheckable"
