"""The service's remedies name commands and flags. A server's callers have arguments instead."""

import re

from cms.text.clean import clean

MAX_CHARS = 1500
# What holds for every server. Each adds its own words for the commands.
_ARGUMENTS = {
    "Go to one's folder, or select it with -p": "Give a project's folder as `project`",
    "Go to its folder, or select it with -p": "Give a project's folder as `project`",
    "Name one with --branch": "Use another `scope`",
    "; --explain says why": "",
    "with -p": "with `project`",
    "-p selects": "`project` selects",
} | {f"--{name}": f"`{name}`" for name in ("next", "role", "reason", "hops", "expires")}


class Remedies:
    def __init__(self, commands: dict[str, str]) -> None:
        self._table = _ARGUMENTS | commands
        self._known = re.compile("|".join(map(re.escape, self._table)))

    def reworded(self, message: str) -> str:
        """Also free of secrets and control codes, and of a bounded length."""
        return clean(self._known.sub(lambda found: self._table[found[0]], message), MAX_CHARS)
