"""Opens a socket and serves a web application on it, for the dashboard and the lab."""

import signal
import socket
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from socialbandits.errors import InputError, missing_extra, require


def require_extra(extra: str, *modules: str) -> None:
    """Raise `InputError`, which says how to install the extra, if any of its modules is missing."""
    require(all(map(find_spec, modules)), missing_extra(f"the {extra}", extra))


def listen(host: str, port: int) -> socket.socket:
    """Return a socket that listens at the address, or raise `InputError` if it cannot."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port} ({error.strerror}); try another --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    """Return the URL at which a browser reaches a listening socket."""
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    elif ":" in host:
        host = f"[{host}]"
    return f"http://{host}:{port}"


def serve(app: Any, listener: socket.socket) -> None:
    """Serve a web application on the socket until Ctrl-C or SIGTERM."""
    import uvicorn

    print("Press Ctrl-C to stop.", file=sys.stderr)
    # No access log: it would record players' addresses and links.
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=1)
    # uvicorn raises its signal again once it has stopped, and SIGTERM would skip all tidying up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
