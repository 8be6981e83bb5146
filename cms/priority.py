"""Let a hook, and the user's own work, go before a long sync. Windows has no such levels."""

import os
import sys

WRITER = 10
READER = 19  # the writer is the bottleneck, so it goes before them


def lower_to(niceness: int) -> None:
    """For the rest of this process."""
    if sys.platform != "win32":
        os.nice(max(niceness - os.nice(0), 0))
