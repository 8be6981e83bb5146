"""The records of one transcript, in the form that Claude Code gives them."""

import base64
from datetime import UTC, datetime
from random import Random
from typing import Any
from uuid import UUID

import orjson

Json = dict[str, Any]


def new_uuid(chance: Random) -> str:
    return str(UUID(int=chance.getrandbits(128), version=4))


class Transcript:
    def __init__(self, chance: Random, session: str, cwd: str, at: float, branch: str) -> None:
        self.chance, self.session, self.cwd, self.branch = chance, session, cwd, branch
        self.at = at  # in seconds since 1970
        self.data = bytearray()
        self._last: str | None = None

    def prompt(self, text: str, **fields: object) -> None:
        self.message("user", text, **fields)

    def say(self, text: str) -> None:
        self.message("assistant", [{"type": "text", "text": text}])

    def think(self, text: str) -> None:
        signature = base64.b64encode(self.chance.randbytes(90)).decode()
        self.message("assistant", [{"type": "thinking", "thinking": text, "signature": signature}])

    def call(self, tool: str, **arguments: object) -> str:
        id = self._token("toolu")
        block = {"type": "tool_use", "id": id, "name": tool, "input": arguments}
        self.message("assistant", [block])
        return id

    def result(self, call: str, text: str, details: object, *, is_error: bool = False) -> None:
        block = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": is_error}
        self.message("user", [block], toolUseResult=details)

    def progress(self, call: str, kind: str, **data: object) -> None:
        self.record("progress", data={"type": kind, **data}, toolUseID=call, parentToolUseID=call)

    def snapshot(self, paths: list[str]) -> None:
        backups = {
            path: {"backupFileName": self._token("v"), "version": 1, "backupTime": self.now()}
            for path in paths
        }
        snapshot = {"trackedFileBackups": backups, "timestamp": self.now()}
        id = new_uuid(self.chance)
        self.write({"type": "file-history-snapshot", "messageId": id, "snapshot": snapshot})

    def title(self, text: str) -> None:
        self.write({"type": "summary", "summary": text, "leafUuid": self._last})

    def message(self, role: str, content: object, **fields: object) -> None:
        message: Json = {"role": role, "content": content}
        if role == "assistant":
            tokens = self.chance.randrange(100_000)
            message |= {"id": self._token("msg"), "type": "message", "model": "made-up"}
            message |= {"stop_reason": None, "stop_sequence": None}
            message["usage"] = {
                "input_tokens": tokens % 10,
                "cache_creation_input_tokens": tokens % 3000,
                "cache_read_input_tokens": tokens,
                "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 0},
                "output_tokens": tokens % 500,
                "service_tier": "standard",
            }
            fields["requestId"] = self._token("req")
        self.record(role, message=message, **fields)

    def record(self, kind: str, **fields: object) -> None:
        self.at += 8 * self.chance.random()
        parent, self._last = self._last, new_uuid(self.chance)
        self.write(
            {
                "parentUuid": parent,
                "isSidechain": False,
                "userType": "external",
                "cwd": self.cwd,
                "sessionId": self.session,
                "version": "2.1.0",
                "gitBranch": self.branch,
                "type": kind,
                **fields,
                "uuid": self._last,
                "timestamp": self.now(),
            }
        )

    def write(self, record: Json) -> None:
        self.data += orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)

    def now(self) -> str:
        return datetime.fromtimestamp(self.at, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"

    def _token(self, prefix: str) -> str:
        return f"{prefix}_{self.chance.getrandbits(96):024x}"


class Sidechain(Transcript):
    """A subagent's transcript. Its calls and results show in the parent's too, as progress."""

    def __init__(self, parent: Transcript, call: str, task: str) -> None:
        super().__init__(parent.chance, parent.session, parent.cwd, parent.at, parent.branch)
        self.agent = f"a{self.chance.getrandbits(64):016x}"
        self._parent, self._call, self._task = parent, call, task

    def write(self, record: Json) -> None:
        super().write(record | {"isSidechain": True, "agentId": self.agent})
        content = record.get("message", {}).get("content")
        if isinstance(content, list) and content[0]["type"] != "text":
            relayed = {key: record[key] for key in ("type", "message", "uuid", "timestamp")}
            self._parent.at = self.at
            self._parent.progress(
                self._call,
                "agent_progress",
                message=relayed,
                normalizedMessages=[relayed],
                prompt=self._task,
                agentId=self.agent,
            )
