import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cms import paths
from cms.errors import CmsError, UsageError
from cms.service import care, steering
from cms.service.carrying import merging
from cms.service.carrying.importing import import_
from cms.service.memory.remembering import remember
from cms.service.syncing import sync
from cms.store.migrations import SCRIPTS
from tests.memory.carrying import REMOTE, dump, exported, files_in, held
from tests.memory.carrying import machine as machine
from tests.support import (
    ROOT,
    SHOP,
    Transcript,
    ask,
    cms,
    column,
    commit,
    configure,
    contents,
    git,
    proven,
    repository,
    rows,
    stored_bytes,
    texts,
)

PLACES = """SELECT sessions.id, path FROM sessions JOIN projects ON projects.n = project
            ORDER BY sessions.id"""


def work(name, cwd=SHOP, day=0):
    session = Transcript(name, cwd, day=day).prompt(f"Make the {name} tests pass again")
    return session.run("pytest -q", "3 passed in 0.1s", description="Run the tests")


def put(*transcripts):
    """Each is a transcript, or one with how many of its lines this machine has."""
    for each in transcripts:
        session, lines = each if isinstance(each, tuple) else (each, slice(None))
        folder = Path(paths.transcripts(), session.path.parent.name)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / session.path.name).write_bytes(b"".join(session.lines[lines]))
    sync()
    return paths.database()


@pytest.fixture
def theirs(machine):
    machine("theirs")
    database = put(work("quokka"), work("wombat", day=1))
    remember("Answer in short sentences", scope="user")
    machine("ours")
    return database


def test_a_merge_gives_what_one_sync_of_everything_gives(machine):
    both, ours, cut, torn = (work(n, day=d) for d, n in enumerate(("both", "ours", "cut", "torn")))
    fork = ours.fork("fork").reply("That is done").run("make", "ok")
    cut.raw({"type": "custom-title", "customTitle": "The cut one", "sessionId": "cut"})
    machine("all")
    put(both, ours, cut, torn, fork)
    expected = contents()
    machine("theirs")
    source = put(both, cut, (torn, slice(2, None)), fork)
    machine("ours")
    put(both, ours, (cut, slice(2)), (torn, slice(2)))

    planned = import_(source, dry_run=True)
    report = import_(source)
    assert report == planned | {"dry_run": False} and report["history"]["sessions"] == 1
    assert contents() == expected
    before = dump()
    assert not any(import_(source)["history"].values())
    assert dump() == before
    sync(force=True)
    assert contents() == expected and care.check_integrity()["ok"]


def test_a_checkout_at_another_path_is_the_same_project(tmp_path, machine):
    there = commit(repository(tmp_path / "there", REMOTE), files={"cart.py": "total = 1\n" * 9})
    git(tmp_path, "clone", there, here := tmp_path / "here")
    git(here, "remote", "set-url", "origin", REMOTE)
    machine("theirs", there)
    source = put(work("quokka", there))
    remember("Refunds are rounded to whole cents")
    machine("ours", here)
    put(work("wombat", here, day=1))
    git(there, "mv", "cart.py", "basket.py")
    git(here, "pull", commit(there, "Rename the cart"), "main")
    for name in ("theirs", "ours"):
        machine(name, here)
        sync()
    events = rows("SELECT * FROM file_events")
    machine("theirs")
    git(there, "mv", "basket.py", "bag.py")
    commit(there, "Rename it again")
    sync()
    shutil.rmtree(there)
    machine("ours")

    report = import_(source)
    assert report["history"]["commits"] == report["history"]["file_events"] == 1
    assert events and rows("SELECT * FROM file_events WHERE path != 'bag.py'") == events
    assert len(set(column("SELECT lifeline FROM file_events"))) == 1
    for force in (False, True):
        put(work("numbat", here, day=2))
        sync(force=force)
        assert {path for _, path in rows(PLACES)} == {str(here)}
        assert column("SELECT path FROM projects") == [str(here)]
    assert 3 in column("SELECT sessions FROM instincts WHERE text LIKE '%pytest%'")
    assert held() == [("Refunds are rounded to whole cents", "active", str(here))]


def test_two_repositories_at_one_path_stay_apart(tmp_path, machine):
    folder = repository(tmp_path / "workspace", REMOTE)
    machine("theirs")
    source = put(work("quokka", folder))
    shop = folder.rename(tmp_path / "shop")
    machine("ours")
    put(work("wombat", repository(folder, "git@example.com:acme/blog.git")))
    import_(source)
    before = dump()
    import_(source)
    assert dump() == before
    put(work("numbat", shop))
    sync(force=True)
    assert rows(PLACES) == [("numbat", str(shop)), ("quokka", str(shop)), ("wombat", str(folder))]


def test_verdicts_and_offers_come_along(machine):
    machine("theirs")
    proven("pytest -q", "Run the tests", output="3 passed in 0.1s")
    proven("ruff check .", "Lint", output="All checks passed!")
    sync()
    assert "pytest" in ask("run the tests")
    Transcript("now").live().run("pytest -q", "3 passed in 0.1s").save()
    sync()
    steering.reject(column("SELECT id FROM instincts WHERE text LIKE '%ruff%'")[0])
    source, expected, offers = paths.database(), contents(), rows("SELECT * FROM offers")
    machine("ours")
    assert import_(source)["decisions"] == 1
    assert contents() == expected
    assert offers and rows("SELECT * FROM offers") == offers


