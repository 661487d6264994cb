"""Commands that serve pages."""

import os
import socket
import sys
import warnings
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from socialbandits.cli import options
from socialbandits.errors import InputError, counted, missing_extra, notify, require

Host = Annotated[str, Option(help="The address to listen on; 0.0.0.0 lets other machines in.")]
Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="The port to listen on.")]


def dashboard(
    scenario: Annotated[str | None, Argument(help="Offer this scenario's conditions.")] = None,
    host: Host = "127.0.0.1",
    port: Port = 8765,
) -> None:
    """Watch a network learn, in a browser."""
    _require_extra("dashboard", "solara", "altair", "uvicorn")
    os.environ.update(
        SOLARA_APP="socialbandits.dashboard.app",
        SOLARA_MODE="production",
        SOLARA_TELEMETRY_MIXPANEL_ENABLE="false",
        SOLARA_CHECK_VERSION="false",
        SOLARA_THEME_SHOW_BANNER="false",
        MPLBACKEND="Agg",
    )
    # These are about embedding the page, and about Mesa's own components.
    warnings.filterwarnings("ignore", "Cookies with samesite|.*found despite early return")
    from socialbandits.dashboard import model

    os.environ[model.SCENARIO_VARIABLE] = scenario or ""
    model.scenario_conditions()
    with _listen(host, port) as listener:
        from solara.server.starlette import app

        print(f"Dashboard: {_address(listener)}", flush=True)
        _serve(app, listener)


def lab(
    database: Annotated[Path, Option("--db", metavar="FILE", help="Holds every game.")] = Path(
        "lab.sqlite"
    ),
    games: Annotated[
        int | None, Option(min=0, max=1000, metavar="N", help="Add games until there are so many.")
    ] = None,
    people: Annotated[int, Option(min=0, metavar="N", help="People in a game.")] = 4,
    agents: Annotated[int, Option(min=0, metavar="N", help="Further seats, for a policy.")] = 0,
    policy: Annotated[str, Option(metavar="NAME", help="Their policy.")] = "target-ucb",
    network: Annotated[str, Option(metavar="KIND", help="Such as loop, chain or star.")] = "clique",
    graph: Annotated[
        Path | None, Option(metavar="FILE", help="A graph file, whose last nodes are the agents.")
    ] = None,
    means: options.Means = "0.6 0.4",
    rounds: Annotated[int, Option(metavar="N", help="The rounds in a game.")] = 100,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Write each game as CSV, and do not serve.")
    ] = None,
    overwrite: options.Overwrite = False,
    host: Host = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Run the paper's experiment with people. The same command resumes it."""
    if export:
        _export(database, export, overwrite)
        return
    _require_extra("lab", "fastapi", "uvicorn")
    import filelock

    from socialbandits.lab.database import Lab
    from socialbandits.lab.design import Design
    from socialbandits.lab.server import create_app
    from socialbandits.networks import as_network
    from socialbandits.networks.files import read_graph

    shape = as_network(read_graph(graph) if graph else {"kind": network, "agents": people + agents})
    labels = [str(label) for label in shape.sample.labels]
    require(agents <= len(labels), f"--agents is {agents}, and there are {len(labels)} seats")
    policies = dict.fromkeys(labels[len(labels) - agents :], policy)
    design = Design(tuple(options.numbers(means)), rounds, shape.to_table(), policies)
    try:
        lock = filelock.FileLock(f"{database}.lock", blocking=False).acquire()
    except filelock.Timeout:
        raise InputError(f"another lab is serving {database}; stop it, or use --db") from None
    except OSError as error:
        raise InputError(f"cannot write beside {database} ({error.strerror}); use --db") from None
    with lock, _listen(host, port) as listener, closing(Lab(database)) as opened:
        if opened.games:
            notify(
                f"{database} already holds {counted(len(opened.games), 'game')}, which go on as "
                "they were set up; add others with --games or on the host's page"
            )
        for _ in range(len(opened.games), 1 if games is None else games):
            opened.add_game(design.draw())
        print(f"Host's page: {_address(listener)}/host/{opened.host_token}", flush=True)
        _serve(create_app(opened), listener)


def _export(database: Path, folder: Path, overwrite: bool) -> None:
    from socialbandits.lab.database import Lab
    from socialbandits.storage.files import check_free, write_csv

    require(database.is_file(), f"{database}: no such file; name the lab's database with --db")
    with closing(Lab(database)) as opened:
        files = {folder / f"game-{number}.csv": game for number, game in opened.games.items()}
    for path in files:
        check_free(path, overwrite)
    for path, game in files.items():
        write_csv(path, game.table())
        print(f"{path} --means {' '.join(map(str, game.setup['means']))}")


def _require_extra(extra: str, *modules: str) -> None:
    require(all(map(find_spec, modules)), missing_extra(f"the {extra}", extra))


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port} ({error.strerror}); try another --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = (
        socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    )
    return f"http://{host}:{port}"


def _serve(app: Any, listener: socket.socket) -> None:
    import uvicorn

    print("Press Ctrl-C to stop.", file=sys.stderr)
    # No access log: it would record players' addresses and links.
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=1)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
