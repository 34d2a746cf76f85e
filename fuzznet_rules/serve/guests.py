"""The addresses of a hosted table. Each has a token in it, which says who is asking."""

import asyncio
import json

from pydantic import ValidationError
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.rulebook.play.page import PLAYERS_SCRIPTS
from fuzznet_rules.rulebook.templating import asset
from fuzznet_rules.serve.guard import TABLES, Throttle, too_often
from fuzznet_rules.serve.responses import file_response, not_found, unless_gone
from fuzznet_rules.serve.tables.hall import Hall
from fuzznet_rules.serve.tables.room import LONGEST_NOTE, REQUEST, Refused, Room
from fuzznet_rules.serve.templating import render
from fuzznet_rules.view.stencils import SPECTATOR

MOST_TABS, MOST_SPECTATORS = 8, 50
_STYLES = ("pictures.css", "table.css", "viewer.css", "play.css")
_SCRIPTS = (*PLAYERS_SCRIPTS, "table/play/remote.js", "table/play/guest.js")
_FOR_GOOD, _FOR_NOW = 4000, 1013
"""The codes with which a socket is closed: the page tries again only after the second."""
_NO_TABLE = "There is no table at this link. It may be cut short, or the table may have been closed."
_DAMAGED = "This table can't be opened, since its files on the host's computer are damaged."


class Guests:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._pages, self._requests, self._strangers = Throttle(100, 1000), Throttle(20, 60), Throttle(2, 30)

    def routes(self) -> list[BaseRoute]:
        start = TABLES + "{name}/{token}"
        return [
            Route(start, lambda request: RedirectResponse(f"{request.path_params['token']}/")),
            WebSocketRoute(f"{start}/socket", self._socket),
            Route(start + "/{path:path}", self._file),
            Route(
                TABLES + "{rest:path}", self._turn_away
            ),  # The guard lets these by, so none may reach the designer's.
        ]

    async def _turn_away(self, request: HTTPConnection) -> Response:
        is_allowed = self._strangers.allows(request.client and request.client.host)
        return PlainTextResponse(_NO_TABLE, 403) if is_allowed else too_often()

    async def _admit(self, request: HTTPConnection) -> tuple[Room, int] | Response:
        name = request.path_params["name"]
        if (viewer := self._hall.viewer(name, request.path_params["token"])) is None:
            return await self._turn_away(request)
        if not self._pages.allows((name, viewer)):
            return too_often()
        try:
            return await self._hall.room(name), viewer
        except (RulesError, OSError) as problem:
            self._hall.warn(f"the table {name} can't be opened: {problem}")
            return PlainTextResponse(_DAMAGED, 500)

    async def _file(self, request: Request) -> Response:
        if isinstance(admitted := await self._admit(request), Response):
            return admitted
        (room, viewer), path = admitted, request.path_params["path"]
        engine, heading = room.table.engine, room.table.heading
        if not path:
            table = json.dumps({"seat": max(viewer, 0), "names": [one.name for one in heading.seats]})
            who = "Watching" if viewer == SPECTATOR else heading.seats[viewer - 1].name
            shown = {"title": heading.title, "variant": engine.words, "book": engine.book, "who": who, "table": table}
            parts = {"styles": _STYLES, "scripts": _SCRIPTS, "is_seated": viewer > 0, "longest": LONGEST_NOTE}
            return HTMLResponse(render("guest", **shown, **parts))
        if path in engine.files:
            return file_response(path, engine.files[path])
        if path.startswith("assets/") and (name := path.removeprefix("assets/")) in (*_STYLES, *_SCRIPTS):
            return file_response(path, asset(name).encode())
        found = (
            await self._hall.book(engine.copy).file(path.removeprefix("book/")) if path.startswith("book/") else None
        )
        return file_response(path, found.data) if found else not_found()

    async def _socket(self, socket: WebSocket) -> None:
        if isinstance(admitted := await self._admit(socket), Response):
            if admitted.status_code == 429:
                return await unless_gone(socket.close())
            await unless_gone(socket.accept())
            return await unless_gone(socket.close(_FOR_GOOD, bytes(admitted.body).decode()))
        room, viewer = admitted
        room.present[viewer] += 1
        try:
            await unless_gone(socket.accept())
            if room.present[viewer] > (MOST_SPECTATORS if viewer == SPECTATOR else MOST_TABS):
                return await unless_gone(socket.close(_FOR_NOW, "This link is open in too many windows."))
            room.play_on()
            async with asyncio.TaskGroup() as tasks:
                telling = tasks.create_task(self._tell(socket, room, viewer))
                await self._listen(socket, room, viewer)
                telling.cancel()
        finally:
            room.present[viewer] -= 1

    async def _tell(self, socket: WebSocket, room: Room, viewer: int) -> None:
        """Sends what is new, whenever there is any. One who reads slowly gets several changes as one, and holds up
        nobody."""
        known, last = (0, 0), ""
        while not room.is_closed:
            later = room.changed.next
            news, known = await room.news_for(viewer, known)
            if news != last:
                await unless_gone(socket.send_text(last := news))
            await later.wait()
        await unless_gone(socket.close(_FOR_GOOD, "The designer has closed this table."))

    async def _listen(self, socket: WebSocket, room: Room, viewer: int) -> None:
        while (message := await socket.receive())["type"] == "websocket.receive":
            if not self._requests.allows((socket.path_params["name"], viewer)):
                return await unless_gone(socket.close(_FOR_NOW, "Too many requests."))
            try:
                request = REQUEST.validate_json(message.get("text") or "")
            except ValidationError:
                return await unless_gone(socket.close(_FOR_GOOD, "That is not a request that a table takes."))
            try:
                answer = await asyncio.shield(room.handle(viewer, request))
            except Refused as refusal:
                answer = {"refused": str(refusal)}
            if not room.is_closed:
                await unless_gone(socket.send_json({"answers": request.id, **answer}))
