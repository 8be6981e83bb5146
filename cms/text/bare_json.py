"""JSON for the hook, with the C half of the json module alone.

The other half imports `re`, which would take longer than all the rest of the hook's work.
"""

from _json import make_scanner


class _Decoder:
    """What the scanner asks of a decoder."""

    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def first_value(text: str) -> tuple[object, str]:
    """The value that the text starts with, and what follows it. Raises ValueError."""
    text = text.lstrip("\ufeff \t\r\n")
    try:
        value, end = make_scanner(_Decoder)(text, 0)  # type: ignore[arg-type]
    except (StopIteration, SystemError, RecursionError) as error:
        # SystemError: the scanner reports its errors through json.decoder.
        raise ValueError("it is not valid JSON") from error
    return value, text[end:]
