"""Declare a command's parameters without loading Typer, which takes longer than most searches."""

from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin


class Parameter:
    """It takes what Typer's of the same name takes."""

    def __init__(self, *flags: str, **details: Any) -> None:
        self.flags = flags
        self.details = details


class Option(Parameter):
    pass


class Argument(Parameter):
    pass


def declared(hint: object) -> tuple[Any, Parameter | None]:
    """The type and the parameter of an annotation."""
    if get_origin(hint) is Annotated and isinstance(get_args(hint)[1], Parameter):
        return get_args(hint)[0], get_args(hint)[1]
    return hint, None


def put_in_typers_terms(function: Callable[..., object]) -> None:
    import typer

    for name, hint in function.__annotations__.items():
        kind, parameter = declared(hint)
        if parameter:
            make = typer.Option if isinstance(parameter, Option) else typer.Argument
            function.__annotations__[name] = Annotated[
                kind, make(*parameter.flags, **parameter.details)
            ]
