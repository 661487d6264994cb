"""Commands for the paper: its figures, its theory, and recorded play."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from socialbandits import options
from socialbandits.errors import require
from socialbandits.options.files import check_has_file, takes_a_recording, takes_players
from socialbandits.options.stopping import resumable


def reproduce(
    human_data: options.HumanData = None,
    out: options.Out = None,
    runs: options.Runs = None,
    seed: options.Seed = None,
    engine: options.Engine = None,
    workers: options.Workers = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Remake the paper's figures and check them against its values."""
    from socialbandits.analyses.paper import reproduce as paper
    from socialbandits.analyses.paper.published import count_verdicts
    from socialbandits.results.report.formatting import as_text, readable
    from socialbandits.study.simulation.play import Options

    out, how = out or Path("results/reproduce"), Options(engine, workers, progress=True)
    with resumable():
        table = paper.reproduce(out, overwrite, how, runs=runs, seed=seed, human_data=human_data)
    print(as_text(readable(table)))
    agree, disagree = count_verdicts(table)
    print(
        f"{agree} of {agree + disagree} agree. The report is {out / 'report.html'}", file=sys.stderr
    )
    require(not disagree, f"{disagree} of our values lie outside what the paper's allow")


@takes_players
def replay(
    file: Annotated[Path, Argument(help="A recording: CSV or xlsx.")],
    means: Annotated[
        str,
        Option(metavar="M M …", help="The arms' true means, unless the file has them."),
    ] = "",
    c: options.C = 2.0,
    runs: options.Runs = 2000,
    rounds: options.Rounds = None,
    seed: options.Seed = None,
    out: options.Out = None,
    workers: options.Workers = None,
    overwrite: options.Overwrite = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Report the regret of recorded players, and of Target-UCB watching each."""
    from socialbandits.analyses.paper.replay import replay
    from socialbandits.results.report.formatting import as_text, readable

    table = replay(
        file,
        options.numbers(means),
        c,
        rounds,
        reading,
        out=out,
        runs=runs,
        seed=seed,
        workers=workers,
        overwrite=overwrite,
    )
    print(as_text(readable(table)))


@takes_a_recording
def bound(
    means: options.Means,
    rounds: Annotated[int, Option(metavar="N", help="The last round.")] = 1000,
    alpha: Annotated[
        float | None, Option(help="An α-optimal target; by default it is UCB.")
    ] = None,
    recording: Annotated[Path | None, Option(metavar="FILE", help="A recorded target.")] = None,
    player: Annotated[int, Option(metavar="N", help="Its position in the recording.")] = 1,
    c: options.C = 2.0,
    delta: Annotated[
        float, Option(help="The chance that the target does worse than assumed.")
    ] = 0.1,
    runs: options.Runs = 200,
    seed: options.Seed = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw it over the measured curve.")
    ] = None,
    overwrite: options.Overwrite = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Compute Theorem 2's bound, check Assumption 1, and measure regret beside them."""
    from socialbandits.analyses.paper.bound import explain_bound

    check_has_file(reading, recording, "--recording")
    sentences = explain_bound(
        options.numbers(means),
        rounds=rounds,
        alpha=alpha,
        recording=recording,
        reading=reading,
        player=player,
        c=c,
        delta=delta,
        runs=runs,
        seed=seed,
        plot=plot,
        overwrite=overwrite,
    )
    for sentence in sentences:
        print(sentence)
