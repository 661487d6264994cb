"""Observation in a large clique: everyone else's plays are the run's total less one's own."""

import numpy as np

from socialbandits.engine.observing import tally_moves
from socialbandits.engine.state import Log, ThreadState


def watch_the_clique(state: ThreadState, _: Log | None, tile: int, t: int) -> None:
    """Add the last round's totals of its run, less its own play, to what each lane has watched."""
    minds, tiling, tally = state.minds, state.tiling, state.tally
    last, sees = state.recent.action[1 - t % 2, tile], tiling.is_present[tile]
    start = np.int64(0)
    while start < tiling.width[tile]:
        run, stop = minds.run[tile, start], np.int64(tiling.run_end[tile, start])
        lanes = range(np.uint64(start), np.uint64(stop))
        for arm in range(minds.plays.shape[1]):
            now = tally.clique_now[arm, run]
            for lane in lanes:
                seen = np.int32(now - (last[lane] == arm)) & -np.int32(sees[lane])
                minds.watched_last[tile, arm, lane] = seen
                minds.watched[tile, arm, lane] += seen
            if len(minds.watched_wins):
                wins, rewards = tally.clique_wins[run, arm], state.recent.reward[1 - t % 2, tile]
                for lane in lanes:
                    own = rewards[lane] if last[lane] == arm else 0.0
                    minds.watched_wins[tile, arm, lane] += (wins - own) * sees[lane]
        start = stop


def count_the_clique(state: ThreadState, _: Log, __: int, t: int) -> None:
    """Update each run's count of agents on every arm, and any rewards that they got in round t."""
    recent, wins = state.recent, state.tally.clique_wins
    tally_moves(state, state.tally.clique_now, state.minds.run, t)
    if len(recent.reward):
        for each in range(len(wins)):
            for arm in range(wins.shape[1]):
                wins[each, arm] = 0.0
        for tile in range(len(state.tiling.width)):
            for lane in range(state.tiling.width[tile]):
                arm = max(recent.action[t % 2, tile, lane], 0)  # one who rested has no reward
                wins[state.minds.run[tile, lane], arm] += recent.reward[t % 2, tile, lane]
