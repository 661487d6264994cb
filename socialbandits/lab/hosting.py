"""Starts the lab's server, and exports its games."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import filelock

from socialbandits.api import serving
from socialbandits.errors import InputError, counted, notify, require
from socialbandits.lab.database import Lab
from socialbandits.lab.design import Design
from socialbandits.networks import as_network
from socialbandits.storage.files import check_free, write_csv


def design_of(
    network: Any, agents: int, policy: str, means: Sequence[float], rounds: int
) -> Design:
    """The last `agents` seats of the network go to the policy."""
    shape = as_network(network)
    labels = [str(label) for label in shape.sample.labels]
    require(agents <= len(labels), f"--agents is {agents}, and there are {len(labels)} seats")
    policies = dict.fromkeys(labels[len(labels) - agents :], policy)
    return Design(tuple(means), rounds, shape.to_table(), policies)


def serve_lab(database: Path, design: Design, games: int, host: str, port: int) -> None:
    """Games of this design are added until the database holds `games`."""
    serving.require_extra("lab", "fastapi", "uvicorn")
    from socialbandits.lab.server import create_app

    try:
        lock = filelock.FileLock(f"{database}.lock", blocking=False).acquire()
    except filelock.Timeout:
        raise InputError(f"another lab is serving {database}; stop it, or use --db") from None
    except OSError as error:
        raise InputError(f"cannot write beside {database} ({error.strerror}); use --db") from None
    with lock, serving.listen(host, port) as listener, closing(Lab(database)) as opened:
        if opened.games:
            notify(
                f"{database} already holds {counted(len(opened.games), 'game')}, which go on as "
                "they were set up; add others with --games or on the host's page"
            )
        for _ in range(len(opened.games), games):
            opened.add_game(design.draw())
        print(f"Host's page: {serving.address(listener)}/host/{opened.host_token}", flush=True)
        serving.serve(create_app(opened), listener)


def export_games(database: Path, folder: Path, overwrite: bool) -> dict[Path, list[float]]:
    """Writes each game as CSV, and returns the files with their arms' means."""
    require(database.is_file(), f"{database}: no such file; name the lab's database with --db")
    with closing(Lab(database)) as opened:
        files = {folder / f"game-{number}.csv": game for number, game in opened.games.items()}
    for path in files:
        check_free(path, overwrite)
    for path, game in files.items():
        write_csv(path, game.table())
    return {path: game.setup["means"] for path, game in files.items()}
