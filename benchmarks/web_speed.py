"""Time the page's first paint in Chromium, and the API's search beside `cms search` as a process.

usage: python benchmarks/web_speed.py [QUERY]...

It reads the store of HOME or CMS_HOME, so sync some history first. Both sides search every
project for the same number of hits, in turns.
It exits 1 unless the API's p95 is under half of the command's. Run it with the Python that cms is
installed in, with Playwright beside it and Chromium on the PATH.
"""

import json
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing
from http.client import HTTPConnection
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlencode, urlsplit

from harness import CMS
from playwright.sync_api import sync_playwright

QUERIES = """pytest failed, git rebase, ModuleNotFoundError, fix the type errors, cache,
    npm install, permission denied, docker build, why is the test flaky, migration, git commit,
    README, timeout, import error, run the linter, databse conection, src/index.ts,
    add a new endpoint, error, test, npm run build, TypeError, git push, rename the function,
    failing tests, make it faster, update the docs, cargo, merge conflict, config file,
    connection refused, refactor, what did we decide, create a pull request, json, sql query,
    unused variable, deploy, read the file, ruff check"""
VISITS = 5
HITS = 20
# Run before the page's own scripts. Content is there once the view has a link to follow.
_NOTE_CONTENT = """new MutationObserver((_, observer) => {
  if (!document.querySelector("#view a[href]")) return;
  observer.disconnect();
  requestAnimationFrame(() => (window.contentAt = performance.now()));
}).observe(document, { childList: true, subtree: true })"""
_PAINTED = "() => performance.getEntriesByName('first-contentful-paint')[0]?.startTime"


def time_visits(url: str) -> dict[str, list[float]]:
    """In milliseconds from the start of the visit, each with an empty cache."""
    times = defaultdict(list)
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        for _ in range(VISITS):
            page = browser.new_context().new_page()
            page.add_init_script(_NOTE_CONTENT)
            page.goto(url)
            for name, probe in (("paint", _PAINTED), ("content", "() => window.contentAt")):
                while not (at := page.evaluate(probe)):
                    page.wait_for_timeout(50)
                times[f"first {name}"].append(at)
            page.context.close()
        browser.close()
    return times


def time_searches(url: str, queries: list[str]) -> dict[str, list[float]]:
    headers = {"Authorization": f"Bearer {url.partition('token=')[2]}"}

    def by_the_api(query: str) -> Any:
        with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
            asked = urlencode({"q": query, "limit": HITS})
            connection.request("GET", f"/v1/search?{asked}", headers=headers)
            return json.load(connection.getresponse())["items"]

    def by_the_command(query: str) -> Any:
        command = [CMS, "search", "-j", "-n", str(HITS), "--", query]
        return json.loads(subprocess.check_output(command))

    ways = {"cms search": by_the_command, "the API": by_the_api}
    times = defaultdict(list)
    for query in queries:
        best = set()
        for name, search in ways.items():
            began = time.perf_counter()
            hits = search(query)
            times[name].append(1000 * (time.perf_counter() - began))
            assert hits, f"Nothing is found for {query!r}: sync first, or give other queries."
            best.add(hits[0]["id"])
        assert len(best) == 1, f"The best hit for {query!r} differs."
    return times


def p95(times: list[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]


def main() -> int:
    queries = sys.argv[1:] or [query.strip() for query in QUERIES.split(",")]
    command, began = [CMS, "ui", "--no-open", "--no-watch", "--port", "0"], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            start_up = 1000 * (time.perf_counter() - began)
            visits, searches = time_visits(url), time_searches(url, queries)
        finally:
            server.terminate()
    print(f"{'start of the server':<23} {start_up:6.0f} ms")
    for name, times in visits.items():
        print(f"{name:<23} {median(times):6.0f} ms median, {max(times):.0f} at most")
    ratios = {name: p95(times) / p95(searches["cms search"]) for name, times in searches.items()}
    for name, times in searches.items():
        print(
            f"{name:<23} {median(times):6.0f} ms median, p95 {p95(times):.0f}, "
            f"ratio {ratios[name]:.2f} over {len(times)} calls"
        )
    del ratios["cms search"]
    return max(ratios.values()) >= 0.5


if __name__ == "__main__":
    sys.exit(main())
