"""Forgetting, where it meets logs, outputs, imports and a compaction."""

import pytest

from cms.service import care
from cms.service.erasing.requests import forget
from cms.service.memory import stacking
from cms.service.memory.browsing import memories
from cms.service.memory.handing_off import handoff
from cms.service.memory.remembering import remember
from cms.service.memory.worklog import log_work
from tests.support import Transcript, cms, hook, stored_bytes

pytestmark = pytest.mark.usefixtures("shop")


def test_a_task_and_its_log_keep_no_copy_of_each_other():
    task = stacking.start("Call zebediah")
    log_work("Looked up the number")
    forget([task["id"]])
    stacking.start("Plan the party")
    forget([log_work("Chose a date", next=["invite zebediah"])["id"]])
    assert b"zebediah" not in stored_bytes()
    assert {each["text"] for each in memories()} == {"Looked up the number", "Plan the party"}


def test_a_file_written_since_a_snapshot_is_reached_after_its_restore(shop):
    id = remember("Call zebediah on Fridays")["id"]
    snapshot = care.take_snapshot()["name"]
    handoff(output="handoff.md")
    care.restore_snapshot(snapshot)
    forget([id])
    assert "zebediah" not in (shop / "handoff.md").read_text("utf-8")


@pytest.mark.parametrize("flags", [[], ["--as-candidates"]])
def test_a_later_bundle_does_not_bring_it_back(tmp_path, flags):
    remember("Call zebediah on Fridays")
    forget(matching="zebediah")
    elsewhere = {"CMS_HOME": str(tmp_path / "elsewhere")}
    cms("remember", "Write to zebediah", **elsewhere)
    cms("export", "--output", tmp_path / "later.json", **elsewhere)
    cms("import", tmp_path / "later.json", *flags)
    assert b"zebediah" not in stored_bytes()


def test_a_compaction_does_not_bring_it_back(shop):
    session = Transcript("now", shop).prompt("deploy the shop to narwhalhost tonight").save()
    cms("forget", f"--project={shop}", "--matching", "narwhalhost", "--yes")
    session.live().prompt("then rename the checkout button").save()
    hook("PreCompact", cwd=shop, transcript_path=session.path)
    assert b"narwhalhost" not in stored_bytes()
    restored = hook("SessionStart", source="compact", cwd=shop)
    assert "checkout button" in restored
    assert "narwhalhost" not in restored
