"""Follows each lane's most played arm, for the round of consensus.

An arm's standing is twice its plays, plus 1 if it is not a best arm. So the highest standing is odd
just if `favours_best` is false, and a play can raise only that of its own arm.
"""

import numpy as np

from socialbandits.engine.state import WIDTH, Log, Part


def follow_favourites(part: Part, log: Log, tile: int, t: int) -> None:
    """Note the lanes whose most played arm, with this round's play, is not a best one."""
    plays, run, action = part.minds.plays[tile], part.minds.run[tile], part.desk.action
    highest, last_wrong = part.favourites.standing[tile], part.favourites.last_wrong[tile]
    gaps, lanes = log.gaps[t - log.first if log.wanders else 0], np.uint64(part.seats.width[tile])
    if log.wanders or t == log.first:  # the means may have moved
        for lane in range(WIDTH):
            highest[lane] = 0
        for each in range(len(plays)):
            for lane in range(lanes):
                standing = 2 * plays[each, lane] + (gaps[each, run[lane]] > 0.0)
                highest[lane] = max(highest[lane], standing)
    else:
        for lane in range(lanes):
            arm = action[lane]
            standing = 2 * plays[arm, lane] + (gaps[arm, run[lane]] > 0.0)
            highest[lane] = max(highest[lane], standing)
    for lane in range(WIDTH):
        last_wrong[lane] = max(last_wrong[lane], np.int32(t) & -(highest[lane] & np.int32(1)))
