"""What a server does once after its start, so that the first search is as quick as the rest."""

from collections.abc import Callable

from cms.errors import CmsError
from cms.search import resident
from cms.service import searching
from cms.store import journal

_QUERY = "run the tests"


def _words() -> None:
    resident.keep()
    searching.search(_QUERY, limit=5, exact=True)


def _meaning() -> None:
    """It loads the model and the vectors, if search by meaning is on."""
    searching.search(_QUERY, limit=5)


STEPS = (_words, _meaning)  # apart, so that waiting requests get their turn between them


def attempt(step: Callable[[], None]) -> None:
    try:
        step()
    except CmsError:
        pass  # the first request is told the same
    except Exception as error:
        journal.record_error("warming up", error)
