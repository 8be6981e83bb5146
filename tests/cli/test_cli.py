"""The contract of the `cms` program, as a real process."""

import json
import os
import re
import subprocess
from datetime import datetime

import pytest
from typer.main import get_command

from cms import __version__
from cms.cli.app import build_app
from cms.cli.help_page import INDENT
from cms.service.syncing import sync
from tests.support import ROOT, SCRIPTS, SHOP, Transcript, ask, cms, cms_json


@pytest.fixture
def synced(sample_history):
    sync()


@pytest.mark.parametrize(
    ("arguments", "fields"),
    [
        (["sync"], "files bytes_read skipped_lines"),
        (
            ["status"],
            "sessions commands runs observations instincts size_bytes last_sync telemetry",
        ),
        (["search", "pytest"], "id type text score project session"),
        (["history"], "id call_id command outcome session"),
        (["context", "run the tests", "-p", SHOP], "text items"),
        (["telemetry"], "requests hit_rate p50_ms p90_ms p99_ms timeouts"),
        (["instincts"], "domain count active"),
        (["instincts", "-d", "all"], "id domain text confidence status"),
        (["show", "1f0c6a52"], "id type text timeline"),
        (["install"], "path changed sync status"),
        (["uninstall"], "path changed"),
        (["snapshot"], "name path"),
        (["integrity"], "ok problems"),
    ],
)
def test_each_command_prints_one_json_value_or_plain_text(synced, arguments, fields):
    value = cms_json(*arguments)
    assert set(fields.split()) <= set(value[0] if isinstance(value, list) else value)
    printed = cms(*arguments, FORCE_COLOR="1").stdout
    assert printed.strip()
    assert "\x1b" not in printed


@pytest.mark.parametrize("command", ["search x", "history", "instincts -d all", "snapshot list"])
def test_an_empty_result_is_no_failure(command):
    assert cms_json(*command.split(), "-n", 10**30) == []
    assert cms(*command.split()).stdout == ""


@pytest.mark.parametrize(
    "command",
    [
        "search",
        "search x -t y",
        "search x --since y",
        "history -n -1",
        "instincts -d y",
        "nonsense",
    ],
)
def test_wrong_usage_exits_2(command):
    assert cms(*command.split(), code=2).stderr


def test_an_unknown_id_fails_with_its_cause(synced):
    done = cms("show", "nothing", "-j", code=1)
    assert (done.stdout, "Nothing has the id 'nothing'" in done.stderr) == ("", True)


def test_counts(synced):
    found = cms_json("status")
    assert [found[name] for name in ("sessions", "runs", "commands", "projects")] == [4, 12, 10, 2]
    assert cms_json("status", "-p", "/srv/blog")["runs"] == 1


def test_history_is_newest_first_and_filters(synced):
    times = [datetime.fromisoformat(run["time"]) for run in cms_json("history")]
    assert times == sorted(times, reverse=True)
    failed = cms_json("history", "--failed", "--session", "1f0c6a52", "--branch", "fix-rounding")
    assert [run["command"] for run in failed] == ["cd /srv/shop && uv run pytest -q 2>&1 | tail -5"]


def test_a_hit_shows_project_age_count_and_outcome_and_opens_in_context(synced):
    printed = cms("search", "alembic", "--failed").stdout
    assert re.search(r"failed · shop · \d+ \w+ ago · 1 of 2 runs passed", printed)
    opened = cms("show", printed.split()[0]).stdout
    assert re.search("(?s)Deploy the rounding fix.*Connection refused.*docker compose up", opened)
    instinct = cms_json("instincts", "-d", "testing")[0]
    assert "held in 2 sessions" in cms("show", instinct["id"]).stdout


def test_stored_text_stays_text_in_any_terminal():
    session = Transcript(cwd="/srv/sh\x1b[2Jop").prompt("Đổi tên [bold]x[/bold] ✓ \u202eabc")
    session.save()
    sync()
    printed = cms("search", "doi ten").stdout
    assert "Đổi tên [bold]x[/bold] ✓" in printed
    assert not {"\x1b", "\u202e"} & set(printed)
    assert "[bold]x" in cms("search", "doi ten", PYTHONIOENCODING="cp1252").stdout
    assert cms_json("search", "doi", PYTHONIOENCODING="cp1252")[0]["text"].startswith("Đổi")


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_the_match_highlighted(synced):
    ours, theirs = os.openpty()
    command = [SCRIPTS / "cms", "search", "-n1", "alembic"]
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    subprocess.run(command, stdout=theirs, env=environment | {"TERM": "xterm"}, check=True)
    assert b"\x1b[1;33malembic\x1b[0m" in os.read(ours, 9999)
    os.close(ours)
    os.close(theirs)


