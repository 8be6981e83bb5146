"""Read transcripts in other processes, so that a long sync uses every core.

They are plain subprocesses: unlike multiprocessing's, they inherit no lock, never import the
caller's `__main__`, and end by themselves when a killed parent's pipe closes.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from cms.errors import CmsError
from cms.sync.tail import Cursor, Piece

# The one process that writes the database cannot keep up with more.
MAX_WORKERS = 3
GROUPS_AHEAD = 8


def read_in_workers(
    groups: deque[list[Cursor]], exclude: list[str]
) -> Generator[list[Piece], None, None]:
    """The next piece of each file, group by group. The caller may add groups meanwhile."""
    count = min(os.cpu_count() or 1, MAX_WORKERS)
    children: dict[int, subprocess.Popen[bytes]] = {}

    def read(group: list[Cursor]) -> list[Piece]:
        if (thread := threading.get_ident()) not in children:
            children[thread] = _start()
        child = children[thread]
        assert child.stdin and child.stdout
        try:
            child.stdin.write(pickle.dumps((group, exclude)))
            child.stdin.flush()
            length = int.from_bytes(child.stdout.read(8))
            pieces: list[Piece] = pickle.loads(child.stdout.read(length))
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise CmsError(f"The process that was reading {group[0].path} died.") from error
        return pieces

    with ThreadPoolExecutor(count) as threads:
        running: deque[Future[list[Piece]]] = deque()
        try:
            while groups or running:
                while groups and len(running) < GROUPS_AHEAD:
                    running.append(threads.submit(read, groups.popleft()))
                yield running.popleft().result()
        finally:
            threads.shutdown(cancel_futures=True)
            for child in children.values():
                with suppress(OSError):
                    child.communicate()


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "cms.sync.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
