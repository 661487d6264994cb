"""The first half of a round, a tile at a time: choose, be paid, learn."""

from typing import Any

import numpy as np

from socialbandits.engine.argmax import pick_best
from socialbandits.engine.hook_loops import count_play
from socialbandits.engine.state import LEARN, MAIN, REPAID, Desk, Log, Part, Seats, Shown
from socialbandits.jit.hook_pointers import call_at
from socialbandits.world.bandit import hears_of_new_arm


def run_pass(part: Part, pass_: int, where: tuple) -> None:
    """`where` is (row, tile, start, stop, arms, t)."""
    desk, hooks = part.desk, part.hooks
    desk.status[0], desk.status[1] = where[5], where[0]
    call_at(hooks.address[where[0], pass_], (part.minds, desk, hooks, where))  # type: ignore[call-arg]


def choose(part: Part, tile: int, t: int) -> None:
    minds, seats, desk = part.minds, part.seats, part.desk
    width, row = seats.width[tile], seats.row[tile]
    # A settled tile is scored in one call; otherwise each call takes adjacent lanes that are alike.
    start: Any = np.int64(0)  # numba would compile the calls below again for a literal 0
    unbroken = False
    while start < width:
        arms = minds.arms[tile, start] + 0  # widened to 64 bits
        if seats.opened[tile, start] < arms:
            desk.action[start] = seats.opening[minds.run[tile, start], seats.opened[tile, start]]
            seats.opened[tile, start] += 1
            start += 1
            continue
        stop = width if seats.settled[tile] else start + 1
        while stop < width and seats.opened[tile, stop] >= minds.arms[tile, stop] == arms:
            stop += 1
        run_pass(part, MAIN, (row, tile, start, stop, arms, t))
        pick_best(desk, seats.tie_key[tile], start, stop, arms, t)
        start, unbroken = stop, stop - start == width
    seats.settled[tile] = unbroken


def spread_news(part: Part, _: Log, tile: int, t: int) -> None:
    minds, seats, arms = part.minds, part.seats, part.minds.plays.shape[1]
    if t < seats.launch:
        return
    for lane in range(seats.width[tile]):
        if minds.arms[tile, lane] < arms and hears_of_new_arm(
            t, seats.launch, seats.is_told[tile, lane], minds.watched[tile, arms - 1, lane]
        ):
            minds.arms[tile, lane] = arms
            seats.settled[tile] = False


def show(shown: Shown, desk: Desk, tile: int, width: int, t: int) -> None:
    now, before = shown.action[t % 2, tile], shown.action[1 - t % 2, tile]
    movers, left = shown.movers[t % 2, tile], shown.left[t % 2, tile]
    for lane in range(width):
        now[lane] = desk.action[lane]
    moves = np.uint64(0)
    for lane in range(width):
        movers[moves] = lane  # always stored, and kept only by counting it: no branch to miss
        moves += np.uint64(now[lane] != before[lane])
    for move in range(moves):
        left[move] = before[movers[move]]
    shown.moves[t % 2, tile] = moves
    if len(shown.reward):
        for lane in range(width):
            shown.reward[t % 2, tile, lane] = desk.reward[lane]


def add_rewards(earned: np.ndarray, seats: Seats, desk: Desk, tile: int) -> None:
    start = np.uint64(0)
    while start < np.uint64(seats.width[tile]):
        stop, total = np.uint64(seats.run_end[tile, start]), 0.0
        for lane in range(start, stop):
            total += desk.reward[lane]
        earned[seats.cell[tile, start]] += total
        start = stop


def act(part: Part, earned: np.ndarray, tile: int, t: int) -> None:
    desk, hooks, zero = part.desk, part.hooks, np.int64(0)
    width, row = part.seats.width[tile], part.seats.row[tile]
    choose(part, tile, t)
    run_pass(part, MAIN, (hooks.bandit, tile, zero, width, zero, t))
    if hooks.address[row, REPAID]:
        run_pass(part, REPAID, (row, tile, zero, width, zero, t))
    for lane in range(width):
        count_play(part.minds, desk, tile, lane, t)
    add_rewards(earned, part.seats, desk, tile)
    if hooks.address[row, LEARN]:
        run_pass(part, LEARN, (row, tile, zero, width, zero, t))
    show(part.shown, desk, tile, width, t)


def add_losses(part: Part, log: Log, tile: int, t: int) -> None:
    gaps = log.gaps[t - log.first]
    for lane in range(part.seats.width[tile]):
        log.lost[tile, lane] += gaps[part.desk.action[lane], part.minds.run[tile, lane]]


def write_history(part: Part, log: Log, tile: int, t: int) -> None:
    for lane in range(part.seats.width[tile]):
        log.actions[t - log.first, tile, lane] = part.desk.action[lane]
        log.rewards[t - log.first, tile, lane] = part.desk.reward[lane]
