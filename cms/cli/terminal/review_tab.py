"""The review queue, a key for each decision."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.message import Message

from cms.cli import review
from cms.cli.terminal import decisions
from cms.cli.terminal.browser import Browser
from cms.cli.terminal.calls import Calls
from cms.cli.terminal.command_line import CommandLine, Deed
from cms.cli.terminal.dialogs import Confirmation, Wording
from cms.cli.terminal.notices import tell
from cms.cli.terminal.printout import Printout
from cms.context.items import SHORT_ID
from cms.errors import CmsError
from cms.service.memory import browsing, sifting
from cms.service.scope import Json

LISTED = 200  # more follow as these are decided
NOTHING_WAITS = (
    "Nothing waits for review. What an agent proposes, what the code contradicts and what is "
    "quarantined comes here."
)


class ReviewTab(Browser):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(name[0], f"decide('{name}')", name.title())
            for name in ("promote", "reject", "edit", "supersede", "forget")
        ),
        Binding("ctrl+r", "app.switch_tab", "Search"),
        Binding("escape", "app.switch_tab", show=False),
        Binding("q", "app.quit", show=False),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
    ]

    class Counted(Message):
        def __init__(self, waiting: int) -> None:
            super().__init__()
            self.waiting = waiting

    class Decided(Message):
        def __init__(self, choice: str) -> None:
            super().__init__()
            self.choice = choice

    def __init__(self, calls: Calls, commands: CommandLine) -> None:
        super().__init__(calls)
        self.id, self.commands = "review", commands
        self._is_deciding = False

    @work(exclusive=True, group="queue")
    async def reload(self) -> None:
        await self._load()

    async def _load(self) -> None:
        project = self.commands.project
        try:
            rows, waiting = await self.calls.result(partial(sifting.queue, project=project))
        except CmsError as error:
            self.say(str(error))
            return
        self.post_message(self.Counted(waiting))
        if not rows:
            self.say(NOTHING_WAITS)
        else:
            ids, chosen = [row["id"] for row in rows[:LISTED]], (self.chosen or {}).get("id")
            place = ids.index(chosen) if chosen in ids else self.list.highlighted or 0
            title = f"{waiting:,} waiting" + f", the first {LISTED}" * (waiting > LISTED)
            self.fill(
                rows[:LISTED], partial(review.present, with_project=not project), title, place
            )
        self.refresh_bindings()

    def on_option_list_option_highlighted(self) -> None:
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action != "decide":
            return True
        row = self.chosen
        return True if row and review.allows(row, str(parameters[0])) else None  # None greys it

    def action_decide(self, choice: str) -> None:
        """Never on a row that is not shown: after Esc, or behind the one being decided."""
        if (row := self.chosen) and self.display and not self._is_deciding:
            self._is_deciding = True
            self._decide(choice, dict(row))

    @work(group="write")
    async def _decide(self, choice: str, row: Json) -> None:
        try:
            printed = await self._carry_out(choice, row)
        except CmsError as error:
            tell(self, error, "error")
        else:
            if printed and printed.failed:
                tell(self, printed, "error")
            elif printed:
                tell(self, printed, "warning" if printed.lines[1:] else "information")
                self.post_message(self.Decided(choice))
        await self._load()
        self._is_deciding = False

    async def _carry_out(self, choice: str, row: Json) -> Printout | None:
        """None if the person thinks better of it."""
        if choice == "edit":
            row |= await self.calls.result(partial(browsing.as_stored, row["id"]))
            return await self._reword("Edit", decisions.edit, row)
        if choice == "supersede":
            return await self._reword("Supersede", decisions.supersede, row)
        if choice == "forget":
            plan = await self._printout(partial(decisions.plan_to_forget, row))
            if plan.failed:
                return plan
            if not await self.app.push_screen_wait(Confirmation(plan)):
                return None
            return await self._printout(partial(decisions.forget_for_good, row))
        decide = decisions.promote if choice == "promote" else decisions.reject
        return await self._printout(partial(decide, row))

    async def _reword(
        self, verb: str, deed: Callable[[Json, str], None], row: Json
    ) -> Printout | None:
        async def save(text: str) -> Printout:
            printed = await self._printout(partial(deed, row, text))
            if printed.failed:
                printed.lines += (await self._printout(partial(decisions.catch_up, row))).lines
            return printed

        title = f"{verb} {row['type']} {row['id'][:SHORT_ID]}"
        return await self.app.push_screen_wait(Wording(title, row["text"], save))

    async def _printout(self, deed: Deed) -> Printout:
        return await self.calls.printout(deed, self.app.size.width)
