"""The Memory view in Chromium. What it did is checked with the CLI."""

import pytest
from playwright.sync_api import expect

from cms.beliefs.lifecycle import DOMAINS
from cms.memory.records import KINDS
from cms.service.documents.requests import learn
from cms.service.listing import instincts
from cms.service.memory import anchoring, browsing, stacking
from cms.service.memory.remembering import remember
from cms.service.showing import show
from cms.service.syncing import sync
from tests.support import cms, cms_json, commit, repository, sessions, stored_bytes

MARKUP = '<img src=x onerror="throw 1"><b>bold</b>'


@pytest.fixture
def shop(home, monkeypatch):
    files = {"cart.py": "RATE = 2\n\ndef total():\n    return 1\n", "old.py": "def gone(): ...\n"}
    folder = commit(repository(home / "shop"), files=files)
    monkeypatch.chdir(folder)
    return folder


class View:
    def __init__(self, page):
        self.page = page
        self.entries = page.get_by_role("region", name="List").locator("a.entry")
        self.detail = page.get_by_role("article", name="Details")
        self.dialog = page.get_by_role("dialog")

    def shows(self, text):
        expect(self.detail.get_by_role("heading", level=2)).to_contain_text(text)

    def press(self, key, on):
        self.shows(on)
        self.page.keyboard.press(key)

    def send(self, **fields):
        for name, value in fields.items():
            self.dialog.locator(f"[name={name}]").fill(value)
        self.page.keyboard.press("Control+Enter")
        expect(self.dialog).to_be_hidden()

    def section(self, title):
        return self.detail.locator("section", has=self.page.get_by_role("heading", name=title))


def test_a_review_by_keyboard_uses_all_five_actions(shop, serve, page):
    for session in sessions(cwd=shop):
        session.run("git commit -m Save", "fatal: Unable to create 'index.lock': File exists.", 128)
        session.run("rm .git/index.lock && git commit -m Save")
    texts = [f"Labels may hold {MARKUP}", "Deploy on Fridays", "Staging needs teh VPN"]
    texts += ["Invoices go out weekly", "The wombat account is for demos"]
    kept, wrong, typo, dated, private = (remember(text, propose=True)["id"] for text in texts)
    refuted = remember("`gone` is defined in old.py")["id"]
    commit(shop, files={"old.py": None})
    sync()
    cms("snapshot")
    view = View(serve(shop).open(page, "memory", project=shop))
    expect(page.get_by_role("link", name="Review 7")).to_be_visible()
    expect(view.entries.first).to_contain_text("It was proposed.")
    expect(view.entries.first).to_contain_text(MARKUP)

    view.press("p", on=MARKUP)
    expect(view.entries.filter(has_text="Fridays")).to_be_focused()
    view.press("r", on="Fridays")
    expect(page.locator(".toast", has_text="Rejected")).to_contain_text("Deploy on Fridays")
    view.press("z", on="teh VPN")
    view.press("p", on="Fridays")
    expect(view.detail.locator("header .badge").first).to_have_text("active")
    page.keyboard.press("r")
    expect(view.detail.locator("header .badge")).to_have_text(["retired", "rejected"])

    view.entries.filter(has_text="teh VPN").click()
    view.press("e", on="teh VPN")
    draft = view.dialog.get_by_label("Text")
    expect(draft).to_be_focused()
    page.keyboard.type("!")
    page.keyboard.press("Escape")
    expect(view.dialog).to_contain_text("Press Esc again")
    expect(draft).to_have_value("Staging needs teh VPN!")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    view.press("e", on="teh VPN")
    view.send(text="Staging needs the VPN", tags="network")
    view.press("p", on="the VPN")  # an edit decides nothing
    view.press("s", on="weekly")
    expect(draft).to_be_focused()
    page.keyboard.type("Invoices go out monthly")  # over the old words
    view.send()

    view.press("f", on="wombat")
    expect(view.dialog).to_contain_text("This erases 1 memory")
    page.keyboard.press("Escape")
    expect(view.dialog).to_be_hidden()
    assert show(private)["status"] == "candidate"
    view.press("f", on="wombat")
    expect(view.dialog).to_contain_text(texts[4])
    held = []
    page.route("**/v1/forget", lambda route: held.append(route))
    view.dialog.get_by_role("button", name="Forget").click()
    for _ in range(3):
        page.keyboard.press("Escape")
    view.dialog.get_by_role("button", name="Cancel").click(force=True)
    expect(view.dialog).to_contain_text("Erasing it")
    held[0].continue_()
    expect(view.dialog).to_contain_text("It is still in 1 snapshot")
    assert b"wombat" in stored_bytes()
    view.dialog.get_by_role("button", name="Clear the snapshots").click()

    view.shows("gone")
    expect(view.detail).to_contain_text("The code contradicts it")
    expect(view.detail.locator("header .badge")).to_have_text(["stale", "refuted"])
    expect(view.section("Checked against the code")).to_contain_text("refuted")
    expect(view.detail.get_by_role("button", name="Promote")).to_have_count(0)
    view.press("j", on="gone")
    view.shows("rm .git/index.lock")
    expect(view.detail).to_contain_text("It destroys something")
    view.press("s", on="rm .git/index.lock")
    view.send(text="Wait for the editor to release git's lock")
    view.press("r", on="gone")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()

    assert cms_json("review") == []
    assert b"wombat" not in stored_bytes()
    left = {each["id"]: each for each in cms_json("memories", "--all")}
    statuses = [left[id]["status"] for id in (kept, wrong, typo, dated, refuted)]
    assert statuses == ["active", "retired", "active", "superseded", "retired"]
    assert (left[typo]["text"], left[typo]["tags"]) == ("Staging needs the VPN", ["network"])
    assert left[left[dated]["superseded_by"]]["text"] == "Invoices go out monthly"
    (fix,) = cms_json("instincts", "--status", "retired")
    assert [each["status"] for each in left.values() if fix["id"] in each["evidence"]] == ["active"]


