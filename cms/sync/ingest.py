"""Commit what is new in the transcripts, agent by agent and piece by piece."""

import os
import sqlite3
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

import orjson

from cms.store.database import meta, set_meta, transaction
from cms.store.ids import stable_key
from cms.sync.agent import Agent, Surroundings
from cms.sync.agents import folders_of, in_use
from cms.sync.barring import Barrier, keep_cursor
from cms.sync.changes import changed_of
from cms.sync.claude.agent import AGENT as CLAUDE
from cms.sync.ledger import Ledger
from cms.sync.tail import Cursor, Piece, read_piece
from cms.sync.unplaced import placeable, with_known_folders

# Below this, starting worker processes costs more than they save.
PARALLEL_FROM_BYTES = 16 << 20
GROUP_BYTES = (2 << 20, 6 << 20)  # the least and the most that a worker is given at once
# Of what is kept. Large commits write less, but hold the lock longer.
COMMIT_BYTES = 5 << 20


@dataclass
class Progress:
    bytes_due: int = 0
    files: int = 0
    bytes_read: int = 0
    skipped_lines: int = 0
    unreadable: dict[str, str] = field(default_factory=dict)  # path: why
    tree: str = ""  # the working tree that is being indexed, once all is read


def ingest(
    db: sqlite3.Connection,
    exclude: list[str],
    progress: Progress,
    folder_prefixes: tuple[str, ...],
    barrier: Barrier,
) -> Generator[None, None, None]:
    """Yield after each commit, with `progress` brought up to date."""
    agents = in_use()
    _follow_changes(db, exclude, agents)
    changes = [changed_of(db, agent, progress.unreadable, folder_prefixes) for agent in agents]
    progress.bytes_due = sum(due for changed in changes for _, due in changed)
    grown: set[str] = set()
    for agent, changed in zip(agents, changes, strict=True):
        if changed:
            yield from _ingest(db, agent, changed, exclude, progress, barrier, grown)
    for agent in agents:
        if agent.find_folder and (changed := placeable(db, agent, exclude)):
            progress.bytes_due += sum(due for _, due in changed)
            yield from _ingest(db, agent, changed, exclude, progress, barrier, grown)


def _ingest(
    db: sqlite3.Connection,
    agent: Agent,
    changed: list[tuple[Cursor, int]],
    exclude: list[str],
    progress: Progress,
    barrier: Barrier,
    grown: set[str],
) -> Generator[None, None, None]:
    around = with_known_folders(db, exclude) if agent.find_folder else Surroundings(exclude)
    size = sum(due for _, due in changed)
    groups = _grouped(changed, size)
    ledger = Ledger(db)
    with closing(_read(groups, agent.name, around, size)) as batches:
        for pieces in _commits(batches, groups):
            with transaction(db):
                for piece in pieces:
                    barrier.sift(piece)
                    ledger.write(piece.events)
                    keep_cursor(db, barrier.stones, piece.cursor)
            for piece in pieces:
                if piece.error:
                    progress.unreadable[piece.cursor.path + piece.suffix] = piece.error
                if piece.bytes_read:
                    grown.add(piece.cursor.path)
                progress.bytes_read += piece.bytes_read
                progress.skipped_lines += piece.skipped_lines
            progress.files = len(grown)
            yield


def _commits(batches: Iterable[list[Piece]], groups: deque[list[Cursor]]) -> Iterator[list[Piece]]:
    """The first are small, so that the hook soon has something to go by."""
    pieces: list[Piece] = []
    committed = waiting = 0
    for batch in batches:
        groups.extendleft([piece.cursor] for piece in batch if piece.has_more)
        pieces += batch
        waiting += sum(piece.events.size() for piece in batch)
        if waiting >= min(committed // 4, COMMIT_BYTES):
            yield pieces
            pieces, committed, waiting = [], committed + waiting, 0
    if pieces:
        yield pieces


def _grouped(changed: list[tuple[Cursor, int]], total: int) -> deque[list[Cursor]]:
    """Small ones at each end keep every core busy."""
    groups: deque[list[Cursor]] = deque()
    done = room = 0
    for cursor, due in changed:
        if room <= 0:
            groups.append([])
            room = min(max(min(done, (total - done) // 12), GROUP_BYTES[0]), GROUP_BYTES[1])
        groups[-1].append(cursor)
        room -= due
        done += due
    return groups


def _read(
    groups: deque[list[Cursor]], agent: str, around: Surroundings, size: int
) -> Generator[list[Piece], None, None]:
    if size >= PARALLEL_FROM_BYTES and (os.cpu_count() or 1) > 1:
        from cms.workers import in_workers

        yield from in_workers(read_piece, groups, agent, around)
    while groups:
        yield [read_piece(cursor, agent, around) for cursor in groups.popleft()]


def rewind(db: sqlite3.Connection, exclude: list[str], folder: str = "") -> None:
    """Have every transcript read again, or those in one folder. The ledger's rows stay.

    So does the verdict on an excluded file: a deleted worktree can no longer show whose it was.
    """
    db.execute(
        """DELETE FROM indexed_files WHERE state = x'' OR
           CAST(state AS TEXT) ->> 'excluded_by' NOT IN (SELECT value FROM json_each(?1))
           AND substr(path, 1, length(?2)) = ?2""",
        (orjson.dumps(exclude).decode(), folder),
    )


def _follow_changes(db: sqlite3.Connection, exclude: list[str], agents: list[Agent]) -> None:
    """Another reader, or another list of exclusions, may want what was passed over."""
    key = stable_key("\n".join([str(CLAUDE.version), *sorted(exclude)]))
    if key != meta(db, "reading"):
        with transaction(db):
            rewind(db, exclude)
            set_meta(db, "reading", key)
    for agent in agents:
        if agent is not CLAUDE and agent.version != (before := meta(db, f"{agent.name}_reader")):
            with transaction(db):
                for folder in folders_of(agent) if before else []:
                    rewind(db, exclude, folder + os.sep)
                set_meta(db, f"{agent.name}_reader", agent.version)
