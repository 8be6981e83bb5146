"""The quick reading of a command line must be Typer's, wherever it is tried."""

import subprocess
import sys
from importlib import import_module, reload

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.main import get_command

from cms.cli.app import build_app
from cms.cli.main import QUICK_COMMANDS
from cms.cli.plain_call import values_of
from tests.support import SCRIPTS

ODD_WORDS = """-- - -h --help -jn -n5 --limit=3 --lim 0 7 007 -1 +2 1_0 ٣ all session nope
               --no-failed --json=1 超时 cart""".split()


@pytest.mark.parametrize("name", QUICK_COMMANDS)
def test_it_reads_what_typer_reads(name):
    # Building the app puts the function's annotations in Typer's terms, so each gets its own.
    module = import_module(f"cms.cli.{name}")
    typers = get_command(build_app(name)).commands[name]
    function = getattr(reload(module), name)
    flags = [flag for parameter in typers.params for flag in parameter.opts if flag[0] == "-"]
    plain = []

    @settings(max_examples=600, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.sampled_from([*flags, *flags, *ODD_WORDS, "", "a b"]), max_size=4))
    def agree(words):
        if (values := values_of(function, words)) is None:
            return
        plain.append(words)
        read = typers.make_context(name, list(words)).params
        read = {key: list(value) if type(value) is tuple else value for key, value in read.items()}
        defaults = {each.name: each.default for each in typers.params if not each.required}
        assert defaults | values == read

    agree()
    assert len(plain) > 20


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [("search -j -n 3 -t command -- -cart", {"typer", "dataclasses"}), ("sync -j", {"typer"})],
)
def test_a_plain_call_loads_no_typer(line, unwanted):
    subprocess.run([SCRIPTS / "cms", "sync"], check=True)
    command = [sys.executable, "-X", "importtime", SCRIPTS / "cms", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "cms.cli.plain_call" in loaded and not unwanted & loaded


def test_every_parameter_reaches_typer():
    """One that it does not know loses its flags and its help, with no error."""

    def without_help(command):
        for each in command.params:
            if each.param_type_name == "option" and not each.help:
                yield command.name, each.name
        for subcommand in getattr(command, "commands", {}).values():
            yield from without_help(subcommand)

    assert list(without_help(get_command(build_app()))) == []
