"""The first half of a round, a tile at a time: choose, be paid, learn."""

from typing import Any

import numpy as np

from socialbandits.engine.argmax import overrule, pick_best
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

_NO_ARM = np.uint32(2**32 - 1)  # which is −1 in the narrower, signed form of published actions


def run_pass(state: ThreadState, pass_: int, where: tuple) -> None:
    """Call a component's compiled loop over some lanes.

    `where` is (row, tile, start, stop, arms, t).
    """
    scratch, hooks = state.scratch, state.hooks
    scratch.status[0], scratch.status[1] = where[5], where[0]
    call_at(hooks.address[where[0], pass_], (state.minds, scratch, hooks, state.world, where))  # type: ignore[call-arg]


def choose(state: ThreadState, tile: int, t: int) -> None:
    """Put the arm that each lane of a tile plays in round t into `scratch.action`."""
    minds, tiling, scratch = state.minds, state.tiling, state.scratch
    width, row = tiling.width[tile], tiling.row[tile]
    # A uniform tile is scored in one call; otherwise each call takes adjacent lanes that are alike.
    start: Any = np.int64(0)  # numba would compile the calls below again for a literal 0
    unbroken = False
    while start < width:
        arms = minds.arms[tile, start] + 0  # widened to 64 bits
        if not scratch.is_asked[start]:
            scratch.action[start] = 0
            start += 1
            continue
        if tiling.opened[tile, start] < arms:
            order = tiling.opening[minds.run[tile, start]]
            scratch.action[start] = order[tiling.opened[tile, start]]
            tiling.opened[tile, start] += 1
            start += 1
            continue
        stop = width if tiling.is_uniform[tile] else start + 1
        while stop < width and tiling.opened[tile, stop] >= minds.arms[tile, stop] == arms:
            if not scratch.is_asked[stop]:
                break
            stop += 1
        run_pass(state, MAIN, (row, tile, start, stop, arms, t))
        pick_best(scratch, tiling.tie_key[tile], start, stop, arms, t)
        start, unbroken = stop, stop - start == width
    tiling.is_uniform[tile] = unbroken


def choose_with_beginners(state: ThreadState, _: Log, tile: int, t: int) -> None:
    """Choose for a tile with a few lanes in their opening: score it all, and overrule those."""
    minds, tiling, scratch = state.minds, state.tiling, state.scratch
    if not scratch.beginners[0]:
        return
    zero: Any = np.int64(0)
    width, arms, opened = tiling.width[tile], minds.arms[tile, 0] + 0, tiling.opened[tile]
    run_pass(state, MAIN, (tiling.row[tile], tile, zero, width, arms, t))
    for lane in range(np.uint64(width)):
        if opened[lane] < arms:
            overrule(scratch, lane, tiling.opening[minds.run[tile, lane], opened[lane]])
            opened[lane] += scratch.is_playing[lane]
    pick_best(scratch, tiling.tie_key[tile], zero, width, arms, t)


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
    """Have every lane of a tile that plays choose an arm, be paid, and learn."""
    scratch, hooks, zero = state.scratch, state.hooks, np.int64(0)
    width, row = state.tiling.width[tile], state.tiling.row[tile]
    if scratch.resting[0] < width:
        if not scratch.beginners[0]:  # otherwise `choose_with_beginners` has chosen
            choose(state, tile, t)
        run_pass(state, MAIN, (hooks.bandit, tile, zero, width, zero, t))
        if hooks.address[row, REPAID]:
            run_pass(state, REPAID, (row, tile, zero, width, zero, t))
        if scratch.resting[0]:
            for place in range(np.uint64(width - scratch.resting[0])):
                count_play(state.minds, scratch, tile, np.uint64(scratch.players[place]), t)
        else:
            for lane in range(np.uint64(width)):
                count_play(state.minds, scratch, tile, lane, t)
        if hooks.address[row, LEARN]:
            run_pass(state, LEARN, (row, tile, zero, width, zero, t))
    for lane in range(np.uint64(width if scratch.resting[0] else 0)):
        scratch.action[lane] = scratch.action[lane] if scratch.is_playing[lane] else _NO_ARM
        scratch.reward[lane] = scratch.reward[lane] if scratch.is_playing[lane] else 0.0
    add_rewards(earned, state.tiling, scratch, tile)
    publish_plays(state.recent, scratch, tile, width, t)
