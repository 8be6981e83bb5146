"""A group of commands whose `list` need not be typed."""

from typing import Any

from typer.core import TyperGroup


class ListByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args[:1] in (["-j"], ["--json"]) and args[1:2] and args[1] in self.commands:
            args = [args[1], args[0], *args[2:]]
        elif not args or self._is_for_list(ctx, args[0]):
            args = ["list", *args]
        return super().parse_args(ctx, args)

    def _is_for_list(self, ctx: Any, word: str) -> bool:
        """A word that `list` has no use for is a mistyped command, and gets a suggestion."""
        if word in (*self.commands, *ctx.help_option_names):
            return False
        kinds = {each.param_type_name for each in self.commands["list"].params}
        return word.startswith("-") or "argument" in kinds

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """With the options of `list`, which are what most people look for."""
        super().format_help(ctx, formatter)
        listing = self.commands["list"]
        listing.format_help(listing.context_class(listing, ctx, "[list]"), formatter)
