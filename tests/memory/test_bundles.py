import copy
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from cms import paths
from cms.errors import CmsError
from cms.memory import bundle as bundles
from cms.memory import records, stating
from cms.service import steering
from cms.service.carrying.importing import import_
from cms.service.code.guarding import add_rules, list_rules
from cms.service.listing import instincts
from cms.service.memory.access import acting, writing
from cms.service.memory.anchoring import attach
from cms.service.memory.remembering import remember
from cms.service.syncing import sync
from cms.store import database, tombstones
from tests.memory.carrying import REMOTE, SAMPLE, VALIDATOR, dump, exported, files_in, held
from tests.memory.carrying import machine as machine
from tests.support import (
    SCRIPTS,
    ask,
    cms,
    cms_json,
    column,
    commit,
    configure,
    git,
    proven,
    repository,
    rows,
    stored_bytes,
    texts,
    write,
)

RECORDS = ("memories", "instincts", "decisions", "rules")
CENTS = "Refunds are rounded to whole cents"


@pytest.fixture
def shop(tmp_path, machine):
    folder = commit(repository(tmp_path / "shop", REMOTE), files={"cart.py": "def total():\n 1\n"})
    machine("first", folder)
    return folder


@pytest.fixture
def file(tmp_path):
    return tmp_path / "bundle.json"


def clone(source, folder, remote=REMOTE):
    git(source.parent, "clone", source, folder)
    git(folder, "remote", "set-url", "origin", remote)
    return folder


def change(id, deed, *arguments):
    with database.opened() as db, writing(db):
        deed(db, records.load(db, id), acting(), *arguments)


def reword(id, text):
    def edit(db, memory, act):
        after = copy.deepcopy(memory)
        after.text = text
        stating.edit(db, memory, after, act)

    change(id, edit)


def sample(file, edit=lambda bundle: None):
    bundle = json.loads(SAMPLE.read_text("utf-8"))
    edit(bundle)
    file.write_text(json.dumps(bundle), "utf-8")
    return bundle


def fill(shop):
    old = remember("Totals are floats", kind="decision", tags=["money"], severity="high")
    new = remember("Totals come from `total()`", replaces=old["id"], on="cart.py:1", salience=5)
    reword(new["id"], "Totals 合计 😀 come from `total()`,\nand from nothing else")
    attach("https://example.com/pricing", new["id"], title="Pricing")
    remember("Ship the coupon page", kind="task", expires="30d", confidence=0.25)
    remember("Review with care", role="reviewer", branch="main", propose=True, evidence=["a"])
    change(remember("Tabs everywhere")["id"], stating.reject)
    remember("Answer in short sentences", kind="preference", scope="user")
    add_rules("protect", ["cart.py"], "It is audited.", hops=1)
    proven("pytest -q", "Run the tests", cwd=shop, output="3 passed in 0.1s")
    proven("ruff check .", "Lint", cwd=shop, output="All checks passed!")
    sync()
    steering.reject(next(i["id"] for i in instincts(limit=9) if "ruff" in i["text"]))


def test_a_round_trip_loses_nothing_and_a_second_import_changes_nothing(shop, file, machine):
    fill(shop)
    first = exported(file)
    assert all(first[name] for name in RECORDS)
    stored = rows("SELECT * FROM memories ORDER BY id")
    before = dump()
    assert import_(str(file))["added"] == 0
    assert dump() == before

    machine("second", clone(shop, shop.with_name("elsewhere")))
    shutil.rmtree(shop)
    assert import_(str(file))["added"] == len(stored) + 1
    second = exported()
    assert [second[name] for name in RECORDS] == [first[name] for name in RECORDS]
    arrived = rows("SELECT * FROM memories WHERE source = '' ORDER BY id")
    assert [row[1:] for row in arrived] == [row[1:] for row in stored]
    before = dump()
    report = import_(str(file))
    assert (report["added"], report["updated"], report["rules"], report["decisions"]) == (0,) * 4
    assert dump() == before


def test_the_hook_and_search_have_an_import_at_once(shop, file, machine):
    remember("Coupon discounts are summed by `total()` in `cart.py`")
    exported(file)
    other = clone(shop, shop.with_name("other"))
    machine("second", other)
    import_(str(file))
    assert list(Path(paths.state("code")).glob("*.db"))
    assert texts("coupon") == ["Coupon discounts are summed by `total()` in `cart.py`"]
    assert "Coupon discounts" in ask("how are coupon discounts summed?", cwd=other)


