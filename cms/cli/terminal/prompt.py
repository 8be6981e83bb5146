"""The one line that takes searches, notes and commands."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.suggester import SuggestFromList
from textual.widgets import Input

from cms.cli import screen
from cms.cli.terminal.command_line import HELP
from cms.text.strings import valid_unicode

_COMPLETIONS = [form.split()[0] + " " for form in HELP if form.startswith("\\") and " " in form]


class Prompt(Input, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = Input.BINDINGS  # without those that scroll

    def __init__(self, text: str, on_enter: Callable[[str], None]) -> None:
        suggester = SuggestFromList(_COMPLETIONS)
        super().__init__(_one_line(text), suggester=suggester, select_on_focus=False, compact=True)
        self.cursor_blink = False
        self.cursor_position = len(self.value)
        self._entered = on_enter
        self._earlier: list[str] = []
        self._steps_back = 0

    async def on_key(self, event: events.Key) -> None:
        """Keys act here, in their order. Left to Textual, a binding acts after later letters."""
        if event.key == "enter":
            event.stop()
            self._entered(self.value)
        elif not event.is_printable and (bound := self.app.active_bindings.get(event.key)):
            event.stop()
            await self.app.run_action(bound.binding.action, bound.node)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "submit"  # so the footer shows what the tab makes of Enter

    def on_paste(self, event: events.Paste) -> None:
        """Input itself would drop all but the first line."""
        event.prevent_default()
        event.stop()
        self.replace(_one_line(event.text), *self.selection)

    def put_away(self) -> None:
        """Clear the line, and keep it for `step_back`."""
        self._earlier.append(self.value)
        self._steps_back, self.value = 0, ""

    def step_back(self, steps: int) -> None:
        place = min(max(self._steps_back + steps, 0), len(self._earlier))
        if place != self._steps_back:
            self._steps_back = place
            self.value = self._earlier[-place] if place else ""
            self.cursor_position = len(self.value)

    def forget_earlier(self) -> None:
        self._earlier, self._steps_back = [], 0


def _one_line(text: str) -> str:
    return screen.harmless(" ".join(valid_unicode(text).replace("\t", " ").splitlines()))
