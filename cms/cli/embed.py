from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

from cms.cli import progress as display
from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.cli.parameters import Option
from cms.service.meaning import embedding
from cms.service.scope import Json

LONG_FROM = 500  # passages; fewer are done before a bar could be read
REPORTS = 10  # lines in all, where no bar can be drawn


def embed(
    off: Annotated[
        bool, Option("--off", help="Delete the vectors, and search by words alone.")
    ] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Turn on search by meaning. The first time, it downloads a model of 90 MB."""
    if off:
        report = embedding.turn_off()
    else:
        with _progress_shown() as on_progress:
            report = embedding.embed(project=project, announce=screen.note, on_progress=on_progress)
    if as_json:
        screen.print_json(report)
    elif off:
        screen.line(
            f"Search by meaning is off; deleted {screen.count(report['removed'], 'vector')}."
        )
    else:
        _print_report(report)


def _print_report(report: Json) -> None:
    if made := report["embedded"]:
        pace = f", {made / report['seconds']:.0f} a second" if report["seconds"] >= 1 else ""
        screen.line(f"Embedded {screen.count(made, 'text')} in {report['seconds']:.1f} s{pace}.")
    else:
        screen.line("Nothing new to embed.")
    if report["refused"]:
        refused = screen.count(report["refused"], "text")
        screen.line((f"The model refused {refused}, which only their words will find.", "yellow"))
    screen.line(f"Search by meaning is on: {summary(report)}. Every sync keeps it current.")


def summary(state: Json) -> str:
    waiting = f", {state['pending']:,} to come" if state["pending"] else ""
    return f"{screen.count(state['vectors'], 'vector')} of {state['model']}{waiting}"


@contextmanager
def _progress_shown() -> Iterator[display.Draw]:
    draw: display.Draw | None = None

    def update(done: int, total: int) -> None:
        nonlocal draw
        if total >= LONG_FROM:
            draw = draw or display.start(stack, "Embedding", total // REPORTS)
            draw(done, total)

    try:
        with ExitStack() as stack:
            yield update
    except KeyboardInterrupt:
        screen.note("Interrupted. What was embedded is kept; `cms embed` goes on from there.")
        raise
