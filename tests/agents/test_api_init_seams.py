"""The block of `cms init` among the features that read or write instruction files."""

import pytest

from cms.memory.instruction_files import statements
from cms.service.documents.reading import read_document
from cms.service.instructing.promoting import promote
from cms.service.instructing.requests import init
from cms.service.listing import instincts
from cms.service.memory.remembering import remember
from cms.service.previewing import context
from cms.service.syncing import sync
from tests.support import commit, proven, repository, write


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := repository(tmp_path / "shop"))
    return commit(folder, files={"Makefile": "test:\n\ttrue\n"})


def test_the_block_is_neither_learned_nor_imported(shop):
    write(shop, {"CLAUDE.md": "Prices are always kept in cents.\r\n"})
    init(["claude"])
    (chunk,) = read_document(str(shop / "CLAUDE.md")).chunks
    assert chunk.text == "Prices are always kept in cents."
    assert [each.text for each in statements((shop / "CLAUDE.md").read_text())] == [chunk.text]


def test_the_block_silences_no_line(shop):
    init(["claude"])
    remember("Stop and ask the user", kind="constraint")
    assert "Stop and ask the user" in context()["text"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("undoing", [1, -1])
def test_a_file_goes_with_the_last_of_its_two_blocks(shop, order, undoing):
    proven("make test", cwd=shop)
    sync()
    ids = [each["id"] for each in instincts() if each["kind"] == "recipe"]
    steps = [
        lambda remove: init(["claude"], remove=remove),
        lambda remove: promote(ids, remove=remove, approve=lambda change: True),
    ]
    for step in steps[::order]:
        step(remove=False)
    assert (shop / "CLAUDE.md").read_text().count(":start -->") == 2
    for step in steps[::undoing]:
        step(remove=True)
    assert not (shop / "CLAUDE.md").exists()
