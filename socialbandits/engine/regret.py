"""Adds up each group's regret and best plays. Cells are numbered group · runs + run."""

import numpy as np

from socialbandits.engine.state import Log, Tally, ThreadState


def record_round(log: Log, tally: Tally, step: int) -> None:
    """Log the groups' plays of the best arm in one round and, at a checkpoint, their regret."""
    row = step if log.drifts else 0
    gaps, checkpoint = log.gaps[row], log.checkpoint[step]
    count_near_best(log.on_best[step], log.good, tally.now, gaps, log.near[row])
    if checkpoint >= 0 or log.drifts:
        # Unrecorded rounds use the last row as scratch.
        sum_regret(log.regret[checkpoint], log, tally.total, gaps)


def count_near_best(
    on_best: np.ndarray, good: np.ndarray, now: np.ndarray, gaps: np.ndarray, near: np.ndarray
) -> None:
    """Add this round's plays of a best arm to `on_best`, and of a near-best arm to `good`."""
    runs = np.uint64(gaps.shape[1])
    for group in range(np.uint64(len(good)) // runs):
        for arm in range(len(gaps)):
            for run in range(runs):
                cell = group * runs + run
                on_best[cell] += now[arm, cell] * (gaps[arm, run] == 0.0)
                good[cell] += now[arm, cell] * (gaps[arm, run] <= near[run])


def sum_regret(regret: np.ndarray, log: Log, plays: np.ndarray, gaps: np.ndarray) -> None:
    """Fill `regret` with each group's regret so far: its plays of each arm times that arm's gap.

    `log` holds what came before the means last changed. The sum's order is that of
    `RegretCounter.regret`, so that both round alike.
    """
    runs = np.uint64(gaps.shape[1])
    for each in range(len(regret)):
        regret[each] = 0.0
    for group in range(np.uint64(len(regret)) // runs):
        for arm in range(len(gaps)):
            for run in range(runs):
                cell = group * runs + run
                regret[cell] += (plays[arm, cell] - log.plays_before[arm, cell]) * gaps[arm, run]
    for each in range(len(regret)):
        regret[each] += log.regret_before[each]


def restart_regret(state: ThreadState, log: Log, _: int, t: int) -> None:
    """Bank the regret and plays so far, since drifting means differ in the next round."""
    plays, regret = state.tally.total, log.regret[log.checkpoint[t - log.first]]
    for cell in range(len(regret)):
        log.regret_before[cell] = regret[cell]
    for arm in range(len(plays)):
        for cell in range(len(regret)):
            log.plays_before[arm, cell] = plays[arm, cell]