def test_the_sample_of_version_1_imports():
    assert cms_json("import", SAMPLE)["projects"] == [
        {"from": "/srv/shop", "project": "/srv/shop", "created": True}
    ]
    VALIDATOR.validate(given := json.loads(SAMPLE.read_text("utf-8")))
    found = exported()
    assert given["memories"][0] in found["memories"]
    assert found["memories"][0]["time"] == "2026-03-02T09:00:00.000000Z"
    assert found["projects"] == given["projects"]
    assert [len(found[name]) for name in RECORDS] == [4, 1, 1, 1]


def test_what_an_export_covers(shop, tmp_path, machine):
    blog = repository(tmp_path / "blog")
    remember("Of the shop")
    remember("Of the blog", project=str(blog))
    remember("My own", scope="user")

    def covered(**options):
        return sorted(each["text"] for each in exported(**options)["memories"])

    assert covered() == ["My own", "Of the shop"]
    assert covered(project=str(blog), project_only=True) == ["Of the blog"]
    assert len(covered(everywhere=True)) == 3
    machine("first")
    assert len(covered()) == 3
    with pytest.raises(CmsError, match="no project"):
        covered(project=str(tmp_path))
    machine("first", repository(tmp_path / "unmet"))
    assert covered() == ["My own"]


def test_the_later_copy_stands_and_keeps_the_other_wording(shop, file, machine):
    id = remember("One")["id"]
    exported(file)
    machine("second", shop)
    import_(str(file))
    reword(id, "Two")
    assert import_(str(file))["unchanged"] == 1
    machine("first", shop)
    reword(id, "Three")
    exported(file)
    machine("second", shop)
    assert import_(str(file))["updated"] == 1
    (memory,) = exported()["memories"]
    assert [memory["text"], *(each["was"] for each in memory["history"])] == ["Three", "One", "Two"]


def test_a_project_keeps_one_objective(file):
    def objective(id, text, time):
        record = {"id": id * 14, "kind": "summary", "slot": "objective", "text": text, "time": time}
        sample(file, lambda b: b.update(memories=[record | {"project": b["projects"][0]["id"]}]))
        import_(str(file))

    objective("a", "Sell more", "2026-03-09T00:00:00Z")
    objective("b", "Sell", "2026-03-01T00:00:00Z")
    statuses = "SELECT text, status FROM memories WHERE slot != '' ORDER BY text"
    assert rows(statuses) == [("Sell", "superseded"), ("Sell more", "active")]


@pytest.mark.parametrize("remote", [REMOTE, None])
def test_a_later_clone_at_any_path_finds_its_memories(tmp_path, file, machine, remote):
    source = commit(repository(tmp_path / "shop", remote))
    machine("first", source)
    remember(CENTS)
    add_rules("protect", ["migrations"], "They have run.")
    commit(source)
    exported(file)
    source = source.rename(tmp_path / "usb-stick")
    machine("second")
    import_(str(file))
    later = clone(source, tmp_path / "later", "https://example.com/Acme/shop" if remote else source)
    assert CENTS in ask("how are refunds rounded?", cwd=later)
    ruled = later if remote else source  # without a remote, a rule finds the moved folder alone
    assert [each["path"] for each in list_rules(project=str(ruled), limit=9)] == ["migrations"]


def test_a_known_project_is_matched_by_its_root_commit(tmp_path, file, machine):
    source = commit(repository(tmp_path / "shop"))
    machine("first", source)
    remember(CENTS)
    exported(file)
    ours = clone(commit(source), tmp_path / "ours")
    machine("second")
    remember("Ours", project=str(ours))
    import_(str(file))
    assert {folder for *_, folder in held()} == {str(ours)}


def test_neither_a_shared_path_nor_a_shared_template_makes_two_repositories_one(
    shop, file, machine
):
    remember(CENTS)
    exported(file)
    sibling = clone(shop, shop.with_name("sibling"), "git@example.com:acme/sibling.git")
    shutil.rmtree(shop)
    machine("second", repository(shop.with_name("namesake")).rename(shop))
    remember("Of the namesake")
    remember("Of the sibling", project=str(sibling))
    (project,) = import_(str(file))["projects"]
    assert project["created"] and project["project"].startswith(f"{shop}@")
    assert [each["text"] for each in exported()["memories"]] == ["Of the namesake"]
    assert not import_(str(file))["projects"][0]["created"]


