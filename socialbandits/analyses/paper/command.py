"""Commands for the paper: its figures, its theory, and recorded play."""

import sys
from pathlib import Path

from socialbandits.errors import require
from socialbandits.options import Running, Text, Whole, means_from
from socialbandits.options.files import (
    PlayersFlags,
    RecordingFlags,
    TextFlags,
    reading,
    reading_of,
)


def reproduce(
    *,
    human_data: Path | None = None,
    runs: Whole | None = None,
    seed: Whole | None = None,
    engine: str | None = None,
    how: Running | None = None,
) -> None:
    """Remake the paper's figures and check them against its values.

    Args:
        human_data: A local copy of the paper's recordings of people.
        runs: The number of runs.
        seed: Decides every random draw.
        engine: compiled or mesa. Both give the same result.
    """
    from socialbandits.analyses.paper.published import count_verdicts
    from socialbandits.analyses.paper.reproduce import reproduce
    from socialbandits.results.report.formatting import as_text, readable
    from socialbandits.running.options import Options

    how = how or Running()
    options = Options(engine, how.workers, how.cluster, progress=True)
    with how.into("reproduce") as out:
        table = reproduce(out, how.overwrite, options, runs=runs, seed=seed, human_data=human_data)
        print(as_text(readable(table)))
        agree, disagree = count_verdicts(table)
        print(f"{agree} of {agree + disagree} agree.", file=sys.stderr)
    require(not disagree, f"{disagree} of our values lie outside what the paper's allow")


def replay(
    file: Path,
    /,
    *,
    means: Text = "",
    c: float = 2.0,
    runs: Whole = 2000,
    rounds: Whole | None = None,
    seed: Whole | None = None,
    how: Running | None = None,
    of_recording: PlayersFlags | None = None,
    of_text: TextFlags | None = None,
) -> None:
    """Report the regret of recorded players, and of Target-UCB watching each.

    Args:
        file: A recording: CSV or xlsx.
        means: The arms' true means, unless the file has them.
        c: Target-UCB's weight of exploration.
        runs: The number of runs.
        rounds: The most rounds to play.
        seed: Decides every random draw.
    """
    from socialbandits.analyses.paper.replay import replayed_study, table_of_pairs
    from socialbandits.results.report.formatting import as_text, readable
    from socialbandits.running.options import Options
    from socialbandits.study.analysis import StudyAnalysis

    how, given = how or Running(), reading(of_recording, of_text)
    study, pairs = replayed_study(file, means_from(means), c, rounds, given, runs=runs, seed=seed)
    analysis = StudyAnalysis(study, Options(None, how.workers, how.cluster))
    print(as_text(readable(table_of_pairs(analysis.run(how.out, how.overwrite).summary(), pairs))))


def bound(
    *,
    means: Text,
    rounds: Whole = 1000,
    alpha: float | None = None,
    recording: Path | None = None,
    player: Whole = 1,
    c: float = 2.0,
    delta: float = 0.1,
    runs: Whole = 200,
    seed: Whole | None = None,
    plot: Path | None = None,
    overwrite: bool = False,
    of_recording: RecordingFlags | None = None,
    of_text: TextFlags | None = None,
) -> None:
    """Compute Theorem 2's bound, check Assumption 1, and measure regret beside them.

    Args:
        means: The two arms' true means, A's first.
        rounds: The last round.
        alpha: Makes the target α-optimal; by default it is UCB.
        recording: A file with a recorded target.
        player: The target's position in that recording.
        c: Target-UCB's weight of exploration.
        delta: The chance that the target does worse than assumed.
        runs: The number of runs.
        seed: Decides every random draw.
        plot: A file in which to draw the bound over the measured curve.
        overwrite: Replace that file.
    """
    from socialbandits.analyses.paper.bound import explain_bound

    sentences = explain_bound(
        means_from(means),
        rounds=rounds,
        alpha=alpha,
        recording=recording,
        reading=reading_of(recording, "--recording", of_recording, of_text),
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
