"""Walk a transcript's records and pick what the ledger keeps.

Record types are chosen by allowlist: what a hook injected comes back under several others.
"""

import os
from collections.abc import Callable

from cms import clock
from cms.store.ids import anchor_of, stable_id
from cms.sync.claude import results
from cms.sync.claude.calls import ACTIONS, read_call
from cms.sync.claude.fields import blocks, label, mapping, string, text_of
from cms.sync.claude.results import Verdict
from cms.sync.claude.state import CLIENT, OpenCall, State
from cms.sync.events import (
    DETAIL_CAP,
    SPEECH_CAP,
    THINKING_CAP,
    Call,
    Events,
    Observation,
    Opening,
    Origin,
    Result,
    Title,
)
from cms.sync.lines import Record, time_of
from cms.sync.own_commands import without_own_words
from cms.text.clean import clean, clean_output, output_kind
from cms.text.prompts import typed_part
from cms.text.strings import one_line
from cms.text.tags import injected_ids, tagged, without_injections

INLINE_AGENT = "sidechain"  # early clients give a subagent no id
MAX_OPEN_CALLS = 200
MAX_QUEUED = 20
TITLE_CAP = 200
# Record type: the field with the text, the field that it names, and its rank.
_TITLES = {
    "summary": ("summary", "leafUuid", 1),
    "ai-title": ("aiTitle", "sessionId", 2),
    "custom-title": ("customTitle", "sessionId", 3),
}
_POLL_TOOLS = ("TaskOutput", "BashOutput")


# Until its call is seen, a result is read as the kind that keeps the most.
_UNSEEN: OpenCall = ("Bash", "", "log")
_EXCLUDED: OpenCall = ("", "", "")


def _content(record: Record) -> list[Record]:
    return blocks(mapping(record, "message").get("content"))


