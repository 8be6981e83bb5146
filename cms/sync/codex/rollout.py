"""Where and when a rollout's rows happen, and what they are called."""

import posixpath
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote

from cms.store.checkouts import spelling
from cms.store.ids import stable_id
from cms.sync.agent import BaseState
from cms.sync.claude.fields import label, mapping, string
from cms.sync.events import SPEECH_CAP, Events, Observation, Opening, Origin
from cms.sync.lines import Record, time_of
from cms.text.clean import clean

CLIENT = "codex"
_SCRIPTED = ("exec", "mcp")
_WORKING_SUBAGENTS = ("thread_spawn", "review")


@dataclass
class State(BaseState):
    agent: str = ""  # the subagent whose rollout it is
    entrypoint: str = ""
    opened_at: int = 0
    at: int = 0  # the time of the last record or row
    own_from: int = 0  # the ordinal at which a subagent's copy of its parent's history ends
    is_internal: bool = False  # the client's own errand, such as judging an approval
    needs_folder: bool = False  # something is excluded, so a row without a folder may be
    has_reply_events: bool = False
    has_command_events: bool = False
    has_rows: bool = False
    turn: str = ""  # a hash of the prompts so far, which a fork's copies share
    calls_in_turn: int = 0
    open_calls: dict[str, Record] = field(default_factory=dict)  # by the transcript's id
    ended: list[str] = field(default_factory=list)  # the latest calls to leave `open_calls`
    # The clean output so far of each running command, under a line with its row's id, by which
    # forgetting finds it.
    queue: list[str] = field(default_factory=list)


def resolved(path: str, cwd: str) -> str:
    """A path or file URL, as an absolute path if the folder is known."""
    if path.startswith("file://"):
        path = unquote(path.removeprefix("file://"))
        path = path[1:] if path[2:3] == ":" else path
    path, cwd = spelling(path), spelling(cwd)
    if path[1:2] != ":":
        path = posixpath.join(cwd, path.replace("\\", "/") if cwd[1:2] == ":" else path)
    return path and posixpath.normpath(path)


class Rollout:
    def __init__(self, state: State, excluded_by: Callable[[str], str]) -> None:
        self.state = state
        self.excluded_by = excluded_by
        self.events = Events()

    def open(self, meta: Record, ordinal: object) -> None:
        """Take in a `session_meta`. After a fork's own come the copies of its ancestors'."""
        state, id = self.state, label(meta, "id")
        if not state.has_rows and id:
            if meta.get("history_base") or meta.get("subagent_history_start_ordinal"):
                # Its history is in another file, or is passed over.
                state.turn = stable_id(id, str(ordinal))
            else:
                state.turn = label(meta, "forked_from_id") or id
        if state.entrypoint:
            state.excluded_by = self.excluded_by(label(meta, "cwd"))  # a fork goes with its parent
            return
        source = string(meta, "source")
        state.entrypoint = f"sdk-{source}" if source in _SCRIPTED else source[:40] or "cli"
        state.has_command_events = meta.get("history_mode") == "paginated"
        state.session = id or state.session
        state.branch = label(mapping(meta, "git"), "branch")
        self.move_to(label(meta, "cwd"))
        sources = mapping(meta, "source")
        state.is_internal = "internal" in sources
        if "subagent" in sources:
            self._open_subagent(meta, sources)

    def _open_subagent(self, meta: Record, sources: Record) -> None:
        """Its rows belong to the session that started it."""
        state, kind = self.state, mapping(sources, "subagent")
        names = [*kind, string(sources, "subagent")]
        state.is_internal = not any(name in _WORKING_SUBAGENTS for name in names)
        state.agent = state.session
        parents = (
            label(meta, "session_id"),
            label(meta, "parent_thread_id"),
            label(mapping(kind, "thread_spawn"), "parent_thread_id"),
        )
        state.session = next((id for id in parents if id not in ("", state.agent)), state.agent)
        if type(start := meta.get("subagent_history_start_ordinal")) is int:
            state.own_from = start

    def move_to(self, folder: str) -> None:
        if folder:
            folder = resolved(folder, "") if folder.startswith("file://") else folder
            if not self.state.cwd:
                self.state.excluded_by = self.excluded_by(folder)
            self.state.cwd = folder

    def set_time(self, record: Record) -> None:
        if at := time_of(record):
            self.state.at = max(self.state.at, at)
            self.state.opened_at = self.state.opened_at or self.state.at

    def tick(self) -> int:
        """A time later than all before it: the oldest rollouts have one for the whole file."""
        self.state.at += 1
        return self.state.at

    def origin(self, workdir: str = "") -> Origin | None:
        """That of a new row, or None if the row is not to be kept."""
        state = self.state
        cwd = resolved(workdir, state.cwd) if workdir else state.cwd
        if cwd == spelling(state.cwd):
            cwd = state.cwd
        if state.excluded_by or (state.needs_folder and not state.cwd):
            return None
        if self.excluded_by(state.cwd) or self.excluded_by(cwd):
            return None
        if state.session not in self.events.sessions:
            entrypoint = "" if state.agent else state.entrypoint
            self.events.sessions[state.session] = Opening(CLIENT, entrypoint, state.opened_at)
        return Origin(state.session, state.agent, cwd, state.branch)

    def id_of(self, kind: str, text: str) -> str:
        """Messages have no ids, and a fork's copies have new times, so the turn and text name one.

        The checksum is too short to confirm a guess at a redacted secret.
        """
        checksum = zlib.crc32(text.encode(errors="replace")) & 0xFFFF
        return stable_id(self.state.turn, kind, f"{len(text)}:{checksum}")

    def begin_turn(self, prompt: str) -> None:
        state = self.state
        state.turn, state.calls_in_turn, state.has_rows = self.id_of("turn", prompt), 0, True

    def observe(self, kind: str, text: str, cap: int = SPEECH_CAP) -> None:
        if (kept := clean(text, cap).strip()) and (origin := self.origin()):
            row = Observation(self.id_of(kind, text.strip()), origin, self.tick(), kind, kept)
            self.events.observations.append(row)

    def note(self, kind: str) -> None:
        """An event, which has no text."""
        if not self.state.agent and (origin := self.origin()):
            id = stable_id(self.state.turn, kind, str(self.state.calls_in_turn))
            self.events.observations.append(Observation(id, origin, self.tick(), kind, ""))
