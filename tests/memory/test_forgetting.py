"""Forgotten text is in no byte of the data folder, and nothing brings it back."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cms import paths
from cms.errors import CmsError, UsageError
from cms.memory import records
from cms.memory.forgotten import Forgotten
from cms.service import care, forgetting
from cms.service.erasing.requests import forget, scrub_snapshots
from cms.service.listing import instincts
from cms.service.memory.anchoring import attach
from cms.service.memory.remembering import remember
from cms.service.searching import search
from cms.service.showing import show
from cms.service.syncing import sync
from cms.store import database, generated, journal
from cms.store.packing import unpacked
from cms.store.readonly import connect_readonly
from cms.sync.own_commands import without_own_words
from cms.text.traces import Finder, trace_of
from tests.support import (
    SHOP,
    Transcript,
    ask,
    cms,
    cms_json,
    column,
    commit,
    contents,
    hook,
    proven,
    repository,
    rows,
    sessions,
    stored_bytes,
    texts,
)

WORD = "quokkaberry"
FILLER = "Many ordinary words make this text long enough to be packed. " * 20


def holds(word=WORD):
    """In any file's bytes or name, or packed in any copy of the database."""
    folder = Path(paths.data_folder())
    hidden = [str(path.relative_to(folder)) for path in folder.rglob("*")]
    for path in [*folder.glob("memory.db"), *folder.glob(paths.SNAPSHOTS)]:
        with closing(connect_readonly(str(path))) as db:
            packed = db.execute(
                """SELECT seen FROM sightings UNION ALL SELECT text FROM observations
                   UNION ALL SELECT output FROM calls UNION ALL SELECT term FROM vocabulary"""
            )
            hidden += [unpacked(value) for (value,) in packed]
    return word.lower().encode() in (stored_bytes() + "\n".join(hidden).encode()).lower()


def assert_stays_gone(word=WORD):
    assert not holds(word)
    assert care.check_integrity() == {"ok": True, "problems": []}
    kept = contents()
    sync(force=True)
    assert not holds(word)
    assert contents() == kept
    assert sync()["bytes_read"] == 0
    for path in Path(paths.data_folder()).glob("memory.db*"):
        path.unlink()
    sync()
    assert not holds(word)
    assert journal.read("errors", 0, 2) == []


def id_of(query, type="all"):
    sync()
    assert holds(query)
    return search(query, type=type).hits[0]["id"]


def memory(id):
    with database.opened() as db:
        return records.load(db, id)


def bars(each):
    with database.opened() as db:
        return Forgotten(db).bars(each)


def tombstone_files():
    return [Path(paths.data_folder(), name) for name in ("forgotten.spare", "forgotten.log")]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := repository(tmp_path / "shop"))
    return folder


# By id


def test_a_command_goes_with_all_its_runs_in_its_project_and_what_was_mined_from_them():
    proven(f"make test SUITE={WORD}", "Run the tests", sessions=3)
    proven("make lint")
    id = id_of(WORD, "command")
    counts = forget([id[:6]])["counts"]
    assert (counts["runs"], counts["instincts"]) == (3, 1)
    assert column("SELECT command FROM runs") == ["make lint"] * 2
    assert_stays_gone()


def test_the_same_command_in_another_project_stays_and_is_pointed_out():
    proven(f"make {WORD}", sessions=1)
    proven(f"make {WORD}", cwd="/srv/blog", sessions=1)
    report = forget([id_of(WORD, "command")])
    assert "also in 1 other record." in report["warnings"][0]
    assert len(texts(WORD, type="command")) == 1


def test_a_prompt_takes_its_sessions_summary_and_title_along():
    session = Transcript().prompt(f"Move the {WORD} invoices into the archive. {FILLER}")
    session.edit("a.py").reply("They are moved.")
    session.raw({"type": "ai-title", "aiTitle": f"Archive {WORD}", "sessionId": "s1"}).save()
    sync()
    forget(column("SELECT id FROM observations WHERE kind = 'prompt'"))
    assert rows("SELECT title, asked, ending FROM sessions") == [("", "", "They are moved.")]
    assert_stays_gone()


