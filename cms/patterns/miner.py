"""What a miner is: two pure functions.

`observe` reads one session and reports sightings. `conclude` reads all the sightings of one
family, oldest first, and says what they amount to. Only the families that a changed session
touches are concluded again, so mining in steps gives what mining all at once gives.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from cms.patterns.session import Session

Facts = TypeVar("Facts", bound=tuple[Any, ...])


class Sighting(NamedTuple, Generic[Facts]):
    family: str  # sightings that bear on one another share it
    at: int
    source: str  # the id of the call or observation that shows it
    signal: str  # a key of lifecycle.WEIGHTS
    facts: Facts  # the miner's own named tuple, of what JSON keeps: no tuples, no sets
    session: int = 0  # these two are filled in for `conclude`
    project: int = 0
    times: int = 1  # how often the session showed it


@dataclass
class Offer:
    """How the hook can come upon a belief. See cms/context/publishing.py."""

    # Texts whose words bring it to mind, each with how much they say of it (about 0.5 to 1.5).
    about: list[tuple[str, float]] = field(default_factory=list)
    triggers: list[str] = field(default_factory=list)  # made by cms/text/triggers.py
    command: str = ""  # what to run; running it counts as applying the belief
    folder: str = ""
    purpose: str = ""
    program: str = ""  # the one that it runs, or whose failure it mends
    avoid: str = ""  # the words of a command that fails, or that the user ruled out
    doing: str = ""  # words for what the command does; a prompt must ask for one of them
    files: dict[str, float] = field(default_factory=dict)  # each with its weight
    text: str = ""  # to inject in place of the belief's, which quotes a tool
    line: str = ""  # a recipe's label, or what a fix says once the error is in view
    except_in: list[int] = field(default_factory=list)  # projects that overrule a general rule
    when_unproven: bool = False  # a close match may bring it up after a single session


@dataclass
class Belief:
    """An instinct, before its evidence is weighed."""

    kind: str  # a key of lifecycle.KINDS
    subject: str  # with the kind and the project it makes the id, so no wording belongs in it
    domain: str
    text: str  # one self-contained line
    evidence: list[Sighting[Any]]  # for and against, oldest first; the first names the project
    offer: Offer | None = None
    everywhere: bool = False  # the user's, in every project
    merged: list[tuple[int, str]] = field(default_factory=list)  # projects and subjects taken in
    superseded_by: "Belief | None" = None
    quarantine: str = ""  # why a person must confirm it first
    excused: bool = False  # its latest failures were not its fault, so it does not go stale
    listed: bool = True  # if not, it can be offered but is no instinct


@dataclass(frozen=True)
class Miner(Generic[Facts]):
    name: str
    facts: Callable[..., Facts]
    observe: Callable[[Session], Iterable[Sighting[Facts]]]
    conclude: Callable[[list[Sighting[Facts]]], Iterable[Belief]]
    across_projects: bool = False  # otherwise each project has families of its own
