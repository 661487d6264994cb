"""Commands that serve pages."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from socialbandits import options
from socialbandits.errors import notify
from socialbandits.options.files import check_has_file, takes_a_graph

Host = Annotated[str, Option(help="The address to listen on; 0.0.0.0 lets other machines in.")]
Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="The port to listen on.")]


def dashboard(
    scenario: Annotated[str | None, Argument(help="Offer this scenario's conditions.")] = None,
    host: Host = "127.0.0.1",
    port: Port = 8765,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A further name that it is reached by.")
    ] = None,
    trust_code: options.TrustCode = False,
) -> None:
    """Watch a network learn, in a browser."""
    from socialbandits.dashboard.hosting import serve_dashboard

    serve_dashboard(scenario, host, port, allow_host or [], trust_code)


@takes_a_graph
def lab(
    context: Context,
    database: Annotated[Path, Option("--db", metavar="FILE", help="Holds every game.")] = Path(
        "lab.sqlite"
    ),
    games: Annotated[
        int | None, Option(min=0, max=1000, metavar="N", help="Add games until there are so many.")
    ] = None,
    people: Annotated[
        int | None, Option(min=0, metavar="N", help="People in a game; by default 4.")
    ] = None,
    agents: Annotated[int, Option(min=0, metavar="N", help="Further seats, for a policy.")] = 0,
    policy: Annotated[
        str,
        Option(metavar="NAME", help="It plays those seats, and for people who run out of time."),
    ] = "target-ucb",
    network: Annotated[
        str | None, Option(metavar="KIND", help="Such as loop, chain or star; by default clique.")
    ] = None,
    graph: Annotated[
        Path | None, Option(metavar="FILE", help="A graph file, whose last nodes are the agents.")
    ] = None,
    means: options.Means = "0.6 0.4",
    rounds: Annotated[int, Option(metavar="N", help="The rounds in a game.")] = 100,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="For each round; by default there is none.")
    ] = None,
    instructions: Annotated[
        Path | None, Option(metavar="FILE", help="Plain text to add to the players' first page.")
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Write each game as CSV, and do not serve.")
    ] = None,
    overwrite: options.Overwrite = False,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    *,
    reading: dict[str, Any],
) -> None:
    """Run the paper's experiment with people. The same command resumes it."""
    from socialbandits.lab.hosting import export_games, serve_lab
    from socialbandits.lab.settings import Settings, read_instructions
    from socialbandits.networks.files import read_graph

    check_has_file(reading, graph, "--graph")
    if export:
        for path in export_games(database, export, overwrite):
            print(path)
        return
    settings = Settings(
        network=network or "clique",
        people=4 if people is None else people,
        agents=agents,
        policy=policy,
        means=options.numbers(means),
        rounds=rounds,
        time_limit=time_limit,
        instructions=read_instructions(instructions) if instructions else "",
    )
    sources: dict[str, Any] = {name: context.get_parameter_source(name) for name in context.params}
    given = {name for name, source in sources.items() if source.name == "COMMANDLINE"}
    if graph:
        given -= {"people", "network"}
        settings = settings.on_graph(read_graph(graph, **reading), graph.name)
        if people not in (None, settings.people):
            notify(
                f"--people {people} is ignored: the graph has a seat for each node, and those that "
                f"--agents leaves go to people, so a game needs {settings.people}"
            )
        if network:
            notify(f"--network {network} is ignored: the graph says who sees whom")
    serve_lab(database, settings, 1 if games is None else games, host, port, given)
