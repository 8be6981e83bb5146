"""The plugin: its manifests, its skill, and the real client with the plugin installed."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer.main
import yaml

from cms import __version__
from cms.cli.app import build_app
from cms.mcp.server import Server
from tests.support import ROOT, SCRIPTS, cms, git, proven, repository, wait_for_sync
from tests.test_end_to_end import real_client  # noqa: F401

SKILL = (ROOT / "skills/cms-memory/SKILL.md").read_text("utf-8")
PLUGIN_TOOL = "mcp__plugin_cms_cms__"


def test_the_manifest_has_the_packages_version():
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())["version"] == __version__


def test_the_skills_front_matter_suits_claude_code_and_codex():
    front = yaml.safe_load(SKILL.split("---\n")[1])
    assert list(front) == ["name", "description"]
    assert front["name"] == "cms-memory"  # as its folder is named
    assert 0 < len(front["description"]) <= 500


def test_the_skill_names_only_tools_that_exist():
    named = set(re.findall(r"`([a-z_]+)`", SKILL))
    assert {"recall", "remember"} <= named <= set(Server()._offered)


def test_the_skill_names_only_commands_and_flags_that_exist():
    lines = re.findall(r"`cms ([^`]+)`", SKILL)
    assert len(lines) > 10
    for line in lines:
        command, words = typer.main.get_command(build_app()), shlex.split(line)
        while hasattr(command, "commands"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        command.make_context(line, words)  # raises on a flag or an argument that it does not take


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """What a clone holds. The client would copy a checkout's ignored files too."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    folder = tmp_path_factory.mktemp("clone")
    for name in git(ROOT, "ls-files", "-z").split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture
def client(real_client):  # noqa: F811
    return real_client[0]


@pytest.fixture
def box(real_client, source, home, tmp_path):  # noqa: F811
    """The client with the plugin installed, and no cms on its PATH."""
    client, binary = real_client
    box = client.Sandbox(binary, home, repository(tmp_path / "shop"), {"CMS_BUDGET_MS": "4000"})
    for arguments in (["marketplace", "add", str(source)], ["install", "cms@cms"]):
        done = box.command("plugin", *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
    return box


def link_programs(home):
    (home / ".local/bin").mkdir(parents=True)
    for name in ("cms", "cms-hook"):
        (home / ".local/bin" / name).symlink_to(SCRIPTS / name)


def session(client, box, *calls, prompt="Go", **options):
    turns = [client.Turn([block]) for block in (*calls, client.text("Done."))]
    run = box.run(prompt, turns, **options)
    assert (run.returncode, run.unplayed_turns) == (0, 0)
    wait_for_sync()
    return run


def hook_responses(run):
    return [event for event in run.events if event.get("subtype") == "hook_response"]


def answers(run, event):
    return [
        each["output"]
        for each in hook_responses(run)
        if each["hook_event"] == event and each["output"]
    ]


def opening(run):
    return next(event for event in run.events if event.get("subtype") == "init")


@pytest.mark.parametrize("manifest", ["marketplace.json", "plugin.json"])
def test_strict_validation_passes(real_client, source, home, manifest):  # noqa: F811
    client, binary = real_client
    path = source / ".claude-plugin" / manifest
    done = client.Sandbox(binary, home, source).command("plugin", "validate", "--strict", str(path))
    assert done.returncode == 0 and "Validation passed" in done.stdout, done.stdout


def test_without_cms_the_user_is_told_once_and_nothing_fails(client, box):
    large = client.tool("Write", file_path=str(box.project / "large.txt"), content="a\n" * 200_000)
    first, second = session(client, box, large), session(client, box)
    assert (box.project / "large.txt").exists()
    responses = hook_responses(first) + hook_responses(second)
    assert {(each["outcome"], each["stderr"]) for each in responses} == {("success", "")}
    (said,) = [json.loads(each["output"]) for each in responses if each["output"]]
    installer = Path(shlex.split(said["systemMessage"])[-1])
    assert installer.name == "install.py" and installer.is_file()
    assert (installer.parent / "pyproject.toml").is_file()
    assert "install.py" not in first.seen()
    assert [server["status"] for server in opening(second)["mcp_servers"]] == ["connected"]


def test_the_plugin_alone_reads_history_briefs_and_brings_the_skill_and_tools(client, box, home):
    link_programs(home)
    proven("make e2e-shop", "Run the browser tests", cwd=box.project, sessions=3)
    remember = client.tool(f"{PLUGIN_TOOL}remember", content="Totals are rounded last")
    skill = client.tool("Skill", skill="cms:cms-memory")
    wait = client.tool("ToolSearch", query=f"select:{PLUGIN_TOOL}remember")
    first = session(client, box, skill, wait, remember, allowed_tools=["Skill", remember["name"]])
    assert "cms:cms-memory" in first.seen(0)
    assert "What deserves remembering" in first.seen(1)
    assert "Totals are rounded last" in cms("memories", cwd=box.project).stdout
    assert "make e2e-shop" in session(client, box).seen(0)


@pytest.mark.parametrize("scope", ["user", "project"])
def test_with_cms_install_too_everything_comes_once(client, box, home, scope):
    link_programs(home)
    proven("make e2e-shop", "Run the browser tests", cwd=box.project, sessions=3)
    config = {"cwd": box.project, "CLAUDE_CONFIG_DIR": str(box.config_dir)}
    cms("install", "--scope", scope, **config)
    cms("guard", "protect", "prices.csv", "--reason", "It is generated.", **config)
    write = client.tool("Write", file_path=str(box.project / "prices.csv"), content="1")
    run = session(client, box, write, client.tool("ToolSearch", query="recall"))
    (briefing,) = answers(run, "SessionStart")
    assert "make e2e-shop" in briefing and run.seen(0).count("</cms-memory>") == 1
    (refusal,) = answers(run, "PreToolUse")
    assert '"deny"' in refusal and not (box.project / "prices.csv").exists()
    assert {each["outcome"] for each in hook_responses(run)} == {"success"}
    assert len(set(re.findall(r"mcp__\w+__recall", json.dumps(run.requests)))) == 1


def test_the_plugin_takes_over_from_an_installation_that_is_gone(client, box, home):
    link_programs(home)
    proven("make e2e-shop", "Run the browser tests", cwd=box.project, sessions=3)
    cms("install", CLAUDE_CONFIG_DIR=str(box.config_dir))
    settings = box.config_dir / "settings.json"
    settings.write_text(settings.read_text().replace(str(SCRIPTS), str(home / "gone")))
    assert session(client, box).seen(0).count("</cms-memory>") == 1
