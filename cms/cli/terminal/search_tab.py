"""The prompt. Below it are the hits as one types, or the answers to commands."""

from functools import partial
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Label, Static

from cms.cli.terminal.browser import turn
from cms.cli.terminal.calls import Calls
from cms.cli.terminal.command_line import CommandLine, Deed
from cms.cli.terminal.hits import Hits
from cms.cli.terminal.notices import tell
from cms.cli.terminal.picking import pick
from cms.cli.terminal.printout import Printout
from cms.cli.terminal.prompt import Prompt
from cms.text.strings import one_line

KEPT_ANSWERS = 100
_PLACEHOLDERS = {
    "search": r"words to look for, or \h for commands",
    "memory": r"a note to store; \mode search goes back",
}


class SearchTab(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "use('print')", "Print"),
        Binding("ctrl+y", "use('copy')", "Copy"),
        Binding("ctrl+o", "use('open')", "Open"),
        Binding("ctrl+t", "app.choose('type')", "Type"),
        Binding("ctrl+p", "app.choose('project')", "Project"),
        Binding("ctrl+r", "app.switch_tab", "Review"),
        Binding("escape", "back", "Back", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
    ]

    def __init__(self, calls: Calls, commands: CommandLine, query: str) -> None:
        super().__init__(id="search")
        self.calls, self.commands, self.type = calls, commands, "all"
        self.label = Label(id="mode", markup=False)
        self.prompt = Prompt(query, self.enter)
        self.hits = Hits(calls)
        self.hits.list.can_focus = False  # the prompt keeps the keys
        self.answers = VerticalScroll(id="answers", can_focus=False)
        self.answers.border_title = "Commands · esc goes back"
        self._line: str | None = None  # the one that the tab has followed

    def compose(self) -> ComposeResult:
        yield Horizontal(self.label, self.prompt, id="prompt")
        yield self.hits
        yield self.answers

    def on_mount(self) -> None:
        self._show_mode()
        self.on_input_changed()

    def on_input_changed(self) -> None:
        """A key that is ahead of this message calls it first."""
        if self.prompt.value == self._line:
            return
        self._line = self.prompt.value
        if self.prompt.value:
            self._show_answers(not self.commands.searches(self.prompt.value))
        elif not self.answers.children and self.commands.mode == "search":
            self._show_answers(False)
        self.search()

    def search(self) -> None:
        if self.commands.searches(self.prompt.value) and not self.has_class("answering"):
            self.hits.ask(self.prompt.value, self.type, self.commands.project)

    def enter(self, line: str) -> None:
        self.on_input_changed()
        if not self.commands.searches(line):
            self.prompt.put_away()
            self.carry_out(line)
        elif line or not self.has_class("answering"):
            self._show_answers(False)
            self.search()
            self.action_use("print")

    def carry_out(self, line: str) -> None:
        if not line.strip():
            return
        heading = Printout.saying((self.commands.prompt, "dim"), (one_line(line, 2000), "bold"))
        deed = self.commands.read(line)
        self._show_mode()
        self._show_answers(True)
        entry = Static(Printout([*heading.lines, *Printout.saying(("…", "dim")).lines]))
        self.answers.remove_children(self.answers.children[:-KEPT_ANSWERS])
        self.answers.mount(entry)
        self._fill(entry, heading, deed, is_last=self.commands.has_ended)

    @work(group="write")
    async def _fill(self, entry: Static, heading: Printout, deed: Deed, is_last: bool) -> None:
        printed = await self.calls.printout(deed, self.app.size.width - 5)
        entry.update(Printout(heading.lines + printed.lines))
        self.call_after_refresh(self.answers.scroll_to_widget, entry, animate=False, top=True)
        if printed.failed:
            self.commands.has_ended = False  # a \q typed ahead must not hide a lost line
            if not self.answers.region:
                tell(self, printed, "error")
        self.hits.outdate()
        if is_last and self.commands.has_ended:
            self.app.exit()

    def forget_all(self) -> None:
        """What a person has forgotten must not linger on the screen."""
        self.answers.remove_children()
        self.prompt.forget_earlier()

    def _show_mode(self) -> None:
        self.label.update(self.commands.prompt)
        self.prompt.placeholder = _PLACEHOLDERS[self.commands.mode]
        self.set_class(self.commands.mode == "memory", "storing")

    def _show_answers(self, shown: bool) -> None:
        if shown != self.has_class("answering"):
            self.set_class(shown, "answering")
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "use" and self.has_class("answering"))

    def action_use(self, how: str) -> None:
        self.on_input_changed()
        self.hits.once_current(partial(self._use, how))

    def _use(self, how: str) -> None:
        if not (row := self.hits.chosen):
            return
        picked = pick(row["text"])
        if how == "copy":
            self.app.copy_to_clipboard(picked.text)
            # No terminal confirms OSC 52.
            sent = "Sent to your terminal's clipboard. Some terminals ignore that."
            other = " Enter prints it." * (row["type"] == "command")
            tell(self, f"{sent}{other} {picked.caveat}".strip())
        elif how == "print" and row["type"] == "command":
            self.app.exit(picked)
        else:
            self.carry_out(rf"\inspect {row['id']}")

    def action_back(self) -> None:
        """One step at a time: the line, the mode, the answers, and then the program."""
        self.on_input_changed()
        if self.commands.mode == "memory" and not self.prompt.value:
            self.carry_out(r"\mode search")
        elif not self.commands.searches(self.prompt.value):
            self.prompt.put_away()  # the up arrow brings it back
        elif self.has_class("answering"):
            self._show_answers(False)
            self.search()
        elif self.prompt.value:
            self.prompt.clear()
        else:
            self.app.call_later(self.app.action_quit)

    def action_move(self, steps: int) -> None:
        self.on_input_changed()
        if self.has_class("answering"):
            self.prompt.step_back(-steps)
        else:
            self.hits.once_current(partial(self.hits.move, steps))

    def action_page(self, pages: int) -> None:
        turn(self.answers if self.has_class("answering") else self.hits.pane, pages)
