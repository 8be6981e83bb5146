"""The Code view, in a browser."""

import os
import re

from playwright.sync_api import expect

from tests.support import SHOP, Transcript, cms, cms_json, commit, repository, write

MARKUP = "<img src=x onerror=alert(1)>"
CART = f'''"""{MARKUP}"""

from core.money import to_cents


def total(lines):
    return to_cents(sum(lines))
'''


def shop_in(tmp_path):
    files = {
        "checkout/cart.py": CART,
        "checkout/paypal.py": "FEE = 3\n",
        "core/money.py": "from web.routes import locale\n\n\ndef to_cents(amount): ...\n",
        "web/routes.py": "from checkout.cart import total\nfrom web.forms import read\n",
        "web/forms.py": "def read(): ...\n",
        "docs/tax.md": "# VAT\n\nFrance has 20 %.\n",
    }
    return commit(repository(tmp_path / "shop"), "Add the shop", files)


def line(page, number):
    return page.get_by_role("button", name=re.compile(rf"^Line {number}(,|$)"))


def row(page, name):
    return page.get_by_role("treeitem", name=name)


def add(page, way, label, text):
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("radio", name=way).check()
    dialog.get_by_label(label).fill(text)
    dialog.get_by_role("button", name="Add").click()


def test_a_line_is_annotated_in_four_ways(serve, page, tmp_path):
    shop = shop_in(tmp_path)
    serve(shop).open(page, "code", project=shop)
    dialog, inspector = page.get_by_role("dialog"), page.get_by_label("Inspector", exact=True)

    # By keyboard: through the tree to the file, and through its lines to the dialog.
    row(page, "checkout").press("ArrowRight")
    expect(row(page, "cart.py")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".line").first).to_have_text(f'"""{MARKUP}"""')
    expect(page.locator(".number[tabindex='0'], .tree [tabindex='0']")).to_have_count(2)
    line(page, 1).press("End")
    page.keyboard.press("Enter")
    expect(dialog.get_by_label("worth knowing")).to_be_focused()
    page.keyboard.type(f"Rounded last {MARKUP}")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".line:has([data-line='7']) + .line-notes")).to_contain_text(MARKUP)
    expect(line(page, 7)).to_be_focused()

    line(page, 6).click()
    add(page, "Guidance", "agent do", "Keep this function pure")
    line(page, 3).click()
    add(page, "Attachment", "A URL", "docs/absent.md")
    expect(dialog.get_by_role("alert")).to_contain_text("no such file")
    add(page, "Attachment", "A URL", "docs/tax.md")
    expect(page.locator(".line-notes")).to_have_count(3)
    line(page, 7).click()
    add(page, "Protection", "Why?", "The auditors signed it.")
    expect(row(page, "cart.py").get_by_label("Protected")).to_be_visible()
    expect(inspector.get_by_label("Rules")).to_contain_text("as a whole")

    found = cms_json("file", "checkout/cart.py", cwd=shop)
    assert {(each["kind"], each["line"], each["text"]) for each in found["notes"]} == {
        ("note", 7, f"Rounded last {MARKUP}"),
        ("guidance", 6, "Keep this function pure"),
    }
    assert [(each["attached"], each["line"]) for each in found["attachments"]] == [
        ("docs/tax.md", 3)
    ]
    assert [(each["kind"], each["reason"]) for each in found["rules"]] == [
        ("protect", "The auditors signed it.")
    ]

    # The notes follow their lines, also into a file that is saved another way.
    moved = f"# one\n# two\n{CART}".replace("\n", "\r\n").encode("utf-16")
    write(shop, {"checkout/cart.py": moved})
    page.reload()
    expect(page.locator(".line:has([data-line='9']) + .line-notes")).to_contain_text("Rounded last")

    inspector.get_by_role("button", name="Remove the rule").click()
    dialog.get_by_role("button", name="Remove").click()
    expect(inspector.get_by_label("Rules")).to_have_count(0)
    assert cms_json("guard", "list", cwd=shop) == []

    page.get_by_label("Path").get_by_role("link", name="checkout").click()
    expect(inspector).to_contain_text("2 files")
    inspector.get_by_role("button", name="Add").click()
    add(page, "Note", "worth knowing", "Prices here are in cents")
    expect(inspector.get_by_label("Notes")).to_contain_text("Prices here are in cents")
    assert cms_json("memories", cwd=shop)[0]["path"] == "checkout"
    expect(page.locator("#view img")).to_have_count(0)


