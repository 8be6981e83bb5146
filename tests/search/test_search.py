import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from cms import clock
from cms.errors import UsageError
from cms.search import scoring
from cms.search.snippets import snippet
from cms.service.searching import search
from cms.service.showing import show
from cms.service.syncing import sync
from tests.support import Transcript, proven, texts

FILLER = ["The build takes a while today", "We run the app with a cache", "Open the api docs"]


def remember(*said):
    session = Transcript()
    for text in (*FILLER, *said):
        session.prompt(text)
    session.save()
    sync()


@pytest.mark.parametrize(
    ("query", "stored"),
    [
        ("won't build", "It won't build here"),
        ("dry-run", "Try it with --dry-run first"),
        ("fixme: cache", "A fixme: cache this"),
        ("app.py", "Look in app.py"),
        ("c++", "Written in C++ mostly"),
        ("g++", "Compile with g++-12"),
        ("c#", "Ported from C#"),
        ('"open', 'She said "open'),
        ("NOT", "That is NOT it"),
        ("AND OR NEAR(", "and or near"),
        ("*", "Use select * here"),
        ("&&", "Chain with && always"),
        ("✓", "All ✓"),
        ("deploy/api", "See deploy/api for it"),
        ("超时", "修复了redis连接超时"),
        ("连接超时", "修复了redis连接超时"),
        ("redis", "修复了redis连接超时"),
        ("时", "修复了redis连接超时"),
        ("データベース", "本番のデータベースに接続できない"),
        ("배포", "스테이징에 배포했습니다"),
        ("cafe", "The Café page"),
        ("doi ten", "Đổi tên tệp"),
        ("résumé", "Upload a resume"),
        ("ОШИБКА", "Это ошибка сборки"),
        ("migrating", "Two migrations are due"),
        ("retries", "Retry it later"),
        ("cart", "Call parseCart once"),
        ("cart", "Call parse_cart once"),
        ("parse_cart", "Call parseCart once"),
        ("server", "An HTTPServer starts"),
        ("github", "It is on GitHub"),
        ("kuberentes", "Move to kubernetes"),
        ("ostgres", "Move to postgres"),
        ("3f78685", "Revert 3f786850e387550fdab836ed7e6dc881de23001b"),
    ],
)
def test_the_first_hit_is_the_text_that_was_meant(query, stored):
    remember(stored, "A c program", "A g string")
    assert texts(query)[0] == stored


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(), max_size=30) | st.text("\"'*^:(){}+#-. \0aB超", max_size=12))
@example("\ud83e")
@example("word " * 50_000)
def test_any_string_is_a_valid_query(sample_history, query):
    sync()
    for type in ("all", "session"):
        scores = [hit["score"] for hit in search(query, type=type).hits]
        assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("query", ["", "  ", "xylophone", "cat"])
def test_what_is_not_there_gives_nothing(query):
    remember("The cart")
    assert texts(query) == []


def test_a_mended_typo_is_reported_and_a_real_word_is_not_mended():
    remember("the staging box", "the stating of facts")
    assert search("stagign").corrections == {"stagign": "staging"}
    assert texts("stating") == ["the stating of facts"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("tsaging", "staging"),
        ("taging", "staging"),
        ("astaging", "staging"),
        ("ztaging", "staging"),
        ("ервер", "сервер"),
        ("zервер", "сервер"),
    ],
)
def test_a_typo_in_the_first_letter_is_mended(typed, meant):
    remember("the staging box", "修复了连接超时 and 𠀀𠀁", "наш сервер", "ｆull 9lives")
    assert search(typed).corrections == {typed: meant}


def test_a_command_is_one_hit_with_its_count_and_latest_outcome():
    session = Transcript().run("make test", exit=2).run("make test").run("make test").save()
    Transcript("s2", "/srv/blog").run("make test").save()
    sync()
    shop, blog = search("make test", type="command").hits
    assert (shop["project"], shop["count"], shop["outcome"]) == ("/srv/shop", 3, "passed")
    assert (blog["project"], blog["count"]) == ("/srv/blog", 1)
    assert show(shop["id"])["call_id"] == session.call_id


