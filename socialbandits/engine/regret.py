"""What each group's plays came to in a round. Cells are numbered group · runs + run."""

import numpy as np

from socialbandits.engine.state import Log, Tally, ThreadState


def record_round(log: Log, tally: Tally, step: int) -> None:
    row = step if log.drifts else 0
    gaps, checkpoint = log.gaps[row], log.checkpoint[step]
    count_near_best(log.on_best[step], log.good, tally.now, gaps, log.near[row])
    if checkpoint >= 0 or log.drifts:
        # Unrecorded rounds use the last row as scratch.
        sum_regret(log.regret[checkpoint], log, tally.total, gaps)


def count_near_best(
    on_best: np.ndarray, good: np.ndarray, now: np.ndarray, gaps: np.ndarray, near: np.ndarray
) -> None:
    runs = np.uint64(gaps.shape[1])
    for group in range(np.uint64(len(good)) // runs):
        for arm in range(len(gaps)):
            for run in range(runs):
                cell = group * runs + run
                on_best[cell] += now[arm, cell] * (gaps[arm, run] == 0.0)
                good[cell] += now[arm, cell] * (gaps[arm, run] <= near[run])


def sum_regret(regret: np.ndarray, log: Log, plays: np.ndarray, gaps: np.ndarray) -> None:
    """`RegretCounter.regret`, added up in the same order."""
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
    """When means wander, each round is a span."""
    plays, regret = state.tally.total, log.regret[log.checkpoint[t - log.first]]
    for cell in range(len(regret)):
        log.regret_before[cell] = regret[cell]
    for arm in range(len(plays)):
        for cell in range(len(regret)):
            log.plays_before[arm, cell] = plays[arm, cell]
