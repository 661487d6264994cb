"""Commands that serve pages."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter
from cyclopts.validators import Number

from socialbandits.errors import require
from socialbandits.options import Text, Whole, means_from
from socialbandits.options.files import (
    GraphFlags,
    TextFlags,
    reading_of,
)

_Count = Annotated[Whole, Parameter(validator=Number(gte=0))]
_Port = Annotated[Whole, Parameter(validator=Number(gte=0, lte=65535))]
_USUAL_GAME: dict[str, Any] = {
    "network": "clique",
    "people": 4,
    "agents": 0,
    "policy": "target-ucb",
    "means": [0.6, 0.4],
    "rounds": 100,
}


def dashboard(
    scenario: str | None = None,
    /,
    *,
    host: str = "127.0.0.1",
    port: _Port = 8765,
    allow_host: list[str] | None = None,
    trust_code: bool = False,
) -> None:
    """Watch a network learn, in a browser.

    Args:
        scenario: Offer this scenario's conditions.
        host: The address to listen on; 0.0.0.0 lets other machines in.
        port: The port to listen on.
        allow_host: A further name that it is reached by.
        trust_code: Run a result folder's Python files, though they are new to you.
    """
    from socialbandits.dashboard.hosting import serve_dashboard

    serve_dashboard(scenario, host, port, allow_host or [], trust_code)


def lab(
    *,
    db: Path = Path("lab.sqlite"),
    games: Annotated[Whole, Parameter(validator=Number(gte=0, lte=1000))] = 1,
    people: _Count | None = None,
    agents: _Count | None = None,
    policy: str | None = None,
    network: str | None = None,
    graph: Path | None = None,
    means: Text | None = None,
    rounds: Whole | None = None,
    time_limit: float | None = None,
    instructions: Path | None = None,
    export: Path | None = None,
    overwrite: bool = False,
    host: str = "127.0.0.1",
    port: _Port = 8000,
    of_graph: GraphFlags | None = None,
    of_text: TextFlags | None = None,
) -> None:
    """Run the paper's experiment with people. The same command resumes it.

    Args:
        db: The file that holds every game.
        games: Add games until there are so many.
        people: People in a game; by default 4.
        agents: Further seats, for a policy; by default none.
        policy: It plays those seats, and for people who run out of time; by default target-ucb.
        network: Such as loop, chain or star; by default clique.
        graph: A graph file, whose last nodes are the agents.
        means: The arms' true means, A's first; by default 0.6 0.4.
        rounds: The rounds in a game; by default 100.
        time_limit: Seconds for each round; by default there is no limit.
        instructions: A file of plain text, to add to the players' first page.
        export: Write each game as CSV into this folder, and do not serve.
        overwrite: Replace earlier exports.
        host: The address to listen on; 0.0.0.0 lets other machines in.
        port: The port to listen on.
    """
    from socialbandits.lab.hosting import export_games, serve_lab
    from socialbandits.lab.settings import Settings, read_instructions
    from socialbandits.networks.files import read_graph

    how = reading_of(graph, "--graph", of_graph, of_text)
    if export:
        for path in export_games(db, export, overwrite):
            print(path)
        return
    asked: dict[str, Any] = {
        "network": network,
        "people": people,
        "agents": agents,
        "policy": policy,
        "means": means and means_from(means),
        "rounds": rounds,
        "time_limit": time_limit,
        "instructions": instructions and read_instructions(instructions),
    }
    given = {name: value for name, value in asked.items() if value is not None}
    settings = Settings(**_USUAL_GAME | given)
    if graph:
        settings = settings.on_graph(read_graph(graph, **how), graph.name)
        require(not network, "the graph says who sees whom, so leave out --network or --graph")
        require(
            people in (None, settings.people),
            f"--people is {people}, but the graph has a seat for each node, and those that "
            f"--agents leaves go to people, so a game needs {settings.people}; leave --people out",
        )
        given["graph"] = graph
    serve_lab(db, settings, games, host, port, set(given))
