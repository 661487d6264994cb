"""Finds each lane's best arm.

A score's *rank* is the score with its arm's number in place of its last bits. The loop that scores
keeps each lane's two highest ranks, which vector instructions can do. The few lanes where those
two are close are then gone through one by one.
"""

from math import inf
from typing import Any

import numpy as np

from socialbandits.core.randomness import below, fold
from socialbandits.engine.state import WIDTH, Desk
from socialbandits.jit.compiler import trusted
from socialbandits.jit.intrinsics import bits_of, float_of

_ARM = 2**16 - 1  # the last bits, which are worth 1.5e-11 of the score at most
_LOWEST = -1e308  # −inf has no bits to spare
NEAR = 1e-9  # a thousand times the error that a draft may have


@trusted
def clear_ranks(desk: Desk, lane: int) -> None:
    desk.best[lane] = desk.second[lane] = _LOWEST


@trusted
def put_score(desk: Desk, arm: int, lane: int, score: float) -> None:
    desk.scores[arm, lane] = score  # which makes a float of any kind of number
    rank = float_of(bits_of(_higher(_LOWEST, desk.scores[arm, lane])) & ~_ARM | arm)
    best, second = desk.best[lane], desk.second[lane]
    # This is 0, unless the score is NaN or inf, and then it leaves a NaN that stays. It also
    # keeps the compiler from storing only what has changed, which is slow.
    fault = rank - rank
    desk.best[lane] = _higher(rank, best) + fault
    desk.second[lane] = _higher(rank if rank < best else best, second) + fault


def _higher(one: float, other: float) -> float:
    """One instruction, unlike `max`. If either is NaN, it gives `other`."""
    return one if one > other else other


@trusted
def contending_from(desk: Desk, lane: int) -> float:
    """Scores that are below this have clearly lost. It is NaN if any is NaN or inf."""
    return desk.best[lane] - NEAR * (1.0 + abs(desk.best[lane]))


@trusted
def is_close(desk: Desk, lane: int) -> bool:
    return not desk.second[lane] < contending_from(desk, lane)


@trusted
def list_unsure(desk: Desk, arm: int, lanes: Any, listed: int) -> int:
    """Adds the arm's scores that are NaN to the list `desk.unsure`, and returns its new length."""
    scores, count = desk.scores[arm], 0
    for lane in lanes:
        count += scores[lane] != scores[lane]
    if count:
        place = np.uint64(listed)
        for lane in lanes:
            desk.unsure[place] = arm * WIDTH + np.int64(lane)  # kept only by counting it
            place += np.uint64(scores[lane] != scores[lane])
    return listed + count


def pick_best(desk: Desk, tie_key: np.ndarray, start: int, stop: int, arms: int, t: int) -> None:
    lanes, close = range(np.uint64(start), np.uint64(stop)), 0
    for lane in lanes:
        desk.action[lane] = bits_of(desk.best[lane]) & _ARM
        close += is_close(desk, lane)
    if close:
        for lane in lanes:
            if is_close(desk, lane):
                desk.action[lane] = _look_closely(desk, lane, arms, fold(tie_key[lane], t))


def _look_closely(desk: Desk, lane: int, arms: int, key: int) -> int:
    """The best arm by the scores themselves, with ties broken at random."""
    best, tied = -inf, 0
    for arm in range(arms):
        score = desk.scores[arm, lane]
        if score != score:
            desk.status[2] = lane
            raise FloatingPointError
        tied = 1 if score > best else tied + (score == best)
        best = _higher(score, best)
    skip, chosen = below(key, tied), 0
    for arm in range(arms):
        skip -= desk.scores[arm, lane] == best
        chosen += skip >= 0
    return chosen
