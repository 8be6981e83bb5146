"""Documents through forgetting, merging, repair and import."""

import shutil
from pathlib import Path

import pytest

from cms import paths
from cms.errors import CmsError
from cms.service import care, relinking
from cms.service.carrying.importing import import_
from cms.service.code.guarding import add_rules
from cms.service.documents.requests import learn, unlearn
from cms.service.erasing.requests import forget
from cms.service.memory.anchoring import attach
from cms.service.memory.remembering import remember
from cms.service.previewing import context
from cms.service.searching import search
from cms.service.showing import show
from cms.service.syncing import sync
from cms.store import database, journal
from tests.knowledge.papers import RUNBOOK
from tests.support import column, commit, configure, repository, stored_bytes, write


@pytest.fixture
def shop(tmp_path, monkeypatch):
    folder = commit(repository(tmp_path / "shop"), files={"docs/runbook.md": RUNBOOK})
    monkeypatch.chdir(folder)
    learn(["docs"])
    yield folder
    assert journal.read("errors", 0, 2) == []
    assert care.check_integrity()["ok"]


def hit(word="canary"):
    return search(word).hits[0]


def is_gone(word=b"canar"):
    return word not in stored_bytes()


def points():
    return bool(context("how do I rollback?")["items"])


@pytest.mark.parametrize("redact", [False, True])
@pytest.mark.parametrize("field", ["id", "document"])
def test_what_is_forgotten_by_id_stays_so(shop, field, redact):
    id = hit()[field]
    assert forget([id], redact=redact, dry_run=True)["counts"]["chunks"] == (
        1 if field == "id" else 3
    )
    assert points()
    forget([id], redact=redact)
    assert is_gone() and not points()
    learn(["docs"])
    sync(force=True)
    assert is_gone()
    if redact:
        assert show(id)["text"] == "[REDACTED]"
    write(shop, {"docs/runbook.md": RUNBOOK.replace("minutes.", "minutes. Then brew coffee.")})
    unlearn(["docs"])
    report = learn(["docs/runbook.md"])
    assert is_gone()
    assert (report["forgotten"], bool(search("coffee").hits)) == (
        (0, True) if field == "id" else (1, False)
    )


@pytest.mark.parametrize("project", [None, "."])
def test_a_forgotten_text_stays_out_of_new_files_too(shop, project):
    assert forget(matching="CANARY drains", project=project)["counts"]["chunks"] == 1
    write(shop, {"docs/new.md": "# A\nThe canary\ndrains.\n# B\nHarmless."})
    sync(force=True)
    assert not search("canary").hits
    assert b"Pin the previous" not in stored_bytes()
    assert hit("harmless") and hit("keystore")


def test_a_forgotten_name_takes_the_file_and_a_title_only_itself(shop):
    write(
        shop,
        {"zanzibar.md": "Words.", "zanzibar.pdf": "", "a.md": "---\ntitle: Zanzibar\n---\nTea"},
    )
    learn(["zanzibar.md", "zanzibar.pdf", "a.md"])
    forget(matching="zanzibar")
    assert learn(["zanzibar.md", "."])["forgotten"] == 2
    assert hit("tea")["title"] == "[REDACTED]"
    assert not column(
        "SELECT 1 FROM documents WHERE path LIKE 'z%' UNION SELECT 1 FROM skipped_documents"
    )


def test_a_forgotten_project_keeps_none_until_a_person_starts_anew(shop):
    snapshot = care.take_snapshot()
    assert forget(project=".")["counts"]["documents"] == 1
    care.restore_snapshot(snapshot["name"])
    sync()
    assert column("SELECT path FROM documents UNION SELECT path FROM learned_paths") == []
    learn(["docs"])
    forget(matching="unrelated")
    assert hit()


def test_snapshots_are_scrubbed(shop):
    care.take_snapshot()
    assert forget([hit()["id"]], clear_snapshots=True)["snapshots"][0]["state"] == "scrubbed"
    assert is_gone()


def test_an_attachment_is_forgotten_with_its_memory(shop):
    unlearn(["docs"])
    attach("docs/runbook.md", id := remember("Releases are weekly")["id"])
    assert forget([id])["counts"]["documents"] == 1
    sync()
    assert is_gone()