def test_a_decision_on_an_outdated_text_is_refused_and_nothing_typed_is_lost(shop, serve, page):
    id = remember("Refunds take five days", propose=True)["id"]
    page.route("**/v1/events", lambda route: route.abort())  # so the page hears of no change
    view = View(serve(shop).open(page, "memory", project=shop))
    view.shows("five days")
    browsing.edit(id, text="Refunds take ten days")
    page.keyboard.press("p")
    expect(page.get_by_text("nothing was decided")).to_be_visible()
    assert show(id)["status"] == "candidate"

    view.press("e", on="ten days")
    view.dialog.get_by_label("Text").fill("Refunds take a week")
    cms("memories", "edit", id, f"Refunds take {MARKUP}", "--salience", 5)
    view.dialog.get_by_role("button", name="Save").click()
    expect(view.dialog.get_by_role("alert")).to_contain_text("changed meanwhile")
    expect(view.dialog).to_contain_text(f"Refunds take {MARKUP}")
    expect(view.dialog.get_by_label("Text")).to_have_value("Refunds take a week")
    assert show(id)["text"] == f"Refunds take {MARKUP}"

    view.dialog.get_by_role("button", name="Save").click()
    view.shows("a week")
    expect(view.section("4 revisions")).to_contain_text(f"It was: Refunds take {MARKUP}")
    saved = cms_json("show", id)
    assert (saved["text"], saved["salience"]) == ("Refunds take a week", 5)

    other = remember("Returns are free", propose=True)["id"]
    page.set_viewport_size({"width": 900, "height": 800})
    page.get_by_role("link", name="Review").click()
    page.reload()
    expect(view.entries.first).to_be_focused()
    page.keyboard.press("j")
    expect(page.locator(".detail h2")).to_have_text("Returns are free")  # though it is hidden
    page.keyboard.press("r")
    expect(view.entries).to_have_count(1)
    expect(view.entries).to_be_focused()
    assert [show(each)["status"] for each in (id, other)] == ["candidate", "retired"]


