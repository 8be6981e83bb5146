"""Time a warm `recall` through the SDK's client and stdio, beside `cms search` as a process.

usage: python benchmarks/mcp_recall.py [QUERY]...

It reads the store of HOME or CMS_HOME, so sync some history first. Both sides search every
project for the same number of hits, in turns. It exits 1 unless `recall` takes under half the
time. Run it with the Python that cms is installed in.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from statistics import median

from harness import CMS
from mcp import Client, StdioServerParameters

QUERIES = ("pytest failed", "git rebase", "ModuleNotFoundError", "fix the type errors", "cache")
ROUNDS = 5
HITS = 20


async def measure(queries: list[str]) -> tuple[float, list[float], list[float]]:
    searches, recalls, began = [], [], time.perf_counter()
    async with Client(StdioServerParameters(command=CMS, args=["mcp"], env=os.environ)) as client:
        await client.list_tools()
        start_up = time.perf_counter() - began
        for query in queries * (ROUNDS + 1):
            began = time.perf_counter()
            printed = subprocess.check_output([CMS, "search", "-j", "-n", str(HITS), "--", query])
            searches.append(time.perf_counter() - began)
            arguments = {"query": query, "everywhere": True, "limit": HITS}
            began = time.perf_counter()
            result = await client.call_tool("recall", arguments)
            recalls.append(time.perf_counter() - began)
            found, recalled = json.loads(printed), json.loads(result.content[0].text)["hits"]
            assert found, f"Nothing is found for {query!r}: sync first, or give other queries."
            assert found[0]["id"] == recalled[0]["id"]
    return start_up, searches[len(queries) :], recalls[len(queries) :]  # the first round warms up


def main() -> int:
    start_up, searches, recalls = asyncio.run(measure(sys.argv[1:] or list(QUERIES)))
    print(f"the server's start  {start_up * 1000:6.0f} ms")
    for name, times in (("cms search", searches), ("warm recall", recalls)):
        print(f"{name:<19} {median(times) * 1000:6.0f} ms median, {max(times) * 1000:.0f} at most")
    ratio = median(recalls) / median(searches)
    print(f"ratio               {ratio:6.2f} over {len(recalls)} calls each")
    return ratio >= 0.5


if __name__ == "__main__":
    sys.exit(main())
