"""A search reads the passages from stored blocks, and must find what the rows would give."""

import pytest

from cms.search.columns import BLOCK
from cms.service import care
from cms.service.searching import search
from cms.service.syncing import sync
from cms.store import database
from tests.support import Transcript, cms, column, texts


@pytest.fixture
def session():
    """Its first call, which has no result yet, lies in a block that is full."""
    session = Transcript().call("Bash", command="walrus test", id="waiting")
    for number in range(BLOCK + 50):
        session.reply(f"Reply {number} is about the {('walrus', 'okapi', 'lemur')[number % 3]}")
    session.save()
    sync()
    assert column("SELECT block FROM passage_blocks") == [0]
    return session


def change(statement):
    with database.opened() as db:
        db.execute(statement)


def ranking():
    return [
        [(hit["id"], hit["score"]) for hit in search("walrus 7", limit=5000, type=type).hits]
        for type in ("all", "command", "session")
    ]


def test_a_stored_block_gives_what_its_rows_give(session):
    with_blocks = ranking()
    assert len(with_blocks[0]) > BLOCK // 3
    change("DELETE FROM passage_blocks")
    assert ranking() == with_blocks


def test_a_passage_that_is_replaced_leaves_its_block(session):
    session.result("1 failed: tusks too long", error=True, id="waiting").save()
    sync()
    assert texts("tusks") == texts("walrus", type="command") == ["walrus test"]
    assert care.check_integrity()["ok"]
    in_steps = ranking()
    sync(force=True)  # the passages are numbered anew, from the second block on
    assert column("SELECT block FROM passage_blocks") == [1]
    assert ranking() == in_steps


def test_hits_past_the_first_that_are_sorted_come_in_order(session):
    scores = [hit["score"] for hit in search("reply 7 okapi", limit=5000).hits]
    assert len(scores) == BLOCK + 50 and scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("blob", ["zeroblob(length(keys))", "x'0102'"])
def test_a_damaged_block_is_found_and_mended(session, blob):
    before = ranking()
    change(f"UPDATE passage_blocks SET keys = {blob}")
    assert "is damaged" in cms("search", "walrus", code=1).stderr
    assert "blocks" in cms("integrity", code=1).stdout
    care.repair()
    assert ranking() == before