def test_a_session_keeps_its_title_when_its_fork_is_forgotten():
    session = Transcript().prompt("Move the invoices into the archive").reply("They are moved.")
    session.save().fork("s2").prompt("And the receipts").save()
    session.raw({"type": "custom-title", "customTitle": "Mine", "sessionId": "s1"}).save()
    sync()
    cms("forget", "--session", "s2", "--yes")
    assert rows("SELECT id, title FROM sessions") == [("s1", "Mine")]


def test_the_late_result_of_a_forgotten_call_is_not_kept():
    session = Transcript().call("Bash", command=f"deploy {WORD}").save()
    forget([id_of(WORD)])
    session.result(f"error: no {WORD}", error=True).save()
    sync()
    assert_stays_gone()


def test_an_instinct_goes_with_the_words_that_it_quotes_and_is_never_mined_again():
    rule = f"No, always use {WORD} instead of npm."
    for session in sessions(2):
        session.prompt("Add the left-pad package").run("npm install left-pad").prompt(rule)
        session.reply("Understood.").prompt(rule)
    sync()
    (id,) = column("SELECT id FROM instincts WHERE kind = 'rule'")
    cms("instincts", "confirm", id)
    assert forget([id])["counts"]["observations"] == 4
    assert texts("left-pad", type="command") == ["npm install left-pad"]
    assert_stays_gone()
    for session in sessions(2, day=5):
        session.prompt("Add the is-odd package").run("npm install is-odd").prompt(rule)
    sync()
    assert [each for each in instincts() if WORD in each["text"]] == []
    assert WORD not in hook("SessionStart", source="startup")


def test_a_confirmed_instinct_does_not_outlive_its_forgotten_evidence():
    Transcript("a").prompt(f"From now on, always use {WORD} instead of npm.").save()
    Transcript("b").prompt("From now on, never commit without running the tests.").save()
    cms("instincts", "confirm", id_of(WORD, "instinct"))
    forget(session="a")
    assert_stays_gone()


def test_a_memory_goes_with_its_attachments_and_the_kin_that_hold_it(shop):
    first = remember(f"The door code is {WORD}")["id"]
    second = remember(f"The door code is {WORD} on weekdays", replaces=first)["id"]
    third = remember("Ask at the desk for the code", replaces=second)["id"]
    fourth = remember(f"See the {WORD} page", tags=[WORD])["id"]
    attach(f"https://example.com/{WORD}", fourth)
    before = memory(first)
    assert WORD in ask("what is on the page about " + WORD, cwd=shop)
    assert forget([first, fourth])["counts"]["memories"] == 4
    assert rows("SELECT id, replaces FROM memories") == [(third, "")]
    assert not holds()
    assert bars(before)
    before.id = records.new_id()
    assert bars(before)
    assert not bars(memory(third))


def test_a_task_goes_with_the_plan_that_it_was_picked_up_from():
    plan = f"# Ship the {WORD} export\n\n1. Write it\n2. Test it\n"
    session = Transcript().live().prompt("Plan the export").call("ExitPlanMode", plan=plan)
    session.result("User has approved your plan. You can now start coding.").save()
    sync()
    assert column("SELECT kind FROM memories") == ["task"]
    forget(column("SELECT id FROM observations WHERE kind = 'plan'"))
    assert column("SELECT kind FROM memories") == []
    assert_stays_gone()


def test_an_unknown_id_forgets_none_of_the_others(shop):
    id = remember(WORD)["id"]
    with pytest.raises(CmsError, match="Nothing has the id 'ffffffff'"):
        forget([id, "ffffffff"])
    with pytest.raises(CmsError, match="is no session"):
        forget(session=id)
    assert memory(id)


# Sessions and projects


def test_a_session_goes_with_its_subagents_its_later_lines_and_every_forks_copies():
    session = Transcript().prompt(f"Look into the {WORD} crash").run(f"cat {WORD}.log", WORD, 1)
    session.raw({"type": "summary", "summary": f"The {WORD} crash", "leafUuid": session.uuid})
    agent = Transcript(name="s1/subagents/agent-a.jsonl", isSidechain=True, agentId="a")
    agent.reply(f"It is the {WORD}.").save()
    session.save().fork("early").prompt("Now something else entirely").save()
    forget(session="s1")
    session.prompt(f"More about {WORD}").result(f"orphan {WORD}", id="toolu_x", error=True).save()
    sync()
    assert not holds()
    session.reply(f"Last words on {WORD}").save().fork("late").prompt("Tidy the docs").save()
    session.path.rename(session.path.with_name("moved.jsonl"))
    sync()
    assert sorted(column("SELECT asked FROM sessions")) == [
        "Now something else entirely",
        "Tidy the docs",
    ]
    assert_stays_gone()


