"""What is said when, what is held back, and what comes of it."""

import pytest

from cms.service.listing import instincts
from cms.service.overview import telemetry
from cms.service.previewing import context
from cms.service.syncing import sync
from tests.support import (
    SHOP,
    Transcript,
    ask,
    cms,
    configure,
    hook,
    proven,
    repository,
    sessions,
    stored_bytes,
)


@pytest.fixture
def shop(home):
    folder = repository(home / "shop")
    proven("make test", cwd=folder)
    for session in sessions(cwd=folder):
        session.prompt("never push to main")
    sync()
    return folder


def test_a_subagent_gets_the_short_form_whatever_its_parent_was_told(shop):
    Transcript("work", shop, day=5).prompt("Rename the cart model").edit(f"{shop}/cart.py").save()
    sync()
    assert "Last work" in hook("SessionStart", cwd=shop)
    for agent in ("one", "two"):
        short = hook("SubagentStart", cwd=shop, agent_id=agent)
        assert "make test" in short and "never push" in short and "Last work" not in short


def test_after_a_compaction_the_session_hears_what_it_did_and_was_told():
    proven("./tools/rekey", "Rotate the signing key", sessions=1)
    now = Transcript("now", day=5).prompt("Move the coupons into their own service")
    now.edit(f"{SHOP}/coupons.py").prompt("Never log card numbers")
    now.prompt("Now split the voucher table").save()
    sync()
    assert "rekey" in ask("rotate the signing key")
    recap = hook("SessionStart", source="compact")
    for part in ("Move the coupons", "voucher table", "coupons.py", "card numbers", "rekey"):
        assert part in recap
    assert "coupons into" not in hook("SessionStart", source="clear")


def test_a_short_prompt_borrows_its_subject():
    proven("./deploy.sh --env staging", "Deploy to staging")
    sync()
    assert ask("yes, do that", session_id="first") == ""
    assert ask("is the staging deploy safe?") == ""
    assert ask("thanks") == ask("no, don't") == ""
    assert "deploy.sh" in ask("yes, do that")


@pytest.mark.parametrize(
    "reply",
    [
        "The typo is fixed. Shall I deploy it to staging?",
        "Next step: deploy to staging. Want me to go ahead?",
        "Should I deploy to staging? Let me know.",
    ],
)
def test_assent_answers_the_question_that_the_agent_asked(reply):
    proven("./deploy.sh --env staging", "Deploy to staging")
    now = Transcript("now", day=5).prompt("fix the typo")
    now.reply(reply).save()
    sync()
    assert "deploy.sh" in ask("yes please")


def test_a_rule_comes_with_a_request_to_do_what_it_is_about():
    Transcript().prompt("never push to main").save()
    sync()
    assert ask("explain the main function") == ask("what is the main idea?") == ""
    assert "never push" in ask("commit and push")


def test_nothing_of_a_prompt_is_kept_that_the_store_does_not_know():
    proven("./deploy.sh", "Deploy")
    sync()
    ask("deploy with the passphrase correcthorsebattery")
    assert b"correcthors" not in stored_bytes()


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("CLAUDE.md", "Run `make test`.\n- Do not push to main.", "utf-8"),
        ("CLAUDE.md", "make test\r\nNever push directly to `main`\r\n", "utf-8-sig"),
        (".claude/CLAUDE.md", "make test\nNEVER push to main", "utf-16"),
        ("AGENTS.md", "make test  # très bien\nDon't push to main", "cp1252"),
        ("../CLAUDE.md", "make test\nnever push to main", "utf-8"),
    ],
)
def test_nothing_is_said_that_claude_md_says(shop, name, text, encoding):
    assert len(context(project=str(shop))["items"]) == 2
    (shop / name).parent.mkdir(exist_ok=True)
    (shop / name).write_bytes(text.encode(encoding))
    assert hook("SessionStart", cwd=shop) == ""
    held = context(project=str(shop), explain=True)["held_back"]
    assert [each["why"] for each in held] == [f"{(shop / name).name} says so already"] * 2


