"""The errors that surfaces show to people."""


class CmsError(Exception):
    """A failure whose message names its cause and, where there is one, the remedy."""

    def __init__(self, *message: object, field: str | None = None) -> None:
        super().__init__(*message)
        self.field = field  # the argument at fault, for a surface that can point to it


class UsageError(CmsError):
    """The request itself is wrong."""


class NotFound(CmsError):
    """What the request names does not exist."""


class NotAllowed(CmsError):
    """The caller is an agent, and only a person may do this."""


class StoreFault(CmsError):
    """The request is sound, but the store is damaged, locked, full or out of reach."""


def no_project(folder: str = "This folder") -> CmsError:
    return CmsError(f"{folder} is no project. Go to one's folder, or select it with -p.")


def check_choice(
    name: str, value: str | None, choices: tuple[str, ...], *, field: str | None = None
) -> None:
    """None is no choice yet, and passes."""
    if value not in (*choices, None):
        raise UsageError(f"The {name} is one of {', '.join(choices)}, not {value!r}.", field=field)


def checked_limit(limit: int) -> int:
    if limit < 0:
        raise UsageError(f"The limit is 0 or more, not {limit}.")
    return limit
