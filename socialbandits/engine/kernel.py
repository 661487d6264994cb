"""The compiled round."""

import numpy as np

from socialbandits.engine.acting import act
from socialbandits.engine.most_played import follow_favourites
from socialbandits.engine.observing import add_to, catch_up, spread_moves
from socialbandits.engine.regret import write_down
from socialbandits.engine.state import Log, Minds, Part, Phases
from socialbandits.jit.hook_pointers import call_at


def play(part: Part, log: Log, phases: Phases, first_half: int, stop_half: int) -> None:
    """Half 2t is acting in round t and half 2t + 1 observing. Threads meet between the two."""
    for half in range(first_half, stop_half):
        if log.halt[0]:
            return
        if half % 2 == 0:
            all_act(part, log, phases, half // 2)
        else:
            all_observe(part, log, phases, half // 2)


def all_act(part: Part, log: Log, phases: Phases, t: int) -> None:
    step = t - log.first
    if step < len(log.means):
        take_up_means(part.minds, log.means[step])
    for tile in range(part.number, len(part.seats.width), part.parts):
        if log.halt[0]:
            return
        catch_up(part, tile)
        run_phases(phases.before_tile, part, log, tile, t)
        act(part, log.earned[part.number, step], tile, t)
        follow_favourites(part, log, tile, t)
        run_phases(phases.after_tile, part, log, tile, t)


def all_observe(part: Part, log: Log, phases: Phases, t: int) -> None:
    spread_moves(part, t)
    add_to(part.tally.total, part.tally.now)
    if part.number == 0:
        write_down(log, part.tally, t - log.first)
    run_phases(phases.after_round, part, log, part.number, t)


def run_phases(addresses: np.ndarray, part: Part, log: Log, tile: int, t: int) -> None:
    for phase in range(len(addresses)):
        call_at(addresses[phase], (part, log, tile, t))  # type: ignore[call-arg]


def take_up_means(minds: Minds, means: np.ndarray) -> None:
    for run in range(means.shape[1]):
        for arm in range(len(means)):
            minds.true_mean[run, arm] = means[arm, run]
