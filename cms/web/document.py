"""What the OpenAPI document says of every route: the token, and the failures."""

from cms.service.scope import Json
from cms.web.bodies import MAX_BYTES
from cms.web.routing import AGENT_HEADER

DESCRIPTION = f"""
Every route needs `Authorization: Bearer TOKEN`. `cms ui` prints the token, and keeps it in
`ui-token` in the data folder. A browser that has opened the printed address is let in already.

* A body is one JSON object of at most {MAX_BYTES:,} bytes. A field that is not listed is refused.
* A list has `items` and `next_offset`. Give that as `offset` for the next page; the last has null.
* A failure has `detail`, and the `field` at fault if there is one.
* A call is the owner's, unless it has the header `{AGENT_HEADER}: NAME`.
"""
_FAILURES = {
    401: "The token is missing or wrong.",
    403: "A foreign Host or Origin, or something that an agent may not do.",
    404: "An id, a path or a project that does not exist.",
    409: "It cannot be done as things stand.",
    413: f"The body has more than {MAX_BYTES:,} bytes.",
    415: "The body is not sent as application/json.",
    422: "A field is wrong.",
    503: "The store is damaged, locked or full.",
}
_OF_A_BODY = (413, 415)
_FAILURE = {
    "title": "Failure",
    "type": "object",
    "required": ["detail", "field"],
    "properties": {
        "detail": {"type": "string", "description": "The cause and, if there is one, the remedy."},
        "field": {"type": ["string", "null"], "description": "The parameter or field at fault."},
    },
}


def completed(document: Json) -> Json:
    components = document.setdefault("components", {})
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}]
    schemas = components.setdefault("schemas", {})
    for unused in ("HTTPValidationError", "ValidationError"):  # FastAPI's own shape
        schemas.pop(unused, None)
    schemas["Failure"] = _FAILURE
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
    for operations in document["paths"].values():
        for method, operation in operations.items():
            operation["responses"] |= {
                str(status): {"description": meaning, "content": content}
                for status, meaning in _FAILURES.items()
                if method == "post" or status not in _OF_A_BODY
            }
    return document
