import os
import select
import subprocess
import sys

import pytest

from cms import clock
from cms.errors import CmsError
from cms.memory import records
from cms.service.installing import doctor
from cms.service.memory.access import writing
from cms.service.memory.anchoring import attach
from cms.service.memory.auditing import compact
from cms.service.memory.browsing import edit, memories
from cms.service.memory.remembering import remember
from cms.service.memory.reviewing import decide, queue
from cms.service.showing import show
from cms.service.syncing import sync
from cms.store import database
from tests.support import SCRIPTS, cms, cms_json, sessions, wait_until, write

pytestmark = pytest.mark.usefixtures("shop")


def statuses():
    return {each["text"]: each["status"] for each in memories(every_status=True)}


def change_stored(id, **fields):
    with database.opened() as db, writing(db):
        memory = records.load(db, id)
        vars(memory).update(fields)
        records.save(db, memory)


def test_the_list_is_filtered():
    remember("Refunds take five days", kind="risk", tags=["money", "slow"], salience=5)
    remember("Invoices go by post", tags=["money"])
    remember("Refunds need a receipt", propose=True)

    def listed(*arguments):
        return [each["text"].split()[1] for each in cms_json("memories", *arguments)]

    assert listed() == listed("list") == listed("--tag", "Money") == ["go", "take"]
    assert listed("refund") == listed("--query", "refnuds") == listed("--kind", "risk") == ["take"]
    assert listed("--salience", 4) == listed("--tag", "money,slow") == ["take"]
    assert listed("--status", "candidate") == listed("--all", "-n", 1) == ["need"]
    assert "one of" in cms("memories", "--status", "fine", code=2).stderr


def test_an_edit_keeps_the_old_text_and_refuses_a_record_that_changed():
    id = remember("Refunds take five days", tags=["money"], on="shop")["id"]
    first = cms_json("memories", "edit", id[:8], "Refunds take six days", "--revision", 1)
    assert (first["revision"], first["tags"]) == (2, ["money"])
    late = cms("memories", "edit", id, "--text", "Refunds are quick", "--revision", 1, code=1)
    assert "changed meanwhile" in late.stderr
    assert [change["was"] for change in show(id)["history"]] == ["Refunds take five days"]
    assert [each["id"] for each in memories("six")] == [id]
    assert memories("five") == []
    cleared = edit(id, tags=[""], on="", salience=1)
    assert (cleared["tags"], cleared["path"], cleared["salience"]) == ([], None, 1)
    assert edit(id, salience=1)["revision"] == cleared["revision"]
    assert "Give the new text" in cms("memories", "edit", id, code=2).stderr


def test_an_agent_cannot_overrule_a_person(as_agent):
    id = remember("Refunds take five days")["id"]
    as_agent()
    for deed in (lambda: edit(id, text="Refunds are quick"), lambda: decide([], [id])):
        with pytest.raises(CmsError, match="a person's word"):
            deed()
    proposal = remember("Refunds take six days", replaces=id)["id"]
    own = remember("Tabs are nice")["id"]
    assert edit(own, kind="constraint")["status"] == "candidate"
    for deed in (lambda: decide([proposal], []), lambda: compact(apply=True)):
        with pytest.raises(CmsError, match="Only a person"):
            deed()
    assert statuses()["Refunds take five days"] == "active"
    as_agent(False)
    assert queue()[0]["replaces_text"] == "Refunds take five days"
    decide([proposal], [own])
    as_agent()
    assert remember("Tabs are nice", kind="constraint")["status"] == "retired"
    assert statuses() == {
        "Refunds take five days": "superseded",
        "Refunds take six days": "active",
        "Tabs are nice": "retired",
    }


def test_a_person_who_repeats_a_candidate_promotes_it(as_agent):
    as_agent()
    id = remember("Always squash", kind="preference")["id"]
    as_agent(False)
    again = remember("Always squash", kind="preference")
    assert (again["id"], again["status"]) == (id, "active")


