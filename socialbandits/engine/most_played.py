"""Follows each lane's most played arm, for the round of consensus.

An arm's count is twice its plays, plus 1 if it is not a best arm. So the highest count is odd
just if `favours_best` is false, and a play can raise only that of its own arm.
"""

import numpy as np

from socialbandits.engine.state import WIDTH, Log, ThreadState


def track_most_played(state: ThreadState, log: Log, tile: int, t: int) -> None:
    """Note the lanes whose most played arm, with this round's play, is not a best one."""
    plays, run, action = state.minds.plays[tile], state.minds.run[tile], state.scratch.action
    highest, last_wrong = state.most_played.highest[tile], state.most_played.last_wrong[tile]
    gaps, lanes = log.gaps[t - log.first if log.drifts else 0], np.uint64(state.tiling.width[tile])
    if log.drifts or t == log.first:  # the means may have moved
        for lane in range(WIDTH):
            highest[lane] = 0
        for each in range(len(plays)):
            for lane in range(lanes):
                count = 2 * plays[each, lane] + (gaps[each, run[lane]] > 0.0)
                highest[lane] = max(highest[lane], count)
    else:
        for lane in range(lanes):
            arm = action[lane]
            count = 2 * plays[arm, lane] + (gaps[arm, run[lane]] > 0.0)
            highest[lane] = max(highest[lane], count)
    for lane in range(WIDTH):
        last_wrong[lane] = max(last_wrong[lane], np.int32(t) & -(highest[lane] & np.int32(1)))
