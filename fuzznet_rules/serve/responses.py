"""Answers with a file that is held in memory. No address ever names a file on the disk."""

from posixpath import splitext

from starlette.responses import PlainTextResponse, Response
from starlette.websockets import WebSocketDisconnect

_TYPES = {
    ".css": "text/css",
    ".gif": "image/gif",
    ".html": "text/html",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".js": "text/javascript",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
"""The system's own list can't be trusted: some give scripts a type that browsers then refuse."""
BROWSER_GONE = (WebSocketDisconnect, RuntimeError)
"""What a socket raises when it finds that the browser has left, and whenever it is used after that."""


def file_response(name: str, data: bytes) -> Response:
    return Response(data, media_type=_TYPES.get(splitext(name)[1], "application/octet-stream"))


def not_found() -> Response:
    return PlainTextResponse("There is no such page.", 404)