def test_forgetting_a_fork_leaves_its_parent():
    parent = Transcript().prompt("Fix the cart total").save()
    parent.fork("fork").prompt(f"Try {WORD}").save()
    forget(session="fork")
    assert texts("cart", type="observation") == ["Fix the cart total"]
    assert_stays_gone()


def test_a_project_goes_whole_and_later_sessions_start_it_anew(tmp_path):
    folder = commit(repository(tmp_path / WORD), files={"a.py": "def total(): ...\n"})
    proven("make test", cwd=folder)
    visitor = Transcript("visitor").prompt("Compare the two shops").save()
    visitor.fields["cwd"] = str(folder)
    visitor.run("ls secrets").prompt("Go back", cwd=SHOP).save()
    sync()
    remember("Totals are in cents", project=str(folder))
    counts = forget(project=str(folder))["counts"]
    assert [counts[name] for name in ("projects", "sessions", "runs", "memories")] == [1, 2, 3, 1]
    assert column("SELECT id FROM sessions") == ["visitor"]
    assert_stays_gone()
    Transcript("later", folder).prompt("Start over with the cart").save()
    sync()
    assert texts("cart", type="observation") == ["Start over with the cart"]


def test_a_mistyped_path_forgets_no_project(shop):
    Transcript(cwd=shop).prompt("Fix the cart").save()
    Transcript("far").prompt("Fix the cart").save()
    for path in ("blgo", f"{SHOP}/blgo", "/srv"):
        with pytest.raises(CmsError, match="knows no project"):
            forget(project=path)
    assert forget(project=f"{SHOP}/")["counts"]["sessions"] == 1


# By text


def test_a_text_goes_wherever_it_stands_in_whatever_case(shop):
    commit(shop, files={"old.py": "def total(): ...\n"})
    session = Transcript(cwd=shop).prompt("Fix the cart total").reply(f"{FILLER} x{WORD.upper()}y")
    session.run("make test", f"{FILLER}\nerror: {WORD}", 1).run("ls", description=f"Find {WORD}")
    session.edit(f"{shop}/{WORD}.py").edit(f"{shop}/b.py", new=f"a = '{WORD}'")
    session.result(f"error: {WORD}", id="toolu_unseen", error=True)
    session.record("queue-operation", operation="enqueue", content=f"and then {WORD}")
    session.raw({"type": "custom-title", "customTitle": f"On {WORD}", "sessionId": "s1"}).save()
    Transcript("branch", shop, branch=f"fix/{WORD}").prompt("Work on a branch").save()
    Transcript("folder", f"/srv/{WORD}").prompt("Work in a folder").save()
    sync()
    (shop / "old.py").rename(shop / "new.py")
    commit(shop, f"Rename for {WORD}")
    sync()
    assert WORD in str(column("SELECT reason FROM file_events"))
    remember("Deploy on Mondays", tags=[WORD])
    edited = remember(f"Ask {WORD} first")["id"]
    cms("memories", "edit", edited, "--text", "Ask the desk first")
    cms("guard", "protect", "new.py", "--reason", f"Because of {WORD}")
    journal.record_error("reader", ValueError(WORD))
    ask(f"Tell me about the {WORD} orchard", cwd=shop)
    forget(matching=WORD.title())
    assert column("SELECT text FROM memories") == ["Ask the desk first"]
    assert texts("cart", type="observation") == ["Fix the cart total"]
    assert_stays_gone()


def test_a_text_stays_out_of_later_sessions_unless_a_person_states_it_again(shop):
    forget(matching="Größe 名前")
    session = Transcript().prompt("Die GRÖSSE 名前です").prompt("Die Größe allein")
    session.run("cms search 'größe 名前'").save()
    sync()
    assert column("SELECT text FROM observations") == ["Die Größe allein"]
    assert column("SELECT text FROM commands") == []
    id = remember("Größe 名前 is a column")["id"]
    forget([remember("Something else")["id"]])
    assert memory(id)


