import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.shell_splitter import bash_commands, readings
from cms.text.shell import MAX_DEPTH, MAX_LENGTH, MAX_STEPS, Block, parse, split


def texts(command):
    return [step.text for step in split(command)]


def test_a_step_has_its_parts():
    (step,) = split("""CI=1 NAME='a b'  pytest   -k "x or y" >out.log 2>&1 tests""")
    assert step.words == ("pytest", "-k", "x or y", "tests")
    assert step.assignments == ("CI=1", "NAME='a b'")
    assert step.text == """CI=1 NAME='a b' pytest -k "x or y" tests"""
    assert step.redirects == ((">", "out.log"), ("2>&", "1"))


@pytest.mark.parametrize(
    ("command", "operators"),
    [
        ("a && b || c | d; e & f", ["&&", "||", "|", ";", "&", ""]),
        ("a&&b|&c", ["&&", "|", ""]),
        ("a\n\nb\n", [";", ""]),
        ("a\r\nb\r\n", [";", ""]),
        ("a &&\n  b |\n  c;", ["&&", "|", ""]),
        ("a &>log &", ["&"]),
    ],
)
def test_operators(command, operators):
    assert [step.after for step in split(command)] == operators


@pytest.mark.parametrize(
    ("written", "word"),
    [
        ("'a && b'", "a && b"),
        (r'"a \" \$x \n \\"', 'a " $x \\n \\'),
        (r"a\ b\;", "a b;"),
        (r"$'a\tb\'\x41\101'", "a\tb'AA"),
        ("""--x="a"'b'c""", "--x=abc"),
        ("''", ""),
        ("a#b", "a#b"),
        ("a\\\nb", "ab"),
        ("größe\u00a0名", "größe\u00a0名"),
        ('$(a; b ")" | c)', '$(a; b ")" | c)'),
        ('"x $(a "b; c") y"', 'x $(a "b; c") y'),
        ("$(case a in a) b;; esac)", "$(case a in a) b;; esac)"),
        ("$( (a; b) )", "$( (a; b) )"),
        ("`a; b`", "`a; b`"),
        ("${x:-a; ${y}}", "${x:-a; ${y}}"),
        ("$((1 << (2 | 3)))", "$((1 << (2 | 3)))"),
        ("<(a | b)", "<(a | b)"),
        ("@(a|b).py", "@(a|b).py"),
    ],
)
def test_one_word(written, word):
    assert [step.words for step in split(f"x {written} y; z")] == [("x", word, "y"), ("z",)]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("", []),
        ("# it's a note; really\na # b; c\nd", ["a", "d"]),
        ("a \\\n  --flag \\\n  b", ["a --flag b"]),
        ("cat <<EOF >f\nrm x; it's\n EOF\nEOF2\nEOF\nb", ["cat", "b"]),
        ("cat <<-'E F'\n\trm x\n\tE F\nb", ["cat", "b"]),
        ("cat <<A <<B && c\nx\nA\ny\nB\nd", ["cat", "c", "d"]),
        ("cat <<EOF\nnever closed; rm x", ["cat"]),
        ("cat <<< word\nb", ["cat", "b"]),
        ("x=(a b) y+=1; c", ["x=(a b) y+=1", "c"]),
        ("[[ -f a && ( b < c ) ]] && d", ["[[ -f a && ( b < c ) ]]", "d"]),
        ("((i << 1)); b", ["((i << 1))", "b"]),
        ("echo if then done }", ["echo if then done }"]),
        ("time (a; b); time { c; }; time d", ["a", "b", "c", "time d"]),
    ],
)
def test_steps(command, expected):
    assert texts(command) == expected
    assert parse(command)[0].kind == ""


@pytest.mark.parametrize("ending", ["EOF\n)", "EOF)"])
def test_a_heredoc_in_a_substitution_may_hold_anything(ending):
    message = f"$(cat <<'EOF'\nDon't \"quote :) && rm x\n{ending}"
    commit, push = split(f'git commit -m "{message}" && git push')
    assert commit.words == ("git", "commit", "-m", message)
    assert push.text == "git push"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("(a; { b; }); c", [("a", "("), ("b", "( {"), ("c", "")]),
        ("if a; then b; else c; fi; d", [("a", "if"), ("b", "if"), ("c", "if"), ("d", "")]),
        ("for x in a b\ndo c; done; d", [("c", "for"), ("d", "")]),
        ("for ((i=0; i<2; i++)); do a; done", [("a", "for")]),
        ("until a; do b; done", [("a", "while"), ("b", "while")]),
        ("case $x in\n a|b) c;;\n (*) d\nesac; e", [("c", "case"), ("d", "case"), ("e", "")]),
        ("f() { a; }; f", [("a", "function"), ("f", "")]),
        ("function f {\n a\n}\nb", [("a", "function"), ("b", "")]),
    ],
)
def test_blocks(command, expected):
    assert [(step.text, " ".join(step.inside)) for step in split(command)] == expected
    assert parse(command)[0].kind == ""


def test_what_follows_a_block_belongs_to_the_block():
    root, (_, last, _) = parse("(a && b) 2>&1 | c")
    block = root.items[0]
    assert isinstance(block, Block)
    assert (block.after, block.redirects, last.after) == ("|", (("2>&", "1"),), "")


def test_negation_covers_one_pipeline():
    assert [step.negated for step in split("! a | b && c")] == [True, True, False]


@pytest.mark.parametrize("rest", ["'b", '"b', "`b", "$(b", "&&", ">", ")", "; (b", "; fi", "f(x)"])
def test_broken_syntax_is_marked_and_read_as_far_as_it_goes(rest):
    root, steps = parse(f"a {rest}")
    assert (root.kind, steps[0].words[0]) == ("broken", "a")


@pytest.mark.parametrize("opening", ["( ", "{ ", "$(", '"$(', "if "])
def test_nesting_is_limited(opening):
    assert split(opening * (MAX_DEPTH - 1) + "a")
    assert split(opening * 5_000 + "a") == []


def test_size_is_limited():
    assert len(split("a;" * MAX_STEPS)) == MAX_STEPS
    assert split("a;" * (MAX_STEPS + 1)) == []
    assert len(split("a" * MAX_LENGTH)) == 1
    assert split("a" * (MAX_LENGTH + 1)) == []


@given(st.lists(st.lists(st.text(), max_size=4), min_size=1, max_size=4))
def test_quoted_words_come_back(commands):
    expected = [("x", *words) for words in commands]
    assert [step.words for step in split(" && ".join(map(shlex.join, expected)))] == expected


def test_the_corpus_is_split_as_tree_sitter_splits_it(corpus):
    commands = bash_commands(corpus / "projects")
    compared = list(readings(commands))
    assert len(compared) > 0.99 * len(set(commands)) > 4_000
    for command, ours, theirs in compared:
        if ours != theirs:
            # The grammar loses a lone `-` before a heredoc.
            assert "<<" in command
            assert [step.removesuffix(" -") for step in ours] == theirs
