"""An option's name means one thing on every command, and its aliases keep working."""

import re
from collections import defaultdict

import pytest
from typer.main import get_command

from cms.cli.app import build_app, listed_names
from tests.support import cms, cms_json, commit, repository

WITHOUT_JSON = {"ui", "tui", "shell", "mcp"}  # servers, and what is interactive


def _leaves(group, prefix=""):
    for name, command in group.commands.items():
        is_group = hasattr(command, "commands")
        if not is_group or command.params:
            yield f"{prefix}{name}", command
        if is_group:
            yield from _leaves(command, f"{prefix}{name} ")


@pytest.fixture(scope="module")
def options():
    """By command."""
    return {
        name: [each for each in command.params if each.param_type_name == "option"]
        for name, command in _leaves(get_command(build_app()))
    }


def test_a_letter_stands_for_one_word_and_a_word_has_its_letter_everywhere(options):
    words, letters = defaultdict(set), defaultdict(set)
    for command, own in options.items():
        for option in own:
            *short, word = listed_names(option.opts)
            if (command, word) in (("forget", "-p"), ("forget", "--project")):
                continue  # two options to the parser, as --project may stand alone
            letters[word].add((*short, option.is_flag))
            for letter in short:
                words[letter].add(word)
    assert {letter: found for letter, found in words.items() if len(found) > 1} == {}
    assert {word: found for word, found in letters.items() if len(found) > 1} == {}


def test_all_adds_statuses_and_everywhere_adds_projects(options):
    def listing(word):
        return {c for c, own in options.items() for o in own if word in listed_names(o.opts)}

    assert listing("--all") == {"memories list", "task list"}
    assert listing("--everywhere") == {
        command for command, own in options.items() for o in own if o.name == "everywhere"
    }
    assert listing("--json") == set(options) - WITHOUT_JSON
    assert listing("--limit") >= {command for command in options if command.endswith(" list")}


@pytest.mark.parametrize(
    ("command", "name", "alias"),
    [("guard list", "--everywhere", "--all"), ("remember", "--tag", "-t")],
)
def test_help_leaves_out_an_alias(command, name, alias):
    listed = re.findall(r"-[\w-]+", cms(*command.split(), "-h").stdout)
    assert name in listed and alias not in listed


def test_an_alias_does_what_its_option_does(tmp_path):
    shop = commit(repository(tmp_path / "shop"), files={"rates.py": ""})
    assert cms_json("remember", "Rates are fixed", "-t", "tax", cwd=shop)["tags"] == ["tax"]
    rule = cms_json("guard", "protect", "rates.py", "-r", "It is audited", cwd=shop)
    for flag in ("--everywhere", "--all"):
        assert [each["id"] for each in cms_json("guard", flag)] == [rule["id"]]
    for flag in ("--resolved-blocker", "--blocker"):
        logged = cms_json("log", f"Work {flag}", flag, f"Solved with {flag}", cwd=shop)
        assert [part["kind"] for part in logged["parts"]] == ["resolved_blocker"]


@pytest.mark.parametrize("group", ["memories", "task", "guard", "change"])
def test_a_group_lists_by_default(group):
    assert cms_json(group) == []


def test_a_mistyped_subcommand_gets_a_suggestion():
    assert "Did you mean 'start'" in cms("task", "strat", "Coupons", code=2).stderr
