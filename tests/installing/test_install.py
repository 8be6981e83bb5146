import codecs
import json
import tomllib
from pathlib import Path

import pytest

from cms import paths
from cms.errors import CmsError
from cms.service.installing import setup
from tests.support import ROOT, SCRIPTS, cms, cms_json, repository, write

PROGRAM = str(next(SCRIPTS.glob("cms.exe"), SCRIPTS / "cms"))
CODEX_SETTINGS = {
    "tables": '# Mine\nmodel = "o9"  # fast\n\n[mcp_servers.d]\ncommand = "d"\n\n[tui]\nx = nan\n',
    "no servers": 'model = "o9"\n\n[projects."/srv/магазин"]\ntrust_level = "trusted"\n',
    "no last break": 'model = "o9"',
    "crlf": '\ufeffmodel = "o9"\r\n\r\n[mcp_servers.docs]\r\ncommand = "docs"\r\n',
    "inline": 'mcp_servers = {docs = {command = "docs"}}\nmodel = "o9"\n',
    "dotted": 'mcp_servers.docs.command = "docs"\nmodel = "o9"\n\n[tui]\nx = 1\n',
    "apart": '[mcp_servers.a]\ncommand = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.b]\ncommand = "b"\n',
    "comment between": '[mcp_servers.a]\ncommand = "a"\n\n# For work\n[profiles.work]\nx = 1\n',
    "comment last": 'model = "o9"\n# [mcp_servers.old]\n# command = "old"\n',
}
GEMINI_SETTINGS = {
    "plain": '{\n  "ui": {"a": 1},\n  "mcpServers": {"docs": {"url": "http://x//y"}}\n}\n',
    "comments": '// Me\n{\n  // c\n  "ui": {} /* a, */, // b\n  "tools": [1] // last\n}\n// end',
    "comment in servers": '{\r\n\t"mcpServers": {\r\n\t\t// off\r\n\t\t"a": {}\r\n\t}\r\n}\r\n',
}


def files(home):
    data = Path(paths.data_folder())
    found = (path for path in home.rglob("*") if not path.is_relative_to(data))
    return {path: path.is_file() and path.read_bytes() for path in found}


def servers(path):
    return json.loads(path.read_bytes())["mcpServers"]


def test_install_registers_the_server_and_uninstall_takes_it_out(home):
    state = '{\n  "numStartups": 3,\n  "primaryApiKey": "plain words"\n}'
    write(home, {".claude.json": state})
    report = cms_json("install")
    assert servers(home / ".claude.json") == {
        "cms": {"type": "stdio", "command": PROGRAM, "args": ["mcp"]}
    }
    assert (report["server"]["changed"], report["server"]["backup"]) == (True, None)
    assert not cms_json("install")["server"]["changed"]
    assert "Took the MCP server out of" in cms("uninstall").stdout
    assert (home / ".claude.json").read_text() == state
    kept = [path.read_bytes() for path in Path(paths.data_folder()).rglob("*") if path.is_file()]
    assert not any(b"plain words" in content for content in kept)


def test_a_dry_run_shows_nothing_of_the_clients_own_state(home):
    write(home, {".claude.json": '{"userID": "private"}'})
    before = files(home)
    assert "private" not in cms("install", "--dry-run").stdout
    assert files(home) == before


