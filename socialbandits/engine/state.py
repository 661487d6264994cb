"""The compiled engine's arrays.

Agents lie in tiles of `WIDTH` lanes that share one policy. A tile's arrays are arm-major and
fit the first-level cache, so a loop over its lanes becomes vector instructions.
"""

from typing import NamedTuple

import numpy as np

WIDTH = 128
NEVER = 2**31 - 1
SCORE, LEARN = 0, 1  # a policy's two compiled passes; a bandit and a rule have only the first


class Minds(NamedTuple):
    """What hooks may ask for, under the same names as in `Mind`."""

    plays: np.ndarray  # [tile, arm, lane]
    wins: np.ndarray
    mean: np.ndarray
    watched: np.ndarray
    watched_last: np.ndarray
    watched_wins: np.ndarray  # empty unless some policy sees rewards
    memory: np.ndarray  # [tile, lane, slot]
    true_mean: np.ndarray  # [run, arm]
    run: np.ndarray  # [tile, lane]
    arms: np.ndarray
    degree: np.ndarray
    neighbours: np.ndarray
    policy_key: np.ndarray
    reward_key: np.ndarray


class Seats(NamedTuple):
    """What only the engine knows of tiles and lanes."""

    width: np.ndarray  # [tile]: lanes in use
    slot: np.ndarray  # [tile]: its policy's row in `Hooks`
    settled: np.ndarray  # [tile]: its lanes have all tried, and know, the same arms
    opened: np.ndarray  # [tile, lane]: arms tried in the opening
    told: np.ndarray  # the round in which it is told of the new arm
    tie_key: np.ndarray
    cell: np.ndarray  # its run and group, as a column of `Tally`
    run_end: np.ndarray  # the first later lane that is in another run
    launch: int  # the new arm's round


class Desk(NamedTuple):
    """One thread's scratch space, where hooks leave their results."""

    scores: np.ndarray  # [arm, lane]
    prepared: np.ndarray  # [lane]
    best: np.ndarray  # [2, lane]
    leaders: np.ndarray  # [lane]
    action: np.ndarray
    reward: np.ndarray
    pairs: np.ndarray  # [pair, (watcher's lane, other's lane, is candidate, key)]
    worth: np.ndarray  # [pair]
    status: np.ndarray  # (round, slot, lane) at work, to name in an error


class Hooks(NamedTuple):
    """Each policy, the bandit and the rule as machine code and parameters, a row for each."""

    address: np.ndarray  # [slot, pass]
    reals: np.ndarray  # [slot, parameter]
    integers: np.ndarray
    bandit: int
    rule: int


class Shown(NamedTuple):
    """What agents did, kept for two rounds so that no thread waits for a slower reader."""

    action: np.ndarray  # [round parity, tile, lane]
    reward: np.ndarray  # empty unless some policy sees rewards
    movers: np.ndarray  # the lanes that changed arm
    left: np.ndarray  # the arms that those lanes left
    moves: np.ndarray  # [round parity, tile]: how many there are


class Followers(NamedTuple):
    """Who watches each lane, among the lanes of one thread."""

    start: np.ndarray
    lane: np.ndarray
    weight: np.ndarray  # empty if every weight is 1


class Tally(NamedTuple):
    """Plays by whole groups and, for cliques, by whole runs."""

    now: np.ndarray  # [arm, cell]
    total: np.ndarray
    clique_now: np.ndarray  # [run, arm]; empty unless totals stand in for a clique's edges
    clique_total: np.ndarray
    clique_wins: np.ndarray


class Attention(NamedTuple):
    """The arcs that rewiring moves, between agents numbered run · agents + agent."""

    start: np.ndarray  # an agent's arcs are start[agent] … start[agent + 1] − 1
    watcher: np.ndarray
    watched: np.ndarray
    lane_of: np.ndarray
    key: np.ndarray
    candidate: np.ndarray
    agents: int
    first: int  # the first round that swaps follow
    every: int
    friends_of_friends: bool


class Log(NamedTuple):
    """What to write down over one stretch of rounds."""

    first: int
    row: np.ndarray  # [round − first]: its row of `plays`, or −1
    plays: np.ndarray  # [row, arm, cell]
    actions: np.ndarray  # [round − first, tile, lane]; empty unless wanted
    rewards: np.ndarray


class Part(NamedTuple):
    """One thread's view: it plays the tiles `number`, `number + parts`, and so on."""

    number: int
    parts: int
    minds: Minds
    seats: Seats
    hooks: Hooks
    shown: Shown
    attention: Attention
    followers: Followers
    tally: Tally
    desk: Desk


def new_minds(tiles: int, arms: int, runs: int, memory: int, pooled: bool) -> Minds:
    by_arm, by_lane = (tiles, arms, WIDTH), (tiles, WIDTH)
    return Minds(
        plays=aligned(by_arm, np.int32),
        wins=aligned(by_arm, float),
        mean=aligned(by_arm, float),
        watched=aligned(by_arm, float),
        watched_last=aligned(by_arm, np.int32),
        watched_wins=aligned((tiles * pooled, arms, WIDTH), float),
        memory=np.zeros((*by_lane, memory)),
        true_mean=np.zeros((runs, arms)),
        run=aligned(by_lane, np.uint32),
        arms=aligned(by_lane, np.int32),
        degree=aligned(by_lane, float),
        neighbours=aligned(by_lane, np.int32),
        policy_key=aligned(by_lane, np.int64),
        reward_key=aligned(by_lane, np.int64),
    )


def new_desk(arms: int, pairs: int) -> Desk:
    return Desk(
        scores=aligned((arms, WIDTH), float),
        prepared=aligned((WIDTH,), float),
        best=aligned((2, WIDTH), float),
        leaders=aligned((WIDTH,), np.int64),
        action=aligned((WIDTH,), np.uint32),
        reward=aligned((WIDTH,), float),
        pairs=np.zeros((pairs, 4), np.int64),
        worth=np.zeros(pairs),
        status=aligned((3,), np.int64),
    )


def aligned(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = np.dtype(dtype).itemsize
    for length in shape:
        size *= length
    raw = np.zeros(size + 128, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)
