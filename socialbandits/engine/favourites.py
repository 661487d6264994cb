"""Follows each lane's most played arm, for the round of consensus."""

import numpy as np

from socialbandits.engine.state import TIED, Log, Part


def follow_favourites(part: Part, log: Log, tile: int, t: int) -> None:
    """Note the lanes that, with this round's plays, are not as `favours_best` asks."""
    plays, run, action = part.minds.plays[tile], part.minds.run[tile], part.desk.action
    favourite, most = part.favourites.arm[tile], part.favourites.plays[tile]
    last_wrong, gaps = (
        part.favourites.last_wrong[tile],
        log.gaps[t - log.first if log.wanders else 0],
    )
    for lane in range(np.uint64(part.seats.width[tile])):
        count, arm = plays[action[lane], lane], favourite[lane]
        arm = np.int32(action[lane]) if count > most[lane] else TIED if count == most[lane] else arm
        favourite[lane], most[lane] = arm, max(count, most[lane])
        if arm != TIED:
            is_wrong = gaps[np.uint64(arm), run[lane]] > 0.0
        else:
            is_wrong = False
            for each in range(len(plays)):
                is_wrong |= (plays[each, lane] == most[lane]) & (gaps[each, run[lane]] > 0.0)
        last_wrong[lane] = max(last_wrong[lane], t * is_wrong)
