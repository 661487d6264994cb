"""The command that plays parallel worlds."""

import sys
from typing import Annotated

from typer import Argument, Option

from socialbandits import options
from socialbandits.options.stopping import resumable


def worlds(
    scenario: Annotated[str, Argument(help="A bundled name or a TOML file.")],
    starts: Annotated[
        int, Option(metavar="N", help="Draws of the arms, graph, groups and traits.")
    ] = 100,
    worlds: Annotated[int, Option(metavar="N", help="Runs from each start.")] = 8,
    out: options.Out = None,
    rounds: options.Rounds = None,
    seed: options.Seed = None,
    engine: options.Engine = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    overwrite: options.Overwrite = False,
    trust_code: options.TrustCode = False,
) -> None:
    """Play the same start many times over, to tell talent from luck."""
    from socialbandits.analyses.worlds.analysis import parallel_study, play_worlds
    from socialbandits.study.simulation.play import Options

    how = Options(engine, workers, cluster, progress=True)
    study = parallel_study(
        scenario, starts, worlds, rounds=rounds, seed=seed, trust_code=trust_code
    )
    out = out or options.default_folder(f"{study.name}-worlds")
    with resumable():
        print(play_worlds(study, out, overwrite, how))
    print(f"Brackets hold 95% intervals. The report is {out / 'report.html'}", file=sys.stderr)
