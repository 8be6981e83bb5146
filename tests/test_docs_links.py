"""The README and the manual lead only to files and headings that exist."""

import re
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support import ROOT

README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each relative link and image."""
    for token in parsed(page):
        for child in token.children or ():
            url = urlsplit(child.attrGet("href") or child.attrGet("src") or "")
            if not url.scheme and (url.path or url.fragment):
                file = page.parent / unquote(url.path) if url.path else page
                yield file.resolve(), unquote(url.fragment)


@cache
def anchors(page):
    """As GitHub makes them of the headings."""
    tokens, found = parsed(page), set()
    for token, heading in pairwise(tokens):
        if token.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            anchor = first = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            repeats = 0
            while anchor in found:
                repeats += 1
                anchor = f"{first}-{repeats}"
            found.add(anchor)
    return found


def broken(page):
    return [
        (file.name, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and file.suffix == ".md" and anchor not in anchors(file))
    ]


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert broken(page) == []


def test_a_missing_file_image_or_heading_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# `cms show ID`\n# Twice\n# Twice\n\n[a](#cms-show-id) [b](a.md#twice-1) `[c](c.md)`\n\n"
        "| [d](d.md) | ![e](e.png) | [f](#twice-2) | [g](https://example.com/g.md) |\n|-|-|-|-|\n"
    )
    assert broken(page) == [("d.md", ""), ("e.png", ""), ("a.md", "twice-2")]


def test_the_readme_leads_to_every_page():
    assert set(MANUAL) <= {file for file, _ in links(README)}


def test_every_page_that_the_source_names_exists():
    sources = [*(ROOT / "cms").rglob("*.py"), *(ROOT / "cms").rglob("*.sql")]
    text = "\n".join(source.read_text("utf-8") for source in sources)
    named = {ROOT / name for name in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named and named <= set(MANUAL)
