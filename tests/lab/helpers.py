import io
import subprocess
import time
from contextlib import contextmanager

import pandas as pd
import pytest

from socialbandits.lab.design import Design
from tests.helpers import COMMAND, net
from tests.servers import free_port, running


class Served:
    """A lab's process, and a client of it. `host` is the path of the host's page."""

    def __init__(self, process, client, host):
        self.process, self.host, self.address = process, host, str(client.base_url)
        self.get, self.post = client.get, client.post

    def games(self):
        return self.get(f"{self.host}/games").json()["games"]

    def paths(self, game):
        """The game's own path, and its seats' links."""
        return f"{self.host}/games/{game['game']}", [seat["link"] for seat in game["seats"]]

    def add(self, **design):
        reply = self.post(f"{self.host}/games", json={"rounds": 3} | design)
        return self.paths(reply.raise_for_status().json())

    def join(self, link, window="w", **more):
        return self.post(f"{link}/join", json={"window": window, **more})

    def view(self, link, window="w"):
        return self.get(f"{link}/view", params={"window": window}).json()

    def choose(self, link, round_, button="A", **more):
        choice = {"round": round_, "button": button, "response_ms": 5, **more}
        return self.post(f"{link}/choice", json=choice)

    def exported(self, game):
        return pd.read_csv(io.StringIO(self.get(f"{game}/export").text))


@contextmanager
def serving(database, *options):
    httpx = pytest.importorskip("httpx")
    pytest.importorskip("fastapi")
    port = free_port()
    command = [*COMMAND, "lab", "--db", database, "--port", port, *options]
    with (
        running(command, port, stdout=subprocess.PIPE, text=True) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as client,
        server.stdout,
    ):
        yield Served(server, client, server.stdout.readline().strip().partition(str(port))[2])


def drawn(seats=2, kind="clique", **design):
    return Design(network=net(kind, seats), **{"rounds": 3} | design).draw()


def eventually(look):
    deadline = time.monotonic() + 120
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found
