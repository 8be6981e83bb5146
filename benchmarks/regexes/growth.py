"""Find the patterns of cms whose time grows faster than their input.

    python -m benchmarks.regexes.growth [PART_OF_A_PATH]

Growth is the processor time for a text, over that for a quarter of it: 4 is linear and 16 is
quadratic. It exits 1 if a pattern grows by more than 9 and capped.py does not account for it.
"""

import signal
import sys
import time
from collections import deque

from benchmarks.regexes.capped import cap_of
from benchmarks.regexes.collecting import Use, uses
from benchmarks.regexes.pumping import Pump, pumps

SCREENING_CHARS = 1500
SUSPECT_SECONDS = 0.0004
SUSPECTS = 3  # of one pattern, the slowest
ENOUGH_SECONDS = 0.03
MAX_CHARS = 400_000
GIVE_UP_SECONDS = 1.5
LINEAR_UP_TO = 9


def seconds(use: Use, pump: Pump, length: int) -> float:
    text = pump.text(length, use.pattern)
    started = time.thread_time()
    if use.method == "search":
        deque(use.pattern.finditer(text), 0)
    else:
        getattr(use.pattern, use.method)(text)
    return time.thread_time() - started


def growth(use: Use, pump: Pump) -> float:
    length = SCREENING_CHARS
    while (taken := seconds(use, pump, length)) < ENOUGH_SECONDS and length < MAX_CHARS:
        length *= 2
    if (ratio := taken / seconds(use, pump, length // 4)) > LINEAR_UP_TO:  # or it was disturbed
        ratio = min(ratio, seconds(use, pump, length) / seconds(use, pump, length // 4))
    return ratio


def worst(use: Use) -> tuple[float, Pump | None]:
    suspects, found = [], (0.0, None)
    try:
        for pump in pumps(use.pattern):
            signal.setitimer(signal.ITIMER_VIRTUAL, GIVE_UP_SECONDS)
            if (taken := seconds(use, pump, SCREENING_CHARS)) > SUSPECT_SECONDS:
                suspects.append((taken, pump))
                if taken > 10 * SUSPECT_SECONDS and (ratio := growth(use, pump)) > LINEAR_UP_TO:
                    return ratio, pump
        for _, pump in sorted(suspects, reverse=True)[:SUSPECTS]:
            signal.setitimer(signal.ITIMER_VIRTUAL, GIVE_UP_SECONDS)
            found = max(found, (growth(use, pump), pump))
    except TimeoutError:
        return float("inf"), pump
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return found


def _give_up(*_: object) -> None:
    raise TimeoutError


def main(part: str = "") -> int:
    signal.signal(signal.SIGVTALRM, _give_up)
    chosen = [use for use in uses() if part in use.place]
    capped = faults = 0
    for use in chosen:
        ratio, pump = worst(use)
        if ratio > LINEAR_UP_TO:
            cap = cap_of(use)
            capped, faults = capped + bool(cap), faults + (not cap)
            print(f"{ratio:5.1f} {use.place} {use.method} {use.pattern.pattern[:150]!r}")
            print(f"      {cap or tuple(pump)}", flush=True)
    print(f"{len(chosen)} patterns. Faster than linear: {capped} capped, {faults} not.")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
