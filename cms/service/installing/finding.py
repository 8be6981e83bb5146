"""What one check of `cms doctor` found."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    status: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str = ""
