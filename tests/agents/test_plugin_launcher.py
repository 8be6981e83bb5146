"""hooks/launch, run as the client runs it."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from cms.service.installing import hook_entries, wiring
from tests.support import ROOT, git, repository, write

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")

DEFINITION = json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"]
RAN = "cms-hook got {}"
USER = ".claude/settings.json"
INITIALIZE = '{"method":"initialize","params":{},"jsonrpc":"2.0","id":0}\n'


@pytest.fixture(autouse=True)
def client(home, monkeypatch):
    """The client's variables, and a PATH that holds only what the launcher needs."""
    (home / "tools").mkdir()
    for name in ("sh", "awk", "cat", "mkdir", "rm", "sed"):
        (home / "tools" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(ROOT))
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(home / "data"))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home / "shop"))


def programs(folder, interpreter="/bin/sh"):
    for name, does in {"cms-hook": 'cms-hook got "$(cat)"', "cms": 'cms "$@"'}.items():
        write(folder, {name: f"#!{interpreter}\necho {does}\n"})
        (folder / name).chmod(0o755)
    return folder / "cms-hook"


@pytest.fixture
def program(home):
    return programs(home / ".local/bin")


def launch(event="SessionStart", given="{}"):
    command = f'sh "$CLAUDE_PLUGIN_ROOT/hooks/launch" {event}'
    if event != "mcp":
        command = DEFINITION[event][0]["hooks"][0]["command"]
    environment = os.environ | {"PATH": os.path.expanduser("~/tools")}
    done = subprocess.run(
        command, shell=True, input=given, capture_output=True, text=True, env=environment
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def settings(command, event="SessionStart", **fields):
    handler = {"type": "command", "command": str(command), **fields}
    return json.dumps({"n": [-1.5e3, None, '\\"}\\'], "hooks": {event: [{"hooks": [handler]}]}})


@pytest.mark.parametrize("folder", ["tools", ".local/bin", ".local/share/cms/bin"])
def test_cms_is_found_on_and_off_the_path(home, folder):
    programs(home / folder)
    assert (launch(), launch("mcp")) == (RAN, "cms mcp")


def test_the_notice_comes_once_and_again_if_cms_goes_missing(home):
    assert launch("Stop") == launch("PreToolUse") == ""
    assert list(json.loads(launch())) == ["systemMessage"]
    assert {launch(event) for event in DEFINITION} == {""}
    programs(home / ".local/bin")
    assert launch() == RAN
    programs(home / ".local/bin", interpreter=home / "removed/python")
    assert "install.py" in launch("UserPromptSubmit")


def test_the_notices_command_survives_an_odd_folder_name(home, monkeypatch):
    root = home / 'it\'s a "plug\\in" $x é'
    shutil.copytree(ROOT / "hooks", root / "hooks")
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(root))
    command = json.loads(launch())["systemMessage"].partition("Claude Code: ")[2]
    assert shlex.split(command) == ["python3", str(root / "install.py")]


def test_a_notice_that_cannot_be_noted_is_not_repeated_on_prompts(home):
    write(home, {"data": "a file"})
    assert "install.py" in launch() and launch("UserPromptSubmit") == ""


@pytest.mark.parametrize("file", [USER, f"shop/{USER}", "shop/.claude/settings.local.json"])
def test_it_leaves_every_event_to_what_cms_install_wrote(home, program, file):
    wiring.install_hooks(home / file, program=programs(home / "Zoë's tools"))
    assert {launch(event) for event in DEFINITION} == {""}


def test_it_takes_the_events_that_the_settings_lack(home, program):
    write(home, {USER: settings(program)})
    assert (launch(), launch("Stop")) == ("", RAN)


def test_no_notice_when_only_the_settings_know_where_cms_is(home):
    write(home, {USER: settings(programs(home / "elsewhere"))})
    assert launch() == ""


def test_claude_config_dir_moves_the_settings(home, program, monkeypatch):
    write(home, {USER: settings(program), "work/settings.json": settings(program, "Stop")})
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert (launch(), launch("Stop")) == (RAN, "")


