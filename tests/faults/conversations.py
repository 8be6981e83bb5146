"""A conversation as each agent writes it: its records, its file's bytes, and where that may lie."""

import json
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from cms import paths
from tests.agents.gemini_chats import Chat
from tests.agents.test_codex_records import Rollout, exited
from tests.support import Transcript

FAILURE = "Error: no such table: carts"


class Record(NamedTuple):
    data: bytes
    says: str = ""  # the prompt, reply or command that the ledger gets from it


class Lines:
    """A file of JSON lines. A last line is whole without its line break."""

    has_ids = True  # so that a record can be reworded and remain the same one
    opening = ()

    def render(self, records):
        """The bytes, and the length from which each record is whole."""
        lines = [record.data for record in records]
        return b"".join(lines), [end - 1 for end in accumulate(map(len, lines))]


class Claude(Lines):
    def __init__(self, number):
        self.session = Transcript(f"s{number}", day=number)

    @staticmethod
    def path(name):
        return Path(paths.transcripts(), f"folder{name % 2}", f"{name:03}.jsonl")

    def turn(self, prompt, command, fails, reply):
        self.session.prompt(prompt).run(command, FAILURE * fails, int(fails)).reply(reply)
        return list(map(Record, self.session.lines[-4:], (prompt, command, "", reply)))


class Codex(Lines):
    has_ids = False

    def __init__(self, number):
        self.rollout = Rollout(f"s{number}")
        self.opening = [Record(*self._written())]

    @staticmethod
    def path(name):
        """Every other one is in the archive."""
        folder = paths.codex_rollouts()[name % 2]
        return Path(folder, f"rollout-2026-03-02T09-00-00-{name:03}.jsonl")

    def turn(self, prompt, command, fails, reply):
        self.rollout.prompt(prompt)
        self.rollout.call("exec_command", exited(int(fails), FAILURE * fails), cmd=command)
        self.rollout.event("agent_message", message=reply)
        return list(map(Record, self._written(), (prompt, command, "", reply)))

    def _written(self):
        lines = self.rollout.path.read_bytes().splitlines(keepends=True)
        self.rollout.path.unlink()
        return lines


class Gemini:
    """One JSON document, which is written anew as it grows."""

    has_ids = True
    opening = ()

    def __init__(self, number):
        self.chat = Chat(day=number)

    @staticmethod
    def path(name):
        project = Path(paths.gemini_chats()[0], "shop")
        (project / "chats").mkdir(parents=True, exist_ok=True)
        (project / ".project_root").write_text("/srv/shop")
        return project / "chats" / f"session-{name:03}.json"

    def turn(self, prompt, command, fails, reply):
        messages = (
            self.chat.say("user", prompt),
            self.chat.run(command, FAILURE if fails else "(empty)", int(fails)),
            self.chat.say("gemini", reply),
        )
        encoded = (json.dumps(message, ensure_ascii=False).encode() for message in messages)
        return list(map(Record, encoded, (prompt, command, reply)))

    def render(self, records):
        head = json.dumps(self.chat.header | {"messages": []}).encode().removesuffix(b"]}")
        ends = accumulate(len(record.data) + 1 for record in records)
        data = head + b",".join(record.data for record in records) + b"]}"
        return data, [len(head) + end - 1 for end in ends]