def test_a_merge_carries_documents_and_what_was_forgotten_of_them(shop, tmp_path, monkeypatch):
    write(shop, {"docs/secret.md": "Whispers.", "docs/both.md": "Twice."})
    learn(["docs"])
    id = hit()["id"]
    forget([hit("whispers")["document"]])
    monkeypatch.chdir(other := repository(tmp_path / "other"))
    shutil.copytree(shop / "docs", other / "docs")
    learn(["docs/both.md"])
    relinking.merge(str(shop), str(other))
    assert points()
    sync(force=True)
    assert (hit()["id"], hit()["project"]) == (id, str(other))
    assert (len(search("twice").hits), search("whispers").hits) == (1, [])


def test_a_relinked_project_is_followed_in_its_new_folder(shop, tmp_path):
    moved = shutil.copytree(shop, tmp_path / "moved")
    relinking.relink(str(shop), str(write(moved, {"docs/new.md": "Fresh."})))
    sync()
    assert hit("fresh")["path"] == "docs/new.md"


@pytest.mark.parametrize("table", ["cues", "chunks"])
def test_a_repair_keeps_them(shop, table):
    care.take_snapshot()
    learn([str(write(shop, {"later.md": "Marmalade."}) / "later.md")])
    with database.opened() as db:
        query = "SELECT rootpage FROM sqlite_schema WHERE name = ?"
        (page,) = db.execute(query, (table,)).fetchone()
    with Path(paths.database()).open("r+b") as file:
        file.seek((page - 1) * 8192)
        file.write(b"\xff" * 8192)
    assert ("ledger was whole" in " ".join(care.repair())) == (table == "cues")
    assert hit("marmalade") and points()


def test_an_import_brings_them_less_what_was_forgotten_here(shop, tmp_path, home, monkeypatch):
    learn([str(write(tmp_path, {"style.md": "Marmalade."}) / "style.md")], scope="user")
    id, theirs = hit()["id"], care.take_snapshot()["path"]
    monkeypatch.chdir(home)
    shutil.rmtree(shop)
    (tmp_path / "style.md").unlink()
    monkeypatch.setenv("CMS_HOME", str(tmp_path / "second"))
    forget(matching="keystore")
    assert import_(theirs, dry_run=True)["history"]["documents"] == 2
    assert import_(theirs)["history"]["documents"] == 2
    assert import_(theirs)["history"]["documents"] == 0
    assert hit()["id"] == id and hit("marmalade") and is_gone(b"keystor")


def test_an_import_makes_cms_read_no_folder_outside_a_project(shop, tmp_path, monkeypatch):
    notes = write(tmp_path / "notes", {"style.md": "Marmalade."})
    learn([str(notes)], scope="user")
    theirs = care.take_snapshot()["path"]
    (notes / "style.md").unlink()
    write(notes, {"diary.md": "Gooseberry."})
    monkeypatch.setenv("CMS_HOME", str(tmp_path / "second"))
    import_(theirs)
    sync()
    assert hit("marmalade") and not search("gooseberry").hits
    learn([str(notes)], scope="user")
    assert hit("gooseberry") and not search("marmalade").hits


def test_what_the_guard_excludes_is_no_document(shop):
    write(shop, {"docs/private/pay.md": "Marmalade salaries."})
    sync()
    assert hit("marmalade")
    add_rules("exclude", ["docs/private"], "It is private.")
    assert not search("marmalade").hits
    with pytest.raises(CmsError, match="The guard excludes"):
        learn(["docs/private/pay.md"])
    assert learn(["."])["skipped"] == [{"path": "docs/private", "cause": "the guard excludes it"}]
    assert attach("docs/private/pay.md", "docs/runbook.md")["document"] is None
    assert hit() and not search("marmalade").hits


def test_an_excluded_project_gains_no_document_from_outside(shop, tmp_path):
    learn([str(notes := write(tmp_path / "notes", {"style.md": "Marmalade."}))])
    configure(f"[sync]\nexclude = ['{shop}']\n")
    write(notes, {"diary.md": "Gooseberry."})
    sync()
    assert is_gone(b"ooseberry")


def test_a_forgotten_project_takes_along_what_was_merged_into_it(shop, tmp_path):
    other = commit(repository(tmp_path / "other"), files={"style.md": "Marmalade."})
    learn([str(other / "style.md")], project=str(other))
    relinking.merge(str(other), str(shop))
    forget(project=str(shop), clear_snapshots=True)
    assert is_gone(b"armalade")