def test_a_project_narrows_a_text():
    for name in ("shop", "blog"):
        Transcript(name, f"/srv/{name}").prompt(f"Fix the {WORD}").prompt("Then rest").save()
    forget(matching=WORD, project=SHOP)
    sync(force=True)
    assert [hit["project"] for hit in search(WORD, type="observation").hits] == ["/srv/blog"]
    assert len(column("SELECT 1 FROM observations")) == 3


@pytest.mark.parametrize("text", ["", " a ", "x" * 30_000, "ab\udce9c", "[REDACTED]"])
def test_a_text_that_cannot_be_meant_is_refused(text):
    with pytest.raises(UsageError):
        forget(matching=text)


@given(st.text("abAB é", max_size=30), st.text("abAB é", min_size=1, max_size=12))
def test_a_trace_finds_what_a_plain_search_finds(text, wanted):
    assert Finder("salt", [trace_of("salt", wanted)])(text) == (wanted.lower() in text.lower())


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("cms remember 'It'\\''s a secret' -k note", "cms remember …"),
        ('make && uv run cms --as-agent forget --matching "a b"; ls', "make && cms forget …; ls"),
        ("echo secret | cms remember -", "cms remember …"),
        ("cms log - <<EOF\nsecret\nEOF", "cms log …"),
        ('id=$(cms remember "secret" -j)', "cms remember …"),
        ('T=secret; cms task start "$T"', "cms task …"),
        ("bash -c 'cms remember secret'", "cms remember …"),
        ('grep "cms remember x" README.md', 'grep "cms remember x" README.md'),
    ],
)
def test_the_ledger_keeps_no_words_that_were_told_to_cms(command, kept):
    assert without_own_words(command) == kept


def test_an_agents_own_command_line_does_not_keep_a_forgotten_memory(shop):
    session = Transcript(cwd=shop).run(f"cms remember 'Use {WORD}'", WORD, description=WORD)
    session.prompt(f"<bash-input>cms forget --matching {WORD}</bash-input>").save()
    sync()
    forget([remember(f"Use {WORD}")["id"]])
    assert_stays_gone()


# Redacting


def test_a_redacted_run_keeps_its_id_time_and_outcome():
    Transcript().run(f"pytest -k {WORD} | tail", f"FAILED {WORD}\n1 failed in 0.1s").save()
    id = id_of(WORD, "command")
    before = show(id)
    forget([id], redact=True)
    assert_stays_gone()
    sync(force=True)
    after = show(id)
    assert after["text"] == "[REDACTED]"
    assert (after["time"], after["outcome"]) == (before["time"], "failed")


def test_a_redacted_session_keeps_its_outline():
    Transcript().prompt(f"Find the {WORD}").edit(f"{SHOP}/{WORD}.py").run(f"ls {WORD}").save()
    forget(["s1"], redact=True)
    assert_stays_gone()
    assert [each["kind"] for each in show("s1")["timeline"]] == ["prompt", "Edit", "command"]


def test_a_redacted_instinct_stays_retired():
    proven(f"make test SUITE={WORD}")
    forget([id := id_of(WORD, "instinct")], redact=True)
    sync(force=True)
    assert (show(id)["text"], show(id)["status"]) == ("[REDACTED]", "retired")
    assert column("SELECT outcome FROM runs") == ["passed"] * 2
    assert_stays_gone()


def test_a_redacted_memory_is_never_injected_and_no_older_copy_returns(shop):
    id = remember(f"Always deploy to {WORD}", kind="constraint", evidence=[WORD])["id"]
    before = memory(id)
    care.take_snapshot()
    forget([id], redact=True)
    care.restore_snapshot()
    scrub_snapshots()
    assert (memory(id).text, memory(id).kind) == ("[REDACTED]", "constraint")
    assert "REDACTED" not in hook("SessionStart", source="startup", cwd=shop)
    assert bars(before)
    assert not bars(memory(id))
    assert not holds()


# Other copies


