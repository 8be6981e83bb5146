import sys
from typing import Annotated

from cms.cli import query_screen, screen
from cms.cli.options import AsJson, EverywhereOrAll, Limit, Project
from cms.cli.parameters import Argument, Option
from cms.errors import UsageError
from cms.service.querying import asking, limits
from cms.text.strings import decoded, source_text


def query(
    sql: Annotated[
        str | None,
        Argument(help="One SELECT; - reads it from stdin. Without it, the views are listed."),
    ] = None,
    project: Project = None,
    everywhere: EverywhereOrAll = False,
    limit: Limit = limits.USUAL_ROWS,
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="Stop a query that takes longer.")
    ] = limits.USUAL_SECONDS,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, with a header.")] = False,
    as_json: AsJson = False,
) -> None:
    """Ask a question in SQL, read-only, over documented views."""
    if as_csv and as_json:
        raise UsageError("Give --csv or --json, not both.")
    if sql is None:
        _list_views(limit, as_csv, as_json)
        return
    answer = asking.query(
        _from_stdin() if sql == "-" else sql,
        project=project,
        everywhere=everywhere,
        limit=limit,
        seconds=timeout,
    )
    if as_json:
        screen.print_json(answer.rows)
    elif as_csv:
        query_screen.print_csv(answer.columns, answer.rows)
    elif answer.rows:
        query_screen.print_table(answer.columns, answer.rows)
    elif not answer.is_cut:
        screen.note("No rows.")
    _print_remarks(answer)


def _from_stdin() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("Give the SQL as an argument, or pipe it in.")
    # Enough to be over the limit in any encoding.
    data = sys.stdin.buffer.read(8 * limits.MAX_SQL_CHARS)
    return source_text(data) or decoded(data)  # what is no text is refused by name


def _list_views(limit: int, as_csv: bool, as_json: bool) -> None:
    views = asking.views()[:limit]
    if as_json:
        screen.print_json(views)
    elif as_csv:
        rows = [{"view": view["name"]} | column for view in views for column in view["columns"]]
        query_screen.print_csv(["view", "name", "meaning"], rows)
    else:
        query_screen.print_views(views)


def _print_remarks(answer: asking.Answer) -> None:
    if answer.is_cut:
        screen.note(f"Cut after {screen.count(len(answer.rows), 'row')}; -n shows more.")
    if answer.project:
        screen.note(f"Only the project {answer.project}; --everywhere asks of the whole store.")
    if answer.internal:
        screen.note(
            f"Not among the views: {', '.join(answer.internal)}. Internal tables hold every "
            "project and may change in any release; `cms query` alone lists the views."
        )