def test_help_version_and_completion():
    assert cms("--version").stdout == f"cms {__version__}\n"
    assert "--since" in cms("search", "-h").stdout
    assert "--install-completion" in cms("-h").stdout

    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return cms(_CMS_COMPLETE="complete_bash", **words).stdout.split()

    assert complete("cms sn") == ["snapshot"]
    assert complete("cms instincts -d te") == ["testing"]


def test_the_help_fits_a_screen_and_names_every_command():
    page = cms("--help").stdout
    assert len(page.splitlines()) <= 50 and max(map(len, page.splitlines())) <= 80
    _, _, everyday, others, *_ = (part.splitlines()[1:] for part in page.split("\n\n"))
    assert all(re.fullmatch(r"  \S.*\.", row) for row in everyday)  # none is wrapped
    named = [row.split()[0] for row in everyday]
    named += [name for row in others for name in re.findall(r"[\w-]+", row[INDENT:])]
    assert sorted(named) == sorted(get_command(build_app()).commands)
    assert cms("help").stdout == page and cms(code=2).stdout.strip() == page.strip()


def test_help_explains_one_command_or_all():
    assert cms("help", "task", "start").stdout == cms("task", "start", "-h").stdout
    assert cms("help", "remember", "this", "--tag").stdout == cms("remember", "-h").stdout
    assert "Export the knowledge graph" in cms("help", "all").stdout
    assert "Did you mean 'search'" in cms("help", "serch", code=2).stderr


def test_every_command_and_option_has_help_and_is_in_the_reference():
    reference = (ROOT / "docs" / "reference" / "commands.md").read_text("utf-8")
    commands = dict(get_command(build_app()).commands)
    for group in ("snapshot", "instincts", "guard", "change", "memories", "task", "project"):
        commands |= {f"{group} {name}": each for name, each in commands[group].commands.items()}
    for name, command in commands.items():
        assert command.help
        assert f"`cms {name}" in reference
        for parameter in command.params:
            assert parameter.help
            assert all(option in reference for option in parameter.opts if option[0] == "-")


def test_install_doctor_uninstall(sample_history, home):
    settings = home / ".claude" / "settings.json"
    settings.write_text('{"theme": "dark"}')
    assert "Run `cms install`" in cms("doctor", code=1).stdout
    assert "cms-hook" in cms("install", "--dry-run").stdout
    assert settings.read_text() == '{"theme": "dark"}'
    assert "Found 4 sessions in 2 projects" in cms("install").stdout
    assert "pytest -q" in ask("run the tests")
    assert "already" in cms("install").stdout
    assert {check["status"] for check in cms_json("doctor")["checks"]} == {"ok"}
    cms("uninstall")
    assert settings.read_text() == '{"theme": "dark"}'
    assert cms_json("status")["sessions"] == 4


def test_a_dry_run_writes_nothing_and_project_scope_leaves_the_users_settings(home):
    cms("install", "--dry-run")
    assert list(home.iterdir()) == []
    (home / "shop").mkdir()
    cms("install", "--scope", "project", cwd=home / "shop")
    assert [path.name for path in home.rglob("settings*.json")] == ["settings.local.json"]
    cms("doctor", "-p", home / "shop")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text.replace(str(SCRIPTS), "/gone"), "does not exist"),
        (lambda text: text.replace('"Stop"', '"Other"'), "no hook for Stop"),
        (lambda text: text.replace("{", '{"disableAllHooks": true,', 1), "disableAllHooks"),
        (lambda text: text[:-9], "settings.json"),
    ],
)
def test_doctor_names_a_broken_link(home, spoil, cause):
    cms("install")
    settings = home / ".claude" / "settings.json"
    settings.write_text(spoil(settings.read_text()))
    checks = cms_json("doctor", code=1)["checks"]
    assert [cause in check["detail"] for check in checks if check["status"] == "failed"] == [True]


def test_a_hand_written_cms_hook_wrapper_runs_the_hook(synced):
    event = {"hook_event_name": "UserPromptSubmit", "cwd": SHOP, "prompt": "run the tests"}
    command = [SCRIPTS / "cms", "hook", "anything"]
    environment = os.environ | {"CMS_BUDGET_MS": "20000"}
    printed = subprocess.check_output(command, input=json.dumps(event).encode(), env=environment)
    assert b"pytest -q" in printed


def test_a_closed_pipe_is_no_failure(synced):
    with subprocess.Popen([SCRIPTS / "cms", "history"], stdout=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.wait() == 0


def test_uninstall_names_hooks_that_are_left_in_the_other_scope(home):
    (home / "shop").mkdir()
    cms("install")
    cms("install", "-p", home / "shop")
    assert "--scope project" in cms("uninstall", cwd=home / "shop").stdout
