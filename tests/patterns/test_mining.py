"""The miners together: through a sync, into the store, and out through the hook."""

import os
import shutil
from datetime import UTC, datetime, timedelta

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cms import paths
from cms.patterns import places
from cms.service.listing import instincts
from cms.service.showing import show
from cms.service.syncing import sync
from cms.store import journal
from tests.support import (
    SHOP,
    Transcript,
    ask,
    column,
    contents,
    git,
    hook,
    learned,
    proven,
    repository,
    sessions,
    texts,
)

CAUSE = "The root cause is that `round_total` in cart.py rounds each line before the discount."
RUFF = "shop/cart.py:3:1: F401 [*] `os` imported but unused\nFound 1 error."


def edited(path, **fields):
    return hook("PostToolUse", tool_name="Edit", tool_input={"file_path": path}, **fields)


def test_a_correction_is_active_after_two_sessions_and_silences_what_it_rules_out():
    proven("npm run build")
    wordings = ["use pnpm, not npm", "Please use pnpm instead of npm"]
    for reason, session in zip(wordings, sessions(day=5), strict=True):
        session.prompt("add lodash").deny("npm install lodash", reason)
    assert [status for _, status in learned("rule")] == ["active"]
    briefing = hook("SessionStart")
    assert "use pnpm" in briefing and "npm run build" not in briefing


def test_the_users_newer_word_supersedes_the_older():
    for session in sessions(3):
        session.prompt("Always use tabs for indentation")
    Transcript("later", day=9).prompt("Never use tabs for indentation").save()
    assert [status for _, status in learned("rule")] == ["active", "superseded"]
    new, old = instincts()
    assert old["superseded_by"] == new["id"]
    briefing = hook("SessionStart")
    assert "Never use tabs" in briefing and "Always" not in briefing


def test_a_preference_of_two_projects_holds_everywhere_but_where_it_was_overruled():
    Transcript("a").prompt("Never add emojis to commit messages").save()
    sync()
    first = instincts()[0]["id"]
    Transcript("b", "/srv/blog", day=1).prompt("never add emojis to commit messages").save()
    Transcript("c", "/srv/toy", day=2).prompt("Always add emojis to commit messages").save()
    sync()
    assert (show(first)["project"], show(first)["status"]) == (None, "active")
    assert "ever add emojis" in hook("SessionStart", cwd="/srv/new", session_id="new")
    assert "ever add emojis" not in hook("SessionStart", cwd="/srv/toy", session_id="toy")
    assert texts("emojis", type="instinct", project=SHOP) == [show(first)["text"]]


def test_what_a_machine_wrote_is_no_word_of_the_users():
    for session in sessions():
        session.prompt("Always use tabs for indentation", isCompactSummary=True)
    for number in range(3):
        script = Transcript(f"script{number}", entrypoint="sdk-cli")
        script.prompt("Always use tabs for indentation").save()
    assert learned("rule") == []


def test_a_restated_fact_opens_later_sessions():
    wordings = ["postgres is running on 10.0.4.7", "the database is on 10.0.4.7, check again"]
    for prompt, session in zip(wordings, sessions(), strict=True):
        session.prompt(prompt)
    sync()
    assert "10.0.4.7" in hook("SessionStart")


def test_a_statement_is_searchable_and_never_injected_until_evidence_lets_it_out():
    for session in sessions(3):
        session.prompt("why is the total wrong?").reply(CAUSE)
    assert [status for _, status in learned("statement")] == ["quarantined"]
    assert texts("round_total", type="instinct") == column("SELECT text FROM quarantined_patterns")
    question = "does round_total in cart.py round each line before the discount"
    assert hook("SessionStart") + ask(question) == ""
    for session in sessions(day=5):
        session.prompt("fix it").reply(CAUSE).edit(f"{SHOP}/cart.py").run(
            "pytest", "3 passed in 1s"
        )
    assert [status for _, status in learned("statement")] == ["active"]
    assert "root cause" in ask(question)


def test_lint_habits_come_at_the_first_edit_in_their_language():
    for session in sessions():
        session.edit(f"{SHOP}/shop/cart.py").run("ruff check .", RUFF, exit=1)
    sync()
    assert "F401" not in hook("SessionStart") + edited(f"{SHOP}/web/app.ts")
    assert "F401" in edited(f"{SHOP}/shop/pay.py")
    assert edited(f"{SHOP}/shop/cart.py") == ""


def test_files_that_change_together_are_named_at_an_edit_of_one():
    for session in sessions(3):
        for path in ("api/schema.py", "web/types.ts"):
            session.edit(f"{SHOP}/{path}")
    for session in sessions(3):
        session.edit(f"{SHOP}/cart.py").edit(f"{SHOP}/tests/test_cart.py")
    assert learned("place") == [
        ("api/schema.py and web/types.ts usually change together", "active")
    ]
    assert edited(f"{SHOP}/cart.py") == ""
    assert "web/types.ts" in edited(f"{SHOP}/api/schema.py")


