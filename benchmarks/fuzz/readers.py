"""Any bytes as a transcript of each agent."""

import re
from pathlib import Path
from unittest.mock import patch

from benchmarks.fuzz.world import World
from cms.store import journal
from cms.sync.agent import Surroundings
from cms.sync.events import COMMAND_CAP, SPEECH_CAP
from cms.sync.ledger import Ledger
from cms.sync.tail import Cursor, Piece, read_piece

_CONTROL = re.compile("[\0\x1b\ud800-\udfff]")


def claude(world: World, data: bytes) -> None:
    _in_two_readings(world, world.home / "fuzzed" / "s1.jsonl", "claude", data)


def codex(world: World, data: bytes) -> None:
    _in_two_readings(
        world, world.home / "fuzzed" / "rollout-2026-03-02T09-00-00-s1.jsonl", "codex", data
    )


def gemini(world: World, data: bytes) -> None:
    name = "session-1.json" if data.startswith(b"{\n") else "session-1.jsonl"
    path = world.home / "fuzzed/.gemini/tmp/shop/chats" / name
    first = _stored(world, _read(path, "gemini", data))
    again = _read(path, "gemini", data, first.cursor)
    assert _ids(again) <= _ids(first), "reading it again made new rows"


def _in_two_readings(world: World, path: Path, agent: str, data: bytes) -> None:
    whole = _stored(world, _read(path, agent, data))
    assert whole.bytes_read >= data.rfind(b"\n") + 1, "a whole line was left unread"
    first = _read(path, agent, data[: data.find(b"\n", len(data) // 2) + 1])
    second = _read(path, agent, data, first.cursor)
    assert second.cursor.offset == whole.cursor.offset
    assert _ids(first) | _ids(second) == _ids(whole), "the rows depend on when it was synced"


def _read(path: Path, agent: str, data: bytes, cursor: Cursor | None = None) -> Piece:
    """A reader's exception would cost a record, and be logged."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    with patch.object(journal, "record_error", _raise):
        return read_piece(cursor or Cursor(str(path)), agent, Surroundings([]))


def _raise(where: str, error: Exception) -> None:
    raise error


def _ids(piece: Piece) -> set[str]:
    return {row.id for row in (*piece.events.observations, *piece.events.calls.values())}


def _stored(world: World, piece: Piece) -> Piece:
    """What the ledger refuses would stop every sync from then on."""
    for said in piece.events.observations:
        assert len(said.text) <= SPEECH_CAP and not _CONTROL.search(said.text), said
    for call in piece.events.calls.values():
        assert len(call.command or "") <= COMMAND_CAP
        assert not _CONTROL.search(f"{call.command}{call.target}{call.detail}{call.output}"), call
    world.db.execute("BEGIN")
    try:
        Ledger(world.db).write(piece.events)
    finally:
        world.db.rollback()
    return piece
