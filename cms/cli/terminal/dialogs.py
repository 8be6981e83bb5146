"""Ask for a new wording, or for a yes."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Footer, Static, TextArea

from cms.cli import screen
from cms.cli.terminal.printout import Printout


class Wording(ModalScreen[Printout | None]):
    """It stays open, with what was typed, until that has been saved."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save"),
        Binding("escape", "cancel", "Cancel"),
    ]

    def __init__(self, title: str, text: str, save: Callable[[str], Awaitable[Printout]]) -> None:
        super().__init__()
        self._heading, self._save, self._is_saving = title, save, False
        self.editor = TextArea(screen.harmless(text), compact=True, highlight_cursor_line=False)
        self.problem = Static(id="problem")
        self._may_be_lost = {self.editor.text}

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = Content(self._heading)
            yield self.editor
            yield self.problem
        yield Footer()

    def on_mount(self) -> None:
        self.editor.move_cursor(self.editor.document.end)

    def action_cancel(self) -> None:
        if self._is_saving:
            return
        if self.editor.text in self._may_be_lost:
            self.dismiss(None)
        else:
            self._may_be_lost.add(self.editor.text)
            self.problem.update("Press Esc again to discard what you typed.")
            self.problem.display = True

    def action_save(self) -> None:
        if not self._is_saving:
            self._is_saving = True
            self._try_to_save()

    @work(group="write")
    async def _try_to_save(self) -> None:
        printed = await self._save(self.editor.text)
        self._is_saving = False
        if printed.failed:
            self.problem.update(printed)
            self.problem.display = True
        else:
            self.dismiss(printed)


class Confirmation(ModalScreen[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", "Forget it for good"),
        Binding("n,escape", "dismiss(False)", "Keep it"),
    ]

    def __init__(self, plan: Printout) -> None:
        super().__init__()
        self.plan = plan

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog grave") as dialog:
            dialog.border_title = "Forget it for good?"
            dialog.border_subtitle = "y forgets · n keeps"
            yield Static(self.plan)
        yield Footer()
