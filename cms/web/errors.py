"""Every failure as one JSON shape: `detail` in words, and the `field` at fault if there is one."""

from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.responses import JSONResponse, Response

from cms.errors import CmsError, NotAllowed, NotFound, StoreFault, UsageError
from cms.text.clean import clean

MAX_CHARS = 1500
_STATUS = {UsageError: 422, NotFound: 404, NotAllowed: 403, StoreFault: 503}


def refusal(
    status: int, detail: str, field: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    return JSONResponse({"detail": clean(detail, MAX_CHARS), "field": field}, status, headers)


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        field = clean(".".join(map(str, fault["loc"][1:])) or "body", 100)
        return refusal(422, f"`{field}`: {fault['msg']}.", field)

    @app.exception_handler(CmsError)
    def refused(request: Request, error: CmsError) -> Response:
        return refusal(_STATUS.get(type(error), 409), str(error), error.field)
