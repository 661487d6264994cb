"""The web routes of a player. A page names its window in each request; a program need not.

These routes carry nearly all the load, so they are Starlette's plain ones, which cost less.
"""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from socialbandits.errors import require
from socialbandits.lab.replies import as_json, page
from socialbandits.lab.room import Room
from socialbandits.lab.views import page_view, player_view, stamp

WindowKey = Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]


class JoinRequest(BaseModel):
    """A browser window's request to take a seat."""

    model_config = ConfigDict(strict=True, extra="forbid")
    window: WindowKey
    take_over: bool = False
    text_read: str | None = None  # the host's own, as the page showed it


class ChoiceRequest(BaseModel):
    """A player's choice of a button in one round."""

    model_config = ConfigDict(strict=True, extra="forbid")
    round: int = Field(ge=1)
    button: str = Field(max_length=1)
    response_ms: int | None = Field(None, ge=0, le=10**10)
    window: WindowKey | None = None


class ViewQuery(BaseModel):
    """A page's request for what it should show."""

    window: WindowKey
    known: int | None = None  # the stamp of the view that the page has


class StateQuery(BaseModel):
    """A program's request for the state, once more than `after` rounds are finished."""

    after: int | None = None


def player_routes(room: Room) -> list[Route]:
    """Return the routes that a player's secret link opens."""
    lab = room.lab

    def seat_of(request: Request) -> tuple[int, int]:
        """Return the game and the seat of the request's link, or raise a 404."""
        if (token := request.path_params["token"]) not in lab.seats:
            raise HTTPException(404, "This link is not valid. Ask the host for yours.")
        return lab.seats[token]

    def reply(game: int, seat: int, window: str | None, known: int | None = None) -> Response:
        """Note that the player is there, and return their view, or a 204 if the page has it."""
        if window is None or lab.games[game].is_held_by(seat, window):
            room.note_presence(game, seat)
        if window is None:
            return as_json(player_view(lab.games[game], seat))
        if known is not None and known == stamp(room, game, seat, window):
            return Response(status_code=204)
        return as_json(page_view(room, game, seat, window))

    async def choose(request: Request) -> Response:
        """Play the player's choice, and return the new view once it is stored."""
        choice = ChoiceRequest.model_validate_json(await request.body())
        game, seat = seat_of(request)
        buttons = lab.games[game].buttons
        require(choice.button in buttons, f"the buttons are {', '.join(buttons)}")
        move = choice.round, choice.button, choice.response_ms, choice.window
        await room.change(lab.choose, game, seat, *move)
        return reply(game, seat, choice.window)

    async def view(request: Request) -> Response:
        """Return the page's view at once: a browser has six connections, for all its tabs."""
        looking = ViewQuery.model_validate(dict(request.query_params))
        return reply(*seat_of(request), looking.window, looking.known)

    async def state(request: Request) -> Response:
        """Return a program's view. With `after`, first wait a while for a later round to finish."""
        waiting = StateQuery.model_validate(dict(request.query_params))
        game, seat = seat_of(request)
        if lab.games[game].finished_rounds == waiting.after:
            room.note_presence(game, seat)
            await room.wait_for_news(game)
        return reply(game, seat, None)

    async def join(request: Request) -> Response:
        """Give the seat to the window that asks, and return its view."""
        joining = JoinRequest.model_validate_json(await request.body())
        game, seat = seat_of(request)
        claim = joining.window, joining.take_over, joining.text_read
        await room.change(lab.join, game, seat, *claim)
        return reply(game, seat, joining.window)

    async def player_page(request: Request) -> Response:
        """Return the player's HTML page, if the link is valid."""
        seat_of(request)
        return page("player")

    return [
        Route("/play/{token}/choice", choose, methods=["POST"]),
        Route("/play/{token}/view", view),
        Route("/play/{token}/state", state),
        Route("/play/{token}/join", join, methods=["POST"]),
        Route("/play/{token}", player_page),
    ]
