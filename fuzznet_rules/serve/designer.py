"""The designer's addresses: the site, the verdicts, the playtests and the tables, each with the bar that keeps it
fresh."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.playtest.reports.page import styles
from fuzznet_rules.rulebook.templating import asset
from fuzznet_rules.serve import jobs
from fuzznet_rules.serve.guard import TABLES, Whereabouts
from fuzznet_rules.serve.preview.building import Summary
from fuzznet_rules.serve.preview.playtests import Playtests, Trial
from fuzznet_rules.serve.preview.site import Site, Version
from fuzznet_rules.serve.preview.verdicts import Verdicts
from fuzznet_rules.serve.responses import file_response, not_found, unless_gone
from fuzznet_rules.serve.tables.hall import LONGEST_NAME, Hall, Place
from fuzznet_rules.serve.templating import diagnostics_html, render

_OWN_PAGES = {"verdicts": "Verdicts", "playtest": "Playtest", "friends": "Play with friends"}
_PRACTICE = {
    "learner:5": "The learner, after a few seconds' practice",
    "learner": "The learner, after its full practice",
}
_LOOK_SECONDS = 1
"""How often a page is looked at again with no news, since records can be added to the playtests by hand."""


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 4 else None


class Designer:
    def __init__(self, rules: Path, playtests: Path, where: Whereabouts, warn: Callable[[str], None]) -> None:
        self._changed, self._where = jobs.Changed(), where
        self.site, self._verdicts = Site(rules, self._changed, self._follow), Verdicts(rules, self._changed)
        self._playtests = Playtests(rules, playtests, self._changed)
        self.hall = Hall(rules, playtests, self._changed, warn)

    def _follow(self, version: Version | None) -> None:
        self._verdicts.stop()
        self._playtests.stop()
        if version and version.summary:
            self._verdicts.start(version.summary.sources)

    def stop(self) -> None:
        self._follow(None)
        self.site.stop()
        self.hall.stop()

    def routes(self) -> list[BaseRoute]:
        return [
            WebSocketRoute("/live", self._live),
            Route("/live.js", lambda _: file_response("live.js", asset("live.js").encode())),
            Route("/verified.html", lambda _: RedirectResponse("/verdicts")),
            Route("/friends", self._change_tables, methods=["POST"]),
            Route("/game-{name}", self._game),
            Route("/{path:path}", self._page),
        ]

    @property
    def _summary(self) -> Summary | None:
        return self.site.good.summary if self.site.good else None

    def _stamp(self, page: str) -> str:
        """Changes whenever the page must be loaded again."""
        if page in _OWN_PAGES:
            summary = self._summary
            return repr(summary and (summary.title, summary.editions, summary.players, summary.strategies))
        return found.stamp if (found := self.site.at_hand(page)) else ""

    def _bar(self) -> dict[str, Markup]:
        latest, findings = self.site.latest, self._verdicts.findings
        is_current = latest is self.site.good and not latest.mistakes
        return {
            "status": render("status", latest=latest, is_current=is_current, findings=findings),
            "mistakes": render("mistakes", html=diagnostics_html(latest.mistakes), good=self.site.good, latest=latest),
        }

    def _trial(self, query: Mapping[str, str], summary: Summary) -> Trial:
        bots, edition, players = (*_PRACTICE, *summary.strategies, "random"), query.get("edition"), query.get("players")
        return Trial(
            edition if edition in summary.editions else None,
            _number(players) if _number(players) in summary.players else None,
            query["bot"] if query.get("bot") in bots else bots[0],
        )

    def _parts(self, page: str, query: Mapping[str, str]) -> dict[str, Markup]:
        """The parts of one of the server's own pages that change while it is open."""
        latest, summary = self.site.latest, self._summary
        if page == "verdicts":
            warnings = diagnostics_html(latest.warnings)
            return {
                "verdicts": render("verdicts_now", latest=latest, findings=self._verdicts.findings, warnings=warnings)
            }
        if page == "playtest" and summary and (latest is self.site.good or latest.mistakes):
            return {
                "people": self._playtests.by_people(summary.sources),
                "bots": self._playtests.by_bots(summary.sources, self._trial(query, summary)),
            }
        if page == "friends":
            return {"tables": render("tables", tables=self.hall.unfinished(), start=self._where.for_friends + TABLES)}
        return {}

    def _with_bar(self, html: str, page: str, stamp: str, status: int = 200) -> Response:
        bar = render("bar", page=page, stamp=stamp, own_pages=_OWN_PAGES, parts=self._bar())
        before, end, after = html.rpartition("</body>")
        return HTMLResponse(f"{before}{bar!s}{end}{after}", status)

    def _own_page(self, page: str, query: Mapping[str, str], problem: Markup | None = None) -> Response:
        summary = self._summary
        html = render(
            page,
            title=_OWN_PAGES[page],
            styles=styles(),
            summary=summary,
            parts=self._parts(page, query),
            trial=summary and self._trial(query, summary),
            practice=_PRACTICE,
            where=self._where,
            longest=LONGEST_NAME,
            problem=problem,
        )
        return self._with_bar(str(html), page, self._stamp(page), 400 if problem else 200)

    def _notice(self, page: str, stamp: str, words: str, status: int) -> Response:
        html = render("notice", title=words, styles=styles(), summary=self._summary)
        return self._with_bar(str(html), page, stamp, status)

    async def _page(self, request: Request) -> Response:
        path = request.path_params["path"]
        if path in _OWN_PAGES:
            return self._own_page(path, request.query_params)
        path += "index.html" if not path or path.endswith("/") else ""
        found = await self.site.file(path)
        if not path.endswith(".html"):
            return file_response(path, found.data) if found else not_found()
        if found:
            return self._with_bar(found.data.decode(), path, found.stamp)
        words = "The rulebook has no such page now" if self.site.good else "The rules have a mistake"
        return self._notice(path, "", words, 404)

    async def _game(self, request: Request) -> Response:
        """A counterexample stays as it is while the rules are mended."""
        name = request.path_params["name"]
        if name.endswith(".html"):  # A chapter's name can start so too.
            request.path_params["path"] = f"game-{name}"
            return await self._page(request)
        with suppress(RulesError):
            if html := await self._verdicts.game_page(name):
                return self._with_bar(html, "game", "")
        return self._notice("game", "", "That game was of an earlier version. See the verdicts again", 404)

    async def _change_tables(self, request: Request) -> Response:
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        try:
            if "close" in form:
                await self.hall.close(form["close"])
                return RedirectResponse("/friends", 303)
            if not (players := _number(form.get("players"))):
                raise error("bad-option", "a table needs a number of players")
            places = [Place(form.get(f"name{at}", ""), form.get(f"bot{at}")) for at in range(1, players + 1)]
            name = await self.hall.open(self.site.latest.stamp, form.get("edition"), places)
        except RulesError as problem:
            return self._own_page("friends", {}, diagnostics_html(problem.diagnostics))
        except OSError as problem:
            return self._own_page("friends", {}, diagnostics_html(error("unreadable-file", str(problem)).diagnostics))
        return RedirectResponse(f"/friends#{name}", 303)

    async def _live(self, socket: WebSocket) -> None:
        page, query = socket.query_params.get("page", ""), dict(parse_qsl(socket.query_params.get("query", "")))
        await unless_gone(socket.accept())
        self.site.open_pages[page] += 1
        try:
            async with asyncio.TaskGroup() as tasks:
                telling = tasks.create_task(self._tell(socket, page, query))
                while (await socket.receive())["type"] == "websocket.receive":
                    pass
                telling.cancel()
        finally:
            self.site.open_pages -= Counter([page])

    async def _tell(self, socket: WebSocket, page: str, query: Mapping[str, str]) -> None:
        last = ""
        while True:
            later = self._changed.next
            news = json.dumps({"stamp": self._stamp(page), "bar": self._bar(), "parts": self._parts(page, query)})
            if news != last:
                await unless_gone(socket.send_text(last := news))
            with suppress(TimeoutError):
                await asyncio.wait_for(later.wait(), _LOOK_SECONDS)
