import importlib.metadata
import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

from cms import paths
from cms.errors import CmsError
from cms.service.installing import hook_entries, wiring
from cms.service.installing.hosts import CLAUDE
from cms.service.installing.wiring import FlatEntry, inspect_hooks, install_hooks, uninstall_hooks

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "SubagentStart",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "PreCompact",
    "SessionEnd",
)
MATCHER = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|Read|NotebookRead|Grep|Glob|LS"
COMMAND = "/opt/cms/bin/cms-hook"


def group(*commands, **fields):
    return {**fields, "hooks": [{"type": "command", "command": each} for each in commands]}


def wired(handler):
    groups = {event: [{"hooks": [handler]}] for event in EVENTS}
    return groups | {"PreToolUse": [{"matcher": MATCHER, "hooks": [handler]}]}


def flat(command):
    return {"command": command, "type": "script"}


THEIRS = {
    "model": "opus",
    "hooks": {
        "SessionStart": [group("other-tool start")],
        "Notification": [],
        "Novel": {"shape": 1},
    },
    "unknown": {"nested": [1, None]},
}


@pytest.fixture
def path(home):
    (home / ".claude").mkdir()
    return CLAUDE.hooks_path("user", home)


def install(path, program=COMMAND, **options):
    return install_hooks(path, program=Path(program), **options)


def write_hooks(path, **hooks):
    path.write_text(json.dumps({"hooks": hooks}, indent=2))


def hooks_in(path):
    return json.loads(path.read_bytes())["hooks"]


def commands(path, event):
    return [each["command"] for group in hooks_in(path)[event] for each in group["hooks"]]


