import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from cms.errors import CmsError, UsageError
from cms.memory.records import KINDS, MAX_TEXT_CHARS
from cms.service import care
from cms.service.code import claims, files
from cms.service.listing import instincts
from cms.service.memory.anchoring import attach
from cms.service.memory.browsing import memories
from cms.service.memory.remembering import remember
from cms.service.searching import search
from cms.service.showing import show
from cms.service.syncing import exclusive, sync
from cms.store import snapshots
from cms.store.salvage import salvage
from tests.support import (
    SCRIPTS,
    ask,
    cms,
    cms_json,
    column,
    configure,
    git,
    repository,
    sessions,
    stored_bytes,
    write,
)

pytestmark = pytest.mark.usefixtures("shop")


def listed(*query, **filters):
    return [each["text"] for each in memories(*query, **filters)]


def test_what_is_given_is_kept(shop):
    id = cms_json(
        *("remember", "Refunds", "take five days", "--kind", "risk", "--tag", "Money,support"),
        *("--salience", 4, "--severity", "high", "--confidence", 0.7, "--evidence", "ticket 12"),
        *("--expires", "2090-01-31T00:00Z", "--on", "shop/cart.py:7"),
        USER="ada",
    )["id"]
    wanted = {
        **{"id": id, "kind": "risk", "text": "Refunds take five days", "status": "active"},
        **{"tags": ["money", "support"], "salience": 4, "severity": "high", "confidence": 0.7},
        **{"evidence": ["ticket 12"], "expires": "2090-01-31T00:00:00.000Z", "line": 7},
        **{"path": "shop/cart.py", "project": str(shop), "stated_by": "user", "author": "ada"},
    }
    assert cms_json("memories")[0].items() >= wanted.items()
    assert "ticket 12" in cms("show", id[:8]).stdout


def test_every_kind_can_be_stated_and_found_with_no_sync():
    for kind in KINDS:
        remember(f"Walrus {kind}", kind=kind)
    hits = search("walrus").hits
    assert {(hit["type"], hit["kind"]) for hit in hits} == {("memory", kind) for kind in KINDS}
    assert search("walrus", type="observation").hits == search("walrus", type="session").hits == []
    assert care.check_integrity()["ok"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": "x" * (MAX_TEXT_CHARS + 1)}, "the most is 20,000"),
        ({"kind": "poem"}, "one of note"),
        ({"salience": 6}, "from 1 to 5"),
        ({"confidence": float("nan")}, "from 0 to 1"),
        ({"severity": "dire"}, "one of info"),
        ({"expires": "soon"}, "not a time"),
        ({"scope": "role"}, "--role"),
        ({"scope": "user", "branch": "main"}, "no branch"),
        ({"on": "shop/cart.py:999"}, "ends at line"),
        ({"on": "shop:3"}, "is a folder"),
        ({"on": "../elsewhere"}, "outside"),
        ({"replaces": "ffff0000"}, "Nothing has the id"),
        ({"project": "shpo"}, "neither a folder nor a project"),
        ({"project": "/no/such/place"}, "neither a folder nor a project"),
    ],
)
def test_bad_input_is_named_and_stores_nothing(options, cause):
    with pytest.raises(CmsError, match=cause):
        remember(**{"text": "Refunds take five days"} | options)
    assert listed(every_status=True) == []


def test_text_from_stdin_reads_like_a_clean_one():
    typed = "Счёт приходит\r\nпо пятницам\r\n".encode("utf-16")
    subprocess.run([SCRIPTS / "cms", "remember", "-"], input=typed, check=True, capture_output=True)
    assert listed("пятницам") == ["Счёт приходит\nпо пятницам"]


def test_no_secret_is_written():
    token = "ghp_" + "a1B2" * 9
    found = remember(f"Log in with {token}", tags=[token], evidence=[f"token={token}"])
    assert "looks like a secret" in found["warnings"][0]
    attach(f"https://example.com/report?access_token={token}", "shop")
    assert token.lower().encode() not in stored_bytes().lower()


