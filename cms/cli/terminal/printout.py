"""What the CLI would print, as something that a widget can show. It is never read as markup."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.padding import Padding

from cms.cli import screen


@dataclass
class Printout:
    lines: list[screen.Line]
    failed: bool = False

    @classmethod
    def of(cls, draw: Callable[[], None], columns: int) -> "Printout":
        with screen.captured(columns) as lines:
            draw()
        return cls(lines)

    @classmethod
    def saying(cls, *parts: screen.Part) -> "Printout":
        return cls.of(lambda: screen.line(*parts), 0)

    def __str__(self) -> str:
        return "\n".join("".join(text for text, _ in line.parts) for line in self.lines)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for place, line in enumerate(self.lines):
            if place and not (line.parts or self.lines[place - 1].parts):
                continue  # a pane has no room for two empty lines in a row
            text = line.styled(console, options.max_width)
            if not line.wrap:
                yield from console.render(text, options.update(no_wrap=True, overflow="ellipsis"))
                continue
            for row in text.split("\n", allow_blank=True):  # each folds under its own indent
                indent = min(len(row) - len(row.plain.lstrip(" ")), options.max_width // 3)
                folded = Padding.indent(row[indent:], indent) if indent else row
                yield from console.render(folded, options.update(overflow="fold", height=None))
