"""The compiled round: it opens, all agents act, all observe, and it closes."""

import numpy as np

from socialbandits.engine.acting import act
from socialbandits.engine.most_played import track_most_played
from socialbandits.engine.observing import add_to, add_watched, spread_moves, tally_moves
from socialbandits.engine.regret import record_by_counts
from socialbandits.engine.state import ACT, OBSERVE, OPEN, PARTS, Log, Phases, ThreadState
from socialbandits.jit.hook_pointers import call_at


def play(state: ThreadState, log: Log, phases: Phases, first_part: int, stop_part: int) -> None:
    """Play the parts of rounds from `first_part` up to `stop_part`, unless told to halt.

    Those of round t are numbered from `PARTS` · t. Thread 0 alone opens and closes a round.
    """
    for number in range(first_part, stop_part):
        if log.halt[0]:
            return
        t, part = divmod(number, PARTS)
        if part == ACT:
            all_act(state, log, phases, t)
        elif part == OBSERVE:
            all_observe(state, log, phases, t)
        elif state.thread == 0:
            run_phases(phases.opening if part == OPEN else phases.closing, state, log, part, t)


def all_act(state: ThreadState, log: Log, phases: Phases, t: int) -> None:
    """Have each of this thread's tiles choose, be paid and learn in round t."""
    for tile in range(state.thread, len(state.tiling.width), state.threads):
        if log.halt[0]:
            return
        add_watched(state, tile)
        run_phases(phases.before_tile, state, log, tile, t)
        act(state, log.earned[state.thread, t - log.first], tile, t)
        track_most_played(state, tile, t)
        run_phases(phases.after_tile, state, log, tile, t)


def all_observe(state: ThreadState, log: Log, phases: Phases, t: int) -> None:
    """Pass round t's plays on to followers, and record the totals."""
    if state.ways.by_movers:
        spread_moves(state, t)
    else:
        tally_moves(state, state.tally.now, state.tiling.cell, t)
    add_to(state.tally.total, state.tally.now)
    if state.thread == 0 and not state.ways.by_play:
        record_by_counts(log, state.tally, t - log.first)
    run_phases(phases.observing, state, log, state.thread, t)


def run_phases(addresses: np.ndarray, state: ThreadState, log: Log, tile: int, t: int) -> None:
    """Call each compiled phase at these addresses, in order."""
    for phase in range(len(addresses)):
        call_at(addresses[phase], (state, log, tile, t))  # type: ignore[call-arg]
