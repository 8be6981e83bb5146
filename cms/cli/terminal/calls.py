"""Call the service without holding up the keyboard: in one thread, one call at a time."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from cms.cli import screen
from cms.cli.terminal.command_line import Deed, attempt, explained
from cms.cli.terminal.printout import Printout
from cms.errors import CmsError

Result = TypeVar("Result")


class Calls:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "service")

    async def result(self, call: Callable[[], Result]) -> Result:
        """Any failure is a CmsError. If the caller is cancelled, a call that waits is not made."""
        context = copy_context()  # it holds who is acting: a person, or an agent
        try:
            return await asyncio.wrap_future(self._thread.submit(context.run, call))
        except Exception as error:
            raise CmsError(explained(error)) from error

    async def printout(self, deed: Deed, columns: int) -> Printout:
        """What the deed prints, and then why it failed, if it did."""

        def capture() -> Printout:
            with screen.captured(columns) as lines:
                if failure := attempt(deed):
                    screen.line((failure, "red"))
            return Printout(lines, failed=bool(failure))

        return await self.result(capture)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
