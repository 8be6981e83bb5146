"""Leaving out the passages that have one common word must change no result."""

import random
from itertools import combinations

import pytest

from cms.search import matching
from cms.service.searching import search
from cms.service.syncing import sync
from tests.support import SHOP, Transcript

WORDS = "deploy deploying cart tests cache walrus okapi lemur".split()


@pytest.fixture
def history():
    chance = random.Random(7)

    def text():
        return " ".join(chance.choices(WORDS, [9, 3, 8, 7, 5, 2, 1, 1], k=chance.randrange(1, 6)))

    for cwd in (SHOP, "/srv/blog"):
        session = Transcript(cwd.rpartition("/")[2], cwd)
        for number in range(60):
            session.prompt(text()).reply(text()).edit("a.py", new=text())
            session.run(f"{text()} {number % 40}", text(), exit=number % 2)
        session.save()
    sync()


def test_the_hits_are_those_of_scoring_everything(history, monkeypatch):
    queries = [" ".join(each) for size in (1, 2, 3) for each in combinations(WORDS[1:7], size)]
    options = [{"limit": 3}, {"limit": 30}, {"limit": 5, "project": SHOP, "type": "command"}]
    floors, match = [], matching.Collection.match

    def noting(*arguments, **named):
        floors.append((matches := match(*arguments, **named)).floor)
        return matches

    def hits():
        return [search(query, **each).hits for query in queries for each in options]

    whole = hits()
    monkeypatch.setattr(matching, "COMMON_FROM", 40)
    monkeypatch.setattr(matching.Collection, "match", noting)
    assert hits() == whole
    shortened, redone = sum(map(bool, floors)), len(floors) - len(whole)
    assert shortened > redone > 0
