"""Time as cms stores it (microseconds since 1970, UTC) and as people read it."""

import time

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR

_LAST = 32_503_679_999 * SECOND  # of the year 2999: no system's calendar ends earlier

_UNITS = (
    (365 * DAY, "year"),
    (30 * DAY, "month"),
    (DAY, "day"),
    (HOUR, "hour"),
    (60 * SECOND, "minute"),
)


def now() -> int:
    return time.time_ns() // 1000


def iso(moment: int) -> str:
    moment = min(max(moment, 0), _LAST)  # a damaged store may hold any number
    seconds = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment // SECOND))
    return f"{seconds}.{moment % SECOND // 1000:03}Z"


def ago(moment: int, now: int) -> str:
    for length, name in _UNITS:
        if (count := (now - moment) // length) > 0:
            return f"{count} {name}{'s' * (count > 1)} ago"
    return "just now"
