"""Answers a browser. Files are held in memory, so no address ever names a file on the disk."""

from collections.abc import Awaitable
from contextlib import suppress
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


def file_response(name: str, data: bytes) -> Response:
    return Response(data, media_type=_TYPES.get(splitext(name)[1], "application/octet-stream"))


def not_found() -> Response:
    return PlainTextResponse("There is no such page.", 404)


async def unless_gone(sending: Awaitable[None]) -> None:
    """A socket raises the first when it finds that the browser has left, and the second if it is used after that."""
    with suppress(WebSocketDisconnect, RuntimeError):
        await sending
