"""The web app: one page, and the questions that it may ask."""

import asyncio
import socket
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from dudo._advice.advisor import Advisor, prepare
from dudo._advice.opponents import Opponents
from dudo._errors import DudoError
from dudo._game.explain import PRESETS_IN_BRIEF
from dudo._game.game import MOST_FACES, MOST_SEATS, Game
from dudo._game.rules import CHOICES, PRESETS
from dudo._opponents.style import STYLES
from dudo._web.access import Access
from dudo._web.answers import ROUTES
from dudo._web.jobs import BusyError, Jobs
from dudo._web.page import build_page, to_json
from dudo._web.people import KINDS
from dudo._web.questions import MOST_BYTES, MOST_RECORD_BYTES, Question, check_size, read_opponent
from dudo._web.store import Store

_WAIT_SECONDS = 0.5  # for an answer, before replying with its progress
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def page_settings(game: Game, against: list[str], risk: float) -> dict[str, Any]:
    """The choices that the page offers, and the table that it starts from. `against` is for all or by seat."""
    styles = [str(read_opponent(text)) for text in against]
    Opponents(check_size(game), styles if len(styles) > 1 else styles[0])  # which refuses a list that does not fit
    risk = Question({"risk": risk}).risk()
    preset = game.rules.name if game.rules.name in PRESETS else "dudo"
    house = {name: value for name, value in asdict(game.rules).items() if value != getattr(PRESETS[preset], name)}
    table = {"dice": ",".join(map(str, game.dice)), "rules": preset, "house": house, "faces": game.faces}
    return {
        "table": table | {"palifico": game.palifico, "against": ",".join(styles), "risk": risk},
        "presets": {name: asdict(rules) for name, rules in PRESETS.items()},
        "presets_in_brief": PRESETS_IN_BRIEF,
        "fields": {key: {"least": of[0]} if isinstance(of, range) else {"choices": of} for key, of in CHOICES.items()},
        "styles": list(STYLES),
        "kinds": KINDS,
        "most_seats": MOST_SEATS,
        "most_faces": MOST_FACES,
        "most_bytes": MOST_BYTES,
        "most_record_bytes": MOST_RECORD_BYTES,
    }


def build_app(access: Access, settings: dict[str, Any], store: Store) -> ASGIApp:
    page, jobs = build_page(settings, served=True), Jobs()

    async def answer(request: Request) -> Response:
        """200 with the answer, 202 with its progress, or 503 if there is no room for it.

        With ``Prefer: respond-async``, work that is known to be long gets its 202 at once.
        """
        route, body = ROUTES[request.url.path.removeprefix("/api/")], await request.body()
        try:
            job = jobs.find_or_start((route, body), lambda report: to_json(route(Question.parse(body), report)))
            news: list[asyncio.Future[Any]] = [asyncio.wrap_future(job.answer)]
            news[0].add_done_callback(lambda done: done.exception())  # or asyncio logs one that nobody waited for
            if request.headers.get("prefer") == "respond-async":
                news.append(asyncio.wrap_future(job.is_long))
            await asyncio.wait(news, timeout=_WAIT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if not job.answer.done():
                return _text(f"{job.progress or 'Solving'} · {time.monotonic() - job.began:.0f} s", 202)
            jobs.forget((route, body))
            return _json(job.answer.result())
        except BusyError:
            return _text("Waiting for other solves to finish", 503)

    async def kept(request: Request) -> Response:
        """Each record's revision, with its value unless the page has that revision."""
        known = Question.parse(await request.body()).read("known", dict)
        records = await run_in_threadpool(store.records)
        same = {name: {"revision": known[name]} for name in records if known.get(name) == records[name]["revision"]}
        return _json(to_json({"records": records | same, "saved": store.saved, "notices": store.notices}))

    async def keep(request: Request) -> Response:
        question = Question.parse(await request.body())
        name, old_revision = question.read("name", str), question.optional("replaces", str)
        taken = await run_in_threadpool(store.replace, name, old_revision, question.read("record", dict))
        return _json(to_json({"taken": taken, "saved": store.saved}))

    routes = [
        Route("/", lambda _: HTMLResponse(page, headers=_HEADERS)),
        Route("/api/kept", kept, methods=["POST"]),
        Route("/api/keep", keep, methods=["POST"], max_body_size=MOST_RECORD_BYTES),
        *(Route(f"/api/{name}", answer, methods=["POST"]) for name in ROUTES),
    ]
    refusals: Any = dict.fromkeys((DudoError, ClientDisconnect), lambda _, error: _text(str(error), 400))
    return access.guard(Starlette(routes=routes, exception_handlers=refusals, max_body_size=MOST_BYTES))


def run_app(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C. Requests are not logged, since they hold the token."""
    first_advisor = Advisor(Game((1, 1, 1)))  # Its kernels load while the players are being named.
    threading.Thread(target=prepare, args=(first_advisor,), daemon=True).start()
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _json(text: str) -> Response:
    return Response(text, media_type="application/json", headers=_HEADERS)


def _text(text: str, status: int) -> Response:
    return PlainTextResponse(text.encode(errors="replace"), status, _HEADERS)
