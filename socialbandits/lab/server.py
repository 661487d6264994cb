"""The lab's routes. Handlers share one event loop, so changes to a game never interleave."""

import asyncio
import json
import secrets
import sqlite3
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field

from socialbandits.errors import InputError, require
from socialbandits.lab.database import Lab
from socialbandits.lab.design import Design, check_seat_policy, seat_policies
from socialbandits.lab.game import Game, OutOfTurn
from socialbandits.lab.views import host_view, player_view
from socialbandits.storage.files import csv_text

_STATIC = Path(__file__).with_name("static")
_LARGEST_BODY, _LONGEST_WAIT_SECONDS = 32_000, 20
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),  # a page's address is its key
    (b"content-security-policy", b"default-src 'self'; img-src data:; frame-ancestors 'none'"),
]
_STATUS = {InputError: 422, OutOfTurn: 409, sqlite3.Error: 503}

Changes = dict[int, asyncio.Event]


class Choice(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")
    round: int = Field(ge=1)
    button: str = Field(max_length=1)
    response_ms: int | None = Field(None, ge=0, le=10**10)


def create_app(lab: Lab) -> Any:
    app = FastAPI(openapi_url=None)
    changes: Changes = defaultdict(asyncio.Event)
    app.include_router(_player_routes(lab, changes))
    app.include_router(_host_routes(lab, changes))
    app.mount("/static", StaticFiles(directory=_STATIC))
    for kind, status in _STATUS.items():
        app.add_exception_handler(kind, lambda _, error, s=status: _json({"detail": str(error)}, s))
    app.add_exception_handler(RequestValidationError, _malformed)
    return _guarded(app)


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def _malformed(_: Request, error: Any) -> Response:
    problem = error.errors()[0]
    return _json({"detail": f"{problem['loc'][-1]}: {problem['msg']}"}, 422)


def _guarded(app: FastAPI) -> Any:
    """Refuses a large body before reading it, and marks every reply private."""

    async def serve(scope: Any, receive: Any, send: Any) -> None:
        async def send_marked(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        headers = dict(scope.get("headers", ()))
        handler: Any = app
        if b"transfer-encoding" in headers:
            handler = _json({"detail": "send a Content-Length"}, 411)
        elif int(headers.get(b"content-length", 0)) > _LARGEST_BODY:
            handler = _json({"detail": f"a request may hold {_LARGEST_BODY} bytes"}, 413)
        await handler(scope, receive, send_marked)

    return serve


def _announce(changes: Changes, game: int) -> None:
    if waiting := changes.pop(game, None):
        waiting.set()


def _player_routes(lab: Lab, changes: Changes) -> APIRouter:
    router = APIRouter(prefix="/play/{token}")

    def seat_of(token: str) -> tuple[int, int]:
        if token not in lab.seats:
            raise HTTPException(404, "This link is not valid. Ask the host for yours.")
        return lab.seats[token]

    @router.get("")
    async def page(token: str) -> Response:
        seat_of(token)
        return FileResponse(_STATIC / "player.html")

    @router.get("/state")
    async def state(token: str, after: int | None = None) -> Response:
        """With `after`, waits a while for more than that many rounds to be finished."""
        game, seat = seat_of(token)
        if lab.games[game].finished_rounds == after:
            with suppress(TimeoutError):
                await asyncio.wait_for(changes[game].wait(), _LONGEST_WAIT_SECONDS)
        return _json(player_view(lab.games[game], seat))

    @router.post("/choice")
    async def choose(token: str, choice: Choice) -> Response:
        game, seat = seat_of(token)
        buttons = list(ascii_uppercase[: len(lab.games[game].setup["means"])])
        require(choice.button in buttons, f"the buttons are {', '.join(buttons)}")
        done = lab.games[game].finished_rounds
        lab.choose(game, seat, choice.round, choice.button, choice.response_ms)
        if lab.games[game].finished_rounds > done:
            _announce(changes, game)
        return _json(player_view(lab.games[game], seat))

    return router


def _host_routes(lab: Lab, changes: Changes) -> APIRouter:
    async def check_host(token: str) -> None:
        if not secrets.compare_digest(token.encode(errors="replace"), lab.host_token.encode()):
            raise HTTPException(404, "This link is not valid.")

    router = APIRouter(prefix="/host/{token}", dependencies=[Depends(check_host)])

    def game_of(game: int, seat: int = 0) -> Game:
        if game not in lab.games or not 0 <= seat < len(lab.games[game].seats):
            raise HTTPException(404, "There is no such game or seat.")
        return lab.games[game]

    @router.get("")
    async def page() -> Response:
        return FileResponse(_STATIC / "host.html")

    @router.get("/games")
    async def games() -> Response:
        views = [host_view(number, game) for number, game in lab.games.items()]
        return _json({"policies": seat_policies(), "games": views})

    @router.post("/games")
    async def add_game(design: Annotated[dict[str, Any], Body()]) -> Response:
        setup = await asyncio.to_thread(lambda: Design.from_table(design).draw())
        number = lab.add_game(setup)
        return _json(host_view(number, lab.games[number]), 201)

    @router.post("/games/{game}/seats/{seat}")
    async def hand_over(game: int, seat: int, policy: Annotated[str, Body(embed=True)]) -> Response:
        game_of(game, seat)
        check_seat_policy(policy)
        lab.hand_over(game, seat, policy)
        _announce(changes, game)
        return _json(host_view(game, lab.games[game]))

    @router.get("/games/{game}/export")
    async def export(game: int) -> Response:
        saving = {"content-disposition": f'attachment; filename="game-{game}.csv"'}
        return Response(csv_text(game_of(game).table()), headers=saving, media_type="text/csv")

    return router
