"""A list, and beside or below it the chosen row as `cms show` prints it."""

from collections.abc import Callable, Sequence
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from cms.cli import screen, show
from cms.cli.terminal.calls import Calls
from cms.cli.terminal.printout import Printout
from cms.service.scope import Json

ROOMY_LINES = (
    36  # in a lower terminal, the preview leaves out what happened around a run or a message
)


class Browser(Container):
    def __init__(self, calls: Calls) -> None:
        super().__init__()
        self.calls = calls
        self.rows: Sequence[Json] = ()
        self.list = OptionList(markup=False)
        self.preview = Static(markup=False)
        self.pane = VerticalScroll(self.preview, can_focus=False)
        self._draw: Callable[[Json], None] = lambda row: None
        self._drawn_for = 0  # columns

    def compose(self) -> ComposeResult:
        yield self.list
        yield self.pane

    @property
    def chosen(self) -> Json | None:
        return None if self.list.highlighted is None else self.rows[self.list.highlighted]

    def fill(
        self, rows: Sequence[Json], draw: Callable[[Json], None], title: str, place: int = 0
    ) -> None:
        self.rows, self._draw = rows, draw
        self.remove_class("empty")
        self.list.border_title = Content(screen.harmless(title))
        self._list_rows(place)

    def say(self, message: str) -> None:
        """In place of any rows."""
        self.workers.cancel_group(self, "preview")
        self.rows = ()
        self.list.clear_options()
        self.add_class("empty")
        self.pane.border_title = ""
        self.preview.update(Content(screen.harmless(message)))

    def on_resize(self) -> None:
        if self.rows and self._columns() != self._drawn_for:
            self._list_rows(self.list.highlighted or 0)

    def on_option_list_option_highlighted(self) -> None:
        if row := self.chosen:
            self._show(row)

    def action_page(self, pages: int) -> None:
        turn(self.pane, pages)

    def _columns(self) -> int:
        """Of the list's text. Its own size is unknown while it is hidden."""
        return self.app.size.width // (2 if self.screen.has_class("wide") else 1) - 5

    def _list_rows(self, place: int) -> None:
        self._drawn_for = columns = self._columns()
        self.list.set_options(Printout.of(partial(self._draw, row), columns) for row in self.rows)
        self.list.highlighted = min(place, len(self.rows) - 1)

    @work(exclusive=True, group="preview")
    async def _show(self, row: Json) -> None:
        is_an_entry = row["type"] in ("command", "observation")
        limit = 0 if is_an_entry and self.app.size.height < ROOMY_LINES else None
        shown = await self.calls.printout(partial(show.show, row["id"], limit), self._columns())
        self.pane.border_title = "Preview"
        self.preview.update(shown)
        self.pane.scroll_home(animate=False)


def turn(pane: VerticalScroll, pages: int) -> None:
    pane.scroll_relative(y=pages * max(pane.size.height - 1, 1), animate=False)
