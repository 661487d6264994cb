"""Keeps other sites out of the dashboard.

A page from anywhere can open a websocket to this machine, or point its own name at it. So a request
must use one of the dashboard's names, and come from the dashboard's own page.
"""

import re
import socket
from typing import Any

import psutil
from starlette.datastructures import Headers
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.websockets import WebSocketClose

from socialbandits.errors import require

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERYWHERE = {"0.0.0.0", "::"}


def guarded(app: Any, listening_on: list[str], other_names: list[str]) -> Any:
    """Return the application behind checks of each request's Host and Origin."""
    for name in other_names:
        require(
            re.fullmatch(r"[\w.-]+|[\da-fA-F]*(:[\da-fA-F]*){2,}", name),
            f'--allow-host is "{name}"; give a name or an address alone, as in lab.example.org',
        )
    names = [*_LOOPBACK, *listening_on, *other_names]
    names += _names_of_this_machine() if _EVERYWHERE.intersection(listening_on) else []
    hosts = [_as_in_a_link(name) for name in names]
    hosts.append("[")  # older Starlettes cut an IPv6 address at its first colon
    proxies = set(map(_as_in_a_link, other_names))

    async def serve(scope: Any, receive: Any, send: Any) -> None:
        """Pass a request on to the application, or refuse it if another site's page sent it."""
        handler = app
        if scope["type"] != "lifespan" and not _is_from_own_page(Headers(scope=scope), proxies):
            is_socket = scope["type"] == "websocket"
            handler = WebSocketClose() if is_socket else PlainTextResponse("Invalid origin", 403)
        await handler(scope, receive, send)

    return TrustedHostMiddleware(serve, hosts, www_redirect=False)


def _is_from_own_page(headers: Headers, proxies: set[str]) -> bool:
    """Return whether the Origin, if any, is the Host; or is a proxy, which may change the Host."""
    if "origin" not in headers:  # a browser gives one with every websocket
        return True
    origin = headers["origin"].lower().partition("://")[2]
    return origin == headers["host"].lower() or re.sub(r":\d+\Z", "", origin) in proxies


def _names_of_this_machine() -> list[str]:
    """Return this machine's host names and network addresses."""
    addresses = (each for card in psutil.net_if_addrs().values() for each in card)
    numbers = [x.address for x in addresses if x.family in (socket.AF_INET, socket.AF_INET6)]
    name = socket.gethostname()
    return [name, f"{name}.local", socket.getfqdn(), *numbers]


def _as_in_a_link(name: str) -> str:
    """Return a host as it is written in a URL: in lower case, and in brackets if it is IPv6."""
    return (f"[{name}]" if ":" in name else name).lower()
