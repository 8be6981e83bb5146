"""Find the transcripts that changed since they were read."""

import os
import sqlite3
from collections.abc import Iterator

from cms.sync import compressed
from cms.sync.agent import Agent
from cms.sync.agents import folders_of, in_use
from cms.sync.barring import veiled
from cms.sync.claude.agent import AGENT as CLAUDE
from cms.sync.tail import Cursor, stamp_of

MAX_DEPTH = 20  # of folders, far more than any agent makes


def changed_files(db: sqlite3.Connection, unreadable: dict[str, str]) -> list[tuple[Cursor, int]]:
    """Each transcript that differs from its stamp, by its name on disk, with about what is new."""
    return [
        (cursor._replace(path=cursor.path + compressed.suffix_of(cursor.path)), due)
        for agent in in_use()
        for cursor, due in changed_of(db, agent, unreadable, ("",))
    ]


def changed_of(
    db: sqlite3.Connection, agent: Agent, unreadable: dict[str, str], prefixes: tuple[str, ...]
) -> list[tuple[Cursor, int]]:
    # Only Claude Code names its folders after the projects.
    prefixes = prefixes if agent is CLAUDE else ("",)
    rows = db.cursor()
    rows.row_factory = None
    stamps = dict(rows.execute("SELECT path, stamp FROM indexed_files"))
    changed = []
    for root in folders_of(agent):
        for path, status, size in _transcripts(agent, root, unreadable, prefixes):
            if (stamps.get(path) or stamps.get(veiled(path))) != stamp_of(status):
                row = db.execute("SELECT * FROM indexed_files WHERE path = ?", (path,)).fetchone()
                cursor = Cursor(*row) if row else Cursor(path)
                new = size - (0 if agent.is_rewritten(path) else cursor.offset)
                order = _order(agent, path[len(root) + 1 :])
                changed.append((order, cursor, new if new >= 0 else size))
    return [(cursor, due) for _, cursor, due in sorted(changed)]


def _order(agent: Agent, path: str) -> str:
    # By session, not by project: the mix keeps readers and writer evenly loaded.
    if agent is CLAUDE:
        return path.partition(os.sep)[2]
    return os.path.basename(path)  # it has the time, so a session comes before its forks


def _stands_for(agent: Agent, entry: os.DirEntry[str]) -> str:
    """The transcript that this file is the compressed form of. While both exist, that counts."""
    plain = entry.path.removesuffix(compressed.SUFFIX)
    is_alone = agent.is_transcript(plain) and entry.is_file() and not os.path.exists(plain)
    return plain if is_alone else ""


def _transcripts(
    agent: Agent, root: str, unreadable: dict[str, str], prefixes: tuple[str, ...]
) -> Iterator[tuple[str, os.stat_result, int]]:
    """Each with about how many bytes it holds. A compressed one goes by its plain path."""
    folders = [(root, 0)]
    for folder, depth in folders:
        for entry in _entries(folder, unreadable):
            if not (depth or entry.name.startswith(prefixes)):
                continue
            try:
                entry.name.encode()
                # A project's folder may be a link; deeper ones could loop.
                if entry.is_dir(follow_symlinks=not depth):
                    if not depth or (depth < MAX_DEPTH and entry.name not in agent.skipped_folders):
                        folders.append((entry.path, depth + 1))
                elif agent.is_transcript(entry.path) and entry.is_file():
                    yield entry.path, (status := entry.stat()), status.st_size
                elif agent.compresses and (plain := _stands_for(agent, entry)):
                    yield plain, entry.stat(), entry.stat().st_size * compressed.USUAL_RATIO
            except UnicodeEncodeError:
                unreadable[ascii(entry.path)] = "Its name is not valid Unicode"
            except OSError as error:
                unreadable[entry.path] = error.strerror or str(error)


def _entries(folder: str, unreadable: dict[str, str]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except FileNotFoundError:
        return []
    except OSError as error:
        unreadable[folder] = error.strerror or str(error)
        return []
