"""Do long work in other processes, so that it uses every core, or so that it can be ended.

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

from cms import priority
from cms.errors import CmsError

# The one process that writes the database cannot keep up with more.
MAX_WORKERS = 3
# The workers go on while the caller is busy, until about this much of their results waits.
AHEAD_BYTES = 24 << 20
GROUPS_AHEAD = (4, 40)  # the least and the most
_TIMED_OUT = 124  # an exit status
_COMMAND = [sys.executable, "-P", "-m", "cms.workers"]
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

    def delegate(group: list[Task]) -> bytes:
        """Still pickled: as objects, the results that wait would take more memory."""
        if (thread := threading.get_ident()) not in children:
            pipe = subprocess.PIPE
            children[thread] = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe)
        child = children[thread]
        assert child.stdin and child.stdout
        with suppress(OSError):
            child.stdin.write(pickle.dumps((work, group, shared)))
            child.stdin.flush()
            length = int.from_bytes(child.stdout.read(8))
            if length and len(answer := child.stdout.read(length)) == length:
                return answer
        first = getattr(group[0], "path", group[0])
        raise CmsError(f"The process that was reading {first} and others died.")

    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_WORKERS)) as threads:
        running: deque[Future[bytes]] = deque()
        ahead = GROUPS_AHEAD[0]
        try:
            while groups or running:
                while groups and len(running) < ahead:
                    running.append(threads.submit(delegate, groups.popleft()))
                answer = running.popleft().result()
                fitting = min(AHEAD_BYTES // len(answer), ahead + 2, GROUPS_AHEAD[1])
                ahead = max(fitting, GROUPS_AHEAD[0])
                yield pickle.loads(answer)
        finally:
            threads.shutdown(cancel_futures=True)
            for child in children.values():
                with suppress(OSError):
                    child.communicate()


def in_a_worker(work: Callable[..., Result], seconds: float, *arguments: object) -> Result:
    """`work(*arguments)`, or its CmsError, or TimeoutError. The work must let other threads run."""
    import subprocess
    from contextlib import suppress

    pipe = subprocess.PIPE
    # In a session of its own, Ctrl-C cannot reach it while it starts.
    child = subprocess.Popen([*_COMMAND, "once"], stdin=pipe, stdout=pipe, start_new_session=True)
    answer = b""
    with suppress(BrokenPipeError), child:
        assert child.stdin and child.stdout
        try:
            child.stdin.write(pickle.dumps((work, seconds, arguments)))
            child.stdin.flush()
            answer = child.stdout.read()
            child.wait()
        finally:
            child.kill()
    if child.returncode == _TIMED_OUT:
        raise TimeoutError
    if child.returncode or not answer:
        raise CmsError(f"The process that was doing the work died, with status {child.returncode}.")
    result: Result | CmsError = pickle.loads(answer)
    if isinstance(result, CmsError):
        raise result
    return result


def _serve_once() -> None:
    """It keeps the time itself, so that a slow start does not count."""
    import threading

    def leave_with_the_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # nothing more is sent, so this waits for the pipe to close
        os._exit(0)

    work, seconds, arguments = pickle.load(sys.stdin.buffer)
    threading.Thread(target=leave_with_the_parent, daemon=True).start()
    timer = threading.Timer(seconds, os._exit, [_TIMED_OUT])
    timer.start()
    try:
        result = work(*arguments)
    except CmsError as error:
        result = error
    finally:
        timer.cancel()
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _serve() -> None:
    """One worker: groups in on stdin, their results out on stdout."""
    gc.disable()  # parsing makes millions of objects; the few cycles are collected below
    priority.lower_to(priority.READER)
    while True:
        work, group, shared = pickle.load(sys.stdin.buffer)
        answer = pickle.dumps([work(task, *shared) for task in group])
        sys.stdout.buffer.write(len(answer).to_bytes(8) + answer)
        sys.stdout.buffer.flush()
        gc.collect(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    try:
        _serve_once() if sys.argv[1:] == ["once"] else _serve()
    except (EOFError, BrokenPipeError):
        os._exit(0)  # the parent is done, or gone
