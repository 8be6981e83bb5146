"""`cms init`: the agents' files, and all else in them left as it was."""

import os
import shutil
import stat

import pytest

from cms import paths
from cms.errors import CmsError, UsageError
from cms.service.code.claims import check_project
from cms.service.instructing import marked_block
from cms.service.instructing.requests import init
from tests.support import cms, cms_json, configure, repository, write

START = "<!-- cms:usage:start -->"
NOTES = "# Notes\n\nPrices are in cents. Größe: 5 €\n"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := repository(tmp_path / "shop"))
    return folder


def tree(folder):
    found = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in found}


def actions(*agents, **options):
    return {file["name"]: file["action"] for file in init(agents, **options)["files"]}


@pytest.mark.parametrize(
    ("agent", "name", "opening"),
    [
        ("claude", "CLAUDE.md", START),
        ("codex", "AGENTS.md", START),
        ("gemini", "GEMINI.md", START),
        ("cursor", ".cursor/rules/cms.mdc", "---\nalwaysApply: true\n---\n"),
        ("copilot", ".github/copilot-instructions.md", START),
        ("aider", "CONVENTIONS.md", START),
        ("opencode", "AGENTS.md", START),
        ("antigravity", ".agents/rules/cms.md", "---\ntrigger: always_on\n---\n"),
        ("kiro", ".kiro/steering/cms.md", "---\ninclusion: always\n---\n"),
    ],
)
def test_each_agent_gets_its_file_and_loses_it_again(shop, agent, name, opening):
    assert actions(agent) == {name: "created"}
    text = (shop / name).read_text()
    assert text.startswith(opening) and "`cms:` (or `pj:`)" in text and len(text) < 1200
    assert actions(agent) == actions("auto") == {name: "unchanged"}
    assert actions(agent, remove=True) == {name: "deleted"}
    assert tree(shop) == {} and actions(agent, remove=True) == {}


@pytest.mark.parametrize(
    "original",
    [
        b"",
        b"\n",
        b"\xef\xbb\xbf",
        b"@AGENTS.md\n",
        NOTES.encode(),
        NOTES.rstrip().encode(),
        (NOTES + "\n\n").encode(),
        NOTES.replace("\n", "\r\n").encode("utf-8-sig"),
        NOTES.replace("\n", "\r").encode(),
        NOTES.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + NOTES.rstrip().encode("utf-16-be"),
        NOTES.encode("cp1252"),
        b"mixed\r\nends\nand a bad byte \xc3\xa9\xff\r",
        f"Quoted:\n```\n{START}\n```\n".encode(),
    ],
)
def test_the_rest_of_a_file_is_kept_byte_for_byte(shop, original):
    write(shop, {"CLAUDE.md": original})
    assert actions("claude") == {"CLAUDE.md": "added"}
    assert (shop / "CLAUDE.md").read_bytes().startswith(original)
    assert "## Project memory (cms)" in marked_block.read(shop / "CLAUDE.md", "usage").lines
    assert actions("claude") == {"CLAUDE.md": "unchanged"}
    assert actions("claude", remove=True) == {"CLAUDE.md": "removed"}
    assert tree(shop) == {"CLAUDE.md": original}


@pytest.mark.parametrize("original", ["", "Notes", "Notes\r\n"])
@pytest.mark.parametrize("goes_first", ["usage", "instincts"])
def test_it_lives_beside_another_block(shop, original, goes_first):
    def set_instincts(*lines):
        block = marked_block.read(shop / "CLAUDE.md", "instincts")
        marked_block.write(block, marked_block.render(block, list(lines)))

    write(shop, {"CLAUDE.md": original})
    init(["claude"])
    set_instincts("- Run the tests [0123abcd]")
    assert actions("claude") == {"CLAUDE.md": "unchanged"}
    if goes_first == "usage":
        init(["claude"], remove=True)
        assert "0123abcd" in (shop / "CLAUDE.md").read_text()
    set_instincts()
    init(["claude"], remove=True)
    assert tree(shop) == {"CLAUDE.md": original.encode()}


def test_an_edited_block_is_renewed_where_it_stands(shop):
    write(shop, {"GEMINI.md": f"Above\n{START}\nold words\n<!-- cms:usage:end -->\nBelow\n"})
    assert actions("gemini") == {"GEMINI.md": "updated"}
    text = (shop / "GEMINI.md").read_text()
    assert text.startswith(f"Above\n{START}") and text.endswith("end -->\nBelow\n")
    assert "old words" not in text


@pytest.mark.skipif(os.name == "nt", reason="links and modes")
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_two_names_of_one_file_get_one_block_and_stay_linked(shop, link):
    agents = write(shop, {"AGENTS.md": NOTES}) / "AGENTS.md"
    agents.chmod(0o640)
    link("AGENTS.md", "CLAUDE.md")
    init(["claude", "codex"])
    assert agents.read_text("utf-8").count(START) == 1 and agents.samefile("CLAUDE.md")
    init(["all"], remove=True)
    assert agents.read_text("utf-8") == NOTES and agents.samefile("CLAUDE.md")
    assert stat.S_IMODE(agents.stat().st_mode) == 0o640


def test_a_shared_block_stays_until_its_last_agent_goes(shop):
    write(shop, {"AGENTS.md": NOTES})
    assert actions("claude", "codex", "opencode") == {"AGENTS.md": "added"}
    assert (shop / "AGENTS.md").read_text("utf-8").count(START) == 1
    assert init(["codex"], remove=True)["files"][0]["agents"] == ["claude", "opencode"]
    assert actions("codex", remove=True) == {}
    init(["claude", "opencode"], remove=True)
    assert tree(shop) == {"AGENTS.md": NOTES.encode()}


