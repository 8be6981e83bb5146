"""What each of the client's events makes the hook do."""

import os
import time

from cms import clock
from cms.hook.budget import before
from cms.hook.session import Session
from cms.hook.wire import write_answer
from cms.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.context.recall import Recall

SYNC_EVENTS = ("SessionStart", "Stop", "PreCompact", "SessionEnd")
# What missed its budget comes with whichever of these is wired. Stop and PreCompact never print.
LATE_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
# A late delivery has no second chance, and the agent is busy anyway.
LATE_BUDGET_MS = 1000
# The rest of the budget is for noting what is owed, and for leaving.
WORK_SHARE = 0.8


def handle(event: dict[str, str], settings: Settings, started: float) -> None:
    name, session = event["hook_event_name"], Session(event["session_id"])
    try:
        if settings.enabled:
            _inject(name, event, session, settings, started)
    finally:
        if name in SYNC_EVENTS:
            from cms.store.lock import request_sync

            request_sync()


def _inject(
    name: str, event: dict[str, str], session: Session, settings: Settings, started: float
) -> None:
    budget_ms = settings.budget_ms
    if name == "SessionStart":
        if event["source"] in ("compact", "clear"):
            session.forget_said()
        prompt, briefing = "", True
    elif name == "UserPromptSubmit":
        session.take("prompt")  # its turn is over
        prompt, briefing = event["prompt"], session.take("briefing") is not None
    elif name in LATE_EVENTS and not event["agent_id"]:
        prompt, briefing = session.take("prompt") or "", session.take("briefing") is not None
        budget_ms = max(budget_ms, LATE_BUDGET_MS)
        if not (prompt or briefing):
            return
    else:
        if name in ("Stop", "SessionEnd"):
            session.take("prompt")
        return

    from cms.context import telemetry

    project = chars = 0
    timed_out = False
    try:
        deadline = started + WORK_SHARE * budget_ms / 1000
        found = before(deadline, lambda: _look_up(event, prompt, briefing, session, settings))
        project = found.project
        if found.text:
            if event["source"] != "fork":  # whose context holds its parent's briefing already
                write_answer(name, found.text)
                chars = len(found.text)
            session.add_said([item.key for item in found.items])
    except TimeoutError:
        timed_out = True
        from cms.store.exclusions import excluded_by

        private = any(excluded_by(folder, settings.exclude) for folder in _folders(event))
        if name not in LATE_EVENTS and not private:
            _owe(session, prompt, briefing)
    finally:
        milliseconds = 1000 * (time.perf_counter() - started)
        telemetry.record(
            "late" if name in LATE_EVENTS else name, milliseconds, chars, timed_out, project
        )


def _folders(event: dict[str, str]) -> list[str]:
    folders = [event["cwd"], os.environ.get("CLAUDE_PROJECT_DIR", "")]
    return list(dict.fromkeys(filter(None, folders))) or [os.getcwd()]


def _look_up(
    event: dict[str, str], prompt: str, briefing: bool, session: Session, settings: Settings
) -> "Recall":
    from cms.context.recall import Recall, Request, recall
    from cms.store.readonly import open_current

    if (db := open_current()) is None:
        return Recall()
    request = Request(_folders(event), prompt, briefing, session.id, session.said())
    try:
        return recall(db, request, settings, clock.now())
    except db.OperationalError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise TimeoutError from error
        raise
    finally:
        db.close()


def _owe(session: Session, prompt: str, briefing: bool) -> None:
    """Keep the question, not an answer, so that it is answered from what is true then."""
    if briefing:
        session.owe("briefing")
    if prompt:
        from cms.context.relevance import PROMPT_CHARS
        from cms.text.clean import clean
        from cms.text.prompts import typed_part

        session.owe("prompt", clean(typed_part(prompt), PROMPT_CHARS))
