"""Rewiring in the compiled engine: offer candidates, value them, and then move arcs."""

import numpy as np

from socialbandits.core.randomness import fold
from socialbandits.engine.acting import run_pass
from socialbandits.engine.observing import index_followers
from socialbandits.engine.state import (
    FOLLOWERS,
    LAST_ARM,
    MAIN,
    WIDTH,
    Log,
    Minds,
    RecentPlays,
    RewiringState,
    Scratch,
    ThreadState,
)
from socialbandits.world.rewiring_step import (
    DECLINED,
    EXPOSURE_DRAW,
    NOBODY,
    candidate_for,
    place_of_candidate,
    rewires_after,
    to_shares,
    worth_key,
)


def rewire(state: ThreadState, _: Log, __: int, t: int) -> None:
    """If rewiring follows round t, offer every agent a candidate and apply their decisions."""
    rewiring, scratch, followers = state.rewiring, state.scratch, state.followers
    if not rewires_after(t, rewiring.terms.first, rewiring.terms.every):
        return
    take_snapshots(state, t)
    if len(rewiring.shares):
        recommend(state, t)
    pairs = list_pairs(rewiring, scratch, t)
    value_pairs(state, state.hooks.rule, pairs, t)
    for pair in range(pairs):
        if scratch.worth[pair] != scratch.worth[pair]:
            raise FloatingPointError
    added = move_all(rewiring, state.minds, state.recent, scratch, t)
    append_arcs(rewiring, added)
    watcher = rewiring.watcher[: rewiring.start[-1]]
    index_followers(followers, watcher, rewiring.watched, followers.weight, rewiring.lane_of, 0, 1)


def count_followers(state: ThreadState, log: Log, _: int, t: int) -> None:
    """Log every agent's number of followers, if t is a multiple of `rewiring.every`."""
    start, lane_of = state.followers.start, state.rewiring.lane_of
    every = state.rewiring.terms.every
    if t % every == 0:
        counts = log.followers[(t - log.first) // every]
        for agent in range(len(counts)):
            counts[agent] = start[lane_of[agent] + 1] - start[lane_of[agent]]


def value_pairs(state: ThreadState, row: int, pairs: int, t: int) -> None:
    """Call the rule or recommender in `row` on the first `pairs` rows of `scratch.pairs`."""
    zero = np.int64(0)
    run_pass(state, MAIN, (row, zero, zero, pairs, zero, t))


def take_snapshots(state: ThreadState, t: int) -> None:
    """Note each lane's followers and last arm, before anyone rewires."""
    start, played = state.followers.start, state.recent.action[t % 2]
    snapshots = state.scratch.snapshots
    for lane in range(len(snapshots)):
        snapshots[lane, FOLLOWERS] = start[lane + 1] - start[lane]
        snapshots[lane, LAST_ARM] = played[lane // WIDTH, lane % WIDTH]


def recommend(state: ThreadState, t: int) -> None:
    """Work out each agent's exposure, and from it the chances of being offered.

    The hook is called on pairs, so each agent is paired with itself.
    """
    rewiring, scratch, agents = state.rewiring, state.scratch, state.rewiring.terms.agents
    for agent in range(len(rewiring.shares)):
        scratch.pairs[agent, 0] = scratch.pairs[agent, 1] = rewiring.lane_of[agent]
        scratch.pairs[agent, 3] = fold(fold(rewiring.key[agent], t), EXPOSURE_DRAW)
    value_pairs(state, state.hooks.recommender, len(rewiring.shares), t)
    for first in range(0, len(rewiring.shares), agents):
        if not to_shares(scratch.worth, rewiring.shares, first, first + agents):
            scratch.status[2] = first
            raise FloatingPointError


def list_pairs(rewiring: RewiringState, scratch: Scratch, t: int) -> int:
    """Draw the candidates, list the pairs to be valued, and return how many there are.

    An agent with a candidate is paired with its neighbours in order, and then with the candidate.
    """
    start, watched, pairs = rewiring.start, rewiring.watched, 0
    for agent in range(len(rewiring.candidate)):
        key = fold(rewiring.key[agent], t)
        candidate = candidate_for(start, watched, rewiring.shares, rewiring.terms, agent, key)
        rewiring.candidate[agent] = candidate
        if candidate == NOBODY:
            continue
        first, degree = start[agent], start[agent + 1] - start[agent]
        for place in range(degree + 1):
            other = candidate if place == degree else watched[first + place]
            scratch.pairs[pairs, 0] = rewiring.lane_of[agent]
            scratch.pairs[pairs, 1] = rewiring.lane_of[other]
            scratch.pairs[pairs, 2] = place == degree
            scratch.pairs[pairs, 3] = worth_key(key, place, degree)
            pairs += 1
    return pairs


def move_all(
    rewiring: RewiringState, minds: Minds, recent: RecentPlays, scratch: Scratch, t: int
) -> int:
    """Swap neighbours for accepted candidates, and return how many arcs are to be added.

    Only the candidates for those new arcs are left in `candidate`.
    """
    pair, added, lane_of = 0, 0, rewiring.lane_of
    for agent in range(len(rewiring.candidate)):
        candidate, watcher = rewiring.candidate[agent], lane_of[agent]
        if candidate == NOBODY:
            continue
        first, degree = rewiring.start[agent], rewiring.start[agent + 1] - rewiring.start[agent]
        key = fold(rewiring.key[agent], t)
        place = place_of_candidate(scratch.worth[pair:], degree, rewiring.terms, key)
        pair += degree + 1
        if place == degree:
            minds.degree[watcher // WIDTH, watcher % WIDTH] += 1
            minds.neighbours[watcher // WIDTH, watcher % WIDTH] += 1
            added += 1
        else:
            rewiring.candidate[agent] = NOBODY
        if place == DECLINED:
            continue
        if place < degree:
            add_counts(minds, recent, watcher, lane_of[rewiring.watched[first + place]], -1, t)
            rewiring.watched[first + place] = candidate
        add_counts(minds, recent, watcher, lane_of[candidate], 1, t)
    return added


def append_arcs(rewiring: RewiringState, added: int) -> None:
    """Insert an arc to each remaining candidate, moving later agents' arcs up to make room."""
    start, watcher, watched = rewiring.start, rewiring.watcher, rewiring.watched
    agent = len(rewiring.candidate)
    while added:
        agent -= 1
        stop = start[agent + 1]
        start[agent + 1] += added
        if rewiring.candidate[agent] != NOBODY:
            added -= 1
            watcher[stop + added], watched[stop + added] = agent, rewiring.candidate[agent]
        for arc in range(stop - 1, start[agent] - 1, -1):
            watcher[arc + added], watched[arc + added] = agent, watched[arc]


def add_counts(
    minds: Minds, recent: RecentPlays, watcher: int, other: int, sign: int, t: int
) -> None:
    """Add another lane's whole counts to what a watcher has seen; subtract them if `sign` is −1."""
    tile, lane = watcher // WIDTH, watcher % WIDTH
    their_tile, their_lane = other // WIDTH, other % WIDTH
    for arm in range(minds.plays.shape[1]):
        minds.watched[tile, arm, lane] += sign * minds.plays[their_tile, arm, their_lane]
    if len(minds.watched_wins):
        for arm in range(minds.plays.shape[1]):
            minds.watched_wins[tile, arm, lane] += sign * minds.wins[their_tile, arm, their_lane]
    # This round's play is added when the watcher catches up, so it must not count twice.
    last = recent.action[t % 2, their_tile, their_lane]
    minds.watched[tile, last, lane] -= sign
    minds.watched_last[tile, last, lane] += sign
