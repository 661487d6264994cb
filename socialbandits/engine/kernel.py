"""The compiled round."""

import numpy as np

from socialbandits.engine.acting import act
from socialbandits.engine.most_played import track_most_played
from socialbandits.engine.observing import add_to, add_watched, spread_moves
from socialbandits.engine.regret import record_round
from socialbandits.engine.state import Log, Minds, Phases, ThreadState
from socialbandits.jit.hook_pointers import call_at


def play(state: ThreadState, log: Log, phases: Phases, first_half: int, stop_half: int) -> None:
    """Half 2t is acting in round t and half 2t + 1 observing. Threads meet between the two."""
    for half in range(first_half, stop_half):
        if log.halt[0]:
            return
        if half % 2 == 0:
            all_act(state, log, phases, half // 2)
        else:
            all_observe(state, log, phases, half // 2)


def all_act(state: ThreadState, log: Log, phases: Phases, t: int) -> None:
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
    spread_moves(state, t)
    add_to(state.tally.total, state.tally.now)
    if state.thread == 0:
        record_round(log, state.tally, t - log.first)
    run_phases(phases.after_round, state, log, state.thread, t)


def run_phases(addresses: np.ndarray, state: ThreadState, log: Log, tile: int, t: int) -> None:
    for phase in range(len(addresses)):
        call_at(addresses[phase], (state, log, tile, t))  # type: ignore[call-arg]


def set_true_means(minds: Minds, means: np.ndarray) -> None:
    for run in range(means.shape[1]):
        for arm in range(len(means)):
            minds.true_mean[run, arm] = means[arm, run]
