"""The page's own files. A browser may keep them, but asks each time whether they have changed."""

import os
import zlib
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

STATIC = Path(__file__).with_name("static")
# Not from `mimetypes`: the registry of Windows may call a script plain text, which no browser runs.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


class Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=STATIC)

    def file_response(
        self,
        full_path: str | os.PathLike[str],
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        return asset(Path(full_path), scope)


def asset(path: Path, scope: Scope) -> Response:
    """Its tag is of its content, as some installers give every file the same time."""
    content = path.read_bytes()
    headers = {"ETag": f'"{zlib.crc32(content):x}-{len(content):x}"', "Cache-Control": "no-cache"}
    if Headers(scope=scope).get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=_TYPES.get(path.suffix, "text/plain"))