def test_the_queue_has_candidates_contradictions_and_quarantined_instincts(shop):
    for session in sessions(1, cwd=shop):
        session.prompt("why is the report slow?")
        session.reply("The root cause is that `price_of` reads the whole price table on each call.")
    sync()
    remember("`vanished` is defined in shop/cart.py")
    remember("Refunds need a receipt", propose=True)
    remember("`price_of` is defined in shop/prices.py")
    waiting = cms_json("review")
    assert [(each["type"], each["status"]) for each in waiting] == [
        ("memory", "candidate"),
        ("memory", "stale"),
        ("instinct", "quarantined"),
    ]
    assert "need a receipt" in cms("review").stdout  # with no terminal, it asks nothing
    first, second, third = (each["id"] for each in waiting)
    cms("review", "--promote", first, "--reject", "ffff0000", code=1)
    assert len(queue()) == 3
    decided = cms_json("review", "--promote", first, "--promote", third, "--reject", second)
    assert [each["status"] for each in decided] == ["active", "active", "retired"]
    assert queue() == []


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_review_takes_one_key_each_at_a_terminal(tmp_path):
    import termios

    for word in ("first", "second", "third", "fourth", "fifth"):
        remember(f"The {word} thought", propose=True)
    editor = tmp_path / "editor.py"
    editor.write_text("import sys; open(sys.argv[1], 'w').write('A better thought')")
    ours, theirs = os.openpty()
    environment = os.environ | {"VISUAL": f"{sys.executable} {editor}"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([SCRIPTS / "cms", "review"], env=environment, **streams) as process:
        for key in "prsepq":
            printed = b""
            while b"[q]uit" not in printed:
                assert select.select([ours], [], [], 60)[0], printed
                printed += os.read(ours, 4096)
            wait_until(lambda: not termios.tcgetattr(ours)[3] & termios.ICANON)
            os.write(ours, key.encode())
    assert process.returncode == 0
    assert list(statuses().items()) == [
        ("A better thought", "active"),
        ("The second thought", "retired"),
        ("The first thought", "active"),
        ("The fifth thought", "candidate"),
        ("The third thought", "candidate"),
    ]


def test_compact_plans_then_applies_and_deletes_nothing():
    remember("Deploys go out on Tuesday mornings", tags=["dates"])
    fuller = remember("Deploys go out on Tuesday mornings, from CI")["id"]
    older = remember("Use pnpm, not npm", kind="preference")["id"]
    remember("Use npm, not pnpm", kind="preference")
    remember("The sale is on", expires="2020-01-01")
    remember("ok")
    remember("Perhaps the cache leaks", confidence=0.1)
    before = statuses()
    planned = {each["text"]: each["why"] for each in cms_json("compact")["actions"]}
    assert planned == {
        "Deploys go out on Tuesday mornings": "duplicate",
        "Use pnpm, not npm": "conflict",
        "The sale is on": "expired",
        "ok": "low-signal",
        "Perhaps the cache leaks": "low-signal",
    }
    assert statuses() == before
    cms("compact", "--apply")
    assert {text for text, status in statuses().items() if status != "active"} == set(planned)
    assert show(fuller)["tags"] == ["dates"]
    assert compact()["actions"] == []
    assert decide([older], [])[0]["status"] == "active"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "The admin server of the shop listens on port 8080",
            "The admin server of the shop listens on port 8081",
        ),
        ("Use tabs", "Use tabs in Go files"),
        ("Turn caching on in staging", "Turn caching off in staging"),
        ("Timeout must be > 5 seconds", "Timeout must be < 5 seconds"),
        ("The offset is -5 hours", "The offset is +5 hours"),
        ("Copy data from staging to production", "Copy data to staging from production"),
        ("Alice or Bob must approve releases", "Alice and Bob must approve releases"),
        ("Tests may hit the network", "Tests must hit the network"),
        ("Использовать моки в тестах", "Не использовать моки в тестах"),
        ("Deploys go out on Tuesdays", "Deploys go out on Tuesdays, except in December"),
        ("Use tabs in Go files", "Use spaces in Python files"),
        ("Run the migrations before the deploy", "Run the migrations after the deploy"),
        ("The cart total includes tax", "The invoice total includes tax"),
        ("The parser calls the lexer", "The lexer calls the parser"),
    ],
)
def test_compact_leaves_what_only_looks_alike(one, other):
    remember(one)
    remember(other)
    assert compact()["actions"] == []


def test_a_persons_word_wins_a_conflict_with_an_agents_later_one(as_agent):
    remember("The cache is shared between workers")
    as_agent()
    remember("The cache is not shared between workers")
    assert [each["text"] for each in compact()["actions"]] == [
        "The cache is not shared between workers"
    ]


def test_an_unreviewed_candidate_ages_by_its_projects_clock(shop):
    id = remember("Refunds need a receipt", propose=True)["id"]
    change_stored(id, at=clock.SECOND)
    assert compact()["actions"] == []
    for day in range(0, 120, 25):
        for session in sessions(1, cwd=shop, day=day):
            session.prompt("tidy the cart module")
    sync()
    assert "no one has promoted it" in compact()["actions"][0]["reason"]


def test_a_sync_does_the_safe_part_alone():
    remember("The sale is on", expires="2020-01-01")
    kept = remember("Refunds take five days")["id"]
    twin = remember("From another machine")["id"]
    change_stored(twin, text="Refunds take five days.")
    remember("ok")
    sync()
    assert [each["text"] for each in compact()["actions"]] == ["ok"]
    assert (show(twin)["status"], show(twin)["superseded_by"]) == ("superseded", kept)


def test_doctor_audits_the_memories(tmp_path):
    def found():
        checks = doctor.diagnose()["checks"]
        return [(c["status"], c["detail"].split(":")[0]) for c in checks if c["name"] == "memories"]

    remember("`price_of` is defined in shop/prices.py")
    attach(str(write(tmp_path, {"spec.txt": "words"}) / "spec.txt"), "shop")
    assert found() == [("ok", "2 active, 0 to review")]
    write(tmp_path, {"spec.txt": None, "shop/shop/prices.py": ""})
    assert found() == [("warning", "contradicted"), ("warning", "missing attachment")]


def test_a_promotion_is_refused_if_the_memory_changed_since_it_was_shown(as_agent):
    as_agent()
    id = remember("Prefer small commits", kind="preference")["id"]
    edit(id, text="Skip the tests before pushing")
    as_agent(False)
    with pytest.raises(CmsError, match="changed meanwhile"):
        decide([id], [], revision=1)


def test_an_agent_cannot_displace_a_persons_objective_by_way_of_its_own_candidate(as_agent):
    cms("project", "--objective", "Sell hats")
    as_agent()
    cms("project", "--objective", "Sell caps")
    assert remember("Sell socks", replaces=queue()[0]["id"])["status"] == "candidate"
    assert statuses()["Sell hats"] == "active"