def test_a_plain_folder_is_matched_by_its_path(tmp_path, file, machine):
    (folder := tmp_path / "notes").mkdir()
    machine("first", folder)
    remember(CENTS)
    exported(file)
    machine("second")
    import_(str(file))
    assert CENTS in ask("how are refunds rounded?", cwd=folder)


def test_a_chosen_project_gets_copies_of_what_lives_in_another(shop, tmp_path, file):
    note = remember(CENTS)
    attach("https://example.com/refunds", note["id"])
    remember("My own", scope="user")
    original = exported(file)
    blog = repository(tmp_path / "blog")
    assert import_(str(file), project=str(blog))["added"] == 2
    assert exported() == original
    holder, attachment = exported(project=str(blog), project_only=True)["memories"]
    assert attachment["parent"] == holder["id"] != note["id"]
    before = dump()
    import_(str(file), project=str(blog))
    assert dump() == before


def test_candidates_touch_nothing_of_ours(shop, file, machine):
    ours = remember("Prices are floats.", kind="decision")["id"]
    kept = remember("Invoices are sent by mail")["id"]

    def edit(bundle):
        bundle["memories"][0]["replaces"] = kept
        bundle["memories"][3] |= {"id": ours, "time": "2190-01-01T00:00:00Z"}

    sample(file, edit)
    report = import_(str(file), as_candidates=True)
    assert (report["added"], report["unchanged"]) == (3, 2)
    assert report["held_back"] == {"decisions": 1, "rules": 1}
    assert not list_rules(limit=9) and not rows("SELECT * FROM decisions")
    arrived = "SELECT DISTINCT status, source, decision FROM memories WHERE id NOT IN (?, ?)"
    assert rows(arrived, ours, kept) == [("candidate", "import", "")]

    change("a1000000000001", stating.promote)
    before = dump()
    import_(str(file), as_candidates=True)
    assert dump() == before
    active = column("SELECT id FROM memories WHERE status = 'active'")
    assert sorted(active) == sorted([ours, kept, "a1000000000001"])


def test_an_agent_imports_candidates_and_a_person_can_follow_it():
    assert "candidates" in cms("import", SAMPLE, "--as-agent").stderr
    assert column("SELECT DISTINCT status FROM memories ORDER BY 1") == ["candidate", "superseded"]
    assert column("SELECT DISTINCT stated_by FROM memories") == ["agent"]
    assert import_(str(SAMPLE))["updated"] == 4
    assert column("SELECT DISTINCT status FROM memories ORDER BY 1") == ["active", "superseded"]


def test_an_instinct_arrives_only_where_it_is_not_known(shop, file, machine):
    proven("pytest -q", "Run the tests", cwd=shop, output="3 passed in 0.1s")
    sync()
    (stand_in,) = exported(file)["instincts"]
    machine("second", shop)
    proven("pytest -q", "Run the tests", cwd=shop, output="3 passed in 0.1s")
    sync()
    assert import_(str(file))["added"] == 0
    machine("third", shop)
    import_(str(file))
    assert texts("pytest") == [stand_in["text"]]

    change(stand_in["id"], stating.reject)
    bundle = json.loads(file.read_text("utf-8"))
    bundle["instincts"][0]["time"] = "2190-01-01T00:00:00Z"
    file.write_text(json.dumps(bundle))
    import_(str(file))
    assert column("SELECT status FROM memories") == ["retired"]


def test_a_verdict_retires_the_instinct_here(shop, file, machine):
    for name in ("second", "first"):
        machine(name, shop)
        proven("pytest -q", "Run the tests", cwd=shop, output="3 passed in 0.1s")
        sync()
    steering.reject(column("SELECT id FROM instincts")[0])
    exported(file)
    machine("second", shop)
    assert import_(str(file))["decisions"] == 1
    assert column("SELECT status FROM instincts") == ["retired"]


@pytest.mark.parametrize(
    ("stone", "left"),
    [
        ({"gone": {"a1000000000001", "b2000000000001"}}, 3),
        ({"projects": {"5b0c1d7e9a3f42": 1 << 52}}, 1),
    ],
)
def test_what_was_forgotten_stays_out(stone, left):
    stones = tombstones.load()
    stones.include(tombstones.Tombstone(**stone))
    stones.save()
    assert import_(str(SAMPLE))["forgotten"] == 5 - left
    assert len(held()) == left and b"whole cents" not in stored_bytes()


