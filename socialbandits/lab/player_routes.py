"""What a player's link opens. A page names its window in each request; a program need not."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, ConfigDict, Field

from socialbandits.errors import require
from socialbandits.lab.replies import as_json, page
from socialbandits.lab.room import Room
from socialbandits.lab.views import page_view, player_view, stamp

WindowKey = Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]


class Joining(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")
    window: WindowKey
    take_over: bool = False


class Choice(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")
    round: int = Field(ge=1)
    button: str = Field(max_length=1)
    response_ms: int | None = Field(None, ge=0, le=10**10)
    window: WindowKey | None = None


def player_routes(room: Room) -> APIRouter:
    router, lab = APIRouter(prefix="/play/{token}"), room.lab

    def seat_of(token: str) -> tuple[int, int]:
        if token not in lab.seats:
            raise HTTPException(404, "This link is not valid. Ask the host for yours.")
        return lab.seats[token]

    def reply(game: int, seat: int, window: str | None, known: int | None = None) -> Response:
        if window is None or lab.games[game].is_held_by(seat, window):
            room.hear(game, seat)
        if window is None:
            return as_json(player_view(lab.games[game], seat))
        if known is not None and known == stamp(room, game, seat, window):
            return Response(status_code=204)
        return as_json(page_view(room, game, seat, window))

    @router.post("/choice")
    async def choose(token: str, choice: Choice) -> Response:
        game, seat = seat_of(token)
        buttons = lab.games[game].buttons
        require(choice.button in buttons, f"the buttons are {', '.join(buttons)}")
        move = choice.round, choice.button, choice.response_ms, choice.window
        await room.change(lab.choose, game, seat, *move)
        return reply(game, seat, choice.window)

    @router.get("/view")
    async def view(token: str, window: str, known: int | None = None) -> Response:
        """Answers at once: a browser has six connections to a server, for all its tabs."""
        return reply(*seat_of(token), window, known)

    @router.get("/state")
    async def state(token: str, after: int | None = None) -> Response:
        """With `after`, waits a while for more than that many rounds to be finished."""
        game, seat = seat_of(token)
        if lab.games[game].finished_rounds == after:
            room.hear(game, seat)
            await room.wait_for_news(game)
        return reply(game, seat, None)

    @router.post("/join")
    async def join(token: str, joining: Joining) -> Response:
        game, seat = seat_of(token)
        await room.change(lab.join, game, seat, joining.window, joining.take_over)
        return reply(game, seat, joining.window)

    @router.get("")
    async def player_page(token: str) -> Response:
        seat_of(token)
        return page("player")

    return router
