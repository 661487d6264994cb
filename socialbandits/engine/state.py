"""The compiled engine's arrays.

Agents lie in tiles of `WIDTH` lanes that share one policy. A tile's arrays are arm-major and
fit the first-level cache, so a loop over its lanes becomes vector instructions.
"""

from collections import namedtuple
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from socialbandits.core.limits import WIDTH
from socialbandits.world.hook_inputs import INPUTS, KEPT
from socialbandits.world.tables import World

NEVER = 2**31 - 1
MAIN, LEARN, REPAID = range(3)  # a component's passes; the first has all its other hooks
OPEN, ACT, OBSERVE, CLOSE, PARTS = range(5)  # the parts of a round, and their number

# Every agent's mind. Each kept input is [tile, arm, lane] or [tile, lane], and the weighted
# ones are in ticks. `new_minds` shows the other arrays.
_OTHERS = ["memory", "clock", "run", "row", "scale", "policy_key", "reward_key", "traits"]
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
    first_opened: np.ndarray  # [tile]: a newcomer's `opened`; NEVER if the policy has no opening
    is_pure: np.ndarray  # [tile]: its policy cannot write to memory as it chooses
    takes_beginners: np.ndarray  # [tile]: its policy can score untried arms, cheaply and safely
    agent: np.ndarray  # [tile, lane]: its row in the table of agents
    everyone: np.ndarray  # all those rows, in order
    is_present: np.ndarray
    tie_key: np.ndarray
    cell: np.ndarray  # its group and run, as a column of `Tally`
    run_end: np.ndarray  # the first later lane that is in another run


class Ways(NamedTuple):
    """Says which general ways a setting needs, in place of the fast paths for a fixed world."""

    by_play: bool  # regret is summed by play
    by_movers: bool  # only the followers of those who change arm are visited
    by_arcs: bool  # every arc is visited in every round
    has_channel: bool  # arcs show what they hold, and not true actions
    counts_seen: bool
    own_clocks: bool  # agents may rest, leave or come
    means_move: bool  # some row of means may change
    lists_arcs: bool  # they are set afresh in each round
    arcs_move_every: int
    first_arms: int


class Steps(NamedTuple):
    """Lists the modules' steps, in order."""

    first: np.ndarray  # [moment + 1]
    module: np.ndarray  # [step]: its place among the setting's
    address: np.ndarray  # of its machine code; 0 for a `Rating`
    own: np.ndarray  # the address of its module's state, or a `Rating`'s row of `Hooks`


class Ledger(NamedTuple):
    """Holds the sums of a world whose regret is summed by play. Places keep theirs."""

    loss: np.ndarray  # [tile, lane]: in the latest round
    lost: np.ndarray
    earned: np.ndarray
    plays: np.ndarray
    of_round: np.ndarray  # [cell]: the group's losses in the latest round
    of_groups: np.ndarray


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
    players: np.ndarray  # the lanes that play, in order
    resting: np.ndarray  # one number: how many do not
    beginners: np.ndarray  # one number: the lanes in their opening that are scored with the rest
    is_playing: np.ndarray  # [lane]
    is_asked: np.ndarray  # [lane]: whether its policy decides for it
    chances: np.ndarray  # [arm]: those that one lane's policy states
    spare: np.ndarray  # [argument, arm]: sequences that are worked out for one call
    status: np.ndarray  # (round, row, lane) at work, to name in an error; −1 − row is a module


Scratch.row_lengths = {"scores": WIDTH}  # type: ignore[attr-defined]


class Hooks(NamedTuple):
    """Holds the machine code and parameters of each of `Setting.hooked`."""

    address: np.ndarray  # [row, pass]
    reals: np.ndarray  # [row, parameter]
    integers: np.ndarray
    bandit: int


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
    clique_now: np.ndarray  # [arm, run]; empty unless totals stand in for a clique's edges
    clique_wins: np.ndarray  # [run, arm], in the latest round


class Log(NamedTuple):
    """Holds the arrays in which one stretch of rounds is recorded. A step is round − first."""

    first: int
    checkpoint: np.ndarray  # [step]: its place among the checkpoints, or −1
    regret: np.ndarray  # [checkpoint, cell]
    good: np.ndarray  # [cell]
    on_best: np.ndarray  # [step, cell]
    playing: np.ndarray  # empty unless regret is summed by play
    earned: np.ndarray  # [thread, step, cell]
    gaps: np.ndarray  # [arm, run], in a fixed world
    near: np.ndarray  # [run]: the widest gap that is near the best
    means: np.ndarray  # [step, run, arm]; empty unless they move, and the history is wanted
    actions: np.ndarray  # [step, agent]; these five are empty unless the history is wanted
    rewards: np.ndarray
    losses: np.ndarray
    expected: np.ndarray
    ages: np.ndarray
    followers: np.ndarray  # [revision, agent]
    halt: np.ndarray  # one number, which another thread sets to end the stretch unfinished


class Phases(NamedTuple):
    """Lists the addresses of what this study adds to the plain round. `phases.py` picks them."""

    opening: np.ndarray
    before_tile: np.ndarray
    after_tile: np.ndarray
    observing: np.ndarray
    closing: np.ndarray


class ThreadState(NamedTuple):
    """Holds all that one thread needs to play the tiles `thread`, `thread + threads` and so on."""

    thread: int
    threads: int
    ways: Ways
    world: World
    steps: Steps
    minds: Minds
    tiling: Tiling
    most_played: MostPlayed
    ledger: Ledger
    hooks: Hooks
    recent: RecentPlays
    followers: Followers
    tally: Tally
    scratch: Scratch


def new_minds(tiles: int, arms: int, memory: int, pooled: bool, traits: int = 0) -> Minds:
    """Return blank arrays for every agent's inputs. Those of others' rewards need `pooled`."""
    kept = {}
    for row in KEPT:
        length = 0 if row.reveals == "rewards" and not pooled else tiles
        shape = (length, arms, WIDTH) if row.per_arm else (length, WIDTH)
        kept[row.name] = aligned(shape, np.dtype(row.kept).type)
    return Minds(
        **kept,
        memory=np.zeros((tiles, WIDTH, memory)),
        clock=np.ones((tiles, WIDTH), np.int32),
        row=aligned((tiles, WIDTH), np.uint32),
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
        players=np.arange(WIDTH, dtype=np.uint8),
        resting=np.zeros(1, np.int64),
        beginners=np.zeros(1, np.int64),
        is_playing=np.ones(WIDTH, bool),
        is_asked=np.ones(WIDTH, bool),
        chances=np.zeros(arms),
        spare=np.zeros((len(INPUTS), arms)),
        status=aligned((3,), np.int64),
    )


def aligned(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Return an array of zeros that starts on a cache line, so no vector load straddles two."""
    size = np.dtype(dtype).itemsize * prod(shape)
    raw = np.zeros(size + 128, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)
