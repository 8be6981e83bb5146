"""Beside CLAUDE.md and auto-memory: the modes, the audit, and promoting an instinct."""

import os
from pathlib import Path

import pytest

from cms import paths
from cms.context.repetition import restates
from cms.errors import CmsError
from cms.memory.instruction_files import statements
from cms.service import beside, steering
from cms.service.instructing.promoting import promote
from cms.service.listing import instincts
from cms.service.memory.remembering import remember
from cms.service.relinking import merge
from cms.service.syncing import sync
from tests.support import cms, cms_json, column, commit, hook, proven, repository, rows, write

START, END = "<!-- cms:instincts:start -->", "<!-- cms:instincts:end -->"
GUIDE = f"""---
title: a: b
---
# CLAUDE.md

This file provides guidance to Claude Code.

## Contents
- [Style](#style)

Style
-----
- Never commit generated files
- **Two spaces**
- Prefer small modules over
  large ones in every package.

## Don't
- Edit the lock file by hand when a merge conflicts

Run this:
```sh
- not a statement at all
```
| a table | of things |
|---|---|
| and its | first row |

## The cart
<!-- a comment for people -->
The total is computed in `src/cart.py`, and nowhere else at all.

{START}
- Test: `make test` [0123abcd]
{END}
"""


@pytest.fixture
def shop(tmp_path):
    files = {"src/cart.py": "a = 1\n", "Makefile": "test:\n\ttrue\nlint:\n\ttrue\n"}
    return commit(repository(tmp_path / "shop"), files=files)


def auto_memory(root):
    return Path(paths.transcripts(), paths.as_file_name(str(root)), "memory")


def imported(root, **options):
    counts = beside.audit(str(root), **options)["imported"]
    return {name: count for name, count in counts.items() if count and name != "dry_run"}


def test_statements_are_items_and_short_paragraphs():
    assert list(statements(GUIDE)) == [
        (13, "constraint", "Never commit generated files"),
        (14, "note", "Style: Two spaces"),
        (15, "preference", "Prefer small modules over large ones in every package."),
        (19, "constraint", "Don't: Edit the lock file by hand when a merge conflicts"),
        (31, "note", "The total is computed in `src/cart.py`, and nowhere else at all."),
    ]


def test_install_says_which_mode_fits(shop):
    def found(*options):
        return cms_json("install", *options, cwd=shop)["existing_memory"]

    assert found("--dry-run")["mode"] == "bootstrap"
    write(shop, {"AGENTS.md": GUIDE})
    assert found("--dry-run", "--mode", "audit")["imported"]["added"] == 5
    assert not os.path.exists(paths.data_folder())
    assert found()["mode"] == "augment"
    write(auto_memory(shop), {"MEMORY.md": "- The tax is computed in `src/tax.py`.\n"})
    assert "audit fits: the code refutes 1 of the 4" in cms("project", cwd=shop).stdout
    assert column("SELECT count(*) FROM memories") == [0]
    assert "6 candidates" in cms("install", "--mode", "audit").stdout  # from outside the project
    assert (shop / "AGENTS.md").read_text() == GUIDE
    assert hook("SessionStart", cwd=shop) == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_candidates_follow_their_lines(shop, encoding):
    def save(*lines):
        write(shop, {"CLAUDE.md": "".join(f"- {line}\r\n" for line in lines).encode(encoding)})

    save("Never push to main", "Prices are in cents", "Use TOKEN=Fake9pw1 in staging")
    assert imported(shop, dry_run=True) == imported(shop) == {"added": 3}
    assert imported(shop) == {"unchanged": 3}
    save("Prices are in cents")
    assert imported(shop) == {"unchanged": 1, "retired": 2}
    live = "SELECT text, source, evidence FROM memories WHERE status = 'candidate'"
    assert rows(live) == [("Prices are in cents", "file:CLAUDE.md", '["CLAUDE.md:1"]')]
    write(shop, {"CLAUDE.md": b"\0"})
    assert imported(shop) == {}
    save("Prices are in cents", "Never push to main")
    assert imported(shop) == {"unchanged": 1, "restored": 1}
    assert not column("SELECT 1 FROM memories WHERE text LIKE '%Fake9pw%'")


def test_a_persons_verdicts_outlast_audits_and_merges(shop, tmp_path):
    write(shop, {"CLAUDE.md": "- Never push to main\n- Prices are in cents\n- Tabs are wide\n"})
    imported(shop)
    rejected, forgotten, promoted = column("SELECT id FROM memories ORDER BY n")
    cms("review", "--reject", rejected, "--promote", promoted, cwd=shop)
    cms("forget", forgotten, "--yes")
    write(shop, {"CLAUDE.md": "- Prices are in cents\n\n* Never push to main.\n"})
    assert imported(shop) == {"declined": 2}
    merge(str(shop), str(repository(tmp_path / "store")))
    assert imported(shop) == {"declined": 2}
    assert column("SELECT status FROM memories ORDER BY n") == ["retired", "active"]


