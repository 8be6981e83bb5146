"""`cms-hook`: a fresh process on every prompt and tool call, so it imports only what it uses."""

import os
import time

from cms.hook.budget import before, process_start

# The event is waited for this long even past the budget: without it nothing can be owed.
STDIN_SECONDS = 0.05


def main() -> None:
    started = process_start()
    try:
        _run(started)
    except BaseException as error:
        from cms.store.journal import record_error

        record_error("hook", error)
    finally:
        # Always 0, as 2 would discard the user's prompt; and at once, past any abandoned work.
        os._exit(0)


def _run(started: float) -> None:
    from cms import settings
    from cms.hook.events import handle
    from cms.hook.wire import read_event

    chosen = settings.load()
    deadline = max(started + chosen.budget_ms / 1000, time.perf_counter() + STDIN_SECONDS)
    try:
        event = before(deadline, read_event)
    except TimeoutError:
        return
    handle(event, chosen, started)
