"""Where Gemini CLI keeps its chats, and what their paths tell."""

import os
import re

from cms.store.exclusions import excluded_by
from cms.sync.agent import Agent, Surroundings
from cms.sync.gemini.chats import read_chat
from cms.sync.gemini.folders import known_folder, place_of
from cms.sync.gemini.reader import CLIENT, VERSION, Reader, State

# A subagent's chat lies in a folder that is named after its session.
_CHAT = re.compile(
    r"(?P<project>.*/\.gemini/tmp/[^/]+)/chats/(?:(?P<session>[^/]+)/)?(?P<name>[^/]+)\.jsonl?",
    re.DOTALL,
)


def _parts(path: str) -> re.Match[str] | None:
    return _CHAT.fullmatch(path.replace(os.sep, "/"))


def _first_state(path: str, around: Surroundings) -> State:
    parts = _parts(path)
    assert parts
    folder, sought = place_of(path, parts["project"], around)
    return State(
        session=parts["session"] or parts["name"],
        cwd=folder,
        excluded_by=excluded_by(folder, around.exclude),
        subagent=parts["name"] if parts["session"] else "",
        sought=sought,
        withheld=bool(around.exclude and not folder),
    )


AGENT = Agent(
    name=CLIENT,
    version=VERSION,
    is_transcript=lambda path: bool(_parts(path)),
    state=State,
    first_state=_first_state,
    reader=Reader,
    skipped_folders=("checkpoints", "tool-outputs", "memory", "plans", "logs"),
    lines=read_chat,
    is_rewritten=lambda path: True,
    find_folder=known_folder,
)