class Reader:
    def __init__(self, state: State, excluded_by: Callable[[str], str]) -> None:
        self.state = state
        self.excluded_by = excluded_by
        self.events = Events()
        self.origin = Origin(state.session, "", state.cwd, state.branch)

    def read(self, record: Record) -> None:
        kind = record.get("type")
        if kind == "progress":
            data = mapping(record, "data")
            if data.get("type") == "agent_progress" and self._locate(record, data):
                nested = mapping(data, "message")
                self._set_time(nested)
                self._message(nested)
                self.events.relayed.update(string(b, "tool_use_id") for b in _content(nested))
        elif kind == "user" or kind == "assistant":
            if self._locate(record):
                self._message(record)
            else:  # a result may come from another folder than its call
                for call_id in filter(None, (string(block, "id") for block in _content(record))):
                    self._open(call_id, _EXCLUDED)
        elif kind == "system":
            if self._locate(record):
                self._system(record)
        elif kind == "queue-operation":
            if self._locate(record):
                self._queue(record)
        elif kind == "attachment":
            if self._locate(record):
                self._attachment(record)
        elif kind == "pr-link":
            if (url := string(record, "prUrl")) and self._locate(record):
                self._observe("pull_request", url, stable_id(self.origin.session, url))
        elif type(kind) is str and kind in _TITLES:
            self._title(record, *_TITLES[kind])

    # Where and when

    def _locate(self, record: Record, progress: Record | None = None) -> bool:
        """Note the record's session, folder and time. False if it is not to be kept."""
        state = self.state
        self._set_time(record)
        agent = ""
        if progress or record.get("isSidechain"):
            agent = label(progress or record, "agentId") or INLINE_AGENT
        if self.origin != (
            record.get("sessionId"),
            agent,
            record.get("cwd"),
            record.get("gitBranch", ""),
        ):
            state.session = label(record, "sessionId") or state.session
            if cwd := label(record, "cwd"):
                if not state.cwd:
                    state.excluded_by = self.excluded_by(cwd)
                    state.entrypoint = label(record, "entrypoint")
                state.cwd, state.branch = cwd, label(record, "gitBranch")
            self.origin = Origin(state.session, agent, state.cwd, state.branch)
        if state.excluded_by or self.excluded_by(state.cwd):
            state.queue.clear()
            return False
        return True

    def _open_session(self) -> str:
        session = self.origin.session
        if session not in self.events.sessions:
            opening = Opening(CLIENT, self.state.entrypoint, self.state.opened_at)
            self.events.sessions[session] = opening
        return session

    def _set_time(self, record: Record) -> None:
        if at := time_of(record):
            self.state.at = at
            self.state.opened_at = self.state.opened_at or self.state.at

    def _next_row(self) -> int:
        """A time for a new row, which also keeps the order of rows that share a timestamp."""
        state = self.state
        self._open_session()
        tick = f"{self.origin.agent}{state.at}"
        state.rows_in_tick = state.rows_in_tick + 1 if tick == state.tick else 0
        state.tick = tick
        return state.at + state.rows_in_tick

    def _observe(self, kind: str, text: str = "", id: str = "", cap: int = SPEECH_CAP) -> None:
        text = clean(text, cap).strip() if text else ""
        if not text and kind not in ("interruption", "compaction"):
            return
        id = id or stable_id(self.origin.session, kind, str(self.state.at), text)
        self.events.observations.append(Observation(id, self.origin, self._next_row(), kind, text))

    # Messages

    def _message(self, record: Record) -> None:
        message, uuid = mapping(record, "message"), string(record, "uuid")
        from_user = record.get("type") == "user"
        texts, kind = [], None
        for index, block in enumerate(blocks(message.get("content"))):
            kind = block.get("type")
            if kind == "tool_result":
                self._result(block, record)
            elif kind == "tool_use":
                self._call(block)
            elif kind == "text" and from_user:
                texts.append(string(block, "text"))
            elif kind in ("text", "thinking") and self._is_agent_speaking(record, message):
                said = without_injections(string(block, str(kind)))
                id = uuid and stable_id(uuid, str(index))
                if kind == "text":
                    self._observe("reply", said, id)
                else:
                    self._observe("thinking", said, id, THINKING_CAP)
        if texts:
            self._user_texts(texts, record, uuid and stable_id(uuid))
        # A title names a conversation's last message, and none ends on a thought or a call.
        if (
            uuid
            and kind not in ("thinking", "tool_use")
            and self.origin.agent in ("", INLINE_AGENT)
        ):
            self.events.anchors.append(
                (anchor_of(uuid), self._open_session(), self.state.at // clock.SECOND)
            )

    def _is_agent_speaking(self, record: Record, message: Record) -> bool:
        warming_up = self.origin.agent and self.origin.agent == self.state.warming_up
        by_client = message.get("model") == "<synthetic>" or record.get("isApiErrorMessage")
        # A subagent that writes the compaction summary only repeats the session.
        return not (warming_up or by_client or self.origin.agent.startswith("acompact"))

    def _user_texts(self, texts: list[str], record: Record, id: str) -> None:
        first = texts[0].lstrip()
        self._notification(first)
        if self.origin.agent:
            self.state.warming_up = self.origin.agent if first.strip() == "Warmup" else ""
        elif record.get("isCompactSummary"):
            self._observe("compaction", id=id)
        elif first.startswith("[Request interrupted") and len(texts) == 1:
            self._observe("interruption", id=id)
        elif first.startswith("<bash-input>"):
            self._typed_command(tagged(first, "bash-input"), id)
        elif not record.get("isMeta") and record.get("promptSource") != "system":
            typed = "\n".join(filter(None, map(typed_part, texts)))
            is_plan = typed.startswith("Implement the following plan:")
            self._observe("plan" if is_plan else "prompt", typed, id)

    def _typed_command(self, command: str, id: str) -> None:
        """What the user ran with `!`. The agent did not, so it is no run."""
        if id:
            detail = clean(without_own_words(command), DETAIL_CAP)
            at = self._next_row()
            self.events.calls[id] = Call(id, self.origin, at, id, "!", "other", None, "", detail)

    # Calls and results

    def _call(self, block: Record) -> None:
        if not string(block, "id"):
            return
        arguments = mapping(block, "input")
        call = read_call(block, arguments, self.origin, self._next_row())
        if call.action == "edit" and self.excluded_by(
            os.path.dirname(string(arguments, "file_path"))
        ):
            call = call._replace(detail="")
        self.events.calls.setdefault(call.call_id, call)
        polled = call.target if call.tool in _POLL_TOOLS else ""
        self._open(
            call.call_id, (call.tool, polled, output_kind(call.command) if call.command else "")
        )
        if plan := call.tool == "ExitPlanMode" and string(arguments, "plan"):
            self._observe("plan", plan, stable_id(call.call_id, "plan"))

    def _open(self, call_id: str, call: OpenCall) -> None:
        open_calls = self.state.open_calls
        open_calls[call_id] = call
        if len(open_calls) > MAX_OPEN_CALLS:
            del open_calls[next(iter(open_calls))]

    def _result(self, block: Record, record: Record) -> None:
        call_id = string(block, "tool_use_id")
        tool, polled, kind = self.state.open_calls.pop(call_id, _UNSEEN)
        if not (call_id and tool):
            return
        action, details = ACTIONS.get(tool), mapping(record, "toolUseResult")
        if block.get("is_error"):
            text = without_injections(text_of(block.get("content"))).strip()
            verdict = results.read_error(text, record)
            if action == "run" and results.is_bare_denial(text, string(record, "version")):
                verdict = Verdict("denied", "", reason=text)
            elif verdict.status == "refused":
                verdict = verdict._replace(status="cancelled" if action == "run" else "error")
            self._observe("denial", verdict.reason, stable_id(call_id, "denial"))
        elif action == "run":
            verdict = results.read_success(text_of(block.get("content")), details)
        else:
            verdict = Verdict("ok", "", task=label(details, "agentId"))
            if tool == "AskUserQuestion":
                answers = results.read_answers(text_of(block.get("content")), details)
                for index, answer in enumerate(answers):
                    self._observe("answer", answer, stable_id(call_id, str(index)))
            elif polled:
                self._report("", results.read_poll(text_of(block.get("content")), polled))
        self._report(
            call_id, verdict, "log" if kind == "listing" and verdict.status != "ok" else kind
        )

    def _notification(self, text: str) -> None:
        if text.startswith("<task-notification>"):
            self._report("", results.read_notification(text))

    def _report(self, call_id: str, verdict: Verdict | None, kind: str = "log") -> None:
        if verdict:
            task = verdict.task
            if task.startswith("bash_"):  # older clients number them anew in each session
                task += f"@{self.origin.session[:8]}"
            output = clean_output(verdict.text, kind) if verdict.text else ""
            at = self.state.at
            self.events.add_result(
                Result(call_id, task, at, verdict.status, verdict.exit_code, output)
            )

    # The rest

    def _attachment(self, record: Record) -> None:
        attachment, uuid = mapping(record, "attachment"), string(record, "uuid")
        if attachment.get("type") == "queued_command":
            self._notification(text_of(attachment.get("prompt")))
        elif attachment.get("type") == "hook_additional_context":
            # Which items cms injected, by id alone. Their text must never be learned from.
            parts = attachment.get("content")
            texts = [part for part in parts if type(part) is str] if type(parts) is list else []
            self._observe("injection", injected_ids("".join(texts)), uuid and stable_id(uuid))

    def _system(self, record: Record) -> None:
        if record.get("subtype") == "away_summary":
            recap = string(record, "content").removesuffix("(disable recaps in /config)")
            uuid = string(record, "uuid")
            self._observe("recap", recap, uuid and stable_id(uuid))

    def _queue(self, record: Record) -> None:
        """A message taken into a running turn is removed from the queue and recorded no further."""
        operation, queue = record.get("operation"), self.state.queue
        content = text_of(record.get("content"))
        # Before the first message the folder is unknown, and may be an excluded one.
        typed = clean(typed_part(content), SPEECH_CAP) if self.state.cwd else ""
        if operation == "enqueue":
            self._notification(content)
            queue.append(typed)
            del queue[:-MAX_QUEUED]
        elif operation == "popAll":
            queue.clear()
        elif queue and operation in ("dequeue", "remove"):
            taken = queue.pop(queue.index(typed) if content and typed in queue else 0)
            if operation == "remove":
                id = stable_id(self.origin.session, str(self.state.at), str(len(queue)))
                self._observe("prompt", taken, id)

    def _title(self, record: Record, text_field: str, anchor_field: str, rank: int) -> None:
        text, named = string(record, text_field), string(record, anchor_field)
        if named and text.strip() and not text.startswith("API Error"):
            title = one_line(clean(text, DETAIL_CAP), TITLE_CAP)
            self.events.titles.append(Title(anchor_of(named), rank, title))
