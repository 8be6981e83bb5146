"""Walk a rollout's records and pick what the ledger keeps.

Most things are written twice: as an item, which the model sees, and as an event, which the person
sees. Prompts come from events, as the client writes much else in the user's name.
"""

import re
from collections.abc import Callable
from html import unescape

from cms.store.ids import anchor_of
from cms.sync.claude.fields import label, mapping, string, text_of
from cms.sync.claude.reader import TITLE_CAP
from cms.sync.codex.rollout import Rollout, State
from cms.sync.codex.tools import Tools
from cms.sync.events import DETAIL_CAP, THINKING_CAP, Title
from cms.sync.lines import Record
from cms.text.clean import clean
from cms.text.prompts import typed_part, without_editor_context
from cms.text.strings import one_line
from cms.text.tags import injected_ids, tagged, without_injections

# Raise it when more or other things are read: the next sync then reads every rollout again.
VERSION = 3
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_NOT_TYPED = re.compile(
    r"# AGENTS\.md instructions|Another language model started to solve|Warning: apply_patch"
    r"|<(?:environment_context|user_instructions|user_action|user_shell_command|turn_aborted"
    r"|subagent_notification|skill|hook_prompt|heartbeat|goal_context|codex_internal_context)\b"
)
_OLD_FOLDER = re.compile(r"^Current working directory: (.+)", re.MULTILINE)
_NAMED_BY_USER = 3  # the rank of such a title


class Reader:
    def __init__(self, state: State, excluded_by: Callable[[str], str]) -> None:
        self.state = state
        self.rollout = Rollout(state, excluded_by)
        self.tools = Tools(self.rollout)
        self.events = self.rollout.events

    def read(self, record: Record) -> None:
        state, rollout = self.state, self.rollout
        if state.excluded_by or state.is_internal:
            return
        kind, payload, ordinal = (
            record.get("type"),
            mapping(record, "payload"),
            record.get("ordinal"),
        )
        rollout.set_time(record)
        if type(ordinal) is int and ordinal < state.own_from:
            return
        if kind == "session_meta":
            rollout.open(payload, ordinal)
        elif kind == "turn_context":
            rollout.move_to(label(payload, "cwd"))
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "compacted":  # its summary and history only repeat the session
            rollout.note("compaction")
        elif kind == "response_item":
            if not mapping(record, "metadata").get("compaction_output"):
                self._item(payload)
        elif kind is None and "id" in record:  # the oldest rollouts: a header, then bare items
            rollout.open(record, None)
        elif not payload:
            self._item(record)
            if kind == "message" and record.get("role") == "user":
                self._prompt(text_of(record.get("content")))

    def _item(self, item: Record) -> None:
        kind = item.get("type")
        if kind in _CALLS:
            self.tools.call(item)
        elif kind in _OUTPUTS:
            self.tools.output(item)
        elif kind == "reasoning":
            thought = text_of(item.get("summary")) or text_of(item.get("content"))
            self.rollout.observe("thinking", without_injections(thought), THINKING_CAP)
        elif kind == "message" and item.get("role") != "assistant":
            self._context(text_of(item.get("content")).strip())
        elif kind == "message" and not self.state.has_reply_events:
            # Events are the better source: a compaction's summary is such an item too.
            self._reply(text_of(item.get("content")))

    def _event(self, event: Record) -> None:
        if event.get("type") == "item_completed":
            event = mapping(event, "item")
        kind = event.get("type")
        if kind in ("user_message", "UserMessage"):
            self._prompt(string(event, "message") or text_of(event.get("content")))
        elif kind in ("agent_message", "AgentMessage"):
            self.state.has_reply_events = True
            self._reply(string(event, "message") or text_of(event.get("content")))
        elif kind == "Plan":
            self.rollout.observe("plan", without_injections(string(event, "text")))
        elif kind in ("exec_command_end", "CommandExecution"):
            self.tools.command_ended(event)
        elif kind in ("patch_apply_end", "FileChange"):
            self.tools.files_changed(event)
        elif kind == "turn_aborted":
            self.tools.abort()
            if event.get("reason") in ("interrupted", None):
                self.rollout.note("interruption")
        elif kind == "thread_name_updated":
            self._title(string(event, "thread_name"))

    def _prompt(self, text: str) -> None:
        text = without_injections(text).strip()
        if _NOT_TYPED.match(text):
            return
        self.rollout.begin_turn(text)
        if not self.state.agent:  # a subagent's prompts are its parent's words
            self.rollout.observe("prompt", typed_part(without_editor_context(text)))

    def _reply(self, text: str) -> None:
        if text != "Compact task completed":
            self.rollout.observe("reply", without_injections(text))

    def _context(self, text: str) -> None:
        """What the client or a hook told the model."""
        if text.startswith("<environment_context>"):  # it tells of a new folder before the prompt
            old = _OLD_FOLDER.search(text)
            self.rollout.move_to(old[1].strip() if old else unescape(tagged(text, "cwd")))
        elif text.startswith("<user_shell_command>"):
            self.tools.typed_command(tagged(text, "command"))
        else:
            # Which items cms injected, by id alone. Their text must never be learned from.
            self.rollout.observe("injection", injected_ids(text))

    def _title(self, name: str) -> None:
        if name.strip() and not self.state.agent and self.rollout.origin():
            title = one_line(clean(name, DETAIL_CAP), TITLE_CAP)
            self.events.titles.append(Title(anchor_of(self.state.session), _NAMED_BY_USER, title))