def test_claims_are_checked_with_no_earlier_index(shop):
    write(shop, {"shop/new.py": "def fresh():\n    pass\n"})
    found = [
        remember(f"`{name}` is defined in shop/{file}")
        for name, file in (("fresh", "new.py"), ("price_of", "cart.py"), ("vanished", "cart.py"))
    ]
    assert [each["verdict"] for each in found] == ["verified", "moved", "refuted"]
    assert "does not define vanished" in found[2]["warnings"][0]
    assert listed(status="stale") == ["`vanished` is defined in shop/cart.py"]
    assert len(listed()) == 2
    assert not claims.check_project()["ok"]
    write(shop, {"shop/cart.py": "def vanished():\n    pass\n"})
    assert len(listed()) == 3


def test_another_branchs_memory_is_not_judged_by_this_tree(shop):
    git(shop, "switch", "-c", "coupons")
    write(shop, {"shop/coupons.py": "def redeem():\n    pass\n"})
    remember("`redeem` is defined in shop/coupons.py", scope="branch")
    write(shop, {"shop/coupons.py": None})
    git(shop, "switch", "main")
    assert [(m["branch"], m["verdict"]) for m in memories()] == [("coupons", "uncheckable")]
    assert claims.check_project()["ok"]


def test_the_same_words_are_merged_and_near_ones_pointed_out():
    first = remember("The ledger closes on Friday at noon", tags=["money"])
    again = remember("the ledger closes on friday at noon.", tags=["dates"], salience=5)
    assert (again["id"], again["merged"]) == (first["id"], True)
    assert (again["tags"], again["salience"]) == (["money", "dates"], 5)
    near = remember("Our ledger always closes on Fridays at noon")
    assert [(each["id"], each["relation"]) for each in near["similar"]] == [(first["id"], "same")]
    assert remember("Invoices are sent by post")["similar"] == []


@pytest.mark.parametrize(
    "texts",
    [
        ("Note 3 of writer 5", "Note 5 of writer 3"),
        ("Pass -f to sort", "Pass -F to sort"),
        ("Keep depth > 5", "Keep depth < 5"),
        ("The parser calls the lexer", "The lexer calls the parser"),
    ],
)
def test_texts_that_differ_in_meaning_are_never_merged(texts):
    assert len({remember(text)["id"] for text in texts}) == 2


def test_an_opposite_instinct_is_pointed_out_and_can_be_replaced(shop):
    for session in sessions(cwd=shop):
        session.prompt("Always use yarn, not npm")
    sync()
    (other,) = remember("Use npm, not yarn", kind="preference")["similar"]
    assert (other["type"], other["relation"]) == ("instinct", "opposed")
    remember("Use npm, not yarn", kind="preference", replaces=other["id"])
    assert [each["status"] for each in instincts()] == ["retired"]


def test_a_replacement_keeps_the_place_and_the_attachments():
    old = remember("Carts hold ten items", kind="constraint", on="shop/cart.py", tags=["limits"])
    attach("https://example.com/limits", old["id"])
    new = remember("Carts hold fifty items", replaces=old["id"][:8])
    assert (new["kind"], new["path"], new["tags"]) == ("constraint", "shop/cart.py", ["limits"])
    assert (show(old["id"])["status"], show(old["id"])["superseded_by"]) == (
        "superseded",
        new["id"],
    )
    assert [each["attached"] for each in show(new["id"])["attachments"]] == [
        "https://example.com/limits"
    ]
    with pytest.raises(CmsError, match="superseded by"):
        remember("Carts hold five items", replaces=old["id"])