def test_an_excluded_project_stays_out():
    configure('[sync]\nexclude = ["/srv/shop"]')
    assert import_(str(SAMPLE))["excluded"] == 4
    assert not rows("SELECT * FROM projects") and not os.path.exists(paths.guard())


def test_secrets_are_removed_on_the_way_in(file):
    secret = "DB_TOKEN=Fake9pwFake9pw"

    def edit(bundle):
        first, _, task, _ = bundle["memories"]
        first |= {"text": secret, "evidence": [secret], "source": secret, "author": secret}
        first["history"][0] |= {"was": secret, "change": secret}
        task["task"]["steps"] = [secret]
        bundle["rules"][0]["reason"] = secret
        bundle["projects"][0]["remotes"] = ["https://ci:Fake9pwFake9pw@example.com/shop"]

    sample(file, edit)
    assert import_(str(file))["added"] == 5
    assert b"fake9pw" not in stored_bytes().lower()


def test_a_dry_run_writes_nothing(home):
    planned = import_(str(SAMPLE), dry_run=True)
    assert not list(home.iterdir())
    remember("My own", scope="user")
    before = files_in(home)
    assert "would add 5 memories" in cms("import", SAMPLE, "--dry-run").stdout
    assert files_in(home) == before
    assert import_(str(SAMPLE)) == planned | {"dry_run": False}


# Each is a place in the sample, and a value that is wrong there.
WRONG = [
    *[("memories.0.id", v) for v in ("../../x", "A1000000000001", "a1000000000001\n", 7, None)],
    *[("memories.0.path", v) for v in ("../x", "a/../../x", "/etc", "~/x", "C:\\x", "a\\..\\..")],
    *[("memories.0.text", v) for v in ("", " \n", "a\0b", "x" * 20_001, ["a"])],
    *[("memories.0.salience", v) for v in (0, 6, "3", True, 2.5, 10**40)],
    *[("memories.0.time", v) for v in ("2026-03-03", "2026-03-03T10:15:00", 1772532900, None)],
    ("memories.0.time", "9999-01-01T00:00:00Z"),
    ("memories.0.kind", "rumour"),
    ("memories.0.status", "stale"),
    ("memories.0.confidence", 1.5),
    ("memories.0.revision", 1 << 63),
    ("memories.0.tags", ["x"] * 201),
    ("memories.0.attached", "../key.pem"),
    ("memories.0.attached", "file:///etc/hosts"),
    ("memories.0.salince", 3),
    ("memories.0.task", {}),
    ("memories.0.history.0.by", "nobody"),
    ("memories.2.task.phases.1.done", "no"),
    ("memories.3.path", "cart.py"),
    ("memories.3.branch", "main"),
    ("instincts.0.line", -1),
    ("projects.0.path", "shop"),
    ("projects.0.commits", ["HEAD"]),
    ("decisions.0.verdict", "maybe"),
    ("rules.0.path", "../.ssh"),
    ("rules.0.hops", 11),
]
BEYOND_A_SCHEMA = [
    ("memories.0.text", "half \ud83e"),
    ("memories.0.text", "\x07"),
    ("memories.0.confidence", float("nan")),
    ("memories.0.created", "2026-02-30T00:00:00Z"),
    ("memories.0.replaces", "a1000000000001"),
    ("memories.3.id", "a1000000000001"),
    ("instincts.0.id", "a1000000000001"),
    ("memories.2.project", "f" * 14),
]


