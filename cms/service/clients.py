"""The agents whose sessions the store holds. In the store, and in JSON, each is a `client`."""

import os
import sqlite3

from cms import paths
from cms.errors import UsageError


def select_client(db: sqlite3.Connection, given: str | None) -> str | None:
    """None for all of them."""
    if given is None:
        return None
    name = given.strip().lower()
    stored = [client for (client,) in db.execute("SELECT DISTINCT client FROM sessions")]
    if name not in stored:
        from cms.sync.agents import AGENTS  # loading it would slow every search

        if name not in AGENTS:
            raise UsageError(f"The agent is one of {', '.join(AGENTS)}, not {given!r}.")
    return name


def transcript_folders() -> list[str]:
    """Those that exist, or else the one where Claude Code would keep its transcripts."""
    from cms.sync.agents import AGENTS

    folders = (folder for agent in AGENTS.values() for folder in agent.folders())
    return list(filter(os.path.isdir, folders)) or [paths.transcripts()]


def withheld_notice(db: sqlite3.Connection) -> list[str]:
    from cms.sync.unplaced import withheld

    if not (count := withheld(db)):
        return []
    return [
        f"Gemini chats left out, as their folder is unknown and may be an excluded one: {count}. "
        "Start a current Gemini CLI in that folder once, and the next sync reads them."
    ]
