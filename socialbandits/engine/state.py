"""The compiled engine's arrays.

Agents lie in tiles of `WIDTH` lanes that share one policy. A tile's arrays are arm-major and
fit the first-level cache, so a loop over its lanes becomes vector instructions.
"""

from collections import namedtuple
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from socialbandits.jit import WIDTH
from socialbandits.world.hook_inputs import INPUTS, KEPT
from socialbandits.world.rewiring import RewiringTerms

NEVER = 2**31 - 1
MAIN, LEARN, REPAID = range(3)  # a component's passes; the first has all its other hooks
FOLLOWERS, LAST_ARM, OWN_KEY = range(3)  # the fields of a `AgentSnapshot`

# Every agent's mind. Each kept input is [tile, arm, lane] or [tile, lane], and the weighted
# ones are in ticks. `new_minds` shows the other arrays.
_OTHERS = ["memory", "true_mean", "run", "scale", "policy_key", "reward_key", "traits"]
if TYPE_CHECKING:
    Minds = Any
else:
    Minds = namedtuple("Minds", [*(row.name for row in KEPT), *_OTHERS])
    Minds.row_lengths = dict.fromkeys((row.name for row in KEPT), WIDTH)


class Tiling(NamedTuple):
    """Holds what only the engine knows of each tile and lane."""

    width: np.ndarray  # [tile]: lanes in use
    row: np.ndarray  # [tile]: its policy's row in `Hooks`
    is_uniform: np.ndarray  # [tile]: its lanes have all tried, and know, the same arms
    opened: np.ndarray  # [tile, lane]: arms tried in the opening
    opening: np.ndarray  # [run, place]: the order of those arms
    is_told: np.ndarray  # of the new arm, at its launch
    tie_key: np.ndarray
    cell: np.ndarray  # its group and run, as a column of `Tally`
    run_end: np.ndarray  # the first later lane that is in another run
    launch: int  # the new arm's round


class MostPlayed(NamedTuple):
    """Tracks whether each lane's most played arm is a best one. The arrays are [tile, lane]."""

    highest: np.ndarray  # of its arms' counts; see `most_played.py`
    last_wrong: np.ndarray  # the latest round after which it was not a best arm


class Scratch(NamedTuple):
    """Holds one thread's working space, where hooks leave their results."""

    scores: np.ndarray  # [arm, lane]
    prepared: np.ndarray  # [lane]
    round_key: np.ndarray  # [lane]: its key for this round, from which each arm gets one
    best: np.ndarray  # [lane]: the highest of its packed scores
    second: np.ndarray
    unsure: np.ndarray  # arm · WIDTH + lane, for each score that a draft left open
    action: np.ndarray
    reward: np.ndarray
    pairs: np.ndarray  # [pair, (watcher's lane, other's lane, is candidate, key)]
    worth: np.ndarray  # [pair]
    snapshots: np.ndarray  # [lane, field]; these three are empty without rewiring
    spare: np.ndarray  # [argument, arm]: sequences that are worked out for one call
    status: np.ndarray  # (round, row, lane) at work, to name in an error


Scratch.row_lengths = {"scores": WIDTH}  # type: ignore[attr-defined]


class Hooks(NamedTuple):
    """Holds the machine code and parameters of each policy, the bandit, rule and recommender."""

    address: np.ndarray  # [row, pass]
    reals: np.ndarray  # [row, parameter]
    integers: np.ndarray
    bandit: int
    rule: int
    recommender: int


class RecentPlays(NamedTuple):
    """Holds the plays of the last two rounds, so that no thread waits for a slower reader."""

    action: np.ndarray  # [round parity, tile, lane]
    reward: np.ndarray  # empty unless some policy sees rewards
    movers: np.ndarray  # the lanes that changed arm
    left: np.ndarray  # the arms that those lanes left
    moves: np.ndarray  # [round parity, tile]: how many there are


class Followers(NamedTuple):
    """Lists who watches each lane, among the lanes of one thread."""

    start: np.ndarray
    lane: np.ndarray
    weight: np.ndarray  # in ticks; empty if the graph has no weights


class Tally(NamedTuple):
    """Counts the plays of whole groups and, for cliques, of whole runs."""

    now: np.ndarray  # [arm, cell]
    total: np.ndarray
    clique_now: np.ndarray  # [run, arm]; empty unless totals stand in for a clique's edges
    clique_total: np.ndarray
    clique_wins: np.ndarray


