"""What each group's plays came to in a round. Cells are numbered group · runs + run."""

import numpy as np

from socialbandits.engine.state import Log, Part, Tally


def write_down(log: Log, tally: Tally, step: int) -> None:
    row = step if log.wanders else 0
    gaps, mark = log.gaps[row], log.mark[step]
    count_near_best(log.on_best[step], log.good, tally.now, gaps, log.near[row])
    if mark >= 0 or log.wanders:
        # A round with no mark borrows the last one's row.
        reckon(log.regret[mark], log, tally.total, gaps)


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


def reckon(regret: np.ndarray, log: Log, plays: np.ndarray, gaps: np.ndarray) -> None:
    """`Ledger.regret`, added up in the same order."""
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


def start_span(part: Part, log: Log, _: int, t: int) -> None:
    """When means wander, each round is a span."""
    plays, regret = part.tally.total, log.regret[log.mark[t - log.first]]
    for cell in range(len(regret)):
        log.regret_before[cell] = regret[cell]
    for arm in range(len(plays)):
        for cell in range(len(regret)):
            log.plays_before[arm, cell] = plays[arm, cell]
