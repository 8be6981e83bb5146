import pytest
from hypothesis import given
from hypothesis import strategies as st

from cms.text.outcomes import judge
from cms.text.output import GAP, excerpt, plain

NOISE = "".join(f"step {number} of the work goes by\n" for number in range(300))


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("\x1b[1;31mred\x1b[0m\x1b(B", "red"),
        ("\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\ \x1b]0;title\x07", "link "),
        ("a\x00b\x07c\x7f\x9b\td", "abc\td"),
        ("one\r\ntwo\r\n", "one\ntwo\n"),
        ("10%\r50%\r100%\r\ndone", "100%\ndone"),
        ("working\x1b[2K\x1b[1Gdone", "done"),
        ("cut off \x1b", "cut off "),
    ],
)
def test_plain(raw, expected):
    assert plain(raw) == expected


@given(st.text(st.characters(exclude_categories=["Cc"]) | st.sampled_from("\n\t")))
def test_plain_leaves_ordinary_text_alone(text):
    assert plain(text) is text


@given(st.text(st.sampled_from("\x1b[]0;m\r\n\x07\x00\\aé\x85")))
def test_plain_leaves_no_controls(text):
    assert plain(text).replace("\n", "").isprintable()


def test_short_output_is_whole():
    assert excerpt("  one\n\ntwo\n") == "  one\n\ntwo\n"


def test_dull_output_keeps_only_its_ends():
    kept = excerpt(NOISE)
    assert kept.startswith("step 0 of")
    assert kept.endswith("step 299 of the work goes by")
    assert kept.split("\n").count(GAP) == 1
    assert len(kept) < 650


def test_diagnostics_are_kept_in_order_with_the_line_after():
    error = "error[E0425]: cannot find value `b`\n --> src/lib.rs:3:5"
    kept = excerpt(f"{NOISE}{error}\n{NOISE}FAILED tests/test_a.py::test_b\n{NOISE}")
    assert f"\n{GAP}\n{error}\n{GAP}\nFAILED tests/test_a.py::test_b\n" in kept


def test_repeats_crowd_out_neither_a_rare_rule_nor_the_verdict():
    common = "".join(f"src/m{n}.py:{n}:1: E501 Line too long ({n} > 88)\n" for n in range(150))
    rare = "src/z.py:1:1: F401 `os` imported but unused\n"
    kept = excerpt(f"{common}{rare}{common}Found 301 errors.\n{NOISE}")
    assert rare in kept
    assert "Found 301 errors." in kept


def test_a_long_line_keeps_its_start_and_its_rule():
    kept = excerpt(f"{NOISE}  3:1  error  Replace {'x' * 5000}  prettier/prettier\n{NOISE}")
    assert "3:1  error  Replace" in kept
    assert "prettier/prettier" in kept


LINES = ["", "text", "x" * 300, "FAIL", "ok  \tshop\t1s", "3 passed in 1s", "E   assert 0"]


@given(st.lists(st.sampled_from(LINES) | st.integers().map("KeyError: 'k{0:x}'".format)))
def test_excerpt_is_bounded_and_invents_nothing(lines):
    source = iter(lines * 9)
    kept = excerpt("\n".join(lines * 9))
    assert len(kept) <= 2000
    assert all(line in source for line in kept.split("\n") if line and GAP not in line)


@pytest.mark.parametrize("unit", ["1", " ", "a", "a:", "1 a, ", "=", "\x1b[1", "\x1b]", "\r", "1:"])
@pytest.mark.parametrize("start", ["", "1 ", "FAIL ", "ok  ", "1) ", "Tests: "])
def test_huge_lines_are_no_trouble(start, unit):
    """A pattern that is not linear would never finish."""
    text = plain(start + unit * (300_000 // len(unit)) + "\n1 failed in 1s")
    assert len(excerpt(text)) <= 2000
    assert judge("pytest | cat", "ok", text) == "failed"
