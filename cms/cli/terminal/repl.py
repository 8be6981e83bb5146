"""`cms shell`: the command line at a plain prompt, or fed from a pipe."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

from cms.cli import screen
from cms.cli.terminal.command_line import MAX_LINE_CHARS, CommandLine, attempt
from cms.text.strings import decoded, valid_unicode

_WIDE_ENCODINGS = {  # UTF-32 first, since its mark begins like UTF-16's
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}
_LONGEST_READ = 4 * MAX_LINE_CHARS + 8  # so many bytes are too many characters in any encoding


def converse(commands: CommandLine) -> None:
    if screen.can_ask():
        with suppress(ImportError):
            import_module("readline")  # `input` then edits lines, and recalls them from memory
    screen.note(r"Type to search. \h lists the commands, and \q leaves.")
    while not commands.has_ended:
        line = None
        try:
            line = _typed(commands.prompt)
            if failure := attempt(commands.read(line)):
                screen.note(failure)
        except KeyboardInterrupt:
            screen.note(
                "^C" if line is None else "\nInterrupted: that line may not have been done."
            )
        except EOFError:
            screen.note("")
            return


def _typed(prompt: str) -> str:
    if not sys.stdout.isatty():  # what a pipe receives holds no prompts
        print(prompt, end="", file=sys.stderr, flush=True)
        prompt = ""
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors == "strict":
        sys.stdin.reconfigure(errors="replace")
    return valid_unicode(input(prompt))


def follow(commands: CommandLine, source: io.BufferedReader) -> bool:
    """Carry out each line as it comes. False if any failed."""
    all_done = True
    for number, line in enumerate(_lines(source), 1):
        if failure := attempt(commands.read(line)):
            screen.note(f"cms: line {number}: {failure}")
            all_done = False
        if commands.has_ended:
            break
    return all_done


def _lines(source: io.BufferedReader) -> Iterator[str]:
    """Of one that is too long, only the start is kept in memory."""
    start = source.peek(4)
    wide = next((name for marks, name in _WIDE_ENCODINGS.items() if start.startswith(marks)), None)
    # Latin-1 keeps every byte, for `decoded` to judge line by line.
    text = io.TextIOWrapper(source, wide or "latin-1", errors="replace")
    while line := text.readline(_LONGEST_READ):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(_LONGEST_READ)
        yield line if wide else decoded(line.encode("latin-1"))
