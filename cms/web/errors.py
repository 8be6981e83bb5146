"""Every failure as one JSON shape: `detail` in words, and the `field` at fault if there is one."""

import re
from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from cms.errors import CmsError, NotAllowed, NotFound, StoreFault, UsageError
from cms.service.scope import Json
from cms.service.serving.remedies import Remedies
from cms.store import journal
from cms.text.clean import clean
from cms.text.strings import valid_unicode

MAX_FIELD_CHARS = 100
_STATUS = {UsageError: 422, NotFound: 404, NotAllowed: 403, StoreFault: 503, CmsError: 409}
REMEDIES = Remedies(
    {
        "`cms search` and `cms history` give ids": "A search gives ids",
        " `cms memories --all` lists their ids.": "",
        " `cms instincts -d all` lists their ids.": "",
        " `cms task list` gives their ids.": "",
        " `cms project list` has those that cms knows.": "",
        " See `cms task list`.": "",
        " See `cms guard list`.": "",
        "; see `cms change list`": "",
        "`cms search` may": "A search may",
        " Name a file with --file.": "",
        "--objective TEXT, --summary TEXT,": "an objective, a summary,",
        "this is an agent's shell": "this request counts as an agent's",
        "Ask the user to run the command in": "The user can do it once `cms ui` runs in",
    }
)
# Those that name something, which a message repeats without quotes. The likeliest comes first.
_NAMING = ("id", "job_id", "replaces", "around", "session", "on", "path", "destination", "project")
_TEXTS = ("content", "summary")  # what the service calls a memory's text


def refusal(
    status: int, detail: str, field: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    field = field and clean(valid_unicode(field), MAX_FIELD_CHARS)
    answer = {"detail": REMEDIES.reworded(valid_unicode(detail)), "field": field}
    return JSONResponse(answer, status, headers)


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        """Without the values, which may be long or secret."""
        faults = {_as_given(request, _place(e["loc"])): e["msg"] for e in error.errors()[:5]}
        said = (f"`{field}`: {fault.rstrip('.')}." for field, fault in faults.items())
        return refusal(422, " ".join(said), next(iter(faults)))

    @app.exception_handler(CmsError)
    async def refused(request: Request, error: CmsError) -> Response:
        status = next(code for kind, code in _STATUS.items() if isinstance(error, kind))
        given = {**request.query_params, **request.path_params, **request.scope.get("fields", {})}
        field = None if isinstance(error, StoreFault) else _at_fault(error, given)
        return refusal(status, str(error), field and _as_given(request, field))

    @app.exception_handler(HTTPException)
    async def unserved(request: Request, error: HTTPException) -> Response:
        details = {
            404: "Nothing is served at this path. /docs lists the routes.",
            405: f"This path does not take {request.method}. /docs lists the routes.",
        }
        field = "body" if error.status_code in (400, 413, 415) else None
        detail = details.get(error.status_code, error.detail)
        return refusal(error.status_code, detail, field, error.headers)

    @app.exception_handler(Exception)
    async def failed(request: Request, error: Exception) -> Response:
        route = getattr(request.scope.get("route"), "path", "")
        journal.record_error(f"ui {route}", error)
        return refusal(500, f"cms failed ({type(error).__name__}). `cms doctor` has the cause.")


def _as_given(request: Request, field: str) -> str:
    return str(request.scope.get("given_as", {}).get(field, field))


def _place(location: tuple[str | int, ...]) -> str:
    return ".".join(map(str, location[1:]))[:MAX_FIELD_CHARS] or "body"


def _at_fault(error: CmsError, given: Json) -> str | None:
    """The field that the error names, or else the one whose value or remedy its message has."""
    if error.field == "text":
        return next((name for name in _TEXTS if name in given), error.field)
    if error.field:
        return error.field
    said = REMEDIES.reworded(valid_unicode(str(error)))
    texts = {name: v.strip() for name, v in given.items() if isinstance(v, str) and v.strip()}
    quoted = (name for name, text in texts.items() if repr(text[:40])[:-1] + _end(text) in said)
    named = (name for name in _NAMING if name in texts and _repeats(said, texts[name]))
    advised = re.findall(r"`([a-z_]+)`", said)
    is_placed = re.search(r"no project|no folder|is excluded by", said)
    return next((n for names in (quoted, named, advised) for n in names), is_placed and "project")


def _end(text: str) -> str:
    """A message may cut a long value short."""
    return repr(text)[-1] * (len(text) <= 40)


def _repeats(message: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name.partition(':')[0] or name)}(?!\w)", message))
