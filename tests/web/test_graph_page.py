"""The Graph view in a browser."""

import re
from itertools import combinations
from urllib.parse import parse_qsl

from playwright.sync_api import expect

from cms.service.memory.remembering import remember
from tests.knowledge.payments import CLIENT, decide, synced
from tests.knowledge.payments import pay as pay
from tests.support import SHOP, Transcript, commit, repository

MARKUP = "<img src=x onerror=alert(1)>"
CY = "document.querySelector('.graph .surface')?._cyreg?.cy"


def drawn(page, id):
    """Where each node is on the page, once this one is among them and all have come to rest."""
    is_there = f"(id) => {CY}?.getElementById(id).length && !{CY}.nodes(':animated').length"
    page.wait_for_function(is_there, arg=id)
    box = page.locator(".surface").bounding_box()
    places = page.evaluate(f"() => {CY}.nodes('.thing').map((n) => [n.id(), n.renderedPosition()])")
    return {id: (box["x"] + at["x"], box["y"] + at["y"]) for id, at in places}


def check_labels(page):
    """None is cut off, none covers another, and every edge can be drawn."""
    assert page.evaluate(f"() => {CY}.edges('.link').every((edge) => edge.midpoint().x < 1e6)")
    only = "{includeNodes: false, includeOverlays: false}"
    labelled = f"{CY}.nodes('[?label]')"
    boxes = page.evaluate(f"() => {labelled}.map((n) => n.renderedBoundingBox({only}))")
    room = page.locator(".surface").bounding_box()
    assert all(0 <= b["x1"] < b["x2"] <= room["width"] for b in boxes), boxes
    assert all(0 <= b["y1"] < b["y2"] <= room["height"] for b in boxes)
    for a, b in combinations(boxes, 2):
        assert any(min(a[f"{c}2"], b[f"{c}2"]) <= max(a[f"{c}1"], b[f"{c}1"]) for c in "xy")


def address(page):
    return dict(parse_qsl(page.url.partition("?")[2]))


def test_the_selection_goes_from_the_drawing_to_the_tree_and_back(pay, serve, page):
    Transcript("s1", pay).prompt(f"Round {MARKUP} " + "well " * 60).edit("pay/money.py").save()
    id = decide(f"The payment client retries {MARKUP}")
    serve(pay).open(page, "graph", project=pay)
    menu, panel = page.get_by_label("Views"), page.get_by_label("Relations")

    page.mouse.click(*drawn(page, "kind:memory/decision")["file:pay"])
    page.mouse.click(*drawn(page, "file:pay/money.py")["file:pay/money.py"])
    expect(panel.get_by_role("heading", name="money.py")).to_be_visible()
    expect(panel).to_contain_text(MARKUP)
    check_labels(page)
    menu.get_by_role("link", name="Code").click()
    expect(page.locator(".tree [aria-selected=true]")).to_contain_text("money.py")
    assert address(page)["path"] == "pay/money.py"
    page.locator(".tree").get_by_title("pay/client.py", exact=True).click()
    expect(menu.get_by_role("link", name="Graph")).to_have_attribute("href", re.compile("client"))
    menu.get_by_role("link", name="Graph").click()
    before = drawn(page, CLIENT)
    assert page.evaluate(f"() => {CY}.nodes('.middle').id()") == "file:pay/client.py"
    page.reload()
    assert drawn(page, CLIENT) == before

    # A live update adds a node, and leaves the centre and the keyboard where they were.
    panel.get_by_role("link", name="money.py").focus()
    note = remember("Charges are idempotent", on="pay/client.py")["id"]
    assert drawn(page, note)["file:pay/client.py"] == before["file:pay/client.py"]
    expect(panel.get_by_role("link", name="money.py")).to_be_focused()

    page.get_by_role("link", name="2 steps").click()
    drawn(page, "s1")
    page.get_by_role("button", name="Sessions").click()
    page.wait_for_function(f"() => !{CY}.getElementById('s1').length")
    assert (address(page)["depth"], address(page)["hide"]) == ("2", "session")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(f"() => {CY}.width() < 390")
    check_labels(page)

    page.get_by_label("Find in the graph").fill("retries")
    expect(panel.get_by_role("heading", name="Found")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    panel.get_by_role("link", name="Open the memory").click()
    assert ("#/memory?" in page.url, address(page)["id"]) == (True, id)


def test_code_alone_fills_both_wings_and_a_decision_is_named_by_its_answer(tmp_path, serve, page):
    files = {f"app{n}/main.py": f"import lib{n}.core\n" for n in range(3)}
    files |= {f"lib{n}/core.py": "" for n in range(3)}
    shop = commit(repository(tmp_path.resolve() / "shop"), files=files)
    server = serve(shop)
    server.open(page, "graph", project=shop)
    places = drawn(page, "file:lib0")
    assert all(places[f"file:app{n}"][0] + 200 < places[f"file:lib{n}"][0] for n in range(3))
    expect(page.get_by_text("So far this is the code alone")).to_be_visible()
    check_labels(page)

    answers = {"How should carts expire?": "After a week", "Should carts be shared?": "Yes"}
    for number, (question, answer) in enumerate(answers.items()):
        session = Transcript(f"s{number}", shop).prompt("Plan the carts")
        session.call("AskUserQuestion", questions=[{"question": question}])
        session.result("Answered", toolUseResult={"answers": {question: answer}})
        session.save()
    synced()
    server.open(page, "graph", project=shop, around="kind:instinct/architecture")
    drawn(page, "s1")
    labels = page.evaluate(f"() => {CY}.nodes('.thing').map((node) => node.data('label'))")
    assert {"After a week", "Yes · Should carts be shared?"} < set(labels)
    listed = page.get_by_label("Relations").get_by_role("link", name="After a week")
    expect(listed).to_contain_text("How should carts expire?")


def test_an_empty_map_fills_and_leads_into_a_project(tmp_path, serve, page):
    bare = repository(tmp_path.resolve() / "bare")
    server = serve(bare)
    server.open(page, "graph", project=bare)
    expect(page.get_by_text("This project has no graph yet")).to_be_visible()
    page.get_by_role("link", name="Map of all projects").click()
    expect(page.get_by_text("There is nothing to map yet")).to_be_visible()

    for number, folder in enumerate((SHOP, SHOP, SHOP, f"/srv/{MARKUP}")):
        Transcript(f"s{number}", folder).edit("src/cart.py").save()
    synced()
    remember("Short answers, please", kind="preference", scope="user")
    expect(page.locator(".disc .name")).to_have_text(["shop", "Your own", re.compile("<img src")])
    shop = page.get_by_role("link", name="shop: Sessions 3")
    shop.focus()
    expect(page.locator(".tip")).to_contain_text(SHOP)
    shop.click()
    assert set(drawn(page, "file:src")) == {"file:src", "kind:session"}
    assert address(page) == {"project": SHOP}

    colour = f"() => {CY}.getElementById('file:src').style('color')"
    light = page.evaluate(colour)
    page.get_by_role("button", name="Switch between light and dark").click()
    page.wait_for_function(f"(light) => ({colour})() !== light", arg=light)

    server.open(page, "graph", project=SHOP, around="zzz")
    expect(page.get_by_text("Nothing here is known as")).to_be_visible()
    page.get_by_role("link", name="Show the whole project").click()
    drawn(page, "file:src")