def test_a_request_like_an_earlier_one_gets_the_files_that_it_led_to():
    earlier = Transcript().prompt("The invoice total ignores the VAT exemption")
    earlier.read(f"{SHOP}/billing/rates.py").edit(f"{SHOP}/billing/sums.py")
    earlier.prompt("Make the login button blue").edit(f"{SHOP}/web/auth.css")
    earlier.prompt("commit and push").edit(f"{SHOP}/CHANGELOG.md").save()
    sync()
    answer = ask("VAT exemption is wrong on the invoice again", session_id="a")
    assert "billing/sums.py, billing/rates.py [" in answer
    for prompt in ("commit and push", "Who invented the invoice?", "What is the capital of Peru?"):
        assert ask(prompt, session_id="b") == ""


def test_a_milestone_is_in_its_sessions_summary_and_the_newest_in_the_briefing():
    for number in (1, 2):
        Transcript(f"s{number}", day=number).run(f"gh release create v1.{number}.0").save()
    assert [status for _, status in learned("milestone")] == ["active", "superseded"]
    assert show("s1")["milestones"] == ["Released v1.1.0"]
    assert "Released v1.2.0" in hook("SessionStart")


def test_the_git_log_shows_whether_a_fix_was_kept(home):
    shop = repository(home / "shop")
    session = Transcript(cwd=shop)
    session.time = datetime.now(UTC) - timedelta(hours=1)
    session.run("make", "error: the linker cannot find libvips", exit=2)
    session.edit(f"{shop}/build.conf").run("make").save()

    def signals():
        sync()
        return [each["signal"] for each in show(instincts("error_fix")[0]["id"])["evidence"]]

    assert signals() == ["build_ok"]
    unproven = instincts("error_fix")[0]["confidence"]
    for name, expected in (("other.txt", "build_ok"), ("build.conf", "user_commit")):
        (shop / name).write_text("a = 2")
        git(shop, "add", ".")
        git(shop, "commit", "-m", f"Change {name}")
        assert signals() == [expected]
    assert instincts("error_fix")[0]["confidence"] > unproven
    git(shop, "revert", "--no-edit", "HEAD")
    assert signals() == ["reverted"]
    assert instincts("error_fix")[0]["status"] == "stale"


ACTS = [
    lambda s: s.run("pytest tests/test_a.py", "3 passed in 1s"),
    lambda s: s.run("pytest", "3 passed in 1s"),
    lambda s: s.run("pytest", "OSError: Connection refused", exit=1),
    lambda s: s.run("uv run pytest", "3 passed in 1s"),
    lambda s: s.run("make db"),
    lambda s: s.run("ruff check .", RUFF, exit=1),
    lambda s: s.run("git commit -m Save"),
    lambda s: s.edit(f"{s.fields['cwd']}/shop/cart.py"),
    lambda s: s.prompt("Always use tabs for indentation"),
    lambda s: s.prompt("Never use tabs for indentation"),
    lambda s: s.prompt("The invoice total is wrong"),
    lambda s: s.reply(CAUSE),
]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(ACTS), st.booleans()), min_size=12))
def test_mining_in_steps_gives_what_mining_at_once_gives(script):
    for folder in (paths.data_folder(), paths.transcripts()):
        shutil.rmtree(folder, ignore_errors=True)
    histories = [Transcript(f"s{n}", SHOP if n else "/srv/blog", day=-n) for n in range(4)]
    for number, act, syncs in script:
        act(histories[number]).save()
        if syncs:
            sync()
    sync()
    in_steps = contents()
    assert journal.read("errors", 0, 2) == []
    sync(force=True)
    assert contents() == in_steps
    os.remove(paths.database())
    sync()
    assert contents() == in_steps


def test_groups_of_files_that_overlap_are_told_apart():
    for number, session in enumerate(sessions(4)):
        for name in ("api", "cart", "models")[: 3 if number else 2]:
            session.edit(f"{SHOP}/{name}.py")
    assert len(learned("place")) == 2


def test_a_miners_fault_is_logged_and_stops_nothing_else(monkeypatch):
    monkeypatch.setattr(places, "_most", None)
    proven("pytest")
    Transcript().prompt("mend the cart total").edit(f"{SHOP}/cart.py").save()
    sync()
    assert [each["kind"] for each in instincts()] == ["recipe"]
    assert [source for _, source, _ in journal.read("errors", 0, 2)] == ["mining places"]


def test_many_recipes_do_not_crowd_out_the_users_rules():
    for session in sessions(3):
        for number in range(90):
            session.run(f"make test-part{number}")
    for session in sessions():
        session.prompt("never push to main")
    sync()
    assert "never push to main" in hook("SessionStart")


def test_a_word_that_keeps_leading_to_one_file_is_a_place():
    for prompt, session in zip(["wrong", "missing", "late"], sessions(3), strict=True):
        session.prompt(f"The invoice is {prompt}").edit(f"{SHOP}/billing/sums.py")
    assert learned("place") == [
        ('Requests about "invoice" lead to changes in billing/sums.py', "active")
    ]
