"""Observation in a large clique: everyone else's plays are the run's total less one's own."""

import numpy as np

from socialbandits.engine.observing import add_to
from socialbandits.engine.state import Log, ThreadState


def set_watched_in_clique(state: ThreadState, _: Log | None, tile: int, t: int) -> None:
    """Set what each lane of a tile has watched to its run's totals, less its own plays."""
    minds, tiling, tally = state.minds, state.tiling, state.tally
    last = state.recent.action[1 - t % 2, tile]
    start = np.int64(0)
    while start < tiling.width[tile]:
        run, stop = minds.run[tile, start], np.int64(tiling.run_end[tile, start])
        lanes = range(np.uint64(start), np.uint64(stop))
        for arm in range(minds.plays.shape[1]):
            total, now = tally.clique_total[run, arm], tally.clique_now[run, arm]
            for lane in lanes:
                minds.watched[tile, arm, lane] = total - minds.plays[tile, arm, lane]
            for lane in lanes:
                minds.watched_last[tile, arm, lane] = now - (last[lane] == arm)
            if len(minds.watched_wins):
                wins = tally.clique_wins[run, arm]
                for lane in lanes:
                    minds.watched_wins[tile, arm, lane] = wins - minds.wins[tile, arm, lane]
        start = stop


def count_clique_moves(state: ThreadState, _: Log, __: int, t: int) -> None:
    """Update each run's count of agents on every arm, and add it to the run's total plays."""
    recent, now = state.recent, state.tally.clique_now
    for tile in range(len(state.tiling.width)):
        for move in range(recent.moves[t % 2, tile]):
            lane = recent.movers[t % 2, tile, move]
            run = state.minds.run[tile, lane]
            now[run, np.uint64(recent.action[t % 2, tile, lane])] += 1
            if t > 1:
                now[run, np.uint64(recent.left[t % 2, tile, move])] -= 1
    add_to(state.tally.clique_total, now)
