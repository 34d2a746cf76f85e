"""Decides which requests are heard at all.

A page elsewhere can reach a local server through a name of its own, or post to it, so `Host` and `Origin` must be ours.
Wherever another machine can reach the server, the designer's pages need the designer's token. A table's pages are
behind the token in their own address.
"""

import ipaddress
import secrets
import socket
import time
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

TABLES = "/table/"
MOST_BYTES = 16_384
_MOST_ADDRESS = 2048
_MOST_REMEMBERED = 10_000
_HEADERS = {
    "Cache-Control": "no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
}


class Throttle:
    """Lets each key have a `burst` of requests, and then so many a second."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._left: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def allows(self, key: Hashable) -> bool:
        now = time.monotonic()
        left, then = self._left.pop(key, (self._burst, now))
        left = min(left + (now - then) * self._rate, self._burst)
        self._left[key] = (left - 1 if left >= 1 else left), now
        if len(self._left) > _MOST_REMEMBERED:
            self._left.popitem(last=False)
        return left >= 1


def is_same_token(given: str, wanted: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), wanted.encode())


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


@dataclass(frozen=True)
class Whereabouts:
    """Where the server listens, and the `url` at which others reach it through a proxy, if they do."""

    host: str
    port: int
    url: str | None = None
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def is_private(self) -> bool:
        """Whether only this machine can reach the server."""
        address = _address(self.host)
        return not self.url and (address.is_loopback if address else self.host == "localhost")

    @property
    def _is_everywhere(self) -> bool:
        return bool((address := _address(self.host)) and address.is_unspecified)

    def _with_port(self, name: str) -> str:
        return f"http://{f'[{name}]' if ':' in name else name}:{self.port}"

    @property
    def for_friends(self) -> str:
        return self.url or self._with_port(socket.gethostname() if self._is_everywhere else self.host)

    @property
    def for_designer(self) -> str:
        here = self._with_port("localhost" if self._is_everywhere else self.host)
        return f"{here}/" if self.is_private else f"{here}/?token={self.token}"

    def is_ours(self, name: str) -> bool:
        """A bare address is safe, since no other site can be made to have it."""
        own = {"localhost", self.host.lower(), urlsplit(self.url or "").hostname}
        if self._is_everywhere:
            own |= {(machine := socket.gethostname().lower()), f"{machine.partition('.')[0]}.local"}
        address = _address(name)
        return name in own or bool(address and (address.is_loopback or self._is_everywhere))


class Guard:
    def __init__(self, app: ASGIApp, where: Whereabouts) -> None:
        self._app, self._where, self._cookie = app, where, f"fuzznet-{where.port}"
        self._designer, self._strangers = Throttle(200, 1000), Throttle(2, 30)

    def _is_foreign(self, request: HTTPConnection) -> bool:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname if "@" not in host else None
        except ValueError:
            return True
        origins = (None, f"http://{host}", f"https://{host}", self._where.url)
        return not (name and self._where.is_ours(name)) or origin not in origins

    def _refusal(self, request: HTTPConnection) -> Response | None:
        headers, scope = request.headers, request.scope
        if self._is_foreign(request):
            return PlainTextResponse("This server doesn't answer to that name. Start it with --url to add one.", 403)
        if len(scope["path"]) + len(scope["query_string"]) > _MOST_ADDRESS:
            return PlainTextResponse("That address is too long.", 414)
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal() or len(length) > 9 or int(length) > MOST_BYTES:
            return PlainTextResponse("That request is too large.", 413)
        return None if scope["path"].startswith(TABLES) else self._unless_designer(request)

    def _unless_designer(self, request: HTTPConnection) -> Response | None:
        where, client = self._where, request.client and request.client.host
        if is_same_token(request.query_params.get("token", ""), where.token):
            response = RedirectResponse("/", 303)
            response.set_cookie(self._cookie, where.token, httponly=True, samesite="lax")
            return response
        is_local = where.is_private and not {"forwarded", "x-forwarded-for"} & {*request.headers}
        if is_local or is_same_token(request.cookies.get(self._cookie, ""), where.token):
            return None if self._designer.allows(client) else too_often()
        words = "These are the designer's pages. Open the address that `fuzznet serve` printed, with its token."
        return PlainTextResponse(words, 403) if self._strangers.allows(client) else too_often()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(HTTPConnection(scope))
        if refusal and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (refusal or self._app)(scope, receive, send_with_headers)


def too_often() -> Response:
    return PlainTextResponse("Too many requests. Wait a moment.", 429, {"Retry-After": "2"})
