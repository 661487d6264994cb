"""Starts the lab's server, and exports its games."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import filelock

from socialbandits.core import serving
from socialbandits.errors import InputError, counted, located, notify, require
from socialbandits.lab.database import Lab
from socialbandits.lab.resuming import check_as_given
from socialbandits.lab.settings import Settings
from socialbandits.results.files import check_free, write_csv


def serve_lab(
    database: Path, settings: Settings, games: int, host: str, port: int, given: Collection[str]
) -> None:
    """Serve the database, adding games with these settings until it holds `games`.

    Those of the settings that were `given`, and are no defaults, must fit the games already there.
    """
    serving.require_extra("lab", "fastapi", "segno", "uvicorn")
    from socialbandits.lab.server import create_app

    design = settings.design()
    try:
        lock = filelock.FileLock(f"{database}.lock", blocking=False).acquire()
    except filelock.Timeout:
        raise InputError(f"another lab is serving {database}; stop it, or use --db") from None
    except OSError as error:
        raise InputError(f"cannot write beside {database} ({error.strerror}); use --db") from None
    with lock, serving.listen(host, port) as listener, closing(Lab(database)) as opened:
        # Any further games were added on the host's page, and are not the command's.
        for number in list(opened.games)[:games]:
            with located(f"game {number} in {database}"):
                check_as_given(opened.games[number].setup, design, given)
        if opened.games:
            notify(
                f"{database} already holds {counted(len(opened.games), 'game')}, which go on as "
                "they were set up; add others with --games or on the host's page"
            )
        for _ in range(len(opened.games), games):
            opened.add_game(design.draw())
        print(f"Host's page: {serving.address(listener)}/host/{opened.host_token}", flush=True)
        serving.serve(create_app(opened, settings), listener)


def export_games(database: Path, folder: Path, overwrite: bool) -> list[Path]:
    """Write each game as CSV, and return the files."""
    require(database.is_file(), f"{database}: no such file; name the lab's database with --db")
    with closing(Lab(database, read_only=True)) as opened:
        games = {
            n: game for n, game in opened.games.items() if any(game.moves) or not game.archived
        }
    if not opened.games:
        notify(
            f"{database} holds no games. If it is a copy from version 1.8 or before, they may be "
            "in the file that ends in -wal; copy that too"
        )
    if archived := [f"game-{number}.csv" for number, game in games.items() if game.archived]:
        notify(f"archived games with moves are written too: {', '.join(archived)}")
    files = {folder / f"game-{number}.csv": game for number, game in games.items()}
    for path in files:
        check_free(path, overwrite)
    for path, game in files.items():
        write_csv(path, game.table())
    return list(files)
