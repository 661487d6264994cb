"""The compiled round."""

import numpy as np

from socialbandits.engine.acting import act
from socialbandits.engine.observing import (
    add_to,
    catch_up,
    catch_up_in_clique,
    look_imperfectly,
    spread_moves,
    spread_rewards,
)
from socialbandits.engine.pointers import call_pass
from socialbandits.engine.reckoning import write_down
from socialbandits.engine.state import Log, Minds, Part
from socialbandits.world.revising import revision_follows


def play(part: Part, log: Log, first_half: int, stop_half: int) -> None:
    """Half 2t is acting in round t and half 2t + 1 observing. Threads meet between the two."""
    for half in range(first_half, stop_half):
        if log.halt[0]:
            return
        if half % 2 == 0:
            all_act(part, log, half // 2)
        else:
            all_observe(part, log, half // 2)


def catch_up_tile(part: Part, tile: int, t: int) -> None:
    """Bring what a tile has watched up to the end of round t − 1."""
    if len(part.tally.clique_now):
        catch_up_in_clique(part.minds, part.seats, part.shown, part.tally, tile, t)
    elif len(part.followers.lane):
        catch_up(part.minds, tile, part.seats.width[tile])


def take_up_means(minds: Minds, means: np.ndarray) -> None:
    for run in range(means.shape[1]):
        for arm in range(len(means)):
            minds.true_mean[run, arm] = means[arm, run]


def all_act(part: Part, log: Log, t: int) -> None:
    minds, seats, desk, step = part.minds, part.seats, part.desk, t - log.first
    if step < len(log.means):
        take_up_means(minds, log.means[step])
    for tile in range(part.number, len(seats.width), part.parts):
        if log.halt[0]:
            return
        catch_up_tile(part, tile, t)
        act(minds, seats, part.shown, desk, part.hooks, log.earned[part.number, step], tile, t)
        for lane in range(seats.width[tile] if log.wanders else 0):
            log.lost[tile, lane] += log.gaps[step, desk.action[lane], minds.run[tile, lane]]
        for lane in range(seats.width[tile] if len(log.actions) else 0):
            log.actions[step, tile, lane] = desk.action[lane]
            log.rewards[step, tile, lane] = desk.reward[lane]


def all_observe(part: Part, log: Log, t: int) -> None:
    tally, attention = part.tally, part.attention
    is_perfect = part.sight.address == 0
    spread_moves(part.minds, part.seats, part.shown, part.followers, tally, is_perfect, t)
    if not is_perfect:
        look_imperfectly(part.minds, part.shown, part.followers, part.sight, t)
    if len(part.shown.reward):
        spread_rewards(part.minds, part.seats, part.shown, part.followers, tally, t)
    add_to(tally.total, tally.now)
    add_to(tally.clique_total, tally.clique_now)
    if revision_follows(t, attention.terms.first, attention.terms.every):
        zero = np.int64(0)
        call_pass(attention.address, part, zero, zero, (zero, zero, zero, zero, zero, t))  # type: ignore[call-arg]
    if part.number == 0:
        write_down(log, tally, t - log.first)