def test_leases_are_decided_and_the_feed_tells_of_changes(serve, page, tmp_path):
    shop = shop_in(tmp_path)
    name = "a&amp;b `#1`.txt" if os.name == "nt" else f"{MARKUP}.txt"
    long = "".join(f"row {number}\n" for number in range(1, 20_001))
    commit(shop, f"Drop PayPal {MARKUP}", {"checkout/paypal.py": None, name: long})
    asked = "Round the totals only once, please"
    Transcript("here", shop).prompt(asked).edit(f"{shop}/checkout/cart.py").save()
    Transcript("away", SHOP).prompt("Fix the old till, please").edit(f"{SHOP}/src/till.py").save()
    cms("sync")
    cms("guard", "protect", "core", "web", "-r", "Frozen for the audit.", cwd=shop)
    cms("change", "edit", "core/money.py", "-r", f"Round half up {MARKUP}", cwd=shop)
    server = serve(shop)
    server.open(page, "code", project=shop)
    feed, inspector = page.get_by_label("Activity"), page.get_by_label("Inspector", exact=True)

    expect(feed.locator("article").filter(has_text="Drop PayPal")).to_contain_text("Deleted")
    waiting = page.get_by_label("Waiting to edit core/money.py")
    expect(waiting).to_contain_text(MARKUP)
    waiting.get_by_role("button", name="Approve").click()
    page.get_by_text("1 announced change under way").click()
    assert [each["status"] for each in cms_json("change", "list", cwd=shop)] == ["approved"]
    expect(feed.locator("article").first).to_contain_text(re.compile("A person's approval.*money"))

    cms("change", "delete", "web/forms.py", "-r", "No one reads forms", cwd=shop)
    expect(feed).to_contain_text("No one reads forms")
    page.get_by_role("button", name="Decline").click()
    page.get_by_label("Why").fill("The routes do")
    page.get_by_role("dialog").get_by_role("button", name="Decline").click()
    expect(feed).to_contain_text("declined by the user: The routes do")
    expect(page.get_by_label("Announced changes").get_by_text("approved")).to_be_visible()

    page.get_by_label("Filter files").fill("money")
    row(page, "money.py").click()
    expect(inspector.get_by_label("History").locator("li").first).to_contain_text("Approved")

    page.get_by_label("Filter files").fill("payp")
    row(page, "paypal.py").get_by_label("Deleted").click()
    expect(page.get_by_text("This file was deleted")).to_be_visible()
    expect(inspector.get_by_label("History")).to_contain_text(f"Drop PayPal {MARKUP}")
    page.get_by_role("link", name="Activity").click()
    edits = feed.locator("article").filter(has_text=asked)
    expect(edits.get_by_role("link").first).to_have_attribute("href", re.compile("id=here&at=."))
    edits.get_by_role("link", name="cart.py").click()
    expect(inspector.get_by_label("Sessions")).to_contain_text(asked)
    expect(inspector.get_by_label("Dependents")).to_contain_text("web/routes.py")

    # A long file is drawn only where it is looked at, and a change elsewhere leaves it in place.
    server.open(page, "code", project=shop, path=name, line=15_000)
    expect(inspector.get_by_role("heading", level=2)).to_have_text(name)
    expect(page.locator(".line.chosen")).to_have_text("row 15000")
    expect(line(page, 15_000)).to_be_in_viewport()
    server.post("/memory/remember", content="A row of note", on=f"{name}:15001", project=shop)
    expect(page.locator(".line-notes")).to_be_in_viewport()
    assert page.locator(".line").count() < 1000
    expect(page.locator("#view img")).to_have_count(0)

    server.open(page, "code", project=SHOP)
    expect(feed).to_contain_text("Fix the old till")
    row(page, "src").click()
    row(page, "till.py").click()
    expect(page.get_by_text("The source is not on this machine")).to_be_visible()
    expect(inspector.get_by_label("Sessions")).to_contain_text("Fix the old till")


def test_dependencies_are_drawn_and_listed(serve, page, tmp_path):
    shop = shop_in(tmp_path)
    serve(shop).open(page, "code", project=shop)
    page.get_by_role("link", name="Dependencies").click()
    listed, drawing = page.get_by_label("Dependencies as a list"), page.locator(".diagram > svg")

    expect(listed.get_by_role("link", name="in a cycle")).to_have_count(3)
    expect(drawing.locator(".arrow.bad text")).to_have_text(["1"] * 3)
    expect(drawing.locator(".arrow.back")).to_have_count(1)
    drawing.locator(".arrow", has_text="checkout/ imports core/").locator("text").click()
    behind = listed.get_by_label("The files behind the arrow").get_by_role("link")
    expect(behind).to_have_text(["checkout/cart.py", "core/money.py"])

    drawing.locator(".part", has_text="web/").click()
    expect(drawing.locator(".part text")).to_have_text(["routes.py", "forms.py"])
    expect(page.get_by_text("1 import leads out of this folder.")).to_be_visible()
    listed.get_by_role("link", name="routes.py imports forms.py 1 time").press("Enter")
    behind.last.click()
    expect(page.locator(".line")).to_have_text(["def read(): ..."])
    expect(row(page, "forms.py")).to_have_attribute("aria-selected", "true")


def test_the_heaviest_arrows_are_drawn_and_all_fits(serve, page, tmp_path):
    # Each layer imports the next two, and the first also leans heavily on the last.
    files = {f"layer{n}/a.py": f"import layer{n + 1}.a, layer{n + 2}.a\n" for n in range(10)}
    files |= {f"layer0/b{n}.py": "import layer9.a\n" for n in range(20)}
    files |= {f"a_long_helper_{n}/a.py": "import layer9.a\n" for n in range(4)}
    shop = commit(repository(tmp_path / "shop"), files=files)
    serve(shop).open(page, "code", project=shop, tab="dependencies")
    arrows = page.locator(".diagram .arrow")
    expect(arrows.filter(has_text="layer0/ imports layer9/ 20 times")).to_have_count(1)
    expect(arrows.filter(has_text="layer0/ imports layer2/")).to_have_count(0)
    for width in (1360, 900, 390):
        page.set_viewport_size({"width": width, "height": 850})
        page.wait_for_function(
            """() => [document.querySelector(".code-view .canvas")].every((pane) =>
                pane.scrollWidth <= pane.clientWidth && pane.scrollHeight <= pane.clientHeight)"""
        )
        expect(page.locator(".diagram .part")).to_have_count(14)


def test_the_help_lists_the_keys_of_the_code_and_of_the_graph(serve, page, tmp_path):
    shop = shop_in(tmp_path)
    serve(shop).open(page, "code", project=shop)
    row(page, "checkout").press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Close or open a folder of the tree")
    page.keyboard.press("Escape")
    page.get_by_label("Views").get_by_role("link", name="Graph").click()
    page.get_by_role("group", name="What to show").get_by_role("button").first.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Centre on the first match")
