"""The rewiring phase: offer, appraise, then move."""

import numpy as np

from socialbandits.core.randomness import fold
from socialbandits.engine.acting import run_pass
from socialbandits.engine.observing import index_followers
from socialbandits.engine.state import (
    FOLLOWERS,
    LAST_ARM,
    MAIN,
    WIDTH,
    Attention,
    Desk,
    Log,
    Minds,
    Part,
    Shown,
)
from socialbandits.world.rewiring_step import (
    DECLINED,
    EXPOSURE_DRAW,
    NOBODY,
    candidate_for,
    place_of_candidate,
    revision_follows,
    to_shares,
    worth_key,
)


def rewire(part: Part, _: Log, __: int, t: int) -> None:
    attention, desk, followers = part.attention, part.desk, part.followers
    if not revision_follows(t, attention.terms.first, attention.terms.every):
        return
    note_standing(part, t)
    if len(attention.shares):
        recommend(part, t)
    pairs = list_pairs(attention, desk, t)
    appraise(part, part.hooks.rule, pairs, t)
    for pair in range(pairs):
        if desk.worth[pair] != desk.worth[pair]:
            raise FloatingPointError
    added = move_all(attention, part.minds, part.shown, desk, t)
    append_arcs(attention, added)
    watcher = attention.watcher[: attention.start[-1]]
    index_followers(
        followers, watcher, attention.watched, followers.weight, attention.lane_of, 0, 1
    )


def count_followers(part: Part, log: Log, _: int, t: int) -> None:
    start, lane_of, every = part.followers.start, part.attention.lane_of, part.attention.terms.every
    if t % every == 0:
        counts = log.followers[(t - log.first) // every]
        for agent in range(len(counts)):
            counts[agent] = start[lane_of[agent] + 1] - start[lane_of[agent]]


def appraise(part: Part, row: int, pairs: int, t: int) -> None:
    zero = np.int64(0)
    run_pass(part, MAIN, (row, zero, zero, pairs, zero, t))


def note_standing(part: Part, t: int) -> None:
    start, played, standing = part.followers.start, part.shown.action[t % 2], part.desk.standing
    for lane in range(len(standing)):
        standing[lane, FOLLOWERS] = start[lane + 1] - start[lane]
        standing[lane, LAST_ARM] = played[lane // WIDTH, lane % WIDTH]


def recommend(part: Part, t: int) -> None:
    """For its exposure, each agent is paired with itself."""
    attention, desk, agents = part.attention, part.desk, part.attention.terms.agents
    for agent in range(len(attention.shares)):
        desk.pairs[agent, 0] = desk.pairs[agent, 1] = attention.lane_of[agent]
        desk.pairs[agent, 3] = fold(fold(attention.key[agent], t), EXPOSURE_DRAW)
    appraise(part, part.hooks.recommender, len(attention.shares), t)
    for first in range(0, len(attention.shares), agents):
        if not to_shares(desk.worth, attention.shares, first, first + agents):
            desk.status[2] = first
            raise FloatingPointError


def list_pairs(attention: Attention, desk: Desk, t: int) -> int:
    """For each agent with a candidate: its neighbours in order, and then the candidate."""
    start, watched, pairs = attention.start, attention.watched, 0
    for agent in range(len(attention.candidate)):
        key = fold(attention.key[agent], t)
        candidate = candidate_for(start, watched, attention.shares, attention.terms, agent, key)
        attention.candidate[agent] = candidate
        if candidate == NOBODY:
            continue
        first, degree = start[agent], start[agent + 1] - start[agent]
        for place in range(degree + 1):
            other = candidate if place == degree else watched[first + place]
            desk.pairs[pairs, 0] = attention.lane_of[agent]
            desk.pairs[pairs, 1] = attention.lane_of[other]
            desk.pairs[pairs, 2] = place == degree
            desk.pairs[pairs, 3] = worth_key(key, place, degree)
            pairs += 1
    return pairs


def move_all(attention: Attention, minds: Minds, shown: Shown, desk: Desk, t: int) -> int:
    """Makes the swaps. Only the candidates to be added are left, and their number is returned."""
    pair, added, lane_of = 0, 0, attention.lane_of
    for agent in range(len(attention.candidate)):
        candidate, watcher = attention.candidate[agent], lane_of[agent]
        if candidate == NOBODY:
            continue
        first, degree = attention.start[agent], attention.start[agent + 1] - attention.start[agent]
        key = fold(attention.key[agent], t)
        place = place_of_candidate(desk.worth[pair:], degree, attention.terms, key)
        pair += degree + 1
        if place == degree:
            minds.degree[watcher // WIDTH, watcher % WIDTH] += 1
            minds.neighbours[watcher // WIDTH, watcher % WIDTH] += 1
            added += 1
        else:
            attention.candidate[agent] = NOBODY
        if place == DECLINED:
            continue
        if place < degree:
            add_counts(minds, shown, watcher, lane_of[attention.watched[first + place]], -1, t)
            attention.watched[first + place] = candidate
        add_counts(minds, shown, watcher, lane_of[candidate], 1, t)
    return added


def append_arcs(attention: Attention, added: int) -> None:
    """From the last agent back, each one's arcs move up to make room for those added before."""
    start, watcher, watched = attention.start, attention.watcher, attention.watched
    agent = len(attention.candidate)
    while added:
        agent -= 1
        stop = start[agent + 1]
        start[agent + 1] += added
        if attention.candidate[agent] != NOBODY:
            added -= 1
            watcher[stop + added], watched[stop + added] = agent, attention.candidate[agent]
        for arc in range(stop - 1, start[agent] - 1, -1):
            watcher[arc + added], watched[arc + added] = agent, watched[arc]


def add_counts(minds: Minds, shown: Shown, watcher: int, other: int, sign: int, t: int) -> None:
    tile, lane = watcher // WIDTH, watcher % WIDTH
    their_tile, their_lane = other // WIDTH, other % WIDTH
    for arm in range(minds.plays.shape[1]):
        minds.watched[tile, arm, lane] += sign * minds.plays[their_tile, arm, their_lane]
    if len(minds.watched_wins):
        for arm in range(minds.plays.shape[1]):
            minds.watched_wins[tile, arm, lane] += sign * minds.wins[their_tile, arm, their_lane]
    # This round's play is added when the watcher catches up, so it must not count twice.
    last = shown.action[t % 2, their_tile, their_lane]
    minds.watched[tile, last, lane] -= sign
    minds.watched_last[tile, last, lane] += sign