def test_the_server_follows_the_config_folder_and_the_scope(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    shop = write(repository(home / "shop"), {"web/a.js": ""})
    setup.install(project=str(shop / "web"))
    state = json.loads((home / "work" / ".claude.json").read_text())
    assert list(state["projects"][shop.resolve().as_posix()]["mcpServers"]) == ["cms"]
    assert "mcpServers" not in state


def test_no_mcp_leaves_the_list_of_servers_alone(home):
    assert cms_json("install", "--no-mcp")["server"] is None
    assert not (home / ".claude.json").exists()


def test_a_damaged_state_file_does_not_stop_the_hooks(home):
    write(home, {".claude.json": '{"numStartups": '})
    report = setup.install()
    assert report["changed"] and report["server"] is None
    assert ".claude.json is not valid JSON" in report["warnings"][0]
    assert setup.uninstall()["changed"]
    assert (home / ".claude.json").read_text() == '{"numStartups": '


def test_a_persons_options_outlive_a_move_of_the_program(home):
    entry = {"command": "/gone/cms", "args": ["mcp", "-p", "/srv"], "env": {"CMS_HOME": "/data"}}
    write(home, {".claude.json": json.dumps({"mcpServers": {"cms": entry}})})
    setup.install()
    assert servers(home / ".claude.json") == {"cms": entry | {"command": PROGRAM}}


@pytest.mark.parametrize(
    ("theirs", "warnings"),
    [
        ({"cms": {"command": "npx", "args": ["strapi-cms"]}}, 1),
        ({"cms": {"type": "http", "url": "http://127.0.0.1:7778/mcp"}}, 1),
        ({"memory": {"command": "cms", "args": ["mcp"]}}, 0),
    ],
)
def test_other_entries_are_neither_replaced_nor_doubled(home, theirs, warnings):
    write(home, {".claude.json": json.dumps({"mcpServers": theirs})})
    assert len(setup.install()["warnings"]) == warnings
    setup.uninstall()
    assert servers(home / ".claude.json") == theirs


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
@pytest.mark.parametrize("scope", ["user", "project"])
def test_uninstall_leaves_a_clean_home_as_it_was(home, agent, scope):
    project = str(write(home / "shop", {"a.py": ""})) if scope == "project" else None
    before = files(home)
    assert setup.install(agent=agent, project=project, dry_run=True)["changed"]
    assert files(home) == before
    setup.install(agent=agent, project=project)
    installed = files(home)
    again = setup.install(agent=agent, project=project)
    assert files(home) == installed != before
    assert (again["changed"], again["server"]["changed"], again["next_step"]) == (
        False,
        False,
        None,
    )
    setup.uninstall(agent=agent, project=project)
    assert files(home) == before


@pytest.mark.parametrize("name", CODEX_SETTINGS)
def test_codexs_settings_come_back_byte_for_byte(home, name):
    original = CODEX_SETTINGS[name].encode()
    path = write(home, {".codex/config.toml": original}) / ".codex/config.toml"
    assert "/hooks" in setup.install(agent="codex")["next_step"]
    content = path.read_bytes()
    values = tomllib.loads(content.decode("utf-8-sig"))
    entry = values["mcp_servers"]["cms"]
    assert (entry["command"], entry["args"]) == (PROGRAM, ["mcp"])
    assert "CMS_HOME" in entry["env_vars"]
    assert content.startswith(codecs.BOM_UTF8) == (name == "crlf")
    assert content.count(b"\r\n") == content.count(b"\n") * (name == "crlf")
    setup.uninstall(agent="codex")
    assert path.read_bytes() == original


@pytest.mark.parametrize("name", GEMINI_SETTINGS)
def test_geminis_settings_come_back_with_their_comments(home, name):
    original = GEMINI_SETTINGS[name].encode()
    path = write(home, {".gemini/settings.json": original}) / ".gemini/settings.json"
    report = setup.install(agent="gemini")
    assert Path(report["backup"]).read_bytes() == original
    assert "BeforeAgent" in report["events"] and report["server"]["changed"]
    assert path.read_bytes().count(b"// ") == original.count(b"// ")
    setup.uninstall(agent="gemini")
    assert path.read_bytes() == original


def test_a_fault_in_one_file_leaves_all_as_they_were(home):
    write(home, {".codex/config.toml": "model = \n"})
    before = files(home)
    with pytest.raises(CmsError, match=r"config\.toml is not valid TOML.*line 1"):
        setup.install(agent="codex")
    assert files(home) == before


def test_codex_gets_the_plugins_skill_and_an_edit_of_it_is_kept(home):
    skill = Path(setup.install(agent="codex")["skill"]["path"])
    assert skill.read_bytes() == (ROOT / "skills/cms-memory/SKILL.md").read_bytes()
    skill.write_text("Mine")
    assert Path(setup.uninstall(agent="codex")["skill"]["backup"]).read_text() == "Mine"


def test_the_commands_name_the_other_agents(home):
    (home / ".codex").mkdir()
    assert "cms install --agent codex" in cms("install").stdout
    cms("install", "--agent", "codex")
    assert "cms uninstall --agent codex --scope user" in cms("uninstall").stdout
    assert "cms init" in cms("install", "--agent", "cursor", code=2).stderr


def findings(**options):
    return {(c["name"], c["status"]): c for c in cms_json("doctor", **options)["checks"]}


def test_the_doctor_checks_every_client_that_runs_cms(home):
    cms("install", "--agent", "gemini")
    found = findings()
    assert {("gemini", "ok"), ("MCP server", "ok")} <= set(found)
    path = home / ".gemini/settings.json"
    path.write_text(path.read_text().replace(SCRIPTS.name, "gone"))
    found = findings(code=1)
    assert "cms install --agent gemini" in found["gemini", "failed"]["remedy"]
    assert "does not exist" in found["MCP server", "warning"]["detail"]


def test_the_plugin_counts_as_wired_until_a_project_turns_it_off(home):
    shop = write(repository(home / "shop"), {"a.py": ""})
    write(home, {".claude/settings.json": '{"enabledPlugins": {"cms@cms": true}}'})
    assert ("hooks", "failed") not in findings(cwd=shop)
    assert "cms install" not in cms("guard", "protect", "a.py", "-r", "Old", cwd=shop).stdout
    assert "plugin still runs cms" in cms("uninstall", cwd=shop).stdout
    write(shop, {".claude/settings.json": '{"enabledPlugins": {"cms@cms": false}}'})
    assert ("hooks", "failed") in findings(cwd=shop, code=1)


def test_comments_that_are_added_later_or_stand_alone_outlive_an_uninstall(home):
    write(home, {".gemini/settings.json": '{"mcpServers": {\n  // "old": {}\n}}'})
    setup.install(agent="gemini")
    setup.uninstall(agent="gemini")
    assert '// "old": {}' in (home / ".gemini/settings.json").read_text()
    setup.install(agent="codex")
    path, later = home / ".codex/config.toml", "\n# For work\n[profiles.work]\nx = 1\n"
    path.write_text(f'{path.read_text()}\n[mcp_servers.cms.tools.show]\nmode = "ask"\n{later}')
    setup.uninstall(agent="codex")
    assert path.read_text() == later


@pytest.mark.parametrize(
    ("agent", "name", "content"),
    [
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
    ],
)
def test_hooks_that_the_client_has_turned_off_are_pointed_out(home, agent, name, content):
    write(home, {name: content})
    assert "so no hook runs" in setup.install(agent=agent)["warnings"][0]
    assert (agent, "failed") in findings(code=1)


def test_a_new_rule_names_each_client_that_would_not_enforce_it(home):
    shop = write(repository(home / "shop"), {"a.py": ""})
    (home / ".gemini").mkdir()
    setup.install(agent="codex")
    (warning,) = cms_json("guard", "protect", "a.py", "-r", "Old", cwd=shop)["warnings"]
    assert "`cms install --agent gemini`" in warning


def test_project_scope_names_its_limits_and_a_double_wiring(home):
    shop = repository(home / "shop")
    assert "subfolder" in setup.install(agent="gemini", project=str(shop))["warnings"][0]
    setup.install(agent="codex")
    assert "twice" in setup.install(agent="codex", project=str(shop))["warnings"][0]
    assert "several commands" in findings(cwd=shop)["codex", "warning"]["detail"]
