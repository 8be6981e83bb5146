"""The page's frame, its overview and its telemetry."""

from playwright.sync_api import expect

from cms.service import trends
from cms.service.syncing import sync
from tests.support import ask, cms, hook, proven, repository, sessions, write

MARKUP = "<img src=x onerror=alert(1)>"
REFUSED = f"Error: connection refused by {MARKUP}"


def fail_and_mend(shop, count=3):
    for session in sessions(count, shop):
        session.run("./migrate", REFUSED, exit=1).run("docker compose up -d db").run("./migrate")


def test_a_first_visit_explains_how_to_begin_and_a_stranger_sees_nothing(serve, page):
    server = serve()
    page.goto(f"http://{server.host}/?token=wrong")
    expect(page.get_by_role("heading", name="This page is private")).to_be_visible()
    server.open(page)
    expect(page.get_by_role("heading", name="Welcome to cms")).to_be_visible()
    assert "token" not in page.url
    for key, title in enumerate(["Search", "Memory", "Code", "Graph", "Telemetry"], 2):
        page.keyboard.press("Escape")  # out of the search box
        page.keyboard.press(str(key))
        expect(page).to_have_title(f"{title} · cms")
        expect(page.locator("#view .empty").first).to_be_visible()
        expect(page.get_by_text("could not be loaded")).to_have_count(0)
    expect(page.get_by_text("cms install")).to_be_visible()
    page.goto(f"http://{server.host}/#/nowhere")
    expect(page.get_by_role("heading", name="There is no such view")).to_be_visible()


def test_the_overview_leads_to_what_waits_and_the_theme_is_kept(serve, page, home):
    shop = write(repository(home / "shop"), {"db/schema.sql": ""})
    proven("make test", "Run the tests", cwd=shop)
    cms("install")
    cms("remember", f"Never {MARKUP}", "--kind", "constraint", "--as-agent", cwd=shop)
    cms("guard", "protect", "db", "--reason", "Applied", cwd=shop)
    cms("change", "edit", "db/schema.sql", "--reason", MARKUP, "--as-agent", cwd=shop)
    serve(shop).open(page)
    expect(page.get_by_role("link", name="make test")).to_be_visible()
    expect(page.get_by_role("link", name=f"edit db/schema.sql: {MARKUP}")).to_be_visible()
    expect(page.get_by_text("cms install")).to_have_count(0)
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("link", name="1 item waits for your review").click()
    expect(page.get_by_text(f"Never {MARKUP}").first).to_be_visible()
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360

    page.goto(page.url.partition("#")[0] + "#/telemetry?project=shop")
    expect(page.get_by_text("The hooks are installed")).to_be_visible()
    expect(page.locator("#project option")).to_have_text(["All projects", "shop"])
    page.get_by_role("link", name="Code").click()
    page.get_by_role("button", name="Approve").press("Enter")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    expect(page.locator("#view:focus-within")).to_be_visible()


def test_the_page_outlives_a_restart_of_its_server(serve, page, home):
    shop = write(repository(home / "shop"), {"cart.py": ""})
    first = serve(shop)
    first.open(page, "memory", project=shop)
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    first.process.terminate()
    first.process.wait(60)
    expect(page.get_by_text("Offline")).to_be_visible()
    for key, title in (("4", "Code"), ("6", "Telemetry")):
        page.keyboard.press(key)
        expect(page).to_have_title(f"{title} · cms")
        expect(page.get_by_text("This view could not be loaded")).to_be_visible()

    second = serve(shop, port=first.host.rpartition(":")[2])
    expect(page.get_by_role("alert")).to_contain_text("Open the address that cms ui last printed")
    page.context.request.get(second.url)  # as another tab would
    expect(page.get_by_text("The hook has not run")).to_be_visible()
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    page.keyboard.press("4")
    expect(page.get_by_text("cart.py").first).to_be_visible()
    assert page.evaluate("() => [...document.styleSheets].at(-1).href").endswith("code/style.css")


def test_telemetry_charts_the_hooks_requests_and_lists_repeated_failures(serve, page, home):
    shop = repository(home / "shop")
    fail_and_mend(shop)
    sync()
    assert hook("SessionStart", cwd=shop) and not ask("Write a poem", cwd=shop)
    serve(shop).open(page, "telemetry", hours=1)
    expect(page.locator(".figure", has_text="Hit rate")).to_contain_text("50%of 2 requests")
    expect(page.locator(".chart", has_text="Latency")).to_contain_text("100 ms budget")
    page.get_by_role("group", name="Characters spent").focus()
    expect(page.locator(".chart", has_text="Characters spent")).not_to_contain_text("Added to")
    failure = page.locator(".failure")
    expect(failure).to_contain_text(["3sessions"])
    expect(failure).to_contain_text("docker compose up -d db")
    failure.get_by_role("link", name="connection refused by").click()
    expect(page).to_have_title("Session · cms")


def test_the_periods_add_up_to_the_whole_and_begin_at_local_midnight(home):
    proven("make test", "Run the tests")
    sync()
    assert ask("run the tests") and not ask("Write a poem")
    found = trends.trends(hours=720, utc_offset=120)
    for name in ("requests", "hits", "chars"):
        assert sum(period[name] for period in found["periods"]) == found[name] > 0
    assert {period["time"][11:16] for period in found["periods"]} == {"22:00"}
    assert trends.trends(project=str(home / "nowhere"))["requests"] == 0


def test_an_error_of_one_session_is_no_repeated_failure(home):
    fail_and_mend(repository(home / "shop"), count=1)
    sync()
    assert trends.repeated_failures() == []
