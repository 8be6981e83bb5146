"""`cms tui` and `cms shell`. Each loads its parts as it runs, so `cms --help` loads no Textual."""

import sys
from io import BufferedReader
from typing import Annotated, cast

import typer

from cms.cli import screen
from cms.cli.options import Project
from cms.cli.parameters import Argument
from cms.errors import UsageError


def tui(
    query: Annotated[list[str] | None, Argument(help="A search to begin with.")] = None,
    project: Project = None,
) -> None:
    """Search as you type, pick a command, and review what waits, in the terminal."""
    # It draws on stderr, so that `cmd=$(cms tui)` receives the picked command alone.
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        raise UsageError("`cms tui` needs a terminal. `cms shell` takes its commands from a pipe.")
    _check(project)
    from cms.cli.terminal.app import Terminal

    app = Terminal(" ".join(query or ()), project)
    if picked := app.run_on_stderr():
        screen.print_bytes(f"{picked.text}\n".encode(errors="replace"))
        if picked.caveat:
            screen.note(picked.caveat)
    raise typer.Exit(app.return_code or 0)


def shell(project: Project = None) -> None:
    """Search and remember at a plain prompt, or from piped lines."""
    from cms.cli.terminal import repl
    from cms.cli.terminal.command_line import CommandLine

    _check(project)
    if sys.stdin is None:
        raise UsageError("There is no input to read: stdin is closed.")
    if sys.stdin.isatty():
        repl.converse(CommandLine(project))
    elif not repl.follow(CommandLine(project), cast(BufferedReader, sys.stdin.buffer)):
        raise typer.Exit(1)


def _check(project: str | None) -> None:
    """A mistyped project is refused once, and not again for every line."""
    from cms.service import projects

    if project is not None:
        projects.show(project)
