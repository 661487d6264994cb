"""The phases that work on the table of arcs: counting along all of them, and following a move."""

import numpy as np

from socialbandits.engine.state import WIDTH, Log, ThreadState
from socialbandits.engine.steps import take_steps
from socialbandits.world.module import SIGHT
from socialbandits.world.tables import NOBODY

_WIDTH = np.uint64(WIDTH)


def count_along_arcs(state: ThreadState, _: Log, __: int, t: int) -> None:
    """Set `watched_last` afresh from what each arc shows, for all of this thread's lanes."""
    tiling, arcs, table = state.tiling, state.world.arcs, state.world.agents
    is_weighted, has_channel = len(arcs.weight) > 0, state.ways.has_channel
    for tile in range(state.thread, len(tiling.width), state.threads):
        agents, last = tiling.agent[tile, : tiling.width[tile]], state.minds.watched_last[tile]
        take_steps(state, SIGHT, agents, t)
        for arm in range(len(last)):
            for lane in range(WIDTH):
                last[arm, lane] = 0
        for lane in range(len(agents)):
            first = np.uint64(arcs.first[agents[lane]])
            degree = np.uint64(arcs.degree[agents[lane]] * tiling.is_present[tile, lane])
            for arc in range(first, first + degree):
                shown = (
                    arcs.held[arc] if has_channel else table.action[np.uint32(arcs.watched[arc])]
                )
                weight = arcs.weight[arc] if is_weighted else 1
                last[np.uint64(max(shown, 0)), lane] += weight * (shown >= 0)
            if len(state.recent.reward):
                _add_rewards_seen(state, tile, lane, range(first, first + degree), t)


def count_neighbours(state: ThreadState, _: Log, __: int, t: int) -> None:
    """Tell each of this thread's lanes how many it has just watched."""
    tiling, minds = state.tiling, state.minds
    for tile in range(state.thread, len(tiling.width), state.threads):
        for lane in range(tiling.width[tile]):
            degree = state.world.arcs.degree[tiling.agent[tile, lane]]
            minds.neighbours[tile, lane] = minds.total_weight[tile, lane] = degree


def _add_rewards_seen(state: ThreadState, tile: int, lane: int, arcs: range, t: int) -> None:
    """Add the rewards of those whom a lane watches along these arcs to its `watched_wins`."""
    table = state.world.agents
    for arc in arcs:
        other = state.world.arcs.watched[arc]
        their_tile, their_lane = divmod(np.uint64(table.lane[other]), _WIDTH)
        reward = state.recent.reward[t % 2, their_tile, their_lane]  # 0 if it rested
        state.minds.watched_wins[tile, max(table.action[other], 0), lane] += reward


def follow_arcs(state: ThreadState, log: Log, _: int, t: int) -> None:
    """Bring the minds up to date with any arcs that moved in round t, and log the followers."""
    arcs, minds, lanes = state.world.arcs, state.minds, state.world.agents.lane
    if t % state.ways.arcs_move_every == 0:
        counts = log.followers[(t - log.first) // state.ways.arcs_move_every]
        for agent in range(len(counts)):
            counts[agent] = arcs.followers[agent] if state.world.agents.present[agent] else -1
    if arcs.moved[0] != t:
        return
    for agent in range(len(lanes)):
        tile, lane = divmod(np.uint64(lanes[agent]), _WIDTH)
        minds.neighbours[tile, lane] = arcs.degree[agent]
        minds.degree[tile, lane] = minds.total_weight[tile, lane] = arcs.degree[agent]
        if not state.ways.by_arcs and arcs.added[agent] != NOBODY:
            _add_whole_counts(state, lanes[agent], lanes[arcs.added[agent]], 1, t)
        if not state.ways.by_arcs and arcs.dropped[agent] != NOBODY:
            _add_whole_counts(state, lanes[agent], lanes[arcs.dropped[agent]], -1, t)
    if not state.ways.by_arcs:
        _index_followers(state)


def _add_whole_counts(state: ThreadState, watcher: int, other: int, sign: int, t: int) -> None:
    """Add another lane's whole counts to what a watcher has seen; subtract them if `sign` is −1."""
    minds, (tile, lane) = state.minds, divmod(np.uint64(watcher), _WIDTH)
    their_tile, their_lane = divmod(np.uint64(other), _WIDTH)
    for arm in range(minds.plays.shape[1]):
        minds.watched[tile, arm, lane] += sign * minds.plays[their_tile, arm, their_lane]
    if len(minds.watched_wins):
        for arm in range(minds.plays.shape[1]):
            minds.watched_wins[tile, arm, lane] += sign * minds.wins[their_tile, arm, their_lane]
    # This round's play is added when the watcher catches up, so it must not count twice.
    last = state.recent.action[t % 2, their_tile, their_lane]
    minds.watched[tile, last, lane] -= sign
    minds.watched_last[tile, last, lane] += sign


def _index_followers(state: ThreadState) -> None:
    """List again who watches each lane, from the table of arcs."""
    arcs, lanes, start = state.world.arcs, state.world.agents.lane, state.followers.start
    for lane in range(len(start)):
        start[lane] = 0
    for agent in range(len(lanes)):
        start[lanes[agent]] = arcs.followers[agent]
    for lane in range(1, len(start)):
        start[lane] += start[lane - 1]
    for agent in range(len(lanes)):
        for arc in range(arcs.first[agent], arcs.first[agent] + arcs.degree[agent]):
            watched = lanes[np.uint32(arcs.watched[arc])]
            start[watched] -= 1
            state.followers.lane[start[watched]] = lanes[agent]
