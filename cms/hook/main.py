"""`cms-hook`: a fresh process on every prompt and tool call, so it imports only what it uses."""

import gc
import os
import time

from cms.hook.budget import before, process_start

# The event is waited for this long even past the budget: without it nothing can be owed.
STDIN_SECONDS = 0.05
# The client gives up on a hook after five seconds, and then runs the call unchecked.
GUARD_SECONDS = 4


def main() -> None:
    gc.disable()  # it ends before any garbage could matter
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
    from cms import paths, settings
    from cms.hook.events import handle
    from cms.hook.wire import read_event

    guarded = os.path.exists(paths.guard())
    chosen = None if guarded else settings.load()  # a fault in them must not stop the guard
    allowed = chosen.budget_ms / 1000 if chosen else GUARD_SECONDS
    try:
        event = before(max(started + allowed, time.perf_counter() + STDIN_SECONDS), read_event)
    except TimeoutError:
        return
    if guarded and event["hook_event_name"] == "PreToolUse":
        from cms.hook.guarding import guard

        if guard(event, started + GUARD_SECONDS):
            return
    handle(event, chosen or settings.load(), started)
