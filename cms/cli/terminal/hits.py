"""What the typed words find, or with none the latest commands."""

import asyncio
from collections.abc import Callable
from functools import partial

from textual import work

from cms.cli import history, search
from cms.cli.terminal.browser import Browser
from cms.cli.terminal.calls import Calls
from cms.errors import CmsError
from cms.service import listing, searching

LISTED = 50
PAUSE_SECONDS = 0.04  # a burst of keys is one search
WELCOME = r"Type to search, or \h for the commands. `cms sync` reads your agents' sessions."


class Hits(Browser):
    def __init__(self, calls: Calls) -> None:
        super().__init__(calls)
        self.is_current = asyncio.Event()  # the rows answer the latest question
        self._asked: tuple[str, str, str | None] | None = None
        self._waiting: list[Callable[[], None]] = []

    def ask(self, query: str, type: str, project: str | None) -> None:
        if (asked := (query.strip(), type, project)) != self._asked:
            self._asked = asked
            self.is_current.clear()
            self._waiting.clear()  # those were meant for other rows
            self._search(*asked)

    def once_current(self, deed: Callable[[], None]) -> None:
        """A key may be ahead of the search. Such keys act on its rows, in their order."""
        if self.is_current.is_set():
            deed()
        else:
            self._waiting.append(deed)

    def move(self, steps: int) -> None:
        if self.list.highlighted is not None:
            self.list.highlighted = max(self.list.highlighted + steps, 0)

    def outdate(self) -> None:
        """The same question must be put to the store again."""
        self._asked = None

    @work(exclusive=True, group="search")  # a newer one cancels it, so no stale answer is shown
    async def _search(self, query: str, type: str, project: str | None) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        try:
            await (self._find(query, type, project) if query else self._latest(type, project))
        except CmsError as error:
            self.say(str(error))
        self.is_current.set()
        while self._waiting:
            self._waiting.pop(0)()

    async def _find(self, query: str, type: str, project: str | None) -> None:
        call = partial(
            searching.search, query, type=type, project=project, limit=LISTED, typing=True
        )
        found = await self.calls.result(call)
        if not found.hits:
            self.say(f"{found.reason} {found.warning}")
            return
        count = len(found.hits)
        facts = [
            f"The best {count}" if count == LISTED else f"{count} found",
            *(f'read "{typed}" as "{meant}"' for typed, meant in found.corrections.items()),
            found.warning,
        ]
        draw = partial(search.print_hit, matched=found.matched_words)
        self.fill(found.hits, draw, " · ".join(filter(None, facts)))

    async def _latest(self, type: str, project: str | None) -> None:
        if type not in ("all", "command"):
            self.say("Type to search.")
            return
        runs = await self.calls.result(partial(listing.history, project=project, limit=LISTED))
        if runs:
            rows = [run | {"type": "command", "text": run["command"]} for run in runs]
            self.fill(rows, history.print_run, "Latest commands")
        else:
            self.say(WELCOME)