def test_an_instinct_dismisses_its_stand_in(theirs, machine, tmp_path):
    machine("theirs")
    file = tmp_path / "bundle.json"
    assert exported(file)["instincts"]
    machine("ours")
    import_(str(file))
    import_(theirs)
    assert held() == [("Answer in short sentences", "active", None)]


def test_a_source_with_a_log_in_a_read_only_folder_is_read_whole_and_left_alone(theirs, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    with closing(sqlite3.connect(theirs, isolation_level=None)) as db:
        db.execute("UPDATE memories SET text = 'Only in the log'")
        for part in ("", "-wal"):
            shutil.copy(theirs + part, stick / f"any name?{part}")
    before = files_in(stick)
    stick.chmod(0o500)
    assert "2 sessions" in cms("import", stick / "any name?").stdout
    assert files_in(stick) == before and texts("log") == ["Only in the log"]


def test_the_store_itself_and_its_snapshot_change_nothing(theirs, machine):
    machine("theirs")
    sync()
    before = dump()
    for source in (theirs, care.take_snapshot()["path"]):
        assert import_(source)["added"] == 0
        assert dump() == before


@pytest.mark.parametrize("format", [1, 2, 3])
def test_an_earlier_format_is_upgraded_in_a_copy(theirs, tmp_path, format):
    with closing(sqlite3.connect(old := tmp_path / "old.db")) as db:
        for script in (SCRIPTS[0], ROOT / "fixtures" / "formats" / "1.sql", *SCRIPTS[1:format]):
            db.executescript(script.read_text("utf-8"))
        db.execute(f"PRAGMA user_version = {format}")
        db.execute("ATTACH ? AS new", (theirs,))
        for table in "projects sessions origins commands calls observations".split():
            db.execute(f"INSERT INTO {table} SELECT * FROM new.{table}")
        db.execute("UPDATE main.calls SET outcome = 'unknown'")  # as an older version judged it
        db.commit()
    before = old.read_bytes()
    assert import_(str(old))["history"]["sessions"] == 2
    assert column("SELECT status FROM instincts") == ["active"] and old.read_bytes() == before


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        ("PRAGMA user_version = 99", "newer cms"),
        ("DROP TABLE indexed_files", "not one of cms"),
        ("DROP TABLE commits", "table commits"),
        ("DELETE FROM origins", "missing origins"),
        ("UPDATE observations SET text = x'0102'", "cannot be unpacked"),
        ("UPDATE memories SET salience = 9", r'memories\[0\] \(id \w+\).*"salience"'),
        ("UPDATE memories SET history = '{'", "row is damaged"),
        (None, "damaged"),
    ],
)
def test_a_faulty_database_is_refused_whole(theirs, harm, cause):
    if harm:
        with closing(sqlite3.connect(theirs, isolation_level=None)) as db:
            db.execute(harm)
    else:
        Path(theirs).write_bytes(Path(theirs).read_bytes()[:50_000])
    with pytest.raises(CmsError, match=cause):
        import_(theirs)
    assert not Path(paths.data_folder()).exists()


def test_a_merge_that_is_cut_short_leaves_nothing(theirs, monkeypatch):
    put(work("numbat"))
    before, run = dump(), merging.Merge.run

    def interrupted(merge):
        run(merge)
        raise KeyboardInterrupt

    monkeypatch.setattr(merging.Merge, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        import_(theirs)
    assert dump() == before


def test_a_forgotten_session_does_not_come_back(theirs):
    put(work("quokka"))
    cms("forget", "--session", "quokka", "--yes")
    assert import_(theirs, dry_run=True)["history"]["sessions"] == 1
    assert import_(theirs)["history"]["sessions"] == 1
    assert b"the wombat tests" in stored_bytes() and b"the quokka tests" not in stored_bytes()
    assert column("SELECT id FROM sessions") == ["wombat"]


def test_an_excluded_folder_stays_out(theirs):
    configure(f'[sync]\nexclude = ["{SHOP}"]')
    assert not any(import_(theirs)["history"].values())
    assert b"quokka" not in stored_bytes()


def test_as_candidates_it_brings_no_history(theirs, tmp_path):
    with pytest.raises(UsageError, match="-p"):
        import_(theirs, project=str(tmp_path))
    assert import_(theirs, as_candidates=True)["history"] is None
    assert held() == [("Answer in short sentences", "candidate", None)]
    assert not rows("SELECT * FROM calls")


def test_their_project_may_turn_out_to_be_a_folder_of_ours(machine):
    machine("theirs")
    session = work("quokka", f"{SHOP}/web")
    session.call("ExitPlanMode", plan="# Add a coupon page\n\n1. Write the form").result("Approved")
    source = put(session)
    assert [folder for *_, folder in held()] == [f"{SHOP}/web"]
    machine("ours")
    sync()
    Transcript("wombat").prompt("Look at the whole shop please").save()
    import_(source)
    assert rows(PLACES) == [("quokka", SHOP), ("wombat", SHOP)]
    assert [folder for *_, folder in held()] == column("SELECT path FROM projects") == [SHOP]
