"""Walk a whole chat and pick what the ledger keeps."""

import posixpath
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import orjson

from cms.store.checkouts import is_outside, spelling
from cms.store.ids import anchor_of, stable_id
from cms.sync.agent import BaseState
from cms.sync.claude.fields import blocks, label, mapping, string
from cms.sync.claude.reader import TITLE_CAP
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
    answered,
)
from cms.sync.gemini import calls, speech
from cms.sync.gemini.chats import RESTATED
from cms.sync.lines import Record, time_of
from cms.sync.own_commands import without_own_words
from cms.text.clean import clean, clean_output, output_kind
from cms.text.strings import one_line

# Raise it when more or other things are read: the next sync then reads every chat again.
VERSION = 1
CLIENT = "gemini"
# A shorter id, such as a model's own `call_1`, is unique only within its session.
UNIQUE_ID_LENGTH = 20
TITLE_RANK = 2


@dataclass
class State(BaseState):
    subagent: str = ""  # its id, if the path tells it
    sought: str = ""  # the hash of its folder, while that is unknown or a guess
    withheld: bool = False  # nothing shows that it is not an excluded project's


class Reader:
    def __init__(self, state: State, excluded_by: Callable[[str], str]) -> None:
        self.state = state
        self.excluded_by = excluded_by
        self.events = Events()
        self.origin = Origin(state.session, state.subagent, state.cwd, "")
        self.at = 0
        self.said: set[str] = set()
        self.arguments: dict[str, object] = {}  # of each call, by its id

    def read(self, record: Record) -> None:
        state = self.state
        if not state.subagent:
            state.session = label(record, "sessionId") or state.session
        if state.excluded_by or state.withheld:
            return
        agent = state.subagent or ("subagent" if record.get("kind") == "subagent" else "")
        self.origin = Origin(state.session, agent, state.cwd, "")
        messages: list[Record] = record["messages"]
        opened_at = time_of(record, "startTime") or next(filter(None, map(time_of, messages)), 0)
        self.at = max(opened_at - 1, 0)
        # Noted first, so that the rows before an odd message are kept.
        self.events.sessions[state.session] = Opening(CLIENT, "", opened_at)
        stored = self._pass_stored(messages)
        for message, following in pairwise([*messages[stored:], {}]):
            if not following:  # the last one is still being added to
                count = len(messages) - 1
                state.bookmark = (count, self._checksum(messages[:count]), self.at)
            self._message(message, _is_restated(message) or _is_restated_reply(following))
        if not (self.events.observations or self.events.calls):
            self.events.sessions.clear()
        elif state.cwd and not stored:
            self.events.homes.append(self.origin)
        if not agent and (
            summary := one_line(clean(string(record, "summary"), DETAIL_CAP), TITLE_CAP)
        ):
            self.events.titles.append(Title(anchor_of(state.session), TITLE_RANK, summary))

    def _pass_stored(self, messages: list[Record]) -> int:
        """How many are as they were when they were stored. Cleaning them again would be slow."""
        count, checksum, at = self.state.bookmark or (0, 0, 0)
        if not count or checksum != self._checksum(messages[:count]):
            return 0
        self.at = at
        for message in messages[:count]:
            self.said.add(speech.words_of(message))
            for call in blocks(message.get("toolCalls")):
                self.arguments.setdefault(string(call, "id"), mapping(call, "args"))
        return count

    def _checksum(self, messages: list[Record]) -> int:
        checksum = zlib.crc32(repr((self.origin, self.state.sought)).encode())
        for message in messages:
            try:
                checksum = zlib.crc32(orjson.dumps(message), checksum)
            except orjson.JSONEncodeError:  # too deep, or a number too large
                checksum = zlib.crc32(ascii(message).encode(), checksum)
        return checksum

    def _id(self, own: str, *parts: str) -> str:
        scope = () if len(own) >= UNIQUE_ID_LENGTH else self.origin[:2]
        return stable_id(*scope, own, *parts)

    def _next_row(self, record: Record) -> int:
        """A time that also keeps the order of the rows."""
        self.at = max(time_of(record), self.at + 1)
        return self.at

    def _observe(self, record: Record, id: str, kind: str, text: str = "") -> None:
        text = clean(text, THINKING_CAP if kind == "thinking" else SPEECH_CAP).strip()
        if text or kind in ("interruption", "compaction"):
            row = Observation(id, self.origin, self._next_row(record), kind, text)
            self.events.observations.append(row)

    def _message(self, message: Record, restated: bool) -> None:
        kind, own, words = message.get("type"), message["id"], speech.words_of(message)
        if restated and words in self.said:
            words = ""
        self.said.add(words)
        if kind == "gemini":
            for n, thought in enumerate(blocks(message.get("thoughts"))):
                text = f"{string(thought, 'subject')}\n{string(thought, 'description')}"
                id = self._id(own, "thought", str(n))
                self._observe(thought, id, "thinking", speech.without_context(text))
            self._observe(message, self._id(own), "reply", words)
            for n, call in enumerate(blocks(message.get("toolCalls"))):
                self._call({"timestamp": message.get("timestamp")} | call, f"{own}-{n}")
        elif kind == "user" and not self.origin.agent:
            self._user_words(message, self._id(own), words)
        elif kind == "info" and words == "Request cancelled.":
            self._observe(message, self._id(own), "interruption")

    def _user_words(self, message: Record, id: str, words: str) -> None:
        if speech.is_summary(words):
            self._observe(message, id, "compaction")
        elif command := speech.typed_command(words):  # the agent did not run it, so it is no run
            detail, at = clean(without_own_words(command), DETAIL_CAP), self._next_row(message)
            self.events.calls[id] = Call(id, self.origin, at, id, "!", "other", None, "", detail)
        else:
            self._observe(message, id, "prompt", speech.prompt_in(words))

    def _call(self, record: Record, place: str) -> None:
        call_id, arguments = string(record, "id") or place, mapping(record, "args")
        if self.arguments.setdefault(call_id, arguments) != arguments:
            call_id += f"@{place}"  # some models use an id again
        origin = self.origin
        folder = label(arguments, "dir_path") or label(arguments, "directory")
        if folder and record.get("name") == calls.SHELL:
            if self.excluded_by(folder := self._absolute(folder)):
                return
            if not self.state.sought:
                origin = origin._replace(cwd=clean(folder, SPEECH_CAP))
        call = calls.read_tool_call(record, call_id, origin, self._next_row(record))
        call = call._replace(id=self._id(call_id))
        file = self._absolute(string(arguments, "file_path"))
        if call.action == "edit" and self.excluded_by(posixpath.dirname(file)):
            call = call._replace(detail="")
        known = self.events.calls.get(call_id)
        if known is None or known.status == "pending":
            self.events.calls[call_id] = self._answered(call, record)

    def _absolute(self, path: str) -> str:
        path = spelling(path)
        if path.startswith("..") or not is_outside(path):
            path = posixpath.join(spelling(self.state.cwd), path)
        return posixpath.normpath(path)

    def _answered(self, call: Call, record: Record) -> Call:
        text = calls.response_text(record)
        if not (verdict := calls.read_verdict(record, text)):
            return call
        if calls.MASKED in text:
            self.events.relayed.add(call.call_id)
        for n, answer in enumerate(
            calls.answers_to(record, text) if call.tool == "ask_user" else []
        ):
            self._observe(record, self._id(call.call_id, str(n)), "answer", answer)
        kind = output_kind(call.command) if call.command else ""
        kind = "log" if kind == "listing" and verdict.status != "ok" else kind
        output = clean_output(verdict.text, kind) if verdict.text else ""
        result = Result(call.call_id, "", call.at, verdict.status, verdict.exit_code, output)
        return answered(call, result)


def _is_restated(message: Record) -> bool:
    return RESTATED in message or _is_restated_reply(message)


def _is_restated_reply(message: Record) -> bool:
    """A reply from the model is a string and names it. One from the history is a list of parts."""
    is_parts = type(message.get("content")) is list
    return message.get("type") == "gemini" and is_parts and not message.get("model")
