"""The first half of a round, a tile at a time: choose, be paid, learn."""

from typing import Any

import numpy as np

from socialbandits.engine.argmax import pick_best
from socialbandits.engine.hook_loops import count_play
from socialbandits.engine.state import (
    LEARN,
    MAIN,
    REPAID,
    Log,
    RecentPlays,
    Scratch,
    ThreadState,
    Tiling,
)
from socialbandits.jit.hook_pointers import call_at
from socialbandits.world.bandit import hears_of_new_arm


def run_pass(state: ThreadState, pass_: int, where: tuple) -> None:
    """Call a component's compiled loop over some lanes.

    `where` is (row, tile, start, stop, arms, t).
    """
    scratch, hooks = state.scratch, state.hooks
    scratch.status[0], scratch.status[1] = where[5], where[0]
    call_at(hooks.address[where[0], pass_], (state.minds, scratch, hooks, where))  # type: ignore[call-arg]


def choose(state: ThreadState, tile: int, t: int) -> None:
    """Put the arm that each lane of a tile plays in round t into `scratch.action`."""
    minds, tiling, scratch = state.minds, state.tiling, state.scratch
    width, row = tiling.width[tile], tiling.row[tile]
    # A uniform tile is scored in one call; otherwise each call takes adjacent lanes that are alike.
    start: Any = np.int64(0)  # numba would compile the calls below again for a literal 0
    unbroken = False
    while start < width:
        arms = minds.arms[tile, start] + 0  # widened to 64 bits
        if tiling.opened[tile, start] < arms:
            order = tiling.opening[minds.run[tile, start]]
            scratch.action[start] = order[tiling.opened[tile, start]]
            tiling.opened[tile, start] += 1
            start += 1
            continue
        stop = width if tiling.is_uniform[tile] else start + 1
        while stop < width and tiling.opened[tile, stop] >= minds.arms[tile, stop] == arms:
            stop += 1
        run_pass(state, MAIN, (row, tile, start, stop, arms, t))
        pick_best(scratch, tiling.tie_key[tile], start, stop, arms, t)
        start, unbroken = stop, stop - start == width
    tiling.is_uniform[tile] = unbroken


def reveal_new_arm(state: ThreadState, _: Log, tile: int, t: int) -> None:
    """Make the new arm known to the lanes of a tile that are told of it, or have seen it played."""
    minds, tiling, arms = state.minds, state.tiling, state.minds.plays.shape[1]
    if t < tiling.launch:
        return
    for lane in range(tiling.width[tile]):
        if minds.arms[tile, lane] < arms and hears_of_new_arm(
            t, tiling.launch, tiling.is_told[tile, lane], minds.watched[tile, arms - 1, lane]
        ):
            minds.arms[tile, lane] = arms
            tiling.is_uniform[tile] = False


def publish_plays(recent: RecentPlays, scratch: Scratch, tile: int, width: int, t: int) -> None:
    """Store a tile's actions for observers to read, and list the lanes that changed arm."""
    now, before = recent.action[t % 2, tile], recent.action[1 - t % 2, tile]
    movers, left = recent.movers[t % 2, tile], recent.left[t % 2, tile]
    for lane in range(width):
        now[lane] = scratch.action[lane]
    moves = np.uint64(0)
    for lane in range(width):
        movers[moves] = lane  # always stored, and kept only by counting it: no branch to miss
        moves += np.uint64(now[lane] != before[lane])
    for move in range(moves):
        left[move] = before[movers[move]]
    recent.moves[t % 2, tile] = moves
    if len(recent.reward):
        for lane in range(width):
            recent.reward[t % 2, tile, lane] = scratch.reward[lane]


def add_rewards(earned: np.ndarray, tiling: Tiling, scratch: Scratch, tile: int) -> None:
    """Add a tile's rewards to `earned`, which has a total for each group of each run."""
    start = np.uint64(0)
    while start < np.uint64(tiling.width[tile]):
        stop, total = np.uint64(tiling.run_end[tile, start]), 0.0
        for lane in range(start, stop):
            total += scratch.reward[lane]
        earned[tiling.cell[tile, start]] += total
        start = stop


def act(state: ThreadState, earned: np.ndarray, tile: int, t: int) -> None:
    """Have every lane of a tile choose an arm, be paid, and learn."""
    scratch, hooks, zero = state.scratch, state.hooks, np.int64(0)
    width, row = state.tiling.width[tile], state.tiling.row[tile]
    choose(state, tile, t)
    run_pass(state, MAIN, (hooks.bandit, tile, zero, width, zero, t))
    if hooks.address[row, REPAID]:
        run_pass(state, REPAID, (row, tile, zero, width, zero, t))
    for lane in range(width):
        count_play(state.minds, scratch, tile, lane, t)
    add_rewards(earned, state.tiling, scratch, tile)
    if hooks.address[row, LEARN]:
        run_pass(state, LEARN, (row, tile, zero, width, zero, t))
    publish_plays(state.recent, scratch, tile, width, t)


def add_losses(state: ThreadState, log: Log, tile: int, t: int) -> None:
    """Add each lane's regret from this round's play to its total. Drifting means need this."""
    gaps = log.gaps[t - log.first]
    for lane in range(state.tiling.width[tile]):
        log.lost[tile, lane] += gaps[state.scratch.action[lane], state.minds.run[tile, lane]]


def write_history(state: ThreadState, log: Log, tile: int, t: int) -> None:
    """Copy a tile's actions and rewards of round t into the log."""
    for lane in range(state.tiling.width[tile]):
        log.actions[t - log.first, tile, lane] = state.scratch.action[lane]
        log.rewards[t - log.first, tile, lane] = state.scratch.reward[lane]
