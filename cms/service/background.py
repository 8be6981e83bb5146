"""The detached sync that hooks start. It serves the waiting requests and exits."""

import os
import sys
import time

from cms import paths, priority
from cms.store import journal, lock

# The client writes a turn's last lines a moment after its Stop event.
TRANSCRIPT_LAG_SECONDS = 0.4


def main() -> None:
    inherited = sys.argv[1:]
    held = int(inherited[0]) if inherited else lock.try_lock()
    if held is None:
        return
    may_embed = _serve(held)
    # Outside the lock, so that the next sync waits for no large snapshot and no model.
    try:
        from cms.service import safekeeping

        safekeeping.take_wanted()
    except Exception as error:
        journal.record_error("automatic snapshot", error)
    if may_embed:
        try:
            from cms.service.meaning import embedding

            embedding.keep_up(in_background=True)
        except Exception as error:
            journal.record_error("embedding", error)


def _serve(held: int) -> bool:
    """Whether there may be something to embed now."""
    try:
        _step_aside(held)
        while lock.take_request():
            asked = time.monotonic()
            from cms.service.syncing import run_stages

            run_stages()
            time.sleep(max(asked + TRANSCRIPT_LAG_SECONDS - time.monotonic(), 0))
            run_stages()
        from cms.service.meaning import embedding

        return embedding.is_on()
    except Exception as error:
        # Withdrawn, or a lasting fault would start one failing process after another.
        lock.take_request()
        journal.record_error("sync", error)
        return False
    finally:
        lock.release(held)


def _step_aside(held: int) -> None:
    """Keep out of the session's folder, its process group and its processor time."""
    os.environ.update(CMS_HOME=paths.data_folder(), CLAUDE_CONFIG_DIR=paths.claude_folder())
    os.environ.update(CODEX_HOME=paths.codex_folder(), GEMINI_CLI_HOME=paths.gemini_home())
    os.chdir(os.path.abspath(os.sep))
    os.set_inheritable(held, False)
    priority.lower_to(priority.WRITER)
    if sys.platform != "win32":
        os.closerange(3, held)  # a pipe of the client's, held open, would keep it waiting
        os.closerange(held + 1, 256)
        if os.getsid(0) != os.getpid():
            os.setsid()


if __name__ == "__main__":
    main()
