"""The command tree. A command's module is loaded only when that command runs."""

from importlib import import_module
from keyword import iskeyword
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from cms import __version__
from cms.cli.parameters import Option, put_in_typers_terms

# The groups of the help page, each with its commands and their modules.
COMMANDS = {
    "Look things up": {
        "search": "search",
        "ui": "ui",
        "tui": "tui",
        "shell": "tui",
        "show": "show",
        "history": "history",
        "instincts": "instincts",
        "context": "context",
        "related": "related",
        "query": "query",
    },
    "Remember": {
        "remember": "remember",
        "attach": "remember",
        "learn": "learn",
        "memories": "memories",
        "contextualize": "contextualize",
        "review": "review",
        "compact": "compact",
        "forget": "forget",
        "redact": "forget",
    },
    "Carry on": {
        "task": "task",
        "log": "log",
        "project": "project",
        "brief": "context",
        "handoff": "handoff",
    },
    "Take it elsewhere": {
        "export": "bundle",
        "import": "bundle",
        "schema": "bundle",
        "share": "share",
        "vault": "vault",
        "graph": "graph",
    },
    "Check against the code": {
        "check": "check",
        "fact-check": "check",
        "symbol": "symbol",
        "file": "file",
        "index": "index",
    },
    "Guard the code": {"guard": "guard", "change": "change"},
    "Set up": {
        "install": "install",
        "uninstall": "install",
        "sync": "sync",
        "embed": "embed",
        "init": "init",
        "mcp": "mcp",
    },
    "Keep an eye on it": {
        "status": "status",
        "telemetry": "telemetry",
        "decay": "upkeep",
        "prune": "upkeep",
        "doctor": "doctor",
        "integrity": "doctor",
        "snapshot": "snapshot",
    },
}


class _Program(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args == ["help", "all"] and not ctx.resilient_parsing:
            formatter = ctx.make_formatter()
            super().format_help(ctx, formatter)
            print(formatter.getvalue(), end="")  # empty if rich has printed it
            raise typer.Exit
        if args[:1] == ["help"]:  # an option could take --help for its value, and the command run
            args = [*(word for word in args[1:] if not word.startswith("-")), "--help"]
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        from cms.cli.help_page import print_page

        print_page(self.help or "", COMMANDS)


class _Command(TyperCommand):
    """An option's names after its first long one are aliases: they work, and help omits them."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        every = [(option, option.opts) for option in self.params]
        for option, names in every:
            option.opts = listed_names(names)
        try:
            super().format_help(ctx, formatter)
        finally:
            for option, names in every:
                option.opts = names


def listed_names(names: list[str]) -> list[str]:
    end = next((at for at, name in enumerate(names) if name.startswith("--")), len(names))
    return names[: end + 1]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"cms {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
    as_agent: Annotated[  # cms/cli/main.py reads it
        bool, Option("--as-agent", help="With any command: act as an agent, not a person.")
    ] = False,
) -> None:
    """Memory for coding agents, mined from their own transcripts."""


def build_app(only: str = "") -> typer.Typer:
    """With every command, unless `only` names one."""
    entries = [(panel, *pair) for panel, names in COMMANDS.items() for pair in names.items()]
    chosen = [entry for entry in entries if entry[1] == only]
    app = typer.Typer(
        cls=_Program,
        callback=_root,
        no_args_is_help=True,
        add_completion=not chosen,
        pretty_exceptions_enable=False,  # they would print local variables, and those hold history
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for panel, name, module in chosen or entries:
        function = name.replace("-", "_") + "_" * iskeyword(name)
        command = getattr(import_module(f"cms.cli.{module}"), function)
        if isinstance(command, typer.Typer):
            for subcommand in command.registered_commands:
                subcommand.cls = _Command
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, cls=_Command, rich_help_panel=panel)(command)
    _translate(app)
    return app


def _translate(app: typer.Typer) -> None:
    for entry in (app.info, app.registered_callback, *app.registered_commands):
        if entry and callable(entry.callback):
            put_in_typers_terms(entry.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            _translate(group.typer_instance)
