"""The page's colours, for a dark terminal and for a light one."""

import os

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

_COLOURS = {  # dark, light
    "page": ("#101315", "#ffffff"),
    "sunken": ("#1f2529", "#f0f1ee"),
    "line": ("#414b52", "#c8cac4"),
    "text": ("#e6eaeb", "#1b2021"),
    "accent": ("#4fd1bd", "#0b766a"),
    "red": ("#ff8e8e", "#bb2d35"),
    "green": ("#6bd68d", "#1a7338"),
    "yellow": ("#f2bd5c", "#8f5a00"),
    "blue": ("#8ab4ff", "#2a5fc4"),
    "magenta": ("#c0a3ff", "#7444c4"),
}
DARK, LIGHT = "cms-dark", "cms-light"


def _colours(name: str) -> dict[str, str]:
    return {role: pair[name == LIGHT] for role, pair in _COLOURS.items()}


def theme(name: str) -> Theme:
    colours = _colours(name)
    return Theme(
        name,
        dark=name == DARK,
        primary=colours["accent"],
        accent=colours["accent"],
        warning=colours["yellow"],
        error=colours["red"],
        success=colours["green"],
        foreground=colours["text"],
        background=colours["page"],
        surface=colours["sunken"],
        panel=colours["sunken"],
        variables={"border-blurred": colours["line"], "scrollbar": colours["line"]},
    )


def ansi_colours(name: str) -> TerminalTheme:
    """What the CLI's red, green and so on become."""
    rgb = {role: Color.parse(value).rgb for role, value in _colours(name).items()}
    order = "line red green yellow blue magenta accent text".split()
    return TerminalTheme(rgb["page"], rgb["text"], [rgb[role] for role in order])


def of_the_terminal() -> str:
    """Many terminals name their background in COLORFGBG, where 7 and 15 are white."""
    return LIGHT if os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15") else DARK