def test_a_popular_weak_match_does_not_beat_an_exact_one():
    Transcript("old", day=-300).run("pg_dump shop", description="Back up the database").save()
    proven("psql shop", "Open the database", sessions=40)
    sync()
    assert texts("back up the database", type="command") == ["pg_dump shop", "psql shop"]


def test_frecency_decides_between_equal_matches():
    Transcript("old", day=-90).run("make lint-a").save()
    Transcript("new").run("make lint-b").save()
    sync()
    assert texts("lint", type="command") == ["make lint-b", "make lint-a"]


def test_frecency_is_smooth_and_bounded():
    by_age = [scoring.frecency(1, days * clock.DAY) for days in range(400)]
    assert by_age == sorted(by_age, reverse=True)
    assert max(a - b for a, b in zip(by_age, by_age[1:], strict=False)) < 0.002  # noqa: RUF007
    assert 1 <= by_age[-1] < scoring.frecency(10**9, -clock.DAY) <= scoring.MAX_BOOST


def test_a_short_session_with_the_answer_beats_a_giant_one_that_has_every_word():
    giant = Transcript("giant", day=1)
    for turn in range(5000):
        word = ("webhook", "signature", "rotation")[turn % 3] if turn % 50 == 0 else f"w{turn}"
        giant.prompt(f"next look at {word} please")
    giant.save()
    Transcript("short").prompt("How does webhook signature rotation work?").save()
    sync()
    hits = search("webhook signature rotation", type="session").hits
    assert [hit["session"] for hit in hits] == ["short", "giant"]


def test_a_whole_bug_report_finds_its_session(sample_history):
    sync()
    report = (
        "Totals are off by a cent\n\nSteps: open the page, add an item, check the build.\n"
        + 'Traceback (most recent call last):\n  File "shop/cart.py", line 9, in apply_discount\n'
        + "Versions: python 3.12, docker 27, the database is fine. " * 20
    )
    assert texts(report, type="session")[0] == "Fix discount rounding in the cart"


def test_filters(sample_history):
    sync()
    assert {hit["project"] for hit in search("tests", project="/srv/blog").hits} == {"/srv/blog"}
    assert texts("tests", project="blog") == texts("tests", project="/srv/blog")
    assert texts("tests", project="/srv/unknown") == []
    assert texts("alembic", failed=True) == ["uv run alembic upgrade head"]
    assert texts("feed", failed=True, type="session") == []
    assert texts("pytest", since="2026-03-04", type="command") == ["uv run pytest -q"]
    assert {hit["branch"] for hit in search("pytest", branch="fix-rounding").hits} == {
        "fix-rounding"
    }
    assert texts("pytest", type="instinct") == ["Test with `uv run pytest -q`"]
    assert {hit["type"] for hit in search("rounding discount pytest").hits} == {
        "command", "observation", "instinct", "session",
    }  # fmt: skip
    assert [len(texts("the", limit=n)) for n in (0, 2)] == [0, 2]
    with pytest.raises(UsageError, match="not a time"):
        texts("x", since="soon")


def test_every_hit_opens(sample_history):
    sync()
    for type in ("all", "session"):
        for hit in search("rounding discount pytest", type=type).hits:
            opened = show(hit["id"][:8])
            assert (opened["id"], opened["type"]) == (hit["id"], hit["type"])


def test_a_snippet_shows_and_marks_the_match():
    segments = snippet("padding " * 100 + "then parseCart fails in 连接超时", {"cart", "超时"}, 60)
    assert [text for text, matched in segments if matched] == ["Cart", "超时"]
    assert "".join(text for text, _ in segments).startswith("…")
    assert sum(len(text) for text, _ in segments) <= 62
