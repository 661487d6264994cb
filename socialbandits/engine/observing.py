"""The second half of a round: choices become visible.

Each agent keeps how many of its neighbours are on each arm. That changes only when one of
them moves, and is added to the running sums just before the agent next chooses.
"""

import numpy as np

from socialbandits.engine.pointers import call_pass
from socialbandits.engine.state import WIDTH, Followers, Minds, Seats, Shown, Sight, Tally

_WIDTH = np.uint64(WIDTH)


def catch_up(minds: Minds, tile: int, width: int) -> None:
    watched, watched_last = minds.watched[tile], minds.watched_last[tile]
    for arm in range(len(watched)):
        for lane in range(width):
            watched[arm, lane] += watched_last[arm, lane]


def catch_up_in_clique(
    minds: Minds, seats: Seats, shown: Shown, tally: Tally, tile: int, t: int
) -> None:
    """Everyone else's plays are the run's total less one's own."""
    last = shown.action[1 - t % 2, tile]
    start = np.int64(0)
    while start < seats.width[tile]:
        run, stop = minds.run[tile, start], np.int64(seats.run_end[tile, start])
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


def spread_moves(
    minds: Minds, seats: Seats, shown: Shown, followers: Followers, tally: Tally, seen: bool, t: int
) -> None:
    """Unless moves are `seen` at once and without fail, only the tally is told of them."""
    on_arm, weighted = minds.watched_last, len(followers.weight) > 0
    for tile in range(len(seats.width)):
        for move in range(shown.moves[t % 2, tile]):
            lane = shown.movers[t % 2, tile, move]
            arm = np.uint64(shown.action[t % 2, tile, lane])
            # In round 1 there is no arm to leave.
            left, leaves = (np.uint64(shown.left[t % 2, tile, move]), 1) if t > 1 else (arm, 0)
            tally.now[arm, seats.cell[tile, lane]] += 1
            tally.now[left, seats.cell[tile, lane]] -= leaves
            if len(tally.clique_now):
                tally.clique_now[minds.run[tile, lane], arm] += 1
                tally.clique_now[minds.run[tile, lane], left] -= leaves
            if not seen:
                continue
            mover = tile * WIDTH + lane
            for arc in range(followers.start[mover], followers.start[mover + 1]):
                their_tile, their_lane = divmod(np.uint64(followers.lane[arc]), _WIDTH)
                weight = followers.weight[arc] if weighted else 1
                on_arm[their_tile, arm, their_lane] += weight
                on_arm[their_tile, left, their_lane] -= weight * leaves


def look_imperfectly(
    minds: Minds, shown: Shown, followers: Followers, sight: Sight, t: int
) -> None:
    now, kept, zero = shown.action[t % 2], sight.past[t % len(sight.past)], np.int64(0)
    for tile in range(len(now)):
        for lane in range(WIDTH):
            kept[tile * WIDTH + lane] = now[tile, lane]
    call_pass(sight.address, minds, followers, sight, (zero, zero, zero, zero, zero, t))  # type: ignore[call-arg]


def spread_rewards(
    minds: Minds, seats: Seats, shown: Shown, followers: Followers, tally: Tally, t: int
) -> None:
    for tile in range(len(seats.width)):
        for lane in range(seats.width[tile]):
            arm, reward = (
                np.uint64(shown.action[t % 2, tile, lane]),
                shown.reward[t % 2, tile, lane],
            )
            if len(tally.clique_wins):
                tally.clique_wins[minds.run[tile, lane], arm] += reward
                continue
            earner = tile * WIDTH + lane
            for arc in range(followers.start[earner], followers.start[earner + 1]):
                their_tile, their_lane = divmod(np.uint64(followers.lane[arc]), _WIDTH)
                minds.watched_wins[their_tile, arm, their_lane] += reward


def add_to(totals: np.ndarray, counts: np.ndarray) -> None:
    for row in range(totals.shape[0]):
        for column in range(totals.shape[1]):
            totals[row, column] += counts[row, column]


def index_followers(
    followers: Followers,
    watcher: np.ndarray,
    watched: np.ndarray,
    weight: np.ndarray,
    lane_of: np.ndarray,
    part: int,
    parts: int,
) -> None:
    """A counting sort, by who is watched, of the arcs whose watcher is in this part."""
    start = followers.start
    for lane in range(len(start)):
        start[lane] = 0
    for arc in range(len(watcher)):
        if parts == 1 or lane_of[watcher[arc]] // WIDTH % parts == part:
            start[lane_of[watched[arc]]] += 1
    for lane in range(1, len(start)):
        start[lane] += start[lane - 1]
    for arc in range(len(watcher)):
        if parts == 1 or lane_of[watcher[arc]] // WIDTH % parts == part:
            start[lane_of[watched[arc]]] -= 1
            place = start[lane_of[watched[arc]]]
            followers.lane[place] = lane_of[watcher[arc]]
            if len(weight):
                followers.weight[place] = weight[arc]
