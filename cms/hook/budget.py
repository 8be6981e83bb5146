"""Time as the waiting client feels it, and a way to stop waiting."""

import _thread
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Value = TypeVar("Value")

_IMPLAUSIBLE_START_SECONDS = 10


def process_start() -> float:
    """When this process began, on the clock of `time.perf_counter`.

    The processor time used so far is a floor on its age. Linux also has the start itself, which
    shows time spent waiting, but only to the nearest clock tick.
    """
    age = time.process_time()
    if sys.platform == "linux":
        try:
            with open("/proc/self/stat", "rb") as file:
                ticks = int(file.read().rpartition(b")")[2].split()[19])
            started = (ticks + 1) / os.sysconf("SC_CLK_TCK")
            waited = time.clock_gettime(time.CLOCK_BOOTTIME) - started
            age = max(age, waited) if waited < _IMPLAUSIBLE_START_SECONDS else age
        except (OSError, ValueError, IndexError):
            pass
    return time.perf_counter() - age


def before(deadline: float, work: "Callable[[], Value]") -> "Value":
    """The work's result, or TimeoutError at the deadline, whatever it is stuck in.

    Late work is abandoned rather than stopped, so it must change nothing.
    """
    values: list[Value] = []
    errors: list[BaseException] = []
    finished = _thread.allocate_lock()
    finished.acquire()

    def run() -> None:
        try:
            values.append(work())
        except BaseException as error:
            errors.append(error)
        finished.release()

    left = min(deadline - time.perf_counter(), _thread.TIMEOUT_MAX)
    if left <= 0:
        raise TimeoutError
    _thread.start_new_thread(run, ())
    if not finished.acquire(timeout=left):
        raise TimeoutError
    if errors:
        raise errors[0]
    return values[0]
