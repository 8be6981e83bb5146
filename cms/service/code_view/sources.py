"""A file's text, if it is the project's own and may be shown."""

import os
import stat

from cms.code.index.tree import Tree
from cms.code.parsing.colours import coloured
from cms.code.symlinks import resolved
from cms.service.admission import files, projects
from cms.service.admission.files import Screen, inside
from cms.service.code_view.visits import Visit, visiting
from cms.service.scope import Json
from cms.text.redact import redact
from cms.text.strings import source_text

MAX_BYTES = 2 << 20
MAX_LINES = 100_000
MAX_LINE_CHARS = 2000
# Why a file's text is withheld.
CAUSES = {
    **projects.CAUSES,
    **files.CAUSES,
    "folder": "It is a folder.",
    "moved": "It has been moved.",
    "deleted": "It has been deleted.",
    "missing": "There is no such file.",
    "special": "It is no ordinary file.",
    "unreadable": "It cannot be read.",
    "binary": "It is a binary file.",
    "huge": f"It has more than {MAX_BYTES >> 20} MB or {MAX_LINES:,} lines.",
}
# What is swapped for a link or a pipe after the checks must be neither followed nor waited for.
_FLAGS = os.O_RDONLY | sum(getattr(os, f"O_{n}", 0) for n in ("NOFOLLOW", "NONBLOCK", "BINARY"))


def source(typed: str, *, project: str | None = None) -> Json:
    """Each of its `lines` is a list of [kind, text]. Without them, `withheld` has the cause."""
    path = inside(typed)
    with visiting(project) as visit:
        cause, text = bar_to(visit, path), ""
        if not cause:
            cause, text = _read(visit.root, path)
        moved_to = visit.tree.successor(path) if visit.tree and cause == "moved" else None
    if cause:
        withheld = {"cause": cause, "explanation": CAUSES[cause], "moved_to": moved_to}
        return {"path": path, "lines": None, "redacted": False, "withheld": withheld}
    safe = redact(text, keep_lines=True)
    lines = [_cut(line) for line in safe.removesuffix("\n").split("\n")] if safe else []
    shown = coloured(path, lines)
    return {"path": path, "lines": shown, "redacted": safe != text, "withheld": None}


def bar_to(visit: Visit, path: str) -> str:
    """The cause for which nothing of its content may be shown, or ''."""
    if not visit.tree:
        return str(visit.withheld and visit.withheld["cause"])
    if cause := Screen(visit.root).bar_to(path):
        return cause
    whole = f"{visit.root}/{path}"
    if not os.path.exists(whole):
        return _fate(visit.tree, path)
    return "folder" if os.path.isdir(whole) else "" if os.path.isfile(whole) else "special"


def _fate(tree: Tree, path: str) -> str:
    return "moved" if tree.successor(path) else "deleted" if tree.once_had(path) else "missing"


def _read(root: str, path: str) -> tuple[str, str]:
    """A cause for withholding it, or else its text."""
    if (target := resolved(root, path)) is None:
        return "outside", ""
    try:
        with open(os.open(f"{root}/{target}", _FLAGS), "rb") as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return "special", ""
            data = file.read(MAX_BYTES + 1)
    except OSError:
        return "unreadable", ""
    if (text := source_text(data)) is None:
        return "binary", ""
    return ("huge", "") if len(data) > MAX_BYTES or text.count("\n") > MAX_LINES else ("", text)


def _cut(line: str) -> str:
    return line if len(line) <= MAX_LINE_CHARS else f"{line[:MAX_LINE_CHARS]}…"
