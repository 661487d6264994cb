"""The paper's bound on regret, beside what is measured."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from socialbandits.analyses.paper.replay import watching
from socialbandits.errors import require
from socialbandits.readers.recordings import read_recording
from socialbandits.results.files import check_free, replacing
from socialbandits.results.report import style
from socialbandits.stats import regret_bound
from socialbandits.study.figures import regret
from socialbandits.study.result import Result
from socialbandits.study.simulate import run


def explain_bound(
    means: Sequence[float],
    *,
    rounds: int,
    alpha: float | None,
    recording: Path | None,
    reading: dict[str, Any],
    player: int,
    c: float,
    delta: float,
    runs: int | None,
    seed: int | None,
    plot: Path | None,
    overwrite: bool,
) -> Iterator[str]:
    """Yield sentences on the bound and on measured regret, for Target-UCB beside one target.

    The target is recorded, α-optimal, or else UCB.
    """
    gap = regret_bound.gap_of(means)
    regret_bound.check_c(c)
    require(alpha is None or recording is None, "give --alpha or --recording, not both")
    require(not (plot and recording), "--plot draws the bound for a UCB or α-optimal target only")
    if plot:
        require(plot.suffix in (".png", ".svg", ".pdf"), "--plot takes .png, .svg or .pdf")
        check_free(plot, overwrite)
    known = regret_bound.Target(gap, alpha, delta)
    target: dict[str, Any] = {"kind": "ucb"}
    if recording:
        target = {"kind": "replay", "path": str(recording), "player": player, **reading}
        rounds = min(rounds, len(read_recording(recording, **reading).player(player).choices))
    elif alpha is not None:
        target = {"kind": "alpha-optimal", "alpha": alpha}
    scenario = {"bandit": {"means": list(means)}, "condition": [watching("Target-UCB", target, c)]}
    result = run(scenario, runs=runs, rounds=rounds, seed=seed)
    played = result.history(run=0)
    assumption = played.assumption("learner")
    bad_plays = played.regret[played.labels.index("target")] / gap
    yield f"In {'the recording' if recording else 'run 0'}, {assumption} (of {rounds:,} rounds)."
    if not recording:
        assumption, bad_plays = known.assumption(c), known.bad_plays(rounds)
        yield (
            f"With probability {1 - delta:g}, it holds from c = {assumption.start:,}, "
            f"for α = {assumption.alpha:.4g}."
        )
    if assumption.start:
        value = regret_bound.bound(rounds, gap, c, assumption, bad_plays)
        yield f"Theorem 2 bounds regret at round {rounds:,} by {value:,.1f}."
        if value > gap * rounds:
            yield f"But {regret_bound.vacuous_notice(gap, rounds)}."
    row = result.summary().set_index("group").loc["rest"]
    yield f"Measured regret: {row['regret']:.2f} [{row['ci_low']:.2f}, {row['ci_high']:.2f}]."
    if plot:
        _save_figure(result, regret_bound.bound_curve(rounds, c, known), plot)


def _save_figure(result: Result, bound: pd.DataFrame, path: Path) -> None:
    """Save a figure of measured regret under the bound."""
    figure, (ax,) = style.panels(1)
    curves = result.curves().query("group == 'rest'")
    regret.draw_curves(ax, [regret.Curve("Target-UCB, measured", curves, 1)], "interval")
    regret.draw_bound(ax, bound, "Theorem 2")
    style.legend(ax)
    with replacing(path) as temporary:
        style.save(figure, temporary, path.suffix)