@pytest.mark.parametrize("how", [{"arguments": ["--as-agent"]}, {"CLAUDECODE": "1"}])
def test_an_agents_preference_is_a_candidate_and_its_note_is_not(how):
    flags = how.pop("arguments", [])
    wish = cms_json("remember", "Always squash", "--kind", "preference", *flags, **how)
    note = cms_json(*flags, "remember", "Refunds take five days", **how)
    assert [(m["status"], m["stated_by"]) for m in (wish, note)] == [
        ("candidate", "agent"),
        ("active", "agent"),
    ]


def test_projects_keep_their_own_and_share_the_users(tmp_path, home):
    other = str(repository(tmp_path / "other"))
    remember("Ours")
    remember("Theirs", project=other)
    remember("Mine", scope="user")
    assert "every project" in remember("Said at home", project=str(home))["warnings"][0]
    assert listed() == ["Said at home", "Mine", "Ours"]
    assert listed(project=other) == ["Said at home", "Mine", "Theirs"]
    assert len(listed(everywhere=True)) == 4


def test_a_plain_folder_becomes_a_project_and_stays_one(tmp_path):
    folder = write(tmp_path.resolve() / "notes", {"drafts/a.txt": "a"})
    remember("The printer is on the third floor", project=str(folder))
    sync(force=True)
    assert "third floor" in ask("which floor is the printer on?", cwd=folder / "drafts")
    git(folder, "init")
    assert listed(project=str(folder)) == ["The printer is on the third floor"]


def test_an_excluded_project_takes_none(shop):
    configure(f"[sync]\nexclude = ['{shop}']")
    with pytest.raises(CmsError, match="is excluded"):
        remember("Refunds take five days")


def test_attachments_are_listed_with_a_paths_notes(shop, tmp_path):
    write(shop, {"docs/tax.PDF": b"%PDF-1.7\n\0\xff", "logo.png": b"\x89PNG\0"})
    spec = write(tmp_path.resolve(), {"spec.txt": "words"}) / "spec.txt"
    remember("Prices are in cents", on="shop")
    attach("docs/tax.PDF", "shop/cart.py:3", title="Tax rules")
    attach(str(spec), "shop")
    assert attach(str(spec), "shop")["merged"]
    found = files.file("shop/cart.py")
    assert [each["text"] for each in found["notes"]] == ["Prices are in cents"]
    assert [each["attached"] for each in found["attachments"]] == ["docs/tax.PDF", str(spec)]
    printed = cms("change", "edit", "shop/cart.py", "--reason", "round the totals").stdout
    assert all(part in printed for part in ("in cents", "docs/tax.PDF", "spec.txt"))
    assert files.file("Makefile")["attachments"] == []
    for what, cause in (("logo.png", "neither a PDF"), ("docs", "no file"), ("a.pdf", "not there")):
        with pytest.raises(CmsError, match=cause):
            attach(what, "shop")
    with pytest.raises(UsageError, match="http"):
        attach("ftp://example.com/a", "shop")


def test_eight_writers_lose_nothing_and_wait_for_no_sync():
    def writer(number):
        cms("remember", "Said by all")
        return [cms_json("remember", f"Note {n} of writer {number}")["id"] for n in range(3)]

    with exclusive(), ThreadPoolExecutor(8) as pool:
        ids = [id for each in pool.map(writer, range(8)) for id in each]
    assert set(ids) < {each["id"] for each in memories()}
    assert len(set(ids)) + 1 == len(listed()) == len(column("SELECT n FROM hints")) == 25
    assert care.check_integrity()["ok"]


def test_memories_outlast_a_rebuild_and_a_repair(shop):
    remember("The printer is on the third floor")
    sync(force=True)
    salvage(snapshots.set_aside())
    sync()
    assert "third floor" in ask("which floor is the printer on?", cwd=shop)
    assert len(search("printer").hits) == 1


def test_a_mistyped_project_does_not_mean_the_current_one():
    remember("Refunds take five days")
    with pytest.raises(CmsError, match="neither a folder nor a project"):
        remember("Meant for another", project="othr")
    assert listed(project="shop") == ["Refunds take five days"]
