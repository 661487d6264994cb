"""The rewiring pass: propose a candidate for everyone, appraise, then swap."""

import numpy as np

from socialbandits.core.randomness import fold
from socialbandits.engine.acting import run_pass
from socialbandits.engine.observing import index_followers
from socialbandits.engine.state import MAIN, WIDTH, Attention, Desk, Minds, Part, Shown
from socialbandits.world.attention import NOBODY, candidate_for, neighbour_to_drop, worth_key


def rewire(part: Part, t: int) -> None:
    attention, desk, zero = part.attention, part.desk, np.int64(0)
    pairs = list_pairs(attention, desk, t)
    run_pass(part.minds, desk, part.hooks, MAIN, (part.hooks.rule, zero, zero, pairs, zero, t))
    for pair in range(pairs):
        if desk.worth[pair] != desk.worth[pair]:
            raise FloatingPointError
    swap_all(attention, part.minds, part.shown, desk, t)
    followers = part.followers
    index_followers(
        followers, attention.watcher, attention.watched, followers.weight, attention.lane_of, 0, 1
    )


def list_pairs(attention: Attention, desk: Desk, t: int) -> int:
    """For each agent with a candidate: its neighbours in order, and then the candidate."""
    pairs = 0
    for agent in range(len(attention.candidate)):
        key = fold(attention.key[agent], t)
        candidate = attention.candidate[agent] = candidate_for(
            attention.start,
            attention.watched,
            agent,
            attention.agents,
            attention.among_friends,
            key,
        )
        if candidate == NOBODY:
            continue
        first, degree = attention.start[agent], attention.start[agent + 1] - attention.start[agent]
        for place in range(degree + 1):
            other = candidate if place == degree else attention.watched[first + place]
            desk.pairs[pairs, 0] = attention.lane_of[agent]
            desk.pairs[pairs, 1] = attention.lane_of[other]
            desk.pairs[pairs, 2] = place == degree
            desk.pairs[pairs, 3] = worth_key(key, place, degree)
            pairs += 1
    return pairs


def swap_all(attention: Attention, minds: Minds, shown: Shown, desk: Desk, t: int) -> None:
    pair, lane_of = 0, attention.lane_of
    for agent in range(len(attention.candidate)):
        candidate = attention.candidate[agent]
        if candidate == NOBODY:
            continue
        first, degree = attention.start[agent], attention.start[agent + 1] - attention.start[agent]
        key = fold(attention.key[agent], t)
        place = neighbour_to_drop(desk.worth[pair:], degree, desk.worth[pair + degree], key)
        pair += degree + 1
        if place >= 0:
            dropped = attention.watched[first + place]
            attention.watched[first + place] = candidate
            replace_counts(minds, shown, lane_of[agent], lane_of[dropped], lane_of[candidate], t)


def replace_counts(minds: Minds, shown: Shown, watcher: int, old: int, new: int, t: int) -> None:
    tile, lane = watcher // WIDTH, watcher % WIDTH
    for other, sign in ((old, -1), (new, 1)):
        their_tile, their_lane = other // WIDTH, other % WIDTH
        for arm in range(minds.plays.shape[1]):
            minds.watched[tile, arm, lane] += sign * minds.plays[their_tile, arm, their_lane]
        for arm in range(minds.plays.shape[1] if len(minds.watched_wins) else 0):
            minds.watched_wins[tile, arm, lane] += sign * minds.wins[their_tile, arm, their_lane]
        # This round's play is added when the watcher catches up, so it must not count twice.
        last = shown.action[t % 2, their_tile, their_lane]
        minds.watched[tile, last, lane] -= sign
        minds.watched_last[tile, last, lane] += sign
