import json

from hypothesis import given, settings
from hypothesis import strategies as st

from cms.service.installing.json_edit import edit, without_comments

WORDS = st.text('ab"\\é{],: \n', max_size=3)
VALUES = st.recursive(
    st.none() | st.integers(2, 4) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
INDENTS = st.sampled_from([None, 0, 2, 4, "\t"])


@settings(max_examples=150)
@given(VALUES, VALUES, INDENTS)
def test_the_result_means_what_was_wanted(old, new, indent):
    assert json.loads(edit(json.dumps({"a": old}, indent=indent), {"a": new})) == {"a": new}


@settings(max_examples=50)
@given(st.dictionaries(WORDS, VALUES, min_size=1, max_size=3), VALUES, INDENTS)
def test_adding_a_key_and_removing_it_restores_the_text(values, extra, indent):
    text = json.dumps(values, indent=indent)
    assert edit(edit(text, {**values, "extra": extra}), values) == text


def test_untouched_values_keep_their_spelling():
    text = '{ "n" : 1.50e3, "s": "\\u00e9\\/", "list": [1,2,  3] }'
    wanted = {"n": 1500, "s": "é/", "list": [1, 3]}
    assert edit(text, wanted) == '{ "n" : 1.50e3, "s": "\\u00e9\\/", "list": [1,  3] }'


def test_new_values_follow_the_layout():
    edited = edit('{\r\n\t"a": 1\r\n}\r\n', {"a": 1, "b": [2]})
    assert edited == '{\r\n\t"a": 1,\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}\r\n'


def test_a_comment_stays_beside_its_member():
    text = '{\n  "a": 1 // one\n}'
    assert edit(text, {"a": 1, "b": 2}) == '{\n  "a": 1, // one\n  "b": 2\n}'


@settings(max_examples=150)
@given(st.lists(st.sampled_from(["", " ", "\n  ", " // c\n", "/* c */"]), min_size=7, max_size=7))
def test_comments_in_any_place_outlive_adding_and_removing(gaps):
    text = '{{{}"a"{}:{{{}}}{},{}"b":[{}]{}}}'.format(*gaps)
    for wanted in ({"a": {"x": 1}, "b": [2], "d": 3}, {"a": {}, "b": []}):
        text = edit(text, wanted)
        assert json.loads(without_comments(text)) == wanted
        assert text.count("c") == "".join(gaps).count("c")
