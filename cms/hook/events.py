"""What each of the client's events makes the hook do."""

import os
import time

from cms import clock
from cms.hook.budget import before
from cms.hook.moments import TOOL_EVENTS, wanted
from cms.hook.session import Session
from cms.hook.wire import write_answer, write_denial
from cms.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.context.recall import Recall

SYNC_EVENTS = ("SessionStart", "Stop", "PreCompact", "SessionEnd")
# A late delivery has no second chance, and the agent is busy anyway.
LATE_BUDGET_MS = 1000
# The rest of the budget is for noting what is owed, and for leaving.
WORK_SHARE = 0.8


def handle(event: dict[str, str], settings: Settings, started: float) -> None:
    name, session = event["hook_event_name"], Session(event["session_id"], event["agent_id"])
    if event["sent_as"] == "AfterTool":
        event["warning"] = session.take("warning") or ""
    try:
        if settings.enabled and (wants := wanted(event, session, settings)):
            _inject(event, wants, session, settings, started)
        elif name == "PreCompact":
            session.take("checkpoint")  # of a compaction that was broken off
            is_due = settings.enabled and session.id and event["transcript_path"]
            if is_due and not _is_private(event, settings):
                from cms.hook.checkpoint import save_checkpoint

                deadline = started + WORK_SHARE * settings.budget_ms / 1000
                save_checkpoint(event, session, settings.exclude, _folders(event), deadline)
    finally:
        if event["warning"]:  # no answer has carried it
            write_answer(event, "")
        if name in SYNC_EVENTS:
            from cms.store.lock import request_sync

            request_sync("" if _is_private(event, settings) else _folders(event)[0])


def _inject(
    event: dict[str, str],
    wants: dict[str, str],
    session: Session,
    settings: Settings,
    started: float,
) -> None:
    from cms.context import telemetry

    name = event["hook_event_name"]
    late = name in TOOL_EVENTS and ("prompt" in wants or "briefing" in wants)
    is_patient = late or _is_consulted(wants.get("prompt", ""))
    budget_ms = max(settings.budget_ms, LATE_BUDGET_MS * is_patient)
    project = chars = 0
    timed_out = False
    try:
        deadline = started + WORK_SHARE * budget_ms / 1000
        found = before(deadline, lambda: _look_up(event, wants, session, settings))
        project = found.project
        # A fork's context holds its parent's briefing already.
        text = "" if event["source"] == "fork" else found.text
        notice = _notice(event, session, settings, deadline) if name == "UserPromptSubmit" else ""
        # First, so that on a full or read-only disk it is silent: it would repeat itself forever.
        _remember(session, wants, found)
        if text and name == "PreToolUse":
            write_denial(event, text)
        elif text or notice:
            write_answer(event, text, notice)
        if chars := len(text):
            telemetry.record_offers(session.id, name, project, found.items)
    except TimeoutError:
        timed_out = True
        if not late and not _is_private(event, settings):
            _owe(session, wants)
    finally:
        milliseconds = 1000 * (time.perf_counter() - started)
        # Tool calls far outnumber prompts, and their silence would drown the hit rate.
        if name not in TOOL_EVENTS or late or chars or timed_out:
            telemetry.record("late" if late else name, milliseconds, chars, timed_out, project)


def _is_consulted(prompt: str) -> bool:
    """Whoever asks for memory will wait for it."""
    if not prompt:
        return False
    from cms.text.prompts import consulted

    return consulted(prompt) is not None


def _notice(event: dict[str, str], session: Session, settings: Settings, deadline: float) -> str:
    """For the user, when the session has grown too long. It gets what time the answer has left."""
    path = event["transcript_path"]
    is_due = settings.health_notice and session.id and os.path.isfile(path)
    if not is_due or _is_private(event, settings):
        return ""
    from cms.hook.health import BYTES_PER_PROMPT, Health

    try:
        return before(deadline, lambda: Health(session, path).count(BYTES_PER_PROMPT)).take_notice()
    except OSError:  # no time, or nowhere to note that it was said
        return ""


def _folders(event: dict[str, str]) -> list[str]:
    folders = [event["cwd"], os.environ.get("CLAUDE_PROJECT_DIR", "")]
    return list(dict.fromkeys(filter(None, folders))) or [os.getcwd()]


def _is_private(event: dict[str, str], settings: Settings) -> bool:
    if not settings.exclude:
        return False
    from cms.store.exclusions import excluded_by

    return any(excluded_by(folder, settings.exclude) for folder in _folders(event))


def _look_up(
    event: dict[str, str], wants: dict[str, str], session: Session, settings: Settings
) -> "Recall":
    from cms.context.recall import recall, recall_without_store
    from cms.context.request import Request
    from cms.store.readonly import open_current

    request = Request(_folders(event), "" if event["agent_id"] else session.id)
    vars(request).update(wants, client=event["client"])
    request.role = event["agent_type"]
    request.said = set(session.lines("said"))
    if request.prompt:
        request.earlier = session.lines("topics")
    if request.briefing == "compact":
        request.wiped = session.lines("wiped")
        request.checkpoint = session.lines("checkpoint")
    if (db := open_current()) is None:
        return recall_without_store(request, settings)
    try:
        return recall(db, request, settings, clock.now())
    except db.OperationalError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise TimeoutError from error
        raise
    finally:
        db.close()


def _remember(session: Session, wants: dict[str, str], found: "Recall") -> None:
    if wants.get("briefing") == "compact":
        session.take("checkpoint")
    if found.items:
        session.add_said([key for item in found.items for key in item.said_keys()])
    # Only words that the store has already, so no secret of a prompt is written.
    if found.topics and "prompt" in wants:
        session.keep("topics", "\n".join(found.topics))


def _owe(session: Session, wants: dict[str, str]) -> None:
    """Keep the question, not an answer, so that it is answered from what is true then."""
    from cms.text.clean import clean

    if "briefing" in wants:
        session.keep("briefing", wants["briefing"])
    if "prompt" in wants:
        from cms.context.relevance import PROMPT_CHARS
        from cms.text.prompts import typed_part

        session.keep("prompt", clean(typed_part(wants["prompt"]), PROMPT_CHARS))