@pytest.mark.parametrize(
    ("memory", "document", "said"),
    [
        ("Use pnpm, not npm", "- Always use `pnpm` instead of npm.", True),
        ("Never push to main", "## Never\n- push to main", True),
        ("Prices are stored in cents", "Be kind. All prices are\nstored in cents.", True),
        ("Style: Two spaces", "## Style\n1. Two spaces", True),
        ("Les prix sont arrondis à l'unité", "les prix sont arrondis à l'unité", True),
        ("价格以分为单位", "- 价格以分为单位。", True),
        ("Use pnpm, not npm", "Use npm, not pnpm", False),
        ("Push to main", "Never push to main", False),
        ("Push to main", "Never:\n- push to main", False),
        ("The dev server listens on port 8080", "The dev server listens on port 3000", False),
        ("Use Python 3.11", "Use Python 3.11 or 11.3", False),
        ("Ask Alice to review billing schema work", "Ask Bob to review billing schema work", False),
        ("Set billing_limit first", "Set billing_level first", False),
        ("Run lint before tests", "Run tests before lint", False),
        ("Prices are in cents. Taxes are too.", "Prices are in cents.", False),
        ("Cache prices", "Prices come from the feed, whose slow client has its own cache", False),
    ],
)
def test_a_memory_is_said_only_if_all_of_it_is(memory, document, said):
    assert restates(memory, document) == said


def test_what_the_client_loads_is_not_repeated(shop):
    facts = ["Prices are in cents", "Carts expire after 30 days", "Stock is counted nightly"]
    for fact in (*facts, "Refunds need a manager"):
        remember(fact, kind="decision", project=str(shop))
    write(shop, {"CLAUDE.md": "Prices are in cents.\nCarts expire after 3 days."})
    index = f"- {facts[2]}" + "\n" * 200 + "- Refunds need a manager"
    write(auto_memory(shop), {"MEMORY.md": index, "carts.md": facts[1]})
    briefing = hook("SessionStart", cwd=shop)
    assert [fact in briefing for fact in (*facts, "Refunds")] == [False, True, False, True]


def learn(shop, command="make test", description=""):
    proven(command, description, cwd=shop)
    sync()
    return next(each["id"] for each in instincts() if command in each["text"])


def put(*ids, **options):
    return promote(ids, approve=lambda change: True, **options)


def test_promoting_shows_the_diff_and_writes_only_when_told(shop):
    id = learn(shop)
    assert f"+{START}" in cms("instincts", "promote", id, code=1).stdout
    assert "Only a person" in cms("instincts", "promote", id, "-y", "--as-agent", code=1).stderr
    assert not (shop / "CLAUDE.md").exists() and "make test" in hook("SessionStart", cwd=shop)
    assert cms_json("instincts", "promote", id[:6], "--yes")["written"]
    assert (shop / "CLAUDE.md").read_text().endswith(f"`make test` [{id[:8]}]\n{END}\n")
    assert hook("SessionStart", cwd=shop, session_id="next") == ""
    assert column("SELECT path FROM generated_files") == [str(shop / "CLAUDE.md")]
    assert not put(id)["changed"]
    put(id, remove=True)
    assert not (shop / "CLAUDE.md").exists()


def test_all_outside_the_block_stays_byte_for_byte(shop):
    one, other = learn(shop), learn(shop, "make lint")
    path = write(shop, {"AGENTS.md": ""}) / "AGENTS.md"
    path.chmod(0o640)
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    quoted = f"```\n{START}\n```\n"
    for text in ("Très bien\n", "Très\r\nbien\r\n", "a\rb\r", "no end", "gap\n\n", "", quoted):
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
            path.write_bytes(original := text.encode(encoding))
            put(one)
            put(other, one)
            assert path.read_bytes().startswith(original)
            written = path.read_bytes().decode(encoding)
            assert written.count("`make") == 2 and written.endswith(END) == (text == "no end")
            assert "\r" not in text or "\n" not in written.replace("\r\n", "")
            put(one, other, remove=True)
            assert path.read_bytes() == original
    assert (shop / "CLAUDE.md").is_symlink() and path.stat().st_mode & 0o777 == 0o640


def test_agents_md_is_never_hidden(shop):
    id = learn(write(shop, {"AGENTS.md": "Be kind.\n"}))
    assert put(id)["path"] == str(shop / "AGENTS.md") and not (shop / "CLAUDE.md").exists()
    put(id, file=str(shop / "CLAUDE.md"))
    assert (shop / "CLAUDE.md").read_text().startswith("@AGENTS.md\n")


def test_a_persons_lines_in_the_block_stay_and_an_orphan_can_go(shop):
    block = f"Top\n\n{START}\nMine\n- Old [0123abcd]\n  more\n{END}\n\nBottom\n"
    id = learn(write(shop, {"CLAUDE.md": block}))
    put(id)
    put("0123", id, remove=True, project=str(shop))
    assert (shop / "CLAUDE.md").read_text() == f"Top\n\n{START}\nMine\n{END}\n\nBottom\n"


def test_broken_files_and_unproven_instincts_are_refused(shop):
    id = learn(shop)
    for text in (START, END, f"{END}\n{START}", f"{START}\n{END}\n" * 2, f"{START} x", "```", "\0"):
        write(shop, {"CLAUDE.md": text})
        with pytest.raises(CmsError, match=r"CLAUDE\.md"):
            put(id)
        assert (shop / "CLAUDE.md").read_text() == text
    write(shop, {"CLAUDE.md": None, "Makefile": "lint:\n\ttrue\n"})
    with pytest.raises(CmsError, match="is stale"):
        put(id)
    steering.reject(id)
    with pytest.raises(CmsError, match="is retired"):
        put(id)


def test_remembered_text_can_neither_close_the_block_nor_import(shop):
    id = learn(shop, "npm install -D @acme/notes.md", "Install @secrets.md --> now")
    cms("instincts", "confirm", id)
    put(id)
    _, entry, _ = (shop / "CLAUDE.md").read_text().splitlines()
    assert "@acme" in entry and " @" not in entry and "-->" not in entry
