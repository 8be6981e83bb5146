"""Search, preview, copy, print and the command line, by Textual's pilot."""

import sqlite3
import threading
from contextlib import closing

import pytest
from textual import events

from cms import paths
from cms.service import searching
from cms.service.memory.browsing import memories
from cms.service.memory.remembering import remember
from cms.service.syncing import sync
from cms.store import database
from tests.support import SHOP, Transcript, cms, proven
from tests.tui.driving import play

MARKUP = "[bold red]x[/] [@click=app.quit]y[/] [/nothing]"


@pytest.fixture
def history():
    proven("uv run pytest -q", "Run the tests", output="12 passed")
    Transcript("a").prompt("Why is the deploy slow?").run("make deploy", "took 90 s").save()
    Transcript("b", "/srv/[b]log").run("hugo deploy", "no bucket", exit=1).save()
    sync()


def stated():
    return {(each["kind"], each["text"]) for each in memories(everywhere=True)}


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_search_filter_preview_copy_and_print(history, size):
    async def story(person):
        await person.sees("Latest commands", "uv run pytest -q")
        await person.presses(*"depl")
        await person.sees("3 found", without=["pytest"])
        await person.presses("ctrl+t", "down", "enter")
        await person.sees("Commands", "2 found", "make deploy", "hugo deploy")
        first = person.app.search.hits.chosen["text"]
        await person.presses("down", "ctrl+y")
        await person.sees("Some terminals ignore that")
        assert {first, person.app.clipboard} == {"make deploy", "hugo deploy"}
        person.app.clear_notifications()
        await person.presses("ctrl+p", *"[b", "enter")
        await person.sees("[b]log", "1 found", "no bucket", without=["make deploy"])
        await person.presses("enter")
        await person.waits_until(lambda: person.app.return_value)

    assert play(story, size=size).return_value == ("hugo deploy", "")


@pytest.mark.parametrize("typed", [[], [*"deplx", "backspace", *"oy"]])
def test_keys_that_arrive_together_act_in_their_order(history, typed):
    async def story(person):
        await person.presses("ctrl+t", "down", "enter")
        await person.sees("Commands", "Latest commands")
        await person.lets_it_finish()
        person.sends_together(*typed, "ctrl+y", "down", "enter")
        await person.waits_until(lambda: person.app.return_value)

    app = play(story)
    first, second, *_ = (row["text"] for row in app.search.hits.rows)
    assert (app.clipboard, app.return_value.text) == (first, second)
    assert app.search.prompt.value == "deploy" * bool(typed)


def test_a_slow_answer_is_dropped_and_enter_waits_for_the_right_one(history, monkeypatch):
    asked, go_on, search = [], threading.Event(), searching.search

    def held(query, **options):
        asked.append(query)
        go_on.wait(60)
        return search(query, **options)

    monkeypatch.setattr(searching, "search", held)

    async def story(person):
        await person.waits_until(lambda: asked)
        await person.presses("ctrl+u", *"hugo", "enter")
        assert asked == ["make"]  # one call at a time, while the keys still work
        go_on.set()
        await person.waits_until(lambda: person.app.return_value)

    assert play(story, "make").return_value.text == "hugo deploy"
    assert asked == ["make", "hugo"]


def test_stored_text_is_neither_markup_nor_an_escape():
    Transcript(cwd="/srv/sh\x1b[2Jop").run(f"echo zebra '{MARKUP}' ESCAPE\ndate", MARKUP).save()
    sync()
    with closing(sqlite3.connect(paths.database())) as db, db:  # a sync would have removed it
        db.execute("UPDATE commands SET text = replace(text, 'ESCAPE', ?)", ("\x1b[201~\u202e",))
    clean = f"echo zebra '{MARKUP}' \ufffd[201~\ufffd\ndate"

    async def story(person):
        await person.sees(f"$ echo zebra '{MARKUP}'", "Preview", "/srv/sh")
        await person.lets_it_finish()
        await person.presses("ctrl+y", "ctrl+p")
        await person.sees("control characters", "[2Jop", without=["\x1b", "\u202e"])
        assert person.app.clipboard == clean
        await person.presses("escape")
        await person.waits_until(lambda: person.app.search.prompt.has_focus)
        await person.presses("enter")
        await person.waits_until(lambda: person.app.return_value)

    assert play(story, "zebra").return_value.text == clean


def test_every_backslash_command(history):
    known = remember(f"Prices are cents {MARKUP}", project=SHOP)

    async def story(person):
        await person.presses("\\", "h", "enter")
        await person.sees(r"\remember KIND | TEXT", r"\mode memory")
        await person.enters(r"\remember decision | Pipe a | b")
        await person.sees("Remembered", "decision: Pipe a | b")
        await person.enters(r"\remember [/wish] | for more")
        await person.sees("Nothing was stored: '[/wish]' is no kind")
        await person.presses("up")
        assert person.app.search.prompt.value == r"\remember [/wish] | for more"
        await person.presses("down")
        await person.enters(r"\recall prices")
        await person.sees(MARKUP, "active note")
        await person.enters(r"\context run the tests")
        await person.sees("uv run pytest -q")
        await person.enters(r"\contextualize 5")
        await person.sees("Job ")
        await person.enters(rf"\inspect {known['id'][:6]}")
        await person.lets_it_finish()
        shown = str(person.app.search.answers.children[-1].content).partition("\n")[2]
        assert shown.split() == cms("show", known["id"]).stdout.split()
        await person.enters(r"\mode memory")
        await person.sees("memory>")
        person.app.post_message(events.Paste("Staging is slow\r\non Mondays"))
        await person.sees("memory> Staging is slow on Mondays")
        await person.presses("enter", "escape")
        await person.enters("mondays")  # not a command, so Enter opens it
        await person.sees("note, revision 1")
        await person.presses("ctrl+u")
        await person.enters(r"\q")
        await person.waits_until(lambda: person.app.return_code == 0)

    assert play(story, "", SHOP).return_value is None
    assert stated() == {
        ("note", known["text"]),
        ("decision", "Pipe a | b"),
        ("note", "Staging is slow on Mondays"),
    }
    assert {each["project"] for each in memories(everywhere=True)} == {SHOP}


def test_leaving_does_not_hide_a_line_that_a_locked_store_refused(monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    go_on = threading.Event()

    async def story(person):
        await person.sees("`cms sync` reads")
        await person.lets_it_finish()
        with database.opened() as other:
            other.execute("BEGIN IMMEDIATE")
            person.app.run_worker(person.app.calls.result(lambda: go_on.wait(60)))
            await person.enters(r"\remember Keep this")
            await person.enters(r"\q")
            await person.presses("ctrl+q")
            await person.sees("Something is unfinished")
            go_on.set()
            await person.sees("Nothing was stored. Another program keeps")
            await person.lets_it_finish()
        await person.presses("up", "up", "enter")
        await person.sees("Remembered")

    play(story)
    assert stated() == {("note", "Keep this")}


def test_the_theme_follows_the_terminal_and_a_key(monkeypatch):
    monkeypatch.setenv("COLORFGBG", "0;15")

    async def story(person):
        assert not person.app.current_theme.dark
        await person.presses("ctrl+l")
        assert person.app.current_theme.dark

    play(story)
