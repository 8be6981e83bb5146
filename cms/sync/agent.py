"""What a sync needs to know of an agent in order to read its transcripts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple, Protocol

from cms.sync.events import Events
from cms.sync.lines import Line, Record, read_lines


@dataclass
class BaseState:
    """What earlier lines leave for later ones. It is stored as JSON with the file's offset.

    A reader adds its own fields, but no text: forgetting looks at these alone.
    """

    session: str = ""
    cwd: str = ""
    branch: str = ""
    excluded_by: str = ""  # the pattern that excludes the folder where it began
    # All that a rewritten file's next reading gets of this state: a note of what is stored.
    bookmark: Sequence[int] = ()


class Reading(Protocol):
    """One stretch of one transcript. It keeps its state up to date as it goes."""

    events: Events

    def read(self, record: Record) -> None: ...


class Surroundings(NamedTuple):
    exclude: list[str]
    folders: tuple[str, ...] = ()  # those that cms knows, for an agent with `find_folder`


class Agent(NamedTuple):
    name: str  # as `--agent` takes it, and as its sessions' `client`
    version: int  # when it is raised, the next sync reads this agent's transcripts again
    is_transcript: Callable[[str], bool]  # by its path
    state: type[BaseState]
    first_state: Callable[[str, Surroundings], BaseState]  # of the transcript at this path
    # Given the state, and a function that gives the pattern which excludes a folder, or "".
    reader: Callable[[Any, Callable[[str], str]], Reading]
    skipped_folders: tuple[str, ...] = ()  # by name, from the second level on
    lines: Callable[[BinaryIO], Iterator[Line]] = read_lines
    # Whether the file at this path changes in place, and so is read from its start each time.
    is_rewritten: Callable[[str], bool] = lambda path: False
    compresses: bool = False  # whether it may replace a transcript with a `.zst` of it
    # For transcripts that do not name their folder: given the `sought` of one's state and the
    # listed folder that it lies in, the folder if that is known by now. See unplaced.py.
    find_folder: Callable[[str, str, Surroundings], str] | None = None
