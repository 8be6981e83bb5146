import pytest
from hypothesis import given
from hypothesis import strategies as st

from cms.text.stems import stems
from cms.text.words import MAX_WORD, count_words, spaced_words, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The DB_HOST is web3auth", "the db host is web3auth"),
        ("parseCart HTTPServer URLs", "parsecart parse cart httpserver http server urls"),
        ("g++ C# a+b #12 i++;", "g++ c# a b 12 i++"),
        ("Straße—naïve ﬁle", "strasse naive file"),
        ("修复redis超时了", "修复 redis 超时 时了"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("aB3xYzQ9kLmP", "ab3xyzq9klmp"),
        ("x" * 100 + " y", "x" * MAX_WORD + " y"),
        ("✓ — +", ""),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@given(st.text() | st.text("aZ1+# é超_"))
def test_the_count_is_that_of_the_words_and_each_has_a_stem(text):
    found = words(text)
    assert count_words(spaced_words(text)) == len(found)
    assert all(stems(found).values())


def test_forms_of_a_word_share_a_stem():
    assert len(set(stems(["deploy", "deploys", "deployed", "deploying"]).values())) == 1