@pytest.mark.parametrize(
    ("agent", "files", "expected"),
    [
        ("claude", {".claude/CLAUDE.md": "x", "AGENTS.md": "x"}, ".claude/CLAUDE.md"),
        ("claude", {"CLAUDE.md": "@AGENTS.md\r\n", "AGENTS.md": "x"}, "AGENTS.md"),
        ("claude", {"CLAUDE.local.md": "x", "AGENTS.md": "x"}, "CLAUDE.md"),
        ("codex", {"AGENTS.override.md": "x", "AGENTS.md": "x"}, "AGENTS.override.md"),
        ("opencode", {"CLAUDE.md": "x"}, "CLAUDE.md"),
        ("antigravity", {".agent/rules/style.md": "x"}, ".agent/rules/cms.md"),
        ("kiro", {".kiro/steering/cms.md": "---\ninclusion: always\n---\n"}, None),
    ],
)
def test_the_block_goes_where_the_agent_reads(shop, agent, files, expected):
    before = tree(write(shop, files))
    assert [*actions(agent)] == [expected or next(iter(files))]
    assert not init([agent])["changed"]
    init([agent], remove=True)
    assert tree(shop) == before


def test_the_block_follows_an_agent_to_the_file_that_it_reads_now(shop):
    init(["codex"])
    write(shop, {"AGENTS.override.md": "Mine\n"})
    assert actions("codex") == {"AGENTS.md": "deleted", "AGENTS.override.md": "added"}


def test_all_can_be_repeated_and_undone_and_gives_a_check_nothing_to_find(shop):
    (shop / ".github").mkdir()
    created = actions("all")
    assert len(created) == 8 and not init(["all"])["changed"]
    assert check_project(created, strict=True)["findings"] == []
    write(shop, {"GEMINI.md": (shop / "GEMINI.md").read_text() + "Mine\n"})
    init(remove=True)
    assert tree(shop) == {".github": False, "GEMINI.md": b"Mine\n"}


def test_another_store_removes_a_rule_file_but_only_empties_the_others(shop):
    init(["cursor", "gemini"])
    shutil.rmtree(paths.data_folder())
    assert actions(remove=True) == {"GEMINI.md": "removed", ".cursor/rules/cms.mdc": "deleted"}


def test_auto_goes_by_the_files_of_the_project(shop):
    assert "No agent has files" in init(dry_run=True)["warnings"][0]
    write(shop, {".cursorrules": "x", ".gemini/settings.json": "{}", ".github/ci.yml": "x"})
    assert init()["agents"] == ["gemini", "cursor"]


@pytest.mark.parametrize(
    ("agents", "files", "warning"),
    [
        (["aider"], {".aider.conf.yml": "# read: CONVENTIONS.md\n"}, "--read CONVENTIONS.md"),
        (["aider"], {".aider.conf.yml": "read: [CONVENTIONS.md]\n"}, None),
        (["codex"], {"AGENTS.md": "A line.\n" * 5000}, "32 KiB"),
        (["codex"], {"CLAUDE.md": "x"}, "OpenCode"),
        (["claude", "codex"], {}, "`@AGENTS.md`"),
        (["cursor"], {".cursor/rules/cms.mdc": "---\nalwaysApply: false\n---\n"}, "front matter"),
        (["cursor"], {}, None),
    ],
)
def test_it_says_what_keeps_an_agent_from_reading(shop, agents, files, warning):
    write(shop, files)
    assert [warning in each for each in init(agents)["warnings"]] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(f"{START}\n", "markers"), ("```\nopen\n", "never ends"), ("a\0b", "NUL"), ("x", "read-only")],
)
def test_one_unfit_file_leaves_all_as_they_were(shop, content, cause):
    before = tree(write(shop, {"CONVENTIONS.md": content}))
    (shop / "CONVENTIONS.md").chmod(0o444 if cause == "read-only" else 0o644)
    with pytest.raises(CmsError, match=cause):
        init(["all"])
    assert tree(shop) == before


def test_wrong_places_and_names_are_refused(shop, home):
    with pytest.raises(UsageError, match="claude, codex"):
        init(["emacs"])
    with pytest.raises(CmsError, match="no project"):
        init(project=str(home))
    with pytest.raises(CmsError, match="no folder"):
        init(project=str(shop / "typo"))
    configure(f"[sync]\nexclude = [{shop.as_posix()!r}]")
    with pytest.raises(CmsError, match="excluded"):
        init()
    assert tree(shop) == {}


def test_an_agent_cannot_change_a_protected_file_with_it(shop):
    write(shop, {"CLAUDE.md": "Mine\n"})
    cms("guard", "protect", "CLAUDE.md", "-r", "reviewed by the team")
    assert "Ask the user" in cms("init", "--as-agent", code=1).stderr
    assert actions() == {"CLAUDE.md": "added"}


def test_the_command_and_its_dry_run(tmp_path):
    (plain := tmp_path / "plain").mkdir()
    shown = cms("init", "kiro", "--dry-run", cwd=plain).stdout
    assert "Would create .kiro/steering/cms.md" in shown and f"+{START}" in shown
    assert tree(plain) == {} and not os.path.exists(paths.data_folder())
    assert cms_json("init", "kiro", "-p", plain)["files"][0]["agents"] == ["kiro"]
    assert "Deleted" in cms("init", "--remove", cwd=plain).stdout and tree(plain) == {}
