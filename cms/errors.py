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
