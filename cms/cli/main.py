"""The `cms` program: its streams and its exit status."""

import gc
import io
import os
import sys

from cms.errors import CmsError, UsageError

EXIT_INTERRUPTED = 130
# Scripts and agents call these often. Each has a module of its name that does without Typer.
QUICK_COMMANDS = ("search", "sync")


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        # A hand-written `cms hook` in the client's settings must not exit 2, which blocks prompts.
        from cms.hook.main import main as hook

        hook()
    gc.set_threshold(100_000)  # a short life, with many objects and few cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow code page must never raise
    _take_agent_flag()
    if sys.argv[1:2] == ["forget"]:  # its --project may stand alone, so to the parser it is a flag
        valued = "--project="
        sys.argv = [f"-p{w[len(valued) :]}" if w.startswith(valued) else w for w in sys.argv]
    if sys.argv[1:2] == ["query"]:  # SQL that begins with a comment is no option
        sys.argv = [f" {w}" if w.startswith("--") and "\n" in w else w for w in sys.argv]
    try:
        _run("".join(sys.argv[1:2]))
    except CmsError as error:
        from cms.cli.screen import note

        note(f"cms: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        sys.exit(EXIT_INTERRUPTED)
    except Exception as error:  # a damaged value may get as far as the screen
        from cms.cli.screen import note
        from cms.store.failures import damage_behind

        if not (found := damage_behind(error)):
            raise
        note(f"cms: {found}")
        sys.exit(1)
    finally:
        gc.freeze()  # spares the interpreter a last walk over all that was imported


def _run(name: str) -> None:
    if name in QUICK_COMMANDS:
        from cms.cli.plain_call import values_of

        command = getattr(__import__(f"cms.cli.{name}", fromlist=[name]), name)
        if (values := values_of(command, sys.argv[2:])) is not None:
            command(**values)
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)  # they leave nothing open, so the interpreter need not tidy up
    from cms.cli.app import build_app

    build_app(name)(prog_name="cms")


def _take_agent_flag() -> None:
    """It may stand anywhere among the options of any command."""
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    if "--as-agent" in sys.argv[:end]:
        from cms.service.scope import DECLARED_AGENT

        DECLARED_AGENT.set("an agent")
        sys.argv[:end] = [word for word in sys.argv[:end] if word != "--as-agent"]