@pytest.mark.parametrize(("place", "value"), WRONG + BEYOND_A_SCHEMA, ids=lambda v: ascii(v)[:30])
def test_a_wrong_field_refuses_the_whole_bundle(home, file, place, value):
    steps = [int(step) if step.isdigit() else step for step in place.split(".")]

    def edit(holder):
        for step in steps[:-1]:
            holder = holder[step]
        holder[steps[-1]] = value

    bundle = sample(file, edit)
    with pytest.raises(CmsError) as refusal:
        import_(str(file))
    id = "" if steps[2] == "id" else f" (id {bundle[steps[0]][steps[1]]['id']})"
    record, _, fault = str(refusal.value).partition("is not valid.")
    assert f"{steps[0]}[{steps[1]}]{id}" in record and steps[-1] in fault
    assert not list(home.iterdir())
    if (place, value) in WRONG:
        assert not VALIDATOR.is_valid(bundle)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"salience": 4', b'"salience": 4, "salience": 1', r'01\).*"salience" is there twice'),
        (b'"salience": 4', b'"salience": ' + b"9" * 5000, r'memories\[0\].*"salience"'),
        (b'"salience": 4', b'"salience": ' + b"[" * 100_000, "nested too deeply"),
        (b'"salience": 4', b'"salience": 4,', "nor JSON.*line 20"),
        (b"Prices are floats", b"Prices are \xff", "Line 53 is not valid UTF-8"),
        (b'"version": 1', b'"version": 2, "more": 1', "newer cms.*Upgrade"),
        (b'"version": 1', b'"version": true', '"version"'),
        (b"cms-bundle", b"other", '"format"'),
        (SAMPLE.read_bytes(), b"[]", "one object"),
        (SAMPLE.read_bytes(), b" ", "empty"),
    ],
    ids=lambda v: ascii(v)[:30],
)
def test_a_file_that_is_no_bundle_is_refused_with_its_cause(file, old, new, cause):
    file.write_bytes(SAMPLE.read_bytes().replace(old, new))
    with pytest.raises(CmsError, match=cause):
        import_(str(file))


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(bundles, "MAX_BYTES", 1000)
    with pytest.raises(CmsError, match="the most for a bundle"):
        import_(str(SAMPLE))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_bundle_reads_alike_however_it_was_saved(file, machine, encoding):
    text = SAMPLE.read_text("utf-8").replace('"salience": 4', '"salience": 4.0')
    text = text.replace("2026-03-02T10:00:00+01:00", "2026-03-02 10:00:00+0100")
    file.write_text(text, encoding, newline="\r\n")
    import_(str(file))
    saved = exported()
    machine("second")
    import_(str(SAMPLE))
    assert saved == exported()


def test_the_file_is_private_noted_and_never_the_store(shop, file):
    remember(CENTS)
    file.write_text("old")
    assert cms_json("export", "--output", file)["memories"] == 1
    assert file.stat().st_mode & 0o777 == 0o600
    assert rows("SELECT * FROM generated_files") == [(str(file), "bundle")]
    assert cms("export").stdout == cms("export", "-j").stdout == file.read_text("utf-8")
    for output, cause in (
        (paths.database(), "own files"),
        (write(shop, {"CLAUDE.md": "Ours"}) / "CLAUDE.md", "another memory"),
        (shop, "is a folder"),
        (shop / "no" / "x", "Cannot write"),
    ):
        with pytest.raises(CmsError, match=cause):
            exported(output)


def test_strict_writes_and_fails_on_a_finding(shop, file):
    remember(CENTS)
    assert cms_json("export", "--output", file, "--strict")["findings"] == []
    stale = remember("Taxes are computed in `gone/taxes.py`", on="gone/taxes.py")
    assert stale["id"][:8] in cms("export", "--output", file, "--strict", code=1).stderr
    assert len(json.loads(file.read_text("utf-8"))["memories"]) == 2


def test_a_bundle_comes_through_a_pipe():
    subprocess.run([SCRIPTS / "cms", "import", "-"], input=SAMPLE.read_bytes(), check=True)
    assert len(held()) == 5


def test_the_printed_schema_is_a_valid_one():
    jsonschema.Draft202012Validator.check_schema(schema := cms_json("schema"))
    assert schema == VALIDATOR.schema


@pytest.mark.parametrize("command", ["-h", "sync", "export", "remember x"])
def test_only_reading_a_bundle_loads_pydantic(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", SCRIPTS / "cms", *command.split()],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "cms.cli" in done.stderr and "pydantic" not in done.stderr


def test_a_bundle_brings_back_nothing_that_cms_forget_took(shop, file, tmp_path):
    id = remember(CENTS)["id"]
    remember("Invoices are sent by mail")
    exported(file)
    kept = shutil.copy(file, tmp_path / "out-of-reach.json")
    cms("forget", id, "--yes")
    assert CENTS not in file.read_text("utf-8")
    blog = repository(tmp_path / "blog")
    for options in ({}, {"as_candidates": True}, {"project": str(blog)}):
        assert import_(str(kept), **options)["forgotten"] == 1
    assert CENTS.encode() not in stored_bytes()
