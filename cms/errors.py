"""The errors that surfaces show to people."""


class CmsError(Exception):
    """A failure whose message names its cause and, where there is one, the remedy."""


class UsageError(CmsError):
    """The request itself is wrong."""
