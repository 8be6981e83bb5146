import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

from cms import priority
from cms.cli import progress as display
from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.cli.parameters import Option
from cms.service import syncing
from cms.service.scope import Json
from cms.service.syncing import Progress

LONG_SYNC_BYTES = 20 << 20
LONG_SYNC_SECONDS = 2
# Where no bar can be drawn, a line is printed for every so many bytes.
REPORT_EVERY_BYTES = 100 << 20


def sync(
    force: Annotated[
        bool,
        Option("-f", "--force", help="Read everything again and rebuild what is derived."),
    ] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Read what is new in the transcripts. The hooks do this by themselves."""
    with progress_shown(quiet=as_json) as on_progress:
        report = syncing.sync(
            force=force,
            project=project,
            on_progress=on_progress,
            on_wait=_waiting,
            announce=screen.note,
        )
    if as_json:
        screen.print_json(report)
    else:
        print_report(report)


def _waiting() -> None:
    if sys.stderr.isatty():
        screen.note("Waiting for the sync that is running…")


def print_report(report: Json) -> None:
    if report["files"]:
        size, files = screen.size(report["bytes_read"]), screen.count(report["files"], "transcript")
        screen.line(f"Read {size} from {files} in {report['seconds']:.1f} s.")
    else:
        screen.line(f"Nothing new in {', '.join(report['folders'])}.")
    if report["skipped_lines"]:
        screen.line(
            (f"Skipped {screen.count(report['skipped_lines'], 'unreadable line')}.", "yellow")
        )
    for path, why in report["unreadable"].items():
        screen.line((f"Could not read {path}: {why}.", "yellow"))
    for warning in report["warnings"]:
        screen.line((warning, "yellow"))


@contextmanager
def progress_shown(*, quiet: bool) -> Iterator[Callable[[Progress], None]]:
    """Once a sync proves to be a long one, it shows progress on stderr and gives way to hooks."""
    draw: display.Draw | None = None
    started = time.monotonic()

    def update(progress: Progress) -> None:
        nonlocal draw
        if progress.bytes_due >= LONG_SYNC_BYTES:
            priority.lower_to(priority.WRITER)
        if progress.tree:
            stack.close()
            if sys.stderr.isatty() and time.monotonic() - started > LONG_SYNC_SECONDS:
                screen.note(f"Indexing {progress.tree}…")
        elif progress.bytes_due >= LONG_SYNC_BYTES and (sys.stderr.isatty() or not quiet):
            draw = draw or display.start(stack, "Reading", REPORT_EVERY_BYTES, screen.size)
            draw(progress.bytes_read, progress.bytes_due)

    try:
        with ExitStack() as stack:
            yield update
    except KeyboardInterrupt:
        screen.note("Interrupted. What was read is kept; `cms sync` goes on from there.")
        raise