def test_a_detail_leads_to_its_evidence_its_code_and_its_documents(shop, serve, page):
    for session in sessions(cwd=shop):
        session.prompt(f"Mend the {MARKUP}").run("pytest -q", "3 passed in 0.1s")
    commit(shop, files={"tax.md": f"# Tax\n\nRates differ. {MARKUP}\n"})
    old = remember("Totals are rounded first", on="cart.py:3")["id"]
    text = "`total` is defined in cart.py, and rounds last"
    new = remember(text, replaces=old, evidence=["javascript:x"])["id"]
    anchoring.attach("https://example.com/rounding", new, title="The standard")
    document = learn([str(shop / "tax.md")])["documents"][0]["id"]
    sync()
    (recipe,) = instincts("testing")
    server = serve(shop)

    view = View(server.open(page, "memory", id=recipe["id"]))
    expect(page.get_by_role("link", name="Instincts")).to_have_attribute("aria-current", "page")
    vote = show(recipe["id"])["evidence"][0]
    place = f"#/session?id={vote['session']}&at={vote['run']}"
    expect(view.detail.get_by_role("link", name=MARKUP).first).to_have_attribute("href", place)
    assert _values(page.get_by_label("Domain")) == {"", *DOMAINS}

    page.get_by_role("link", name="Memories").click()
    expect(view.entries).to_have_count(2)
    assert _values(page.get_by_label("Kind")) == {"", *KINDS}
    page.get_by_label("Status").select_option("any")
    page.get_by_role("searchbox").fill("ROUNDED fir")
    expect(view.entries).to_have_count(1)
    expect(view.entries.locator("s")).to_have_text("Totals are rounded first")
    expect(view.section("Related")).to_contain_text("Replaced by")
    view.section("Related").get_by_role("link").click()
    view.shows("rounds last")
    expect(view.section("Checked against the code")).to_contain_text("verified")
    expect(view.section("Attachments")).to_contain_text("The standard")
    expect(view.section("Evidence").get_by_role("link")).to_have_count(0)
    commit(shop, files={"cart.py": "RATE = 2\n\n\n\n", "sums.py": "def total():\n    return 1\n"})
    page.reload()
    expect(view.section("Checked against the code")).to_contain_text("Found at sums.py:1")
    view.press("e", on="sums.py")  # what is shown tells of the move, and what is edited does not
    expect(view.dialog.get_by_label("Text")).to_have_value(text)
    page.keyboard.press("Escape")
    anchor = view.detail.locator("dl").get_by_role("link", name="cart.py:3")
    assert anchor.get_attribute("href").endswith("&path=cart.py&line=3")

    page.set_viewport_size({"width": 390, "height": 800})
    server.open(page, "memory", id=document)
    view.section("Contents").get_by_role("link").click()
    expect(view.detail.get_by_role("link", name="The whole document")).to_be_visible()
    expect(view.detail).to_contain_text(MARKUP)
    expect(view.entries.first).to_be_hidden()
    view.detail.get_by_role("link", name="Back to the list").click()
    expect(view.entries.first).to_be_visible()

    page.get_by_role("button", name="New memory").click()
    view.dialog.get_by_label("Text").fill("The rate is doubled")
    view.dialog.get_by_label("File or folder").fill("cart.py:99")
    view.dialog.get_by_role("button", name="Remember").click()
    expect(view.dialog.get_by_role("alert")).to_contain_text("cart.py ends at line 4")
    view.send(on="cart.py:1")
    view.shows("The rate is doubled")
    stated = cms_json("memories")[0]
    assert (stated["text"], stated["path"], stated["line"]) == ("The rate is doubled", "cart.py", 1)
    server.open(page, "memory", id="0123456789abcd")
    view.shows("This is not here")


def _values(select):
    return set(select.evaluate("select => [...select.options].map(option => option.value)"))


def test_the_stack_of_tasks(shop, home, serve, page):
    stacking.start("Tune the crawler", project=str(repository(home / "spider")))
    server = serve(shop)
    view = View(server.open(page, "memory", tab="tasks", project=shop))
    expect(page.get_by_text("No task is open")).to_be_visible()
    page.keyboard.press("n")
    view.send(title=f"Login {MARKUP}", phases="Design\nBuild", checks="A wrong one is refused")
    view.press("a", on=MARKUP)
    view.dialog.get_by_label("It completes the phase “Design”").check()
    view.send(text="Drew the form", next="Wire the API")
    expect(view.entries).to_contain_text("1 of 2")
    expect(view.section("Steps taken")).to_contain_text("Drew the form")
    expect(view.section("Done when")).to_contain_text("A wrong one is refused")

    page.keyboard.press("n")
    view.send(title="Look at the flaky job")
    expect(view.entries).to_contain_text(["current", "parked"])
    view.press("b", on="flaky")
    view.send(reason="CI is down")
    expect(view.detail).to_contain_text("Blocked: CI is down")
    view.press("u", on="flaky")
    expect(view.detail).not_to_contain_text("Blocked: CI is down")
    view.press("d", on="flaky")
    view.press("w", on="Login")  # finishing returns to what was interrupted
    expect(view.entries).to_contain_text(["parked"])

    login, flaky = cms_json("task", "list", "--all")
    assert (login["state"], flaky["state"]) == ("parked", "done")
    assert (login["steps"], login["next"]) == (["Drew the form"], ["Wire the API"])
    assert [phase["done"] for phase in login["phases"]] == [True, False]

    page.get_by_label("Project", exact=True).select_option("")
    expect(view.entries).to_contain_text(["shop", "spider"])
    view.entries.last.click()
    view.press("d", on="crawler")
    expect(view.entries).to_have_count(1)
    expect(view.detail).to_be_focused()
    page.keyboard.press("?")
    expect(view.dialog).to_contain_text("Add a step to a task")
    assert stacking.listed(project=str(home / "spider")) == []
