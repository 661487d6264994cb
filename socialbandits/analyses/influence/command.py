"""The command that ranks agents by causal influence."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from socialbandits import options
from socialbandits.options.files import takes_a_graph
from socialbandits.options.stopping import resumable


@takes_a_graph
def influence(
    source: Annotated[str, Argument(help="A scenario, or a graph file for Target-UCB on 10 arms.")],
    condition: Annotated[
        str | None, Option(metavar="NAME", help="By default, the first with a network.")
    ] = None,
    arm: Annotated[str, Option(metavar="worst|best", help="Where the agent is forced.")] = "worst",
    sample: Annotated[int, Option(metavar="N", help="The most agents to try.")] = 100,
    out: options.Out = None,
    runs: options.Runs = 200,
    rounds: options.Rounds = None,
    seed: options.Seed = None,
    engine: options.Engine = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    overwrite: options.Overwrite = False,
    trust_code: options.TrustCode = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Rank agents by how much one of them, made stubborn, sways the rest."""
    from socialbandits.analyses.influence.analysis import (
        check_source_is_kept,
        condition_in,
        influence_into,
    )
    from socialbandits.study.simulation.play import Options

    how = Options(engine, workers, cluster, progress=True)
    chosen = condition_in(
        source, condition, reading, runs=runs, rounds=rounds, seed=seed, trust_code=trust_code
    )
    out = out or options.default_folder(f"{Path(source).stem}-influence")
    check_source_is_kept(source, out)
    with resumable():
        found = influence_into(out, overwrite, chosen, arm, sample, how)
    print(found)
    print(f"The report is {out / 'report.html'}", file=sys.stderr)
