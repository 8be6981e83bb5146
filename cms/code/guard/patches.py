"""What a patch in the format of Codex's `apply_patch` would do to files."""

from cms.code.guard.leases import DELETE, MOVE, WRITE
from cms.code.guard.watch import Watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_EFFECTS = {"*** Add File": WRITE, "*** Update File": WRITE, "*** Delete File": DELETE}


def check_patch(watch: Watch, lines: list[str], place: "Callable[[str], str]") -> None:
    """`place` makes a path absolute. The client takes an indented header too."""
    changes: list[tuple[str, str, str]] = []
    for line in lines:
        header, _, name = line.strip().partition(": ")
        if "\0" in name:
            continue  # no tool can open it
        if header in _EFFECTS:
            changes.append((_EFFECTS[header], place(name), ""))
        elif header == "*** Move to" and changes:
            changes[-1:] = (MOVE, changes[-1][1], place(name)), (WRITE, place(name), "")
    for change in changes:
        watch.touch(*change)
