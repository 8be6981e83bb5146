"""The fuzz targets stop at the ledger. Here changed transcripts go through all of a sync."""

import os
import re
from pathlib import Path

import pytest

from benchmarks.fuzz.mutating import changed_json
from benchmarks.fuzz.targets import seeds_of
from cms.store import journal
from tests.support import cms, cms_json, write

COUNT = int(os.environ.get("FUZZ_EXAMPLES", 150))
PLACES = {
    "claude": ".claude/projects/-srv-shop/{}.jsonl",
    "codex": ".codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-{}.jsonl",
    "gemini": ".gemini/tmp/shop/chats/session-{}.jsonl",
}
_ID = re.compile(rb'"(?:uuid|id|tool_use_id|call_id|sessionId)": ?"')


@pytest.mark.parametrize("agent", PLACES)
def test_odd_values_stop_no_stage_and_no_listing(agent, home):
    seeds = [seed for seed in seeds_of(agent) if not seed.startswith(b"{\n")]
    for number in range(COUNT):
        data = _ID.sub(rb"\g<0>%d-" % number, seeds[number % len(seeds)])
        for step in range(4):
            data = changed_json(data, 4 * number + step, lambda text, _: text[::-1]) or data
        write(Path(home), {PLACES[agent].format(number): data})
    cms("sync")
    assert journal.read("errors", 0, 2) == []
    assert cms_json("status")["sessions"] > COUNT / 4
    cms("status")
    cms("history", "-n", 10 * COUNT)
    cms("search", "the cart test", "-n", 10 * COUNT)
