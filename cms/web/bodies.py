"""Read a request's body within its limit, and refuse what is not plain JSON."""

import json

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from cms.errors import UsageError
from cms.text.strings import valid_unicode

MAX_BYTES = 1 << 20
MAX_DEPTH = 20
_JSON = "application/json"


async def with_body(request: Request) -> Request:
    """The same request, with its body read. Its fields are noted in the scope, for errors.py."""
    too_large = HTTPException(413, f"A body holds at most {MAX_BYTES:,} bytes. Send less.")
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_large
    size = 0

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        if (size := size + len(message.get("body", b""))) > MAX_BYTES:
            raise too_large
        return message

    limited = Request(request.scope, receive)
    if (body := await limited.body()) and request.method == "POST":
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != _JSON:
            raise HTTPException(415, f"Send the body as JSON, with `Content-Type: {_JSON}`.")
        request.scope["fields"] = _parsed(body)
    return limited


def _parsed(body: bytes) -> dict[str, object]:
    try:
        fields = json.loads(body, parse_constant=_refuse_constant)
    except RecursionError:
        raise _too_deep("body") from None
    except ValueError as error:
        cause = str(error).partition("; use ")[0]  # a remedy for Python's programmers
        raise UsageError(f"The body is not JSON: {cause}.", field="body") from None
    if not isinstance(fields, dict):
        raise UsageError("The body must be a JSON object.", field="body")
    for name, value in fields.items():
        _check({name: value}, name, MAX_DEPTH)
    return fields


def _check(value: object, field: str, depth: int) -> None:
    if isinstance(value, str) and valid_unicode(value) != value:
        raise UsageError(f"`{field[:100]}` is not Unicode: it has a lone surrogate.", field=field)
    if isinstance(value, dict | list):
        if not depth:
            raise _too_deep(field)
        for each in (*value, *value.values()) if isinstance(value, dict) else value:
            _check(each, field, depth - 1)


def _too_deep(field: str) -> UsageError:
    return UsageError(f"`{field[:100]}` is nested more than {MAX_DEPTH} deep.", field=field)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no number of JSON's")
