"""What differs for a command that runs for hours."""

import gc

COLLECT_AFTER = 5000  # new objects; a command's threshold suits only a short life


def collect_as_a_server() -> None:
    """Call it once all is imported."""
    gc.freeze()
    gc.set_threshold(COLLECT_AFTER)