def test_claude_md_silences_only_what_it_really_says(shop):
    (shop / "CLAUDE.md").write_text("Run make test-e2e. Always push to main. @CLAUDE.md @docs.md")
    (shop / "AGENTS.md").write_text("make test")  # the client does not read this one now
    assert len(context(project=str(shop))["items"]) == 2
    (shop / "docs.md").write_text("make test")
    assert len(context(project=str(shop))["items"]) == 1


def test_a_rule_about_linting_is_not_silenced_by_a_line_about_commits(shop):
    for session in sessions(cwd=shop):
        session.prompt("always lint before you commit")
    sync()
    (shop / "CLAUDE.md").write_text("Sign each commit.")
    assert "always lint" in context(project=str(shop))["text"]
    (shop / "CLAUDE.md").write_text("Lint before each commit.")
    assert "always lint" not in context(project=str(shop))["text"]


def test_explain_gives_a_reason_for_and_against():
    proven("./deploy.sh --env staging", "Deploy to staging")
    sync()
    chosen = cms("context", "-p", SHOP, "--explain", "deploy to staging").stdout
    assert "Chosen" in chosen and "it shares" in chosen
    held = cms("context", "-p", SHOP, "--explain", "deploy to production").stdout
    assert "Held back" in held and "about production" in held


def test_strictness_is_a_setting():
    proven("./tools/rekey", "Rotate the webhook signing key", sessions=1)
    sync()
    prompts = ["rotate the webhook signing key", "rotate the key for our payment webhook handler"]
    heard = {}
    for strictness in ("strict", "normal", "loose"):
        configure(f"[inject]\nstrictness = '{strictness}'")
        heard[strictness] = [bool(context(prompt, project=SHOP)["text"]) for prompt in prompts]
    assert heard["strict"] == [False, False] and heard["normal"][0] and all(heard["loose"])
    configure("[inject]\nstrictness = 'very'")
    assert "'loose', 'normal' or 'strict'" in cms("context", code=1).stderr


def test_the_next_sync_sees_what_was_applied_and_how_it_ended():
    for command in ("pytest", "ruff check .", "make"):
        proven(command)
    for session in sessions():
        session.prompt("never push to main")
    sync()
    briefing = hook("SessionStart")
    sync()
    assert (telemetry()["offered"], telemetry()["used"], telemetry()["ignored"]) == (4, 0, 0)
    live = Transcript("now").live().run("pytest -x tests/test_a.py | tail", "1 passed in 1s")
    live.run("ruff check .", "Found 1 error.", exit=1).save()
    sync()
    found = telemetry()
    assert [found[name] for name in ("used", "passed", "failed", "ignored")] == [2, 1, 1, 1]
    assert found["used_share"] == found["by_event"]["SessionStart"]["used_share"] == 0.667
    assert found["by_domain"]["testing"]["used_share"] == 1
    assert 0 < found["by_event"]["SessionStart"]["chars"] < found["chars"] == len(briefing)
    assert "2 of 3 (67%)" in cms("telemetry").stdout
    sync(force=True)
    assert telemetry()["by_domain"] == found["by_domain"]


def test_what_is_never_used_is_offered_less_and_keeps_its_confidence():
    proven("pytest")
    sync()
    before = instincts()
    heard = []
    for number in range(16):
        heard.append(bool(ask("run the tests", session_id=f"idle{number}")))
        Transcript(f"idle{number}").live().run("ls").save()
        sync()
    assert all(heard[:8]) and 0 < sum(heard[8:]) < 8
    assert instincts() == before
    user = next(f"user{n}" for n in range(9) if ask("run the tests", session_id=f"user{n}"))
    Transcript(user).live().run("pytest").save()
    sync()
    assert all(ask("run the tests", session_id=f"later{n}") for n in range(4))