@pytest.mark.parametrize("folder", ["shop/deep/er", "worktree"])
def test_the_main_checkouts_local_settings_count(home, program, monkeypatch, folder):
    shop = repository(home / "shop")
    git(shop, "worktree", "add", home / "worktree")
    write(shop, {".claude/settings.local.json": settings(program), "deep/er/file": ""})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home / folder))
    assert launch() == ""


@pytest.mark.parametrize(
    "command",
    [
        "cms-hook",
        "~/tools/cms-hook",
        '"${HOME}/tools/cms-hook" 2>/dev/null',
        "A=1 nice $HOME/tools/cms-hook||true",
        "sh -c 'cms-hook; true'",
        "cms hook",
        "sh -m cms.hook",
        "cms sync",
        "other > ~/tools/cms-hook",
        "LOG=/tools/cms-hook other",
        "my-cms-hook",
    ],
)
def test_it_knows_the_commands_that_cms_install_knows(home, command):
    programs(home / "tools")
    write(home, {USER: settings(command)})
    (entry,) = hook_entries.entries(json.loads(settings(command))["hooks"])
    assert launch() == ("" if entry.program else RAN)


def test_a_command_with_args_is_one_word(home, program):
    write(home, {USER: settings(programs(home / "my tools"), args=["x"])})
    assert launch() == ""
    write(home, {USER: settings(home / "my tools/cms-hook", args=[])})
    assert launch() == ""


def test_an_entry_that_never_runs_leaves_the_work_to_the_plugin(home, program):
    live = settings(program)
    flat = json.dumps([{"command": str(program)}])
    for text in (
        settings(home / "gone/cms-hook"),
        settings("cms-hook"),  # not on the PATH
        settings(programs(home / "old", interpreter=home / "removed/python")),
        json.dumps({"permissions": {"allow": [f"Bash({program})", str(program)]}}),
        f'{{"hooks": {{"SessionStart": {flat}}}}}',
        f'{live[:-2]}, "PreToolUse": {flat}}}}}',
        live[:-1],
        live[:-1] + ",}",
        live.replace(', "hooks"', ' "hooks"'),
        "// mine\n" + live,
        "",
    ):
        write(home, {USER: text})
        assert launch() == RAN, text


def test_a_broken_file_does_not_hide_a_sound_one(home, program):
    sound = "\ufeff" + json.dumps(json.loads(settings(program)), indent="\t").replace("\n", "\r\n")
    write(home, {USER: '{"a": ["', f"shop/{USER}": sound})
    assert launch() == ""


def test_without_cms_the_server_connects_and_offers_nothing():
    messages = (
        '{"jsonrpc":"2.0","id":"first","method":"server/discover"}\n'
        f'{INITIALIZE}{{"method":"notifications/initialized","jsonrpc":"2.0"}}\n'
        '{"method":"ping","jsonrpc":"2.0","id":1}\n'
    )
    refused, greeted, pong = map(json.loads, launch("mcp", messages).splitlines())
    assert (refused["id"], refused["error"]["code"]) == ("first", -32601)
    assert (greeted["id"], greeted["result"]["capabilities"]) == (0, {})
    assert pong == {"jsonrpc": "2.0", "id": 1, "result": {}}


def test_the_server_gives_way_only_to_one_that_will_run_here(home, program):
    def serves(config):
        write(home, {".claude.json": json.dumps(config)})
        return launch("mcp", INITIALIZE) == "cms mcp"

    live = {"mcpServers": {"cms": {"command": str(program.with_name("cms")), "args": ["mcp"]}}}
    dead = {"mcpServers": {"cms": {"command": str(home / "gone/cms"), "args": ["mcp"]}}}
    here = str(home / "shop")
    assert not serves(live)
    assert not serves(dead | {"projects": {here: live}})
    assert serves(dead)
    assert serves({"mcpServers": {"cms": {"command": "sh", "args": ["content-manager"]}}})
    assert serves(live | {"projects": {here: dead}})
    assert serves({"projects": {f"{here}-two": live}})
    assert serves(live | {"projects": {here: {"disabledMcpServers": ["cms"]}}})
