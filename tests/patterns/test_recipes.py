import shutil

import pytest

from cms import paths, patterns
from cms.patterns import recipes
from cms.service.listing import instinct_domains, instincts
from cms.service.showing import show
from cms.service.syncing import sync
from tests.support import Transcript, ask, column, git, learned, proven, repository, sessions, texts

PASSED = "3 passed in 0.1s"


def test_a_command_that_worked_in_two_sessions_is_active_and_freed_of_its_plumbing():
    Transcript("a").run("cd /srv/shop && pytest -q 2>&1 | tail -20", PASSED).save()
    assert learned("recipe") == [("Test with `pytest -q`", "candidate")]
    first = instincts()[0]
    Transcript("b").run("pytest -q", PASSED).save()
    assert learned("recipe") == [("Test with `pytest -q`", "active")]
    assert instincts()[0]["id"] == first["id"]
    assert 0 < first["confidence"] < instincts()[0]["confidence"] < 1
    assert {each["session"] for each in show(first["id"])["evidence"]} == {"a", "b"}


def test_one_session_is_one_vote():
    session = Transcript()
    for _ in range(30):
        session.run("pytest", PASSED)
    session.save()
    assert learned("recipe") == [("Test with `pytest`", "candidate")]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest | tail -1", "1 failed in 0.1s"),
        ("pytest | head -1", "collecting"),
        ("cat pytest.log", PASSED),
        ("cd /tmp/elsewhere && pytest", PASSED),
        ("pytest /tmp/scratch/test_x.py", PASSED),
        ("terraform destroy -auto-approve", ""),
        ("kubectl scale deploy api --replicas=0", ""),
        ("SKIP_TESTS=1 ./release.sh", ""),
        ("npx jest -u", ""),
        ("pytest --markers", ""),
        ("make", "make: fatal error"),
    ],
)
def test_what_proves_nothing_or_cannot_be_repeated_is_no_instinct(command, output):
    proven(command, output=output)
    assert learned("recipe") == []


def test_each_step_of_a_chain_has_its_own_evidence():
    proven("ruff check . && pytest | tail -1", output="All checks passed!\n1 failed in 0.1s")
    assert learned("recipe") == [("Lint with `ruff check .`", "active")]


def test_the_folder_is_kept_however_it_was_reached():
    Transcript("a").run("cd web && npm run build").save()
    Transcript("b", "/srv/shop/web").run("npm run build").save()
    assert learned("recipe") == [("Build with `npm run build` in web/", "active")]


def test_worktrees_add_up_and_projects_do_not(home):
    shop = repository(home / "shop")
    git(shop, "worktree", "add", home / "fix")
    for number, folder in enumerate([shop, home / "fix", "/srv/blog"]):
        Transcript(f"s{number}", folder).run(f"pytest {folder}/tests", PASSED).save()
    text = "Test with `pytest tests`"
    assert learned("recipe") == [(text, "active"), (text, "candidate")]


def test_domains():
    for command in ("go test ./...", "go build ./...", "cargo fmt", "fly deploy"):
        proven(command)
    sync()
    domains = {each["domain"] for each in instinct_domains()}
    assert domains == {"testing", "best_practice", "code_style", "deployment"}
    assert [each["text"] for each in instincts("code_style")] == ["Format with `cargo fmt`"]


def test_a_newer_miner_reruns_over_deleted_transcripts(monkeypatch):
    proven("pytest", output=PASSED)
    sync()
    shutil.rmtree(paths.transcripts())
    monkeypatch.setattr(patterns, "VERSION", patterns.VERSION + 1)
    monkeypatch.setattr(recipes, "verb", lambda purpose, command: "Verify")
    assert learned("recipe") == [("Verify with `pytest`", "active")]
    assert texts("pytest", type="instinct") == ["Verify with `pytest`"]


def test_being_injected_is_no_evidence():
    proven("pytest", "Run the tests", output=PASSED)
    sync()
    before = instincts()
    injected = {"type": "hook_additional_context", "content": [ask("run the tests")]}
    for number in range(100):
        Transcript(f"n{number}", day=9).record("attachment", attachment=injected).save()
    sync()
    assert column("SELECT DISTINCT text FROM observations") == [before[0]["id"][:8]]
    assert instincts() == before


def test_a_command_that_has_stopped_working_is_withheld_until_it_works_again():
    proven("npm test")
    for day in (5, 6):
        Transcript(f"s{day}", day=day).run("npm test", 'Missing script: "test"', exit=1).save()
    assert learned("recipe") == [("Test with `npm test`", "stale")]
    assert "`npm test` keeps failing" in ask("run the tests")
    Transcript("mended", day=7).run("npm test").save()
    assert learned("recipe") == [("Test with `npm test`", "active")]


def test_a_command_run_in_an_unrelated_folder_is_not_the_projects():
    session = Transcript().prompt("try that tool")
    session.fields["cwd"] = "/downloads/tool"
    session.run("cargo test").save()
    assert learned("recipe") == []


@pytest.mark.parametrize(
    ("commands", "recipe"),
    [
        (
            [
                "cd api && DB=test pytest tests/test_a.py::test_x -v",
                "cd api; DB=test pytest b/c.py",
            ],
            "Test with `DB=test pytest <path>` in api/",
        ),
        (
            ["go test -race ./cart -run TestA", "go test -race -v ./pay/... -run 'TestB|TestC'"],
            "Test with `go test -race <path> -run <name>`",
        ),
        (["cargo test parses_a", "cargo test rounds_b"], "Test with `cargo test <name>`"),
        (["pytest tests/test_a.py", "pytest -q", "pytest -k b"], "Test with `pytest -q`"),
        (["npx eslint src/a.ts src/b.ts", "npx eslint c.ts"], "Lint with `npx eslint <path>`"),
        (["tick close shop-1a2b3c4d", "tick close shop-9f8e7d6c"], "`tick close <id>`"),
    ],
)
def test_runs_that_differ_in_test_names_paths_or_ids_are_one_recipe(commands, recipe):
    for command, session in zip(commands, sessions(len(commands)), strict=True):
        session.run(command)
    assert learned("recipe") == [(recipe, "active")]


def test_suites_and_options_keep_recipes_apart():
    for command in ("pytest tests/e2e", "pytest", "pytest -m slow"):
        proven(command)
    assert len(learned("recipe")) == 3


def test_a_server_counts_though_it_never_passes():
    for session in sessions():
        session.call("Bash", command="npm run dev", run_in_background=True)
        session.result("Command running in background with ID: b1")
    assert learned("recipe") == [("Run with `npm run dev`", "active")]
    assert "`npm run dev` (ran in 2 sessions" in ask("start the dev server")


def test_the_users_objection_counts_against_a_command():
    proven("npm test", sessions=3)
    Transcript("later", day=9).prompt("test it").deny("npm test", "no, use pnpm").save()
    assert learned("recipe") == [("Test with `npm test`", "stale")]
    recipe = instincts("testing", status="stale")[0]
    assert [each["signal"] for each in show(recipe["id"])["evidence"]] == [
        "corrected",
        *["test_pass"] * 3,
    ]


def test_a_red_test_lowers_confidence_and_does_not_withdraw_the_command():
    proven("pytest", output=PASSED)
    for session in sessions(3, day=5):
        session.run("pytest", "1 failed, 30 passed in 1s", exit=1)
    assert learned("recipe") == [("Test with `pytest`", "active")]
    assert instincts()[0]["confidence"] < 0.5