def script(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("#!/bin/sh\necho ran\n")
    file.chmod(0o755)
    return file


def test_the_definition_covers_all_tools_with_a_timeout_in_seconds():
    handler = {"type": "command", "command": "cms-hook", "timeout": 5}
    assert hook_entries.merge({}, wiring.definition(), "cms-hook") == wired(handler)


def test_settings_paths(home, monkeypatch):
    assert CLAUDE.hooks_path("project", Path("shop")) == home / "shop/.claude/settings.local.json"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert CLAUDE.hooks_path("user", home) == home / "work" / "settings.json"


def test_install_creates_the_file(path):
    change = install(path)
    assert (change.changed, change.events, change.backup) == (True, EVENTS, None)
    handler = {"type": "command", "command": COMMAND, "timeout": 5}
    assert hooks_in(path) == wired(handler)


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_other_peoples_settings_come_back_byte_for_byte(path, indent):
    original = json.dumps(THEIRS, indent=indent)
    path.write_text(original)
    assert install(path).backup.read_text() == original
    assert commands(path, "SessionStart") == ["other-tool start", COMMAND]
    assert json.loads(path.read_text())["unknown"] == THEIRS["unknown"]
    assert uninstall_hooks(path).events == EVENTS
    assert path.read_text() == original


def test_a_dry_run_writes_nothing(path):
    path.write_text("{}")
    change = install(path, dry_run=True)
    assert (change.changed, change.backup) == (True, None)
    assert f'+            "command": "{COMMAND}",' in change.diff.splitlines()
    assert path.read_text() == "{}"
    assert not os.path.exists(paths.data_folder())
    install(path)
    assert uninstall_hooks(path, dry_run=True).changed
    assert inspect_hooks(path).wired == EVENTS


def test_a_repeat_neither_writes_nor_backs_up(path):
    install(path)
    before = path.stat()
    change = install(path)
    assert (change.changed, change.events, change.backup, change.diff) == (False, EVENTS, None, "")
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_installing_from_elsewhere_leaves_one_entry_per_event(path):
    install(path, "/old place/it's/cms-hook")
    install(path)
    assert [commands(path, event) for event in EVENTS] == [[COMMAND]] * len(EVENTS)


@pytest.mark.parametrize(
    "stale",
    [
        [flat("cms-hook")],
        [flat("/old/cms hook post-tool-use")],
        [group("cms-hook"), group("~/bin/cms-hook", "cms-hook")],
        [group("cms-hook", matcher="Bash|Edit")],
        [group(r'"C:\Program Files\cms\cms-hook.exe"'), group(r"C:\cms\cms-hook.exe")],
        [{"hooks": [{"command": "/My Tools/cms-hook", "args": [], "async": True}]}],
    ],
)
def test_own_stale_entries_are_replaced(path, stale):
    write_hooks(path, PostToolUse=stale, PreToolUse=[flat("cms-hook")])
    assert install(path).warnings == ()
    assert hooks_in(path)["PostToolUse"] == hooks_in(path)["Stop"]
    assert commands(path, "PreToolUse") == [COMMAND]


def test_an_earlier_installs_matcher_is_widened_for_the_guard(path):
    write_hooks(path, PreToolUse=[group(COMMAND, "other-tool", matcher="Bash|PowerShell")])
    assert inspect_hooks(path).guarded == ("Bash", "PowerShell")
    install(path)
    assert [each["matcher"] for each in hooks_in(path)["PreToolUse"]] == [
        "Bash|PowerShell",
        MATCHER,
    ]
    assert commands(path, "PreToolUse") == ["other-tool", COMMAND]
    assert wiring.unguarded_tools([inspect_hooks(path)]) == []


def test_a_wrapper_with_a_narrow_matcher_is_pointed_out(path):
    write_hooks(path, PreToolUse=[group("nice cms-hook", matcher="Bash|Power.*|.*(Edit|Read)")])
    assert "Add Write|LS|Grep|Glob to its PreToolUse matcher" in install(path).warnings[-1]


def test_a_shared_group_keeps_its_other_handlers(path):
    write_hooks(path, Stop=[group("first", "/old/cms-hook", "last", matcher="")])
    install(path)
    assert commands(path, "Stop") == ["first", COMMAND, "last"]
    uninstall_hooks(path)
    assert hooks_in(path) == {"Stop": [group("first", "last", matcher="")]}


@pytest.mark.parametrize(
    "wrapper",
    [
        "nice cms-hook",
        "nice cms hook stop",
        "CMS_HOME=/data '/My Tools/cms-hook'",
        "CMS_BUDGET_MS=50 /opt/cms-hook",
        "cms-hook 2>>/tmp/log",
        "cms hook stop || true",
        "cms-hook;true",
        "bash -c 'cd / && /opt/cms-hook'",
        "python3 -m cms.hook",
    ],
)
def test_a_wrapper_is_neither_doubled_nor_rewritten_nor_removed(path, wrapper):
    write_hooks(path, Stop=[group(wrapper), group("cms-hook")])
    assert wrapper in install(path).warnings[0]
    assert hooks_in(path)["Stop"] == [group(wrapper)]
    assert inspect_hooks(path).missing == ()
    assert f"Left your own command `{wrapper}` for Stop" in uninstall_hooks(path).warnings[0]
    assert hooks_in(path) == {"Stop": [group(wrapper)]}


@pytest.mark.parametrize(
    "command",
    [
        "my-cms-hook",
        "/opt/cms-hook/run.sh",
        "cms publish",
        "tee cms-hook.log",
        "cat >> /var/log/cms-hook",
        "LOG=/var/log/cms-hook",
        "echo 'unclosed",
        "",
        None,
    ],
)
def test_a_lookalike_is_somebody_elses(path, command):
    write_hooks(path, Stop=[group(command)])
    install(path)
    assert commands(path, "Stop") == [command, COMMAND]
    assert uninstall_hooks(path).warnings == ()
    assert hooks_in(path) == {"Stop": [group(command)]}


def test_other_peoples_flat_entries_are_kept_with_a_warning(path):
    write_hooks(path, PreToolUse=[flat("guard")], Stop=[flat("nice cms-hook")])
    voiding, idle = install(path).warnings
    assert "`guard`" in voiding and "ignore the whole file" in voiding
    assert "never runs" in idle
    report = inspect_hooks(path)
    assert report.missing == ()
    assert report.flat_entries == (
        FlatEntry("PreToolUse", "guard", ours=False, voids_file=True),
        FlatEntry("Stop", "nice cms-hook", ours=False, voids_file=False),
    )


@pytest.mark.parametrize(
    "hooks", [[], None, "x", {"Stop": {}}, {"Stop": ["x"]}, {"Stop": [{"hooks": {}}]}]
)
@pytest.mark.parametrize("operation", [install, uninstall_hooks, inspect_hooks])
def test_a_wrong_shape_is_refused(path, hooks, operation):
    original = json.dumps({"hooks": hooks})
    path.write_text(original)
    with pytest.raises(CmsError, match=r"settings\.json.*must be"):
        operation(path)
    assert path.read_text() == original


@posix_only
@pytest.mark.parametrize("folder", ["My Tools (x86)", "it's $HOME `id` & é"])
def test_the_written_command_runs_in_a_shell(path, home, folder):
    program = script(home / folder / "cms-hook")
    install(path, program)
    (found,) = inspect_hooks(path).commands
    assert subprocess.check_output(found.command, shell=True) == b"ran\n"
    assert (found.program, found.executable, found.wrapper) == (program, True, False)


def test_a_windows_path_is_written_for_git_bash():
    command = hook_entries.shell_command(r"C:\My Tools (x86)\cms-hook.exe", windows=True)
    assert command == "'C:/My Tools (x86)/cms-hook.exe'"


def test_a_program_in_a_cache_gets_a_warning(path):
    (warning,) = install(path, "/home/dev/.cache/uv/archive-v0/abc/bin/cms-hook").warnings
    assert "uv tool install" in warning


def test_a_project_is_left_as_it_was_found(tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    path = CLAUDE.hooks_path("project", project)
    install(path)
    install(path, "/elsewhere/cms-hook")
    assert sorted(project.rglob("*")) == [path.parent, path]
    uninstall_hooks(path)
    assert list(project.iterdir()) == []


def test_uninstall_keeps_a_file_that_it_did_not_create(path):
    path.write_text("{}\n")
    install(path)
    uninstall_hooks(path)
    assert path.read_text() == "{}\n"


def test_uninstall_without_an_install_does_nothing(path):
    change = uninstall_hooks(path)
    assert (change.changed, change.events) == (False, ())
    assert not path.exists()


def test_inspecting_a_missing_file(path):
    report = inspect_hooks(path)
    assert (report.exists, report.wired, report.missing) == (False, (), EVENTS)


@posix_only
def test_inspection_tells_what_cannot_run(path, home, monkeypatch):
    script(home / "plain" / "cms-hook").chmod(0o644)
    on_path = script(home / "bin" / "cms-hook")
    monkeypatch.setenv("PATH", str(on_path.parent))
    write_hooks(
        path,
        SessionStart=[group("~/gone/cms-hook")],
        UserPromptSubmit=[group("$HOME/plain/cms-hook")],
        Stop=[group("nice cms-hook")],
        PreCompact=[group("$CLAUDE_PROJECT_DIR/cms-hook")],
        SessionEnd=[flat("cms-hook")],
    )
    report = inspect_hooks(path)
    assert report.missing == (*EVENTS[2:6], "SessionEnd")
    assert [(each.program, each.exists, each.executable) for each in report.commands] == [
        (home / "gone" / "cms-hook", False, False),
        (home / "plain" / "cms-hook", True, False),
        (on_path, True, True),
        (None, False, False),
    ]


def test_disabled_hooks_are_reported(path):
    path.write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in install(path).warnings[0]
    assert inspect_hooks(path).disabled


@posix_only
def test_the_program_is_the_installations_own_and_not_the_one_on_the_path(home, monkeypatch):
    monkeypatch.setenv("PATH", str(script(home / "shims" / "cms-hook").parent))
    program = script(home / "tool" / "bin" / "cms-hook")
    metadata = home / "tool" / "lib" / "claude_memory_system-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "RECORD").write_text("../bin/cms-hook,,\n")
    monkeypatch.syspath_prepend(metadata.parent)
    assert wiring.own_program() == program


def test_a_missing_program_is_named(home, monkeypatch):
    monkeypatch.setattr(importlib.metadata, "distributions", lambda name: [])
    monkeypatch.setattr(sysconfig, "get_path", lambda name, scheme: str(home))
    with pytest.raises(CmsError, match=r"cms-hook(\.exe)? is missing"):
        wiring.own_program()
