"""The search and session views, in a browser."""

import re

from playwright.sync_api import expect

from cms.service.searching import search
from cms.service.syncing import sync
from tests.support import SHOP, Transcript, failure, sessions

MARKUP = '<img src=x onerror="document.title=1">'
MIGRATE, START = "uv run alembic upgrade head", "docker compose up -d db"
REFUSED = "OperationalError: connection to server failed: Connection refused"
REPLY = f"""## Fixed

It was **the database**, see [the log](https://example.com/log) and ![a chart](/static/logo.svg).

1. Start `db`
   - then wait
2. Migrate {MARKUP}

| Step | Result |
|---|---|
| migrate | ok |

```sh
echo **kept**
```"""


def a_session_that_was_helped():
    for earlier in sessions(3):
        earlier.run(MIGRATE, REFUSED, 1).run(START).run(MIGRATE, "Running upgrade")
    Transcript("blog", "/srv/blog").run("hugo server").save()
    sync()
    session = Transcript("now").live().prompt(f"Migrate the warehouse tables {MARKUP}")
    session.read(f"{SHOP}/env.py").read(f"{SHOP}/alembic.ini")
    session.run(MIGRATE, f"{REFUSED}\n{MARKUP}", 1, "Migrate the parseWarehouse schema")
    advice = {"type": "hook_additional_context", "content": [failure(MIGRATE, REFUSED)]}
    session.record("attachment", attachment=advice).run(START, "Container started")
    session.edit(f"{SHOP}/env.py", "port = 1", f"port = {MARKUP}").deny("rm -rf db", "Keep it")
    session.message("user", "Summary", isCompactSummary=True).reply(REPLY).save()
    sync()


def test_from_typing_to_a_hit_in_its_timeline_and_back(serve, page):
    a_session_that_was_helped()
    serve().open(page, "search", project=SHOP)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    box, hits = page.get_by_role("searchbox"), page.locator("a.entry")
    expect(hits).to_have_count(4)
    expect(hits.first).to_contain_text(f"Migrate the warehouse tables {MARKUP}")
    expect(box).to_be_focused()

    visits = page.evaluate("history.length")
    for letter, typed in zip("wareh", ("w", "wa", "war", "ware", "wareh"), strict=True):
        page.keyboard.type(letter)
        expect(page).to_have_url(re.compile(f"q={typed}$"))
    expect(hits.locator("mark")).to_have_text([re.compile("[Ww]arehouse")] * 2)
    assert page.evaluate("history.length") == visits

    page.get_by_label("Failed only").check()
    expect(hits).to_have_count(1)
    page.get_by_role("button", name="Copy the command").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == MIGRATE

    box.press("ArrowDown")
    page.keyboard.press("Enter")
    entries, hit = page.locator(".session-timeline > li"), page.locator("li[aria-current]")
    expect(hit).to_be_focused()
    expect(hit.locator("mark")).to_have_text("Warehouse")
    told = [MARKUP, "2 reads", MARKUP, "after the failure", START, f"+ port = {MARKUP}", "refused"]
    expect(entries.filter(has_not_text=re.compile(r"^\w+day, "))).to_contain_text(
        [*told, "Keep it", "compacted", "Fixed"]
    )
    advice, reply = page.locator(".injected"), page.locator(".markdown")
    expect(advice).to_contain_text("used, and it passed")
    expect(reply.locator("strong, ol ul li, td, pre")).to_have_text(
        ["the database", "then wait", "migrate", "ok", "echo **kept**"]
    )
    expect(reply).to_contain_text("the log (https://example.com/log)")
    assert page.locator("#view img, .markdown a").count() == 0
    expect(page.locator("aside .files a")).to_have_attribute("href", re.compile("code.*env.py"))
    instinct = search("alembic", type="instinct").hits
    assert advice.locator(".body a").get_attribute("href")[-14:] in [one["id"] for one in instinct]

    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Container started")).to_be_visible()
    page.get_by_role("link", name="Failures").click()
    expect(entries).to_have_count(1)
    page.go_back()
    expect(advice).to_be_visible()
    page.go_back()
    expect(box).to_have_value("wareh")
    expect(page.get_by_label("Failed only")).to_be_checked()
    expect(hits).to_be_focused()

    page.go_back()
    expect(hits).to_have_count(2)
    box.fill("alembci")
    expect(page.get_by_text("Read “alembci” as alembic.")).to_be_visible()
    box.fill("hugo")
    page.get_by_role("link", name="Search all projects").click()
    expect(hits).to_contain_text(["hugo server"])
    box.fill("tables")
    box.press("Enter")  # before the list is that of the new query
    expect(hit).to_contain_text("Migrate the warehouse tables")


def test_a_late_answer_never_replaces_a_newer_one(serve, page):
    session = Transcript().run("hugo server")
    for number in range(30):
        session.run(f"make target{number}")
    session.save()
    sync()
    serve().open(page, "search")
    box, hits, held = page.get_by_role("searchbox"), page.locator("a.entry"), []
    page.route("**/v1/search?q=hugo*", lambda route: held.append(route))
    with page.expect_request("**/v1/search?q=hugo*"):
        box.fill("hugo")
    with page.expect_event("requestfailed", lambda request: "q=hugo" in request.url):
        box.fill("make")
    expect(hits).to_have_count(25)
    held[0].continue_()
    page.get_by_role("button", name="Show more").click()
    expect(hits).to_have_count(30)
    hits.last.click()
    page.get_by_role("link", name="Back").click()
    expect(hits.nth(29)).to_be_in_viewport()


def test_a_long_session_pages_both_ways_and_goes_on_live(serve, page):
    session = Transcript().reply("Begin. " + "word " * 400 + "The very end.")
    for number in range(700):
        session.run(f"make step{number}x", "line\n" * 10 + "wide " * 90 + f"last{number}")
    session.save()
    sync()
    serve().open(page, "session", at=search("step350x").hits[0]["id"])
    entries = page.locator(".session-timeline > .entry")

    def step(number):
        return entries.filter(has_text=f"make step{number}x")

    expect(step(350)).to_be_in_viewport()
    expect(entries).to_have_count(120)
    step(351).locator("summary").click()
    expect(step(351)).to_contain_text("last351")

    step(290).evaluate("entry => entry.scrollIntoView({ block: 'center' })")
    expect(entries).to_have_count(240)
    expect(step(290)).to_be_in_viewport()
    for last in (409, 529, 649):
        step(last).evaluate("entry => entry.scrollIntoView({ block: 'center' })")
        expect(step(last + 1)).to_be_attached()
        expect(step(last)).to_be_in_viewport()
    assert entries.count() <= 480
    expect(step(351)).to_contain_text("last351")

    page.get_by_role("button", name="Go to the start").click()
    page.get_by_role("button", name="Show all").click()
    expect(entries.first).to_contain_text("The very end.")
    page.get_by_role("button", name="Go to the end").click()
    expect(step(699)).to_be_in_viewport()
    for number in range(700, 720):
        session.run(f"make step{number}x")
    session.save()
    sync()
    expect(step(719)).to_be_in_viewport()

    page.goto(page.url.partition("#")[0] + "#/session?id=nothing")
    expect(page.get_by_text("There is no such session")).to_be_visible()
    expect(entries).to_have_count(0)
