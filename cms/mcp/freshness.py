"""Ask for the background sync that hooks ask for, as an MCP client may have none."""

import os
import threading
import time
from contextlib import suppress

from cms import paths, settings
from cms.errors import CmsError
from cms.store import journal, lock
from cms.store.exclusions import excluded_by

PAUSE_SECONDS = 300  # between two requests


class SyncRequests:
    def __init__(self) -> None:
        self._asked_at = float("-inf")
        self._turn = threading.Lock()

    def ask_meanwhile(self, project: str) -> None:
        if self._is_due():
            threading.Thread(target=self.ask, args=(project,), daemon=True).start()

    def ask(self, project: str = "") -> None:
        """It does not wait for the sync, and never raises."""
        try:
            folder = paths.absolute(project or ".")
            with self._turn:
                if not self._is_due() or excluded_by(folder, settings.load().exclude):
                    return
                self._asked_at = time.monotonic()
            if child := lock.request_sync(folder if os.path.isdir(folder) else ""):
                threading.Thread(target=_reap, args=(child,), daemon=True).start()
        except CmsError:
            pass  # the tools name a fault in the settings
        except Exception as error:
            journal.record_error("mcp sync", error)

    def _is_due(self) -> bool:
        return time.monotonic() - self._asked_at >= PAUSE_SECONDS


def _reap(child: int) -> None:
    """A server outlives its syncs, and each would stay a zombie."""
    with suppress(ChildProcessError):
        os.waitpid(child, 0)
