"""From a file to its chunks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cms.service.documents import pdf as pdf_reader
from cms.service.documents import reading
from cms.service.documents.chunking import MAX_WORDS, chunks_of, size_of
from cms.service.documents.pdf import Unreadable
from tests.knowledge.papers import pdf


@pytest.fixture
def read(tmp_path):
    def read(content, name="notes.md"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return reading.read_document(str(tmp_path / name))

    return read


def places(content):
    return [(chunk.heading, chunk.line) for chunk in content.chunks]


def test_headings_of_both_styles_but_not_in_fences_or_front_matter(read):
    text = (
        "---\ntitle: 'Field guide'\ntags: [a]\n---\nPreface.\n\n"
        "Setup\n=====\n\nFirst.\n\n````sh\n# a comment\n```\n# another\n````\n\n"
        "The `make` [step](x.md)\n---\nSecond.\n\n#### Deep ##\n#hashtag\n\n"
        "## Empty\n# End\nLast.\n"
    )
    content = read(text)
    assert content.title == "Field guide"
    assert places(content) == [
        ("", 5),
        ("Setup", 10),
        ("Setup > The make step", 20),
        ("Setup > The make step > Deep", 23),
        ("Setup > Empty", 25),
        ("End", 27),
    ]
    assert "# another" in content.chunks[1].text


def test_a_rule_at_the_top_is_no_front_matter(read):
    assert "Opening words" in read("---\n\nOpening words.\n\n---\n\nMore.").chunks[0].text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_files_as_people_save_them(read, encoding, ending):
    text = "---\ntitle: Menü\n---\n# Café\n\nA “naïve” price of 5 €.\n"
    assert read(text.replace("\n", ending).encode(encoding), "NOTES.MD") == read(text)


@given(
    st.lists(st.sampled_from(["word ", "end. ", "\n", "\n\n", "字" * 90, "x" * 900, "a b " * 70]))
)
def test_chunks_lose_nothing_and_know_their_line(pieces):
    text = "".join(pieces)
    chunks = list(chunks_of(text, line=1))
    assert "".join("".join(c.text for c in chunks).split()) == "".join(text.split())
    for chunk in chunks:
        assert size_of(chunk.text) <= MAX_WORDS
        assert chunk.text.split("\n")[0] in text.split("\n")[chunk.line - 1]


def test_prose_comes_in_chunks_of_100_to_200_words(read):
    chunks = read(
        "\n\n".join(["Some nine words make up this one short sentence. " * 4] * 40)
    ).chunks
    assert all(100 <= len(chunk.text.split()) <= 200 for chunk in chunks[:-1])


def test_secrets_go_and_lines_keep_their_numbers(read):
    body = "\n".join(["MIIEowIBAAKCAQEA7bq98s1fQm3Zk0Lr5TuVwXyZ0123456789abcdefghijklmn"] * 5)
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----"
    content = read(f"# DB_TOKEN=Fake9pw\n{key}\n\n# Next\n\x1b[31mredis://:Fake9pw@db\n")
    assert not any(secret in repr(content) for secret in ("Fake9pw", "MIIEow", "x1b"))
    assert places(content)[-1] == ("Next", 11)


def test_the_block_that_cms_wrote_is_left_out(read):
    block = "<!-- cms:instincts:start -->\n- Own words\n<!-- cms:instincts:end -->"
    assert read(f"{block}\nTheirs.").chunks == [("", 0, 4, "Theirs.")]


def test_a_marker_in_a_code_block_is_only_quoted(read):
    content = read("```\n<!-- cms:usage:start -->\n```\nTheirs.\n<!-- cms:usage:start -->\nOwn")
    assert "Theirs." in repr(content) and "Own" not in repr(content)


def test_a_pdf_keeps_its_pages_and_needs_no_empty_password(read):
    content = read(pdf("The calib-\nration curve", "", "Results", password=""), "Paper.PDF")
    assert content == ("Paper", [("", 1, 0, "The calibration curve"), ("", 3, 0, "Results")])


def test_a_pdf_that_is_encrypted_with_aes_and_no_password(read):
    assert read(pdf("Results", password="", algorithm="AES-128"), "a.pdf").chunks[0].page == 1


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (lambda: pdf("", ""), "a.pdf", "scanned"),
        (lambda: pdf("Text", password="x"), "a.pdf", "encrypted"),
        (lambda: pdf("Text")[:150], "a.pdf", "broken"),
        (lambda: pdf("", stream=b" " * 80_000_000), "a.pdf", "unpacks"),
        (lambda: b"\0\1\2", "a.txt", "binary"),
        (lambda: b" \n", "a.md", "no text"),
        (lambda: b"# a\n" * 100_001, "a.md", "100,000 lines"),
        (lambda: b"a " * 3_000_000, "a.md", "larger than 5 MB"),
    ],
)
def test_what_cannot_be_read_says_why(read, content, name, cause):
    with pytest.raises(Unreadable, match=cause):
        read(content(), name)


def test_a_pdf_that_takes_too_long_is_given_up(read, monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_SECONDS", 0.3)
    with pytest.raises(Unreadable, match="took more than"):
        read(pdf("", stream=b"BT (a) Tj ET " * 3_000_000), "a.pdf")
