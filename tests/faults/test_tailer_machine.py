"""Transcripts grow, tear, are rewritten, moved, compressed and deleted, with syncs in between.

The ledger outlives its transcripts, so it does not equal an import of the files that are left.
- After each sync it holds each record that was whole on disk during some sync, once, in the
  wording that was seen last, and no other.
- At the end, all of the store (rows, outcomes, sessions, instincts, hints and the index's counts)
  equals a fresh import of the versions that the syncs saw, each as a file of its own.

A long run: TAILER_EXAMPLES=200 pytest tests/faults/test_tailer_machine.py
"""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import zstandard
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from cms.service.care import check_integrity
from cms.service.syncing import sync
from cms.store import journal
from cms.sync import tail
from tests.faults.conversations import Claude, Codex, Gemini, Record
from tests.support import column, contents

EXAMPLES = int(os.environ.get("TAILER_EXAMPLES", "8"))
NAMES = st.integers(0, 3)  # few, so that a file often takes the place of another
FILES = st.integers(0, 11)
SHARES = st.floats(0, 1)
# Most changes meet a sync at once, and some pile up.
THEN_SYNC = st.sampled_from([True, True, False])
REWORDED = " (reworded)"


@dataclass
class File:
    conversation: Claude | Codex | Gemini
    records: list[Record]
    size: int = 0  # how much of them is on disk
    is_compressed: bool = False

    def whole(self):
        ends = self.conversation.render(self.records)[1]
        return self.records[: sum(end <= self.size for end in ends)]