class RewiringState(NamedTuple):
    """Holds the arcs that rewiring moves, between agents numbered run · agents + agent.

    Its arrays are empty if the arcs are fixed.
    """

    terms: RewiringTerms
    start: np.ndarray  # an agent's arcs are start[agent] … start[agent + 1] − 1
    watcher: np.ndarray  # [arc], with room after the last for those that growth adds
    watched: np.ndarray
    lane_of: np.ndarray
    key: np.ndarray
    candidate: np.ndarray
    shares: np.ndarray  # [agent], from `to_shares`; empty without a recommender


class ObservationState(NamedTuple):
    """Holds what each arc of one thread's `Followers` has shown, under imperfect observation."""

    key: np.ndarray  # [arc]
    held: np.ndarray  # [arc]: the action last seen along it
    past: np.ndarray  # [round modulo delay + 1, lane]: the actions; empty if observation is perfect
    chance: float
    error: float


class Log(NamedTuple):
    """Holds the means for one stretch of rounds, and the arrays in which it is recorded."""

    first: int
    checkpoint: np.ndarray  # [round − first]: its place among the checkpoints, or −1
    plays_before: np.ndarray  # [arm, cell]: the groups' plays before these means
    regret_before: np.ndarray  # [cell]
    regret: np.ndarray  # [checkpoint, cell]
    good: np.ndarray  # [cell]
    on_best: np.ndarray  # [round − first, cell]
    earned: np.ndarray  # [thread, round − first, cell]
    means: np.ndarray  # [round − first, arm, run]; one row stands for all while they are fixed
    gaps: np.ndarray
    near: np.ndarray  # [round − first, run]: the widest gap that is near the best
    drifts: bool
    lost: np.ndarray  # [tile, lane]: regret from round 1; empty unless the means drift
    actions: np.ndarray  # [round − first, tile, lane]; empty unless wanted
    rewards: np.ndarray
    followers: np.ndarray  # [rewiring step, agent]; empty without rewiring
    halt: np.ndarray  # one number, which another thread sets to end the stretch unfinished


class Phases(NamedTuple):
    """Lists the addresses of what this study adds to the plain round. `phases.py` picks them."""

    before_tile: np.ndarray
    after_tile: np.ndarray
    after_round: np.ndarray


class ThreadState(NamedTuple):
    """Holds all that one thread needs to play the tiles `thread`, `thread + threads` and so on."""

    thread: int
    threads: int
    minds: Minds
    tiling: Tiling
    most_played: MostPlayed
    hooks: Hooks
    recent: RecentPlays
    rewiring: RewiringState
    followers: Followers
    observation: ObservationState
    tally: Tally
    scratch: Scratch


def new_minds(
    tiles: int, arms: int, runs: int, memory: int, pooled: bool, traits: int = 0
) -> Minds:
    """Return blank arrays for every agent's inputs. Those of others' rewards need `pooled`."""
    kept = {}
    for row in KEPT:
        length = 0 if row.reveals == "rewards" and not pooled else tiles
        shape = (length, arms, WIDTH) if row.per_arm else (length, WIDTH)
        kept[row.name] = aligned(shape, np.dtype(row.kept).type)
    return Minds(
        **kept,
        memory=np.zeros((tiles, WIDTH, memory)),
        true_mean=np.zeros((runs, arms)),
        run=aligned((tiles, WIDTH), np.uint32),
        scale=np.ones((tiles, WIDTH)),
        policy_key=aligned((tiles, WIDTH), np.int64),
        reward_key=aligned((tiles, WIDTH), np.int64),
        traits=aligned((tiles, traits, WIDTH), float),
    )


def new_scratch(arms: int) -> Scratch:
    """Return blank working space for one thread."""
    return Scratch(
        scores=aligned((arms, WIDTH), float),
        prepared=aligned((WIDTH,), float),
        round_key=aligned((WIDTH,), np.int64),
        best=aligned((WIDTH,), float),
        second=aligned((WIDTH,), float),
        unsure=aligned((arms * WIDTH,), np.uint32),
        action=aligned((WIDTH,), np.uint32),
        reward=aligned((WIDTH,), float),
        pairs=np.zeros((0, 4), np.int64),
        worth=np.zeros(0),
        snapshots=np.zeros((0, 3), np.int64),
        spare=np.zeros((len(INPUTS), arms)),
        status=aligned((3,), np.int64),
    )


def aligned(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Return an array of zeros that starts on a cache line, so no vector load straddles two."""
    size = np.dtype(dtype).itemsize * prod(shape)
    raw = np.zeros(size + 128, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)
