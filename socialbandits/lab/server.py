"""The lab as a web application. Every address in it is relative, so a proxy may move it."""

import re
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from socialbandits.errors import InputError
from socialbandits.lab.database import Lab
from socialbandits.lab.game import OutOfTurn
from socialbandits.lab.host_routes import host_routes
from socialbandits.lab.player_routes import player_routes
from socialbandits.lab.replies import STATIC, refusal
from socialbandits.lab.room import Room, cannot_save
from socialbandits.lab.settings import Settings

_LARGEST_BODY = 64_000
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),  # a page's address is its key
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    ),
]


def create_app(lab: Lab, settings: Settings) -> Any:
    """Return the ASGI application that serves a lab to its host and players."""
    room = Room(lab)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        """Close the room when the server stops."""
        yield
        room.close()

    app = FastAPI(openapi_url=None, redirect_slashes=False, lifespan=lifespan)
    app.routes.extend(player_routes(room))
    app.include_router(host_routes(room, settings))
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_exception_handler(InputError, lambda _, error: refusal(str(error), 422))
    app.add_exception_handler(OutOfTurn, lambda _, error: refusal(str(error), 409))
    app.add_exception_handler(sqlite3.Error, lambda _, error: refusal(cannot_save(error), 503))
    app.add_exception_handler(RequestValidationError, _malformed)
    app.add_exception_handler(ValidationError, _malformed)
    app.add_exception_handler(ClientDisconnect, lambda *_: refusal("the request broke off", 400))
    app.add_exception_handler(404, _not_found)
    return _guarded(app)


def _malformed(_: Request, error: Any) -> Response:
    """Return a 422 that names the first wrong field of a request."""
    problem = error.errors()[0]
    where = problem["loc"][-1] if problem["loc"] else "body"
    return refusal(f"{where}: {problem['msg']}", 422)


def _not_found(request: Request, error: Any) -> Response:
    """Return a 404, as a page for a person and JSON for a program, or drop a trailing slash."""
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if slashed := re.search(r"([^/]+)/\Z", path):
        return RedirectResponse(f"../{quote(slashed[1])}?{query}".removesuffix("?"))
    is_data = re.match(r"/(play|host)/[^/]+/", path)
    if is_data and "text/html" not in request.headers.get("accept", ""):
        return refusal(error.detail, 404)
    text = (STATIC / ("entrance.html" if path == "/" else "unknown.html")).read_text("utf-8")
    return HTMLResponse(text.replace("{root}", "../" * (path.count("/") - 1)), 404)


def _guarded(app: FastAPI) -> Any:
    """Return the app wrapped so that it refuses large bodies unread, and marks replies private."""

    async def serve(scope: Any, receive: Any, send: Any) -> None:
        """Pass one request to the app, unless its body is too large or of unknown length."""

        async def send_marked(message: Any) -> None:
            """Send a part of the reply, with the privacy headers added."""
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        headers = dict(scope.get("headers", ()))
        handler: Any = app
        if b"transfer-encoding" in headers:
            handler = refusal("send a Content-Length", 411)
        elif int(headers.get(b"content-length", 0)) > _LARGEST_BODY:
            handler = refusal(f"a request may hold {_LARGEST_BODY} bytes", 413)
        await handler(scope, receive, send_marked)

    return serve