class Tailer(RuleBasedStateMachine):
    def __init__(self, agent, folder, monkeypatch):
        super().__init__()
        self.agent, self.folder, self.monkeypatch = agent, folder, monkeypatch
        self.files = {}  # by name
        self.versions = []  # what the syncs saw: a conversation, and its whole records
        self.said = {}
        self.count = 0
        self.move_to_a_new_home()

    def move_to_a_new_home(self):
        home = tempfile.mkdtemp(dir=self.folder)
        for variable in ("HOME", "USERPROFILE"):
            self.monkeypatch.setenv(variable, home)

    def on_disk(self, name, is_compressed):
        return Path(f"{self.agent.path(name)}{'.zst' * is_compressed}")

    def remove(self, name):
        if file := self.files.pop(name, None):
            self.on_disk(name, file.is_compressed).unlink()
        return file

    def save(self, name, then_sync, share=1):
        """Write that share of what is not on disk yet. A compressed file is resumed for it."""
        file = self.files[name]
        data = file.conversation.render(file.records)[0]
        file.size += round((len(data) - file.size) * share)
        path = self.agent.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data[: file.size])
        self.on_disk(name, True).unlink(missing_ok=True)
        file.is_compressed = False
        if then_sync:
            self.sync()

    def pick(self, number):
        return sorted(self.files)[number % len(self.files)]

    def add_turn(self, name):
        """Every third is long, so that a file outgrows what its fingerprint covers."""
        self.count += 1
        n, file = self.count, self.files[name]
        reply = f"Done with café {n}" + " and more" * 600 * (n % 3 == 0)
        command = ("make test", "make migrate", "make test")[n % 3]
        file.records += file.conversation.turn(
            f"Mend cart {n}", f"{command} # {n}", n % 3 == 0, reply
        )

    @initialize(piece_bytes=st.sampled_from([tail.PIECE_BYTES, 700, 1]))
    def begin(self, piece_bytes):
        self.monkeypatch.setattr(tail, "PIECE_BYTES", piece_bytes)
        self.start(0, 1, True)

    @rule(name=NAMES, share=SHARES, then_sync=THEN_SYNC)
    def start(self, name, share, then_sync):
        self.remove(name)
        conversation = self.agent(self.count)
        self.files[name] = File(conversation, list(conversation.opening))
        self.add_turn(name)
        self.save(name, then_sync, share)

    @precondition(lambda self: self.files)
    @rule(number=FILES, then_sync=THEN_SYNC)
    def append(self, number, then_sync):
        self.add_turn(name := self.pick(number))
        self.save(name, then_sync)

    @precondition(lambda self: self.files)
    @rule(number=FILES, share=SHARES, then_sync=THEN_SYNC)
    def tear(self, number, share, then_sync):
        self.add_turn(name := self.pick(number))
        self.save(name, then_sync, share)

    @precondition(lambda self: self.files)
    @rule(number=FILES, kept=SHARES, turns=st.integers(0, 3), then_sync=THEN_SYNC)
    def rewrite(self, number, kept, turns, then_sync):
        """Its first records stay, and others follow them."""
        file = self.files[name := self.pick(number)]
        del file.records[max(round(len(file.records) * kept), len(file.conversation.opening)) :]
        for _ in range(turns):
            self.add_turn(name)
        self.save(name, then_sync)

    @precondition(lambda self: self.agent.has_ids and self.files)
    @rule(number=FILES, then_sync=THEN_SYNC)
    def reword(self, number, then_sync):
        file = self.files[name := self.pick(number)]
        for data, says in file.records[:1]:
            new = says + REWORDED
            file.records[0] = Record(data.replace(says.encode(), new.encode()), new)
        self.save(name, then_sync)

    @precondition(lambda self: self.files)
    @rule(number=FILES, to=NAMES, then_sync=THEN_SYNC)
    def move(self, number, to, then_sync):
        """For Codex, this also archives a rollout and brings it back."""
        if (name := self.pick(number)) != to:
            self.remove(to)
            file = self.files[to] = self.files.pop(name)
            target = self.on_disk(to, file.is_compressed)
            target.parent.mkdir(parents=True, exist_ok=True)
            self.on_disk(name, file.is_compressed).rename(target)
        if then_sync:
            self.sync()

    @precondition(lambda self: self.agent is Codex and self.files)
    @rule(number=FILES, then_sync=THEN_SYNC)
    def compress(self, number, then_sync):
        file = self.files[name := self.pick(number)]
        if not file.is_compressed:
            plain = self.agent.path(name)
            self.on_disk(name, True).write_bytes(zstandard.compress(plain.read_bytes()))
            plain.unlink()
            file.is_compressed = True
        if then_sync:
            self.sync()

    @precondition(lambda self: self.files)
    @rule(number=FILES)
    def delete(self, number):
        self.remove(self.pick(number))

    @rule(force=st.booleans())
    def sync(self, force=False):
        sync(force=force)
        for file in self.files.values():
            self.note(file.conversation, file.whole())
        stored = column(
            "SELECT unpacked(text) FROM observations UNION ALL SELECT command FROM runs"
        )
        assert sorted(stored) == sorted(self.said.values())
        assert journal.read("errors", 0, 2) == []

    def note(self, conversation, records):
        """A version that has only grown since is of no more interest."""
        self.versions = [
            (other, earlier)
            for other, earlier in self.versions
            if other is not conversation or earlier != records[: len(earlier)]
        ]
        self.versions.append((conversation, records))
        self.said |= {says.replace(REWORDED, ""): says for _, says in records if says}

    def teardown(self):
        if not self.count or sys.exception():  # a failure is on its way already
            return
        self.sync()
        assert check_integrity()["ok"]
        tailed = contents()
        self.move_to_a_new_home()
        for number, (conversation, records) in enumerate(self.versions):
            path = self.agent.path(2 * number)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(conversation.render(records)[0])
        self.monkeypatch.setattr(tail, "PIECE_BYTES", 1 << 30)
        sync()
        assert tailed == contents()


@pytest.mark.parametrize("agent", [Claude, Codex, Gemini])
def test_tailing_gives_what_a_fresh_import_of_all_that_was_seen_gives(agent, tmp_path, monkeypatch):
    run_state_machine_as_test(
        lambda: Tailer(agent, tmp_path, monkeypatch),
        settings=settings(
            max_examples=EXAMPLES, stateful_step_count=15, suppress_health_check=list(HealthCheck)
        ),
    )
