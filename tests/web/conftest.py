import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.served import Served

expect.set_options(timeout=30_000)


@pytest.fixture
def serve():
    """Starts `cms ui` as a person does. Each server is ended after the test."""
    running = []

    def start(cwd=None, *, watch=False, port=0, **environment):
        running.append(Served(cwd, watch, environment, port))
        return running[-1]

    yield start
    for each in running:
        each.stop()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        assert not os.environ.get("CI"), ".ci/run must install Chromium"
        pytest.skip("needs Chromium on the PATH")
    environment = os.environ | {"HOME": str(tmp_path_factory.mktemp("browser"))}
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, env=environment)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A test fails if its page throws, breaks the content policy or leaves the server."""
    context = browser.new_context(viewport={"width": 1360, "height": 850})
    context.set_default_timeout(30_000)
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    tab.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    yield tab
    context.close()
    assert faults == []
