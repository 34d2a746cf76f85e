"""Runs the server until it is interrupted."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware

from fuzznet_rules.serve import jobs
from fuzznet_rules.serve.designer import Designer
from fuzznet_rules.serve.guard import MOST_BYTES, Guard, Whereabouts
from fuzznet_rules.serve.guests import Guests

_MOST_CONNECTIONS = 5000


def application(rules: Path, playtests: Path, where: Whereabouts, warn: Callable[[str], None]) -> Starlette:
    designer = Designer(rules, playtests, where, warn)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        watching = asyncio.create_task(designer.site.watch())
        try:
            yield
        finally:
            watching.cancel()
            designer.stop()

    routes = [*Guests(designer.hall).routes(), *designer.routes()]
    return Starlette(routes=routes, middleware=[Middleware(Guard, where)], lifespan=lifespan)


def serve(
    listener: socket.socket, rules: Path, playtests: Path, where: Whereabouts, warn: Callable[[str], None]
) -> None:
    """Addresses hold tokens, so none is logged."""
    jobs.load_once(["fuzznet_rules.serve.warm"])
    config = uvicorn.Config(
        application(rules, playtests, where, warn),
        loop="asyncio",
        http="h11",
        ws="websockets-sansio",
        ws_max_size=MOST_BYTES,
        ws_per_message_deflate=False,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)  # Stopping cuts requests short.
    server.run([listener])
