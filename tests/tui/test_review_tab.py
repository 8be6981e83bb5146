"""The review queue, by Textual's pilot."""

import pytest

from cms.service.listing import instincts
from cms.service.memory.browsing import edit, memories
from cms.service.memory.remembering import remember
from cms.service.scope import DECLARED_AGENT
from cms.service.syncing import sync
from tests.support import SHOP, proven, sessions, stored_bytes
from tests.tui.driving import play


@pytest.fixture(autouse=True)
def shop():
    proven("make test")
    sync()


def propose(*texts):
    return [remember(text, propose=True, project=SHOP)["id"] for text in texts]


def statuses():
    return {each["text"]: each["status"] for each in memories(project=SHOP, every_status=True)}


async def decides(person, *keys, outcome):
    await person.presses(*keys)
    await person.sees(outcome)
    await person.lets_it_finish()


def test_promote_reject_edit_supersede_and_forget():
    propose("Use [bold]cents[/x]", "Use floats", "Ship daily", "Ask Quillon first")

    async def story(person):
        await person.enters(r"\recall")
        await person.sees("Review 4")
        await decides(person, "ctrl+r", outcome="4 waiting")
        await decides(person, "p", outcome="Promoted")
        await person.sees("note: Use [bold]cents[/x]", "3 waiting")
        await decides(person, "r", outcome="Rejected")
        await person.presses("e")
        await person.sees("Edit memory")
        await decides(person, *"!", "ctrl+s", outcome="Saved")
        await person.presses("s")
        await person.sees("Supersede memory")
        await decides(person, "ctrl+u", *"Wait", "ctrl+s", outcome="Superseded by")
        await person.presses("f")
        await person.sees("Would forget 1 memory")
        await decides(person, "n", outcome="1 waiting")
        assert statuses()["Ask Quillon first"] == "candidate"
        await person.presses("f")
        await person.sees("Forget it for good?")
        await decides(person, "y", outcome="Nothing waits")
        await person.presses("p", "escape")
        await person.sees("search>", without=["Quillon", r"\recall"])

    play(story, size=(80, 24))
    assert statuses() == {
        "Use [bold]cents[/x]": "active",
        "Use floats": "retired",
        "Ship daily!": "superseded",
        "Wait": "active",
    }
    assert b"Quillon" not in stored_bytes()


def test_keys_that_arrive_together_decide_only_what_was_chosen():
    propose("First", "Second", "Third")

    async def story(person):
        await decides(person, "ctrl+r", outcome="3 waiting")
        person.sends_together("down", "r", "p", "up")
        await person.sees("2 waiting")
        await person.lets_it_finish()
        await person.presses("e")
        await person.sees("Edit memory")
        await person.presses("!", "escape")
        await person.sees("Press Esc again")
        await decides(person, "escape", outcome="2 waiting")
        person.sends_together("escape", "p")
        await person.sees("search>")
        await person.lets_it_finish()

    play(story)
    assert statuses() == {"First": "candidate", "Second": "retired", "Third": "candidate"}


def test_a_change_made_meanwhile_refuses_the_decision_and_keeps_what_was_typed():
    (id,) = propose("First wording")

    async def story(person):
        await decides(person, "ctrl+r", outcome="1 waiting")
        for key in "prf":
            edit(id, text=f"Changed before {key}")
            person.app.clear_notifications()
            await decides(person, key, outcome="has changed meanwhile")
            await person.sees(f"note: Changed before {key}")
        await person.presses("e")
        await person.sees("Edit memory")
        edit(id, text="Theirs")
        await person.presses("ctrl+u", *"Mine", "ctrl+s")
        await person.sees("It now reads: Theirs", "Mine")
        assert statuses() == {"Theirs": "candidate"}
        await decides(person, "ctrl+s", outcome="Saved")

    play(story)
    assert statuses() == {"Mine": "candidate"}


def test_an_instinct_is_superseded_but_not_edited():
    for session in sessions():
        session.run("git pull", "fatal: Unable to create index.lock: File exists", exit=128)
        session.run("rm -f .git/index.lock").run("git pull")
    sync()
    (mined,) = instincts(status="quarantined")

    async def story(person):
        await decides(person, "ctrl+r", outcome="1 waiting")
        await person.presses("e", "s")
        await person.sees("Supersede instinct")
        await decides(person, "ctrl+u", "ctrl+u", *"Retry", "ctrl+s", outcome="Nothing waits")

    play(story)
    assert [each["id"] for each in instincts(status="retired")] == [mined["id"]]
    assert [text.endswith("Retry") for text in statuses()] == [True]


@pytest.mark.parametrize("told_by", ["environment", "flag"])
def test_an_agent_cannot_promote(monkeypatch, told_by):
    propose("Trust me")
    if told_by == "environment":
        monkeypatch.setenv("CLAUDECODE", "1")
    token = DECLARED_AGENT.set("an agent" * (told_by == "flag"))

    async def story(person):
        await decides(person, "ctrl+r", outcome="1 waiting")
        await decides(person, "p", outcome="Only a person may promote")

    try:
        play(story)
    finally:
        DECLARED_AGENT.reset(token)
    assert statuses() == {"Trust me": "candidate"}
