"""The command line that `cms shell` and `cms tui` share: from a typed line to its deed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import typer

from cms.cli import context, contextualize, memories, remember, screen, search, show
from cms.errors import CmsError, UsageError
from cms.memory.records import KINDS
from cms.service.memory import remembering

Deed = Callable[[], None]  # it prints through `screen`

MAX_LINE_CHARS = 100_000
MODES = ("search", "memory")
HELP = {
    "TEXT": "Search; in memory mode, store it as a note.",
    r"\remember KIND | TEXT": "Store a memory. Without KIND and |, a note.",
    r"\recall [TEXT]": "Search in either mode. Alone, list the memories.",
    r"\context [PROMPT]": "What the hook would inject; alone, the briefing.",
    r"\contextualize [N]": "Link the N newest unlinked memories to the code.",
    r"\inspect ID": "Open anything by its id, as `cms show` does.",
    r"\mode memory": "Store each typed line as a note.",
    r"\mode search": "Go back to searching.",
    r"\h": "This help.",
    r"\q": "Leave.",
}


@dataclass
class CommandLine:
    project: str | None = None
    mode: str = "search"
    has_ended: bool = False

    @property
    def prompt(self) -> str:
        return f"{self.mode}> "

    def searches(self, line: str) -> bool:
        return self.mode == "search" and not _is_a_command(line)

    def read(self, line: str) -> Deed:
        """The mode changes at once, so the next line is read rightly while this deed waits."""
        try:
            return self._parse(line)
        except UsageError as error:
            return partial(_raise, error)

    def _parse(self, line: str) -> Deed:
        if len(line) > MAX_LINE_CHARS:
            raise UsageError(f"A line over {MAX_LINE_CHARS:,} characters was left out.")
        if not (line := line.strip()):
            return lambda: None
        if self.searches(line):
            return partial(search.search, [line], project=self.project)
        if not _is_a_command(line):
            return partial(_store, "note", line, self.project)
        name, text, *_ = *line.split(maxsplit=1), ""
        match name[1:].lower():
            case "remember":
                return partial(_store, *_kind_and_text(text), self.project)
            case "recall" if text:
                return partial(search.search, [text], project=self.project)
            case "recall":
                return partial(memories.list_, project=self.project)
            case "context":
                return partial(context.context, [text] if text else None, project=self.project)
            case "contextualize":
                return partial(contextualize.contextualize, _count(text), project=self.project)
            case "inspect" if text:
                return partial(show.show, text)
            case "inspect":
                raise UsageError(r"Give an id, as a search lists it: \inspect ID.")
            case "mode":
                return self._set_mode(text.lower() or self.mode)
            case "h" | "help" | "?":
                return print_help
            case "q" | "quit":
                self.has_ended = True
                return lambda: None
        lost = r" Nothing was stored; \remember note | TEXT takes any text."
        raise UsageError(
            rf"There is no command {name[:40]}. \h lists them.{lost * (self.mode == 'memory')}"
        )

    def _set_mode(self, mode: str) -> Deed:
        if mode not in MODES:
            raise UsageError(f"The mode is {' or '.join(MODES)}, not {mode[:40]!r}.")
        self.mode = mode
        if mode == "memory":
            return partial(screen.note, r"Each line is stored as a note. \mode search ends that.")
        return partial(screen.note, r"Each line is a search. \mode memory stores them as notes.")


def attempt(deed: Deed) -> str | None:
    """Do it, and give the reason if it fails: no line may end the session."""
    try:
        deed()
    except typer.Exit:
        return "It failed."  # the command has printed why
    except Exception as error:
        return explained(error)
    return None


def explained(error: Exception) -> str:
    return str(error) if isinstance(error, CmsError) else f"This is a fault in cms: {error!r}"


def print_help() -> None:
    for form, meaning in HELP.items():
        screen.line((f"{form:<23}", "cyan"), meaning, hang=23)
    screen.line((f"{'KIND':<23}", "dim"), (", ".join(KINDS), "dim"), hang=23)


def _is_a_command(line: str) -> bool:
    return line.lstrip().startswith("\\")


def _kind_and_text(given: str) -> tuple[str, str]:
    """Only the first | parts them, so the text may hold more."""
    before, bar, text = given.partition("|")
    kind = "_".join(before.lower().replace("-", " ").split()) or "note"
    if not bar and kind not in KINDS:
        return "note", given
    if kind not in KINDS:
        raise UsageError(
            f"Nothing was stored: {before.strip()[:40]!r} is no kind. Before the first | goes one "
            f"of {', '.join(KINDS)}."
        )
    if not text.strip():
        raise UsageError(r"Nothing was stored. Give a text: \remember KIND | TEXT.")
    return kind, text.strip()


def _count(given: str) -> int | None:
    if given and not (given.isdecimal() and len(given) < 10 and int(given)):
        raise UsageError(rf"\contextualize takes a number from 1 up, not {given[:40]!r}.")
    return int(given) if given else None


def _store(kind: str, text: str, project: str | None) -> None:
    try:
        found = remembering.remember(text, kind=kind, project=project)
    except CmsError as error:
        raise CmsError(f"Nothing was stored. {error}") from error
    remember.report(found, "Remembered", as_json=False)


def _raise(error: CmsError) -> None:
    raise error
