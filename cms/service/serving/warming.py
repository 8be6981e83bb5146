"""What a server does once after its start, so that the first search is as quick as the rest."""

from collections.abc import Iterator
from string import ascii_lowercase

from cms.errors import CmsError
from cms.search import resident
from cms.service import searching
from cms.store import database, journal

_QUERY = "run the tests"


def steps() -> Iterator[bool]:
    """Each is short and may run in any thread, so that requests get their turn between them."""
    kept = resident.keep()
    try:
        searching.search(_QUERY, limit=5, exact=True)
        yield True
        searching.search(_QUERY, limit=5)  # it loads the model and the vectors, if there are any
        for letter in ascii_lowercase:
            yield True
            with database.opened() as db:
                common = resident.commonest_words(db, letter)
            for word in common:
                yield True
                with database.opened() as db:
                    kept.fetch(db, word)
    except CmsError:
        pass  # the first request is told the same
    except Exception as error:
        journal.record_error("warming up", error)
