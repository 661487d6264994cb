"""The compiled round: all agents act, and then all observe."""

import numpy as np

from socialbandits.engine.acting import act
from socialbandits.engine.most_played import track_most_played
from socialbandits.engine.observing import add_to, add_watched, spread_moves
from socialbandits.engine.regret import record_round
from socialbandits.engine.state import Log, Minds, Phases, ThreadState
from socialbandits.jit.hook_pointers import call_at


def play(state: ThreadState, log: Log, phases: Phases, first_half: int, stop_half: int) -> None:
    """Play the half-rounds from `first_half` up to `stop_half`, unless told to halt.

    Half 2t is acting in round t, and half 2t + 1 is observing. Threads meet between the two.
    """
    for half in range(first_half, stop_half):
        if log.halt[0]:
            return
        if half % 2 == 0:
            all_act(state, log, phases, half // 2)
        else:
            all_observe(state, log, phases, half // 2)


def all_act(state: ThreadState, log: Log, phases: Phases, t: int) -> None:
    """Have each of this thread's tiles choose, be paid and learn in round t."""
    step = t - log.first
    if step < len(log.means):
        set_true_means(state.minds, log.means[step])
    for tile in range(state.thread, len(state.tiling.width), state.threads):
        if log.halt[0]:
            return
        add_watched(state, tile)
        run_phases(phases.before_tile, state, log, tile, t)
        act(state, log.earned[state.thread, step], tile, t)
        track_most_played(state, log, tile, t)
        run_phases(phases.after_tile, state, log, tile, t)


def all_observe(state: ThreadState, log: Log, phases: Phases, t: int) -> None:
    """Pass round t's plays on to followers, record the totals, and run the closing phases."""
    spread_moves(state, t)
    add_to(state.tally.total, state.tally.now)
    if state.thread == 0:
        record_round(log, state.tally, t - log.first)
    run_phases(phases.after_round, state, log, state.thread, t)


def run_phases(addresses: np.ndarray, state: ThreadState, log: Log, tile: int, t: int) -> None:
    """Call each compiled phase at these addresses, in order."""
    for phase in range(len(addresses)):
        call_at(addresses[phase], (state, log, tile, t))  # type: ignore[call-arg]


def set_true_means(minds: Minds, means: np.ndarray) -> None:
    """Copy means of [arm, run] into the minds' `true_mean`, which is [run, arm]."""
    for run in range(means.shape[1]):
        for arm in range(len(means)):
            minds.true_mean[run, arm] = means[arm, run]
