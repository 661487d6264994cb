"""The web routes of the host: pages, new games, and the control and export of games."""

import asyncio
import io
import secrets
from collections.abc import Callable
from typing import Annotated, Any

import segno
from fastapi import APIRouter, Body, Depends, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from socialbandits.lab.design import Design, check_seat_policy, seat_policies
from socialbandits.lab.replies import as_json, page
from socialbandits.lab.room import Room
from socialbandits.lab.settings import SHAPES, Settings, chances_in
from socialbandits.lab.views import host_view
from socialbandits.results.files import csv_text

Text = Annotated[str, Body(embed=True)]
Switch = Annotated[bool, Body(embed=True, strict=True)]


class Form(BaseModel):
    """The fields of the host's form for a new game."""

    model_config = ConfigDict(strict=True, extra="forbid")
    network: str
    people: int = Field(ge=0)
    agents: int = Field(ge=0)
    policy: str
    means: str
    rounds: int
    time_limit: float | None
    instructions: str


def host_routes(room: Room, settings: Settings) -> APIRouter:
    """Return the router of all that the host's secret link opens."""

    async def check_host(token: str) -> None:
        """Raise a 404 unless the token is the host's."""
        expected = room.lab.host_token.encode()
        if not secrets.compare_digest(token.encode(errors="replace"), expected):
            raise HTTPException(404, "This link is not valid.")

    router = APIRouter(prefix="/host/{token}", dependencies=[Depends(check_host)])
    _add_pages(router)
    _add_new_games(router, room, settings)
    _add_games(router, room)
    return router


def _add_pages(router: APIRouter) -> None:
    """Add the routes of the host's page, the sheet of links, and its QR codes."""

    @router.get("")
    async def host_page() -> Response:
        """Return the host's HTML page."""
        return page("host")

    @router.get("/sheet")
    async def sheet() -> Response:
        """Return the HTML page of the players' links, to print."""
        return page("sheet")

    @router.get("/qr")
    def qr_code(link: Annotated[str, Query(max_length=500)]) -> Response:
        """Return the QR code of a link as SVG.

        The page gives the whole link, since only a browser knows the address of a proxy.
        """
        image = io.BytesIO()
        segno.make_qr(link, error="m").save(image, kind="svg", light="white", omitsize=True)
        return Response(image.getvalue(), media_type="image/svg+xml")


def _add_new_games(router: APIRouter, room: Room, settings: Settings) -> None:
    """Add the routes that create games, from the form or from a design in JSON."""

    async def add(draw: Callable[[], dict[str, Any]]) -> Response:
        """Draw a game off the event loop, store it, and return the host's view of it."""
        setup = await asyncio.wrap_future(room.simulator.submit(draw))
        return as_json(host_view(room, room.lab.add_game(setup)), 201)

    @router.post("/games")
    async def add_design(design: Annotated[dict[str, Any], Body()]) -> Response:
        """Create a game from a `Design` given as JSON."""
        return await add(lambda: Design.from_table(design).draw())

    @router.get("/form")
    async def first_values() -> Response:
        """Return the form's choices, and its first values, which are the command's."""
        values = {name: getattr(settings, name) for name in Form.model_fields}
        return as_json(
            {
                "values": values | {"means": " ".join(map(str, settings.means))},
                "networks": SHAPES | {settings.network: SHAPES.get(settings.network, "")},
                "policies": seat_policies(),
                "graph_seats": None if settings.graph is None else settings.graph.agents,
            }
        )

    @router.post("/form")
    async def add_form(form: Form) -> Response:
        """Create a game from the host's form."""
        graph = settings.graph if form.network == settings.network else None
        values = form.model_dump(exclude={"means"})
        return await add(Settings(**values, means=chances_in(form.means), graph=graph).draw)


def _add_games(router: APIRouter, room: Room) -> None:
    """Add the routes that list, change and export the games."""
    lab = room.lab

    def check_exists(game: int, seat: int = 0) -> None:
        """Raise a 404 unless there is such a game and seat."""
        if game not in lab.games or not 0 <= seat < len(lab.games[game].seats):
            raise HTTPException(404, "There is no such game or seat.")

    async def change(method: Callable[..., None], game: int, *arguments: Any) -> Response:
        """Call a method of the lab on a game, and return the host's view once it is stored."""
        check_exists(game)
        await room.change(method, game, *arguments)
        return as_json(host_view(room, game))

    @router.get("/games")
    async def games() -> Response:
        """Return the host's view of every game."""
        views = [host_view(room, number) for number in lab.games]
        return as_json({"policies": seat_policies(), "games": views, "trouble": room.trouble})

    @router.post("/games/{game}/seats/{seat}")
    async def hand_over(game: int, seat: int, policy: Text) -> Response:
        """Give a person's seat to a policy."""
        check_exists(game, seat)
        check_seat_policy(policy)
        return await change(lab.hand_over, game, seat, policy)

    @router.post("/games/{game}/archive")
    async def archive(game: int, archived: Switch) -> Response:
        """Close a game to further play, or open it again."""
        return await change(lab.set_archived, game, archived)

    @router.post("/games/{game}/clock")
    async def clock(game: int, runs: Switch) -> Response:
        """Start or pause a game's clock."""
        return await change(lab.set_clock, game, runs)

    @router.post("/games/{game}/instructions")
    async def instructions(game: int, text: Text) -> Response:
        """Replace the host's text for a game's players."""
        return await change(lab.set_instructions, game, text.strip())

    @router.get("/games/{game}/export")
    async def export(game: int) -> Response:
        """Return a game's moves as a CSV file to save."""
        check_exists(game)
        saving = {"content-disposition": f'attachment; filename="game-{game}.csv"'}
        return Response(csv_text(lab.games[game].table()), headers=saving, media_type="text/csv")
