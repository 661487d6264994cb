"""Follows each lane's most played arm, for the round of consensus.

An arm's count is twice its plays, plus 1 if it is not a best arm. So the highest count is odd
just if `favours_best` is false, and a play can raise only that of its own arm.
"""

from typing import Any

import numpy as np

from socialbandits.engine.state import WIDTH, Log, ThreadState


def track_most_played(state: ThreadState, tile: int, t: int) -> None:
    """Note the lanes whose most played arm, with this round's play, is not a best one."""
    plays, row, scratch = state.minds.plays[tile], state.minds.row[tile], state.scratch
    highest, last_wrong = state.most_played.highest[tile], state.most_played.last_wrong[tile]
    gap, players = state.world.means.gap, np.uint64(state.tiling.width[tile] - scratch.resting[0])
    if scratch.resting[0]:
        for place in range(players):
            _raise_count(highest, plays, gap, row, scratch.action, scratch.players[place])
    else:
        for lane in range(players):
            _raise_count(highest, plays, gap, row, scratch.action, lane)
    for lane in range(WIDTH):
        is_wrong = highest[lane] & np.int32(state.tiling.is_present[tile, lane])
        last_wrong[lane] = max(last_wrong[lane], np.int32(t) & -is_wrong)


def _raise_count(highest: Any, plays: Any, gap: Any, row: Any, action: Any, lane: Any) -> None:
    """Raise a lane's highest count to that of the arm which it has just played."""
    arm = action[lane]
    highest[lane] = max(highest[lane], 2 * plays[arm, lane] + (gap[row[lane], arm] > 0.0))


def recount_most_played(state: ThreadState, _: Log, tile: int, t: int) -> None:
    """Work out a tile's highest counts afresh, if any of its means moved in round t."""
    plays, row, means = state.minds.plays[tile], state.minds.row[tile], state.world.means
    highest, lanes = state.most_played.highest[tile], np.uint64(state.tiling.width[tile])
    for lane in range(lanes):
        if means.moved[row[lane]] == t:
            most = 0
            for arm in range(len(plays)):
                most = max(most, 2 * plays[arm, lane] + (means.gap[row[lane], arm] > 0.0))
            highest[lane] = most if most > 1 else 0
