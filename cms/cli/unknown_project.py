"""To the commands that cover the whole store, a mistyped -p is an empty result. They say so."""

from cms.cli import screen
from cms.errors import NotFound


def remarked(project: str | None) -> bool:
    """Whether it is unknown, which has then been said in the words of the other commands."""
    if project is None:
        return False
    from cms.service.admission.projects import refuse_unknown

    try:
        refuse_unknown(project)
    except NotFound as error:
        screen.note(str(error))
        return True
    return False
