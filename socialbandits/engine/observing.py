"""The second half of a round: choices become visible.

Each agent keeps how many of its neighbours are on each arm. That changes only when one of
them moves, and is added to the running sums just before the agent next chooses.
"""

import numpy as np

from socialbandits.engine.state import WIDTH, Followers, Log, ThreadState

_WIDTH = np.uint64(WIDTH)


def add_watched(state: ThreadState, tile: int) -> None:
    """Add the neighbours' plays of the last round to a tile's running `watched` counts."""
    if not (state.ways.by_movers or state.ways.by_arcs):
        return
    watched, watched_last = state.minds.watched[tile], state.minds.watched_last[tile]
    for arm in range(len(watched)):
        for lane in range(WIDTH):
            watched[arm, lane] += watched_last[arm, lane]


def spread_moves(state: ThreadState, t: int) -> None:
    """Update the groups' tallies, and each follower's `watched_last`, for lanes that changed arm.

    It serves only where all play in every round.
    """
    recent, followers, now = state.recent, state.followers, state.tally.now
    on_arm, weighted = state.minds.watched_last, len(followers.weight) > 0
    for tile in range(len(state.tiling.width)):
        for move in range(recent.moves[t % 2, tile]):
            lane = recent.movers[t % 2, tile, move]
            arm, cell = np.uint64(recent.action[t % 2, tile, lane]), state.tiling.cell[tile, lane]
            # In round 1 there is no arm to leave.
            left, leaves = (np.uint64(recent.left[t % 2, tile, move]), 1) if t > 1 else (arm, 0)
            now[arm, cell] += 1
            now[left, cell] -= leaves
            mover = tile * WIDTH + lane
            for arc in range(followers.start[mover], followers.start[mover + 1]):
                their_tile, their_lane = divmod(np.uint64(followers.lane[arc]), _WIDTH)
                weight = followers.weight[arc] if weighted else 1
                on_arm[their_tile, arm, their_lane] += weight
                on_arm[their_tile, left, their_lane] -= weight * leaves


def tally_moves(state: ThreadState, now: np.ndarray, column: np.ndarray, t: int) -> None:
    """Update counts of [arm, column] for lanes that changed arm, or began or ended a rest."""
    recent = state.recent
    for tile in range(len(state.tiling.width)):
        for move in range(recent.moves[t % 2, tile]):
            lane, left = recent.movers[t % 2, tile, move], recent.left[t % 2, tile, move]
            arm = recent.action[t % 2, tile, lane]
            now[np.uint64(max(arm, 0)), column[tile, lane]] += arm >= 0
            now[np.uint64(max(left, 0)), column[tile, lane]] -= left >= 0


def spread_rewards(state: ThreadState, _: Log, __: int, t: int) -> None:
    """Add each lane's reward to its followers' `watched_wins`."""
    minds, recent, followers = state.minds, state.recent, state.followers
    for tile in range(len(state.tiling.width)):
        for lane in range(state.tiling.width[tile]):
            arm = np.uint64(recent.action[t % 2, tile, lane])
            reward = recent.reward[t % 2, tile, lane]
            earner = tile * WIDTH + lane
            for arc in range(followers.start[earner], followers.start[earner + 1]):
                their_tile, their_lane = divmod(np.uint64(followers.lane[arc]), _WIDTH)
                minds.watched_wins[their_tile, arm, their_lane] += reward


def add_to(totals: np.ndarray, counts: np.ndarray) -> None:
    """Add a table of counts to a table of totals, in place."""
    for row in range(totals.shape[0]):
        for column in range(totals.shape[1]):
            totals[row, column] += counts[row, column]


def index_followers(
    followers: Followers,
    watcher: np.ndarray,
    watched: np.ndarray,
    weight: np.ndarray,
    lane_of: np.ndarray,
    thread: int,
    threads: int,
) -> None:
    """Fill `followers` with this thread's arcs, grouped by who is watched (a counting sort)."""
    start = followers.start
    for lane in range(len(start)):
        start[lane] = 0
    for arc in range(len(watcher)):
        if threads == 1 or lane_of[watcher[arc]] // WIDTH % threads == thread:
            start[lane_of[watched[arc]]] += 1
    for lane in range(1, len(start)):
        start[lane] += start[lane - 1]
    for arc in range(len(watcher)):
        if threads == 1 or lane_of[watcher[arc]] // WIDTH % threads == thread:
            start[lane_of[watched[arc]]] -= 1
            place = start[lane_of[watched[arc]]]
            followers.lane[place] = lane_of[watcher[arc]]
            if len(weight):
                followers.weight[place] = weight[arc]