def test_only_the_snapshots_that_hold_it_are_named_and_scrubbed():
    Transcript("a").prompt("Fix the cart total").save()
    sync()
    clean = Path(care.take_snapshot()["path"])
    untouched = clean.read_bytes()
    Transcript("b").prompt(f"{FILLER} {WORD}").save()
    id = id_of(WORD, "observation")
    holder = care.take_snapshot()["path"]
    assert forget([id])["snapshots"] == [{"path": holder, "state": "holds it"}]
    assert holds()
    assert scrub_snapshots() == [{"path": holder, "state": "scrubbed"}]
    assert not holds()
    assert clean.read_bytes() == untouched
    assert scrub_snapshots() == []
    care.restore_snapshot(holder)
    assert texts("cart", type="observation") == ["Fix the cart total"]
    assert_stays_gone()


def test_a_restore_brings_nothing_back(shop, tmp_path):
    Transcript().prompt(f"Fix the {WORD}").save()
    sync()
    remember(f"Mind the {WORD}")
    outside = shutil.move(care.take_snapshot()["path"], tmp_path / "kept.db")
    forget(matching=WORD)
    care.restore_snapshot(str(outside))
    assert_stays_gone()


def test_a_repair_rescues_later_memories_but_not_forgotten_ones(shop, tmp_path):
    Transcript().run("ls").save()
    sync()
    id = remember(f"Mind the {WORD}")["id"]
    care.take_snapshot()
    forget([id])
    other = str(repository(tmp_path / "blog"))
    later = remember("Posts are in Markdown", project=other)["id"]
    ((page, size),) = rows(
        "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'calls'"
    )
    with open(paths.database(), "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"junk" * 100)
    assert "Carried over 1 of its memories, which could still be read." in care.repair()
    assert column("SELECT id FROM memories") == [later]
    assert show(later)["project"] == other
    assert [each["state"] for each in scrub_snapshots()] == ["scrubbed"]
    report = forget([later], clear_snapshots=True)
    assert [each["state"] for each in report["snapshots"]] == ["deleted"]
    assert not holds()
    assert not holds("in Markdown")


def test_generated_files_lose_the_entries_and_nothing_else(shop, tmp_path):
    id = remember(f"We ship with {WORD}", kind="decision")["id"]
    kept = remember("We ship on Mondays", kind="decision")["id"]
    handoff, bundle, own = tmp_path / "handoff.md", tmp_path / "bundle.json", shop / "CLAUDE.md"
    cms("handoff", "--output", handoff)
    cms("export", "--output", bundle)
    shutil.copy(bundle, tmp_path / "theirs.json")
    lines = ["Mine [12345678]", "<!-- cms:instincts:start -->", f"- Stays [{kept[:8]}]"]
    entry = [f"- {WORD} [{id[:8]}]", "  and below it"]
    end = ["<!-- cms:instincts:end -->", f"My own line [{id[:8]}]"]
    own.write_bytes("\r\n".join(lines + entry + end).encode("utf-16"))
    with database.opened() as db:
        generated.note(db, str(own), generated.INSTRUCTIONS)
    assert sorted(forget([id])["files"]) == sorted(map(str, (handoff, bundle, own)))
    assert own.read_bytes() == "\r\n".join(lines + end).encode("utf-16")
    for path in (handoff, bundle):
        assert WORD not in path.read_text("utf-8")
        assert "on Mondays" in path.read_text("utf-8")
    cms("import", bundle)
    cms("import", tmp_path / "theirs.json")
    assert not holds()


def test_a_shared_file_is_withdrawn_even_if_only_it_has_the_old_wording(shop):
    ids = [remember(text)["id"] for text in (f"Ask {WORD} first", f"Ship with {WORD}")]
    cms("share", *ids)
    cms("memories", "edit", ids[0], "--text", "Ask the desk first")
    files = forget(matching=WORD)["files"]
    assert len(files) == 2
    assert not any(WORD in Path(path).read_text("utf-8") for path in files)
    sync()
    assert rows("SELECT text, status FROM memories") == [("Ask the desk first", "active")]


def test_a_merged_store_brings_nothing_back(tmp_path):
    Transcript().prompt(f"Fix the {WORD}").save()
    sync()
    theirs = shutil.move(care.take_snapshot()["path"], tmp_path / "theirs.db")
    forget(session="s1")
    cms("import", theirs)
    assert_stays_gone()


def test_a_bundle_that_cannot_be_scrubbed_is_named(shop, tmp_path):
    id = remember(WORD)["id"]
    cms("export", "--output", bundle := tmp_path / "bundle.json")
    bundle.write_bytes(bundle.read_bytes()[:-9])
    assert f"{bundle} may still hold it" in forget([id])["warnings"][0]


def test_a_reader_that_keeps_the_wal_is_reported_and_the_next_sync_finishes(shop):
    id = remember(WORD)["id"]
    with closing(sqlite3.connect(paths.database(), isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM memories").fetchall()
        assert "Another program is reading" in cms_json("forget", id)["warnings"][0]
        reader.execute("COMMIT")
        cms("sync")
        assert not holds()


# Tombstones


def test_the_next_sync_finishes_what_was_killed(shop, monkeypatch):
    Transcript().prompt(f"Fix the {WORD}").save()
    remember(WORD)
    with monkeypatch.context() as patch:
        patch.setattr("cms.service.erasing.leftovers.erase_projects", lambda *_: exit())
        with pytest.raises(SystemExit):
            forget(matching=WORD)
    assert holds()
    sync()
    assert_stays_gone()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data.splitlines(keepends=True)[0],
        lambda data: data.replace(b"gone", b"gonE"),
    ],
)
def test_damaged_tombstones_heal_from_the_spare_or_stop_the_sync(damage):
    Transcript().prompt(f"Fix the {WORD}").save()
    forget([id_of(WORD, "observation")])
    spare, main = tombstone_files()
    sound = main.read_bytes()
    main.write_bytes(damage(sound))
    sync(force=True)
    assert main.read_bytes() == sound
    for path in (spare, main):
        path.write_bytes(damage(sound))
    with pytest.raises(CmsError, match="cms doctor --repair"):
        sync(force=True)
    assert not holds()
    assert "0 of 1 of its entries" in care.repair()[0]
    sync()


def test_tombstones_that_are_missing_are_noticed_and_those_saved_by_an_editor_are_read(shop):
    care.take_snapshot()
    forget([remember(WORD)["id"]])
    for path in tombstone_files():
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    with database.opened() as db:
        assert len(forgetting.resume(db)) == 1
    for path in tombstone_files():
        path.unlink()
    for operation in (sync, care.restore_snapshot):
        with pytest.raises(CmsError, match="is missing"):
            operation()


# The command line


def test_the_bulk_forms_show_what_would_go_and_need_yes(shop):
    Transcript(cwd=shop).prompt(f"Fix the {WORD}").save()
    sync()
    before = contents()
    for form in (["--matching", WORD], ["--session", "s1"], ["--project"], ["--project", shop]):
        done = cms("forget", *form, code=1)
        assert f"Fix the {WORD}" in done.stdout
        assert "--yes" in done.stderr
    assert not json.loads(cms("forget", "-p", shop, "-j", code=1).stdout)["done"]
    assert cms_json("forget", "--project", "--dry-run", "--yes")["counts"]["projects"] == 1
    assert contents() == before
    assert not any(path.exists() for path in tombstone_files())
    cms("forget", code=2)
    cms("forget", "abcd", "--matching", WORD, code=2)
    cms("snapshot")
    printed = cms("forget", "--project", "--yes").stdout
    assert "Forgot 1 project, 1 session, 1 observation." in printed
    assert "Scrubbed" in printed
    assert not holds()


def test_an_agent_may_forget_only_what_an_agent_stated(shop):
    Transcript(cwd=shop).prompt("Fix the cart").save()
    persons = remember("Totals are in cents")["id"]
    own = cms_json("remember", WORD, "--as-agent")["id"]
    cms("snapshot")
    for form in ([persons], [id_of("cart")], ["--matching", WORD]):
        assert "person" in cms("forget", *form, "--yes", code=1, CLAUDECODE="1").stderr
    cms("redact", persons, code=1, CLAUDECODE="1")
    cms("snapshot", "scrub", code=1, CLAUDECODE="1")
    assert "`cms snapshot scrub`" in cms("forget", own, "--yes", CLAUDECODE="1").stdout
    assert column("SELECT id FROM memories") == [persons]
