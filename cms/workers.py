"""Do long work in other processes, so that it uses every core.

They are plain subprocesses: unlike multiprocessing's, they inherit no lock, never import the
caller's `__main__`, and end by themselves when a killed parent's pipe closes.
"""

import gc
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator
from typing import TypeVar

from cms.errors import CmsError

# The one process that writes the database cannot keep up with more.
MAX_WORKERS = 3
GROUPS_AHEAD = 8
Result = TypeVar("Result")
Task = TypeVar("Task")


def in_workers(
    work: Callable[..., Result], groups: deque[list[Task]], *shared: object
) -> Generator[list[Result], None, None]:
    """`work(task, *shared)` for each task, group by group. The caller may add groups meanwhile."""
    import subprocess  # a worker needs none of these
    import threading
    from concurrent.futures import Future, ThreadPoolExecutor
    from contextlib import suppress

    children: dict[int, subprocess.Popen[bytes]] = {}
    command = [sys.executable, "-P", "-m", __name__]

    def delegate(group: list[Task]) -> list[Result]:
        if (thread := threading.get_ident()) not in children:
            pipe = subprocess.PIPE
            children[thread] = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        child = children[thread]
        assert child.stdin and child.stdout
        try:
            child.stdin.write(pickle.dumps((work, group, shared)))
            child.stdin.flush()
            length = int.from_bytes(child.stdout.read(8))
            results: list[Result] = pickle.loads(child.stdout.read(length))
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            first = getattr(group[0], "path", group[0])
            raise CmsError(f"The process that was reading {first} and others died.") from error
        return results

    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_WORKERS)) as threads:
        running: deque[Future[list[Result]]] = deque()
        try:
            while groups or running:
                while groups and len(running) < GROUPS_AHEAD:
                    running.append(threads.submit(delegate, groups.popleft()))
                yield running.popleft().result()
        finally:
            threads.shutdown(cancel_futures=True)
            for child in children.values():
                with suppress(OSError):
                    child.communicate()


def _serve() -> None:
    """One worker: groups in on stdin, their results out on stdout."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    gc.disable()  # parsing makes millions of objects; the few cycles are collected below
    if sys.platform != "win32":
        os.nice(10)  # the writer is the bottleneck, so it goes first
    try:
        while True:
            work, group, shared = pickle.load(sys.stdin.buffer)
            answer = pickle.dumps([work(task, *shared) for task in group])
            sys.stdout.buffer.write(len(answer).to_bytes(8) + answer)
            sys.stdout.buffer.flush()
            gc.collect(0)
    except (EOFError, BrokenPipeError):
        os._exit(0)  # the parent is done, or gone


if __name__ == "__main__":
    _serve()
