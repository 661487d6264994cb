"""Adds up each group's regret and best plays. Cells are numbered group · runs + run.

In a fixed world regret is the counts of plays times the gaps. Elsewhere it is summed by play.
"""

import numpy as np

from socialbandits.engine.state import WIDTH, Log, Tally, ThreadState


def record_by_counts(log: Log, tally: Tally, step: int) -> None:
    """Log the groups' plays of the best arm in one round and, at a checkpoint, their regret."""
    count_near_best(log.on_best[step], log.good, tally.now, log.gaps, log.near)
    if log.checkpoint[step] >= 0:
        sum_regret(log.regret[log.checkpoint[step]], tally.total, log.gaps)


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


def sum_regret(regret: np.ndarray, plays: np.ndarray, gaps: np.ndarray) -> None:
    """Add to `regret` each group's plays of each arm times its gap, in `regret_of`'s order."""
    runs = np.uint64(gaps.shape[1])
    for group in range(np.uint64(len(regret)) // runs):
        for arm in range(len(gaps)):
            for run in range(runs):
                cell = group * runs + run
                regret[cell] += plays[arm, cell] * gaps[arm, run]


def note_losses(state: ThreadState, _: Log, tile: int, t: int) -> None:
    """Work out what each play in a tile has added to regret."""
    action, row = state.recent.action[t % 2, tile], state.minds.row[tile]
    gap, loss = state.world.means.gap, state.ledger.loss[tile]
    for lane in range(np.uint64(state.tiling.width[tile])):
        loss[lane] = gap[row[lane], np.uint64(max(action[lane], 0))] * (action[lane] >= 0)


def book_plays(state: ThreadState, _: Log, tile: int, t: int) -> None:
    """Add this round's loss, reward and play to the totals of each place in a tile."""
    ledger, action = state.ledger, state.recent.action[t % 2, tile]
    for lane in range(WIDTH):
        ledger.lost[tile, lane] += ledger.loss[tile, lane]
        ledger.earned[tile, lane] += state.scratch.reward[lane]
        ledger.plays[tile, lane] += action[lane] >= 0


def record_by_play(state: ThreadState, log: Log, _: int, t: int) -> None:
    """Log each group's players, best plays and regret. Losses are added in the agents' order."""
    tiling, ledger, near, step = state.tiling, state.ledger, state.world.means.near, t - log.first
    for cell in range(len(ledger.of_round)):
        ledger.of_round[cell] = 0.0
    for tile in range(len(tiling.width)):
        action, loss, row = (
            state.recent.action[t % 2, tile],
            ledger.loss[tile],
            state.minds.row[tile],
        )
        start = np.uint64(0)
        while start < np.uint64(tiling.width[tile]):
            stop, cell = np.uint64(tiling.run_end[tile, start]), tiling.cell[tile, start]
            total, resting, on_best, good = ledger.of_round[cell], 0, 0, 0
            for lane in range(start, stop):
                total += loss[lane]
                resting += action[lane] < 0  # its loss is 0, and so is counted below too
                on_best += loss[lane] == 0.0
                good += loss[lane] <= near[row[lane]]
            ledger.of_round[cell] = total
            log.playing[step, cell] += np.int64(stop - start) - resting
            log.on_best[step, cell] += on_best - resting
            log.good[cell] += good - resting
            start = stop
    for cell in range(len(ledger.of_round)):
        ledger.of_groups[cell] += ledger.of_round[cell]
        if log.checkpoint[step] >= 0:
            log.regret[log.checkpoint[step], cell] = ledger.of_groups[cell]
