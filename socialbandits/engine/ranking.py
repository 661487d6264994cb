"""Finds each lane's best arm.

A score's *rank* is a whole number that sorts as the score does, with the arm in its last bits.
The loop that scores keeps each lane's two highest ranks, which vector instructions can do. The
few lanes where those two are close are then gone through one by one.
"""

from math import inf
from typing import Any

import numpy as np

from socialbandits.core.compiler import trusted
from socialbandits.core.intrinsics import bits_of, float_of
from socialbandits.core.randomness import below, fold
from socialbandits.engine.state import WIDTH, Desk

_ARM_BITS = 16
_ARM = 2**_ARM_BITS - 1
_HIGHEST = 2**63 - 1  # a NaN's, so that it is noticed
_NEAR = 1e-9  # a thousand times the error that a draft may have


def _in_order(bits: int) -> int:
    """A float's bits, so that negative ones sort too. Applied twice, it gives the bits back."""
    return bits ^ ((bits >> 63) & _HIGHEST)


def _score_of(rank: int) -> float:
    return float_of(_in_order(rank))


@trusted
def clear_ranks(desk: Desk, lane: int) -> None:
    desk.best[lane] = desk.second[lane] = -_HIGHEST


@trusted
def put_score(desk: Desk, arm: int, lane: int, score: float) -> None:
    desk.scores[arm, lane] = score
    ordered = _in_order(bits_of(score)) if score == score else _HIGHEST
    rank, best = ordered & ~_ARM | arm, desk.best[lane]
    desk.best[lane] = max(best, rank)
    desk.second[lane] = max(desk.second[lane], min(best, rank))


@trusted
def list_unsure(desk: Desk, start: int, stop: int, arms: int) -> int:
    """Lists the scores that are NaN in `desk.unsure`, and returns how many they are."""
    count: Any = np.uint64(0)
    for arm in range(arms):
        for lane in range(np.uint64(start), np.uint64(stop)):
            desk.unsure[count] = arm * WIDTH + np.int64(lane)  # kept only by counting it
            count += np.uint64(desk.scores[arm, lane] != desk.scores[arm, lane])
    return int(np.int64(count))


@trusted
def contending_from(desk: Desk, lane: int) -> float:
    """The drafts that are too near the lead to be told apart start here; inf if there are none."""
    best, second = _score_of(desk.best[lane]), _score_of(desk.second[lane])
    if not abs(best) < inf:
        return -inf
    least = best - _NEAR * (1.0 + abs(best))
    return least if second >= least else inf


def pick_best(desk: Desk, tie_key: np.ndarray, start: int, stop: int, arms: int, t: int) -> None:
    lanes, unclear = range(np.uint64(start), np.uint64(stop)), 0
    for lane in lanes:
        desk.action[lane] = desk.best[lane] & _ARM
        unclear += _is_unclear(desk.best[lane], desk.second[lane])
    if unclear:
        for lane in lanes:
            if _is_unclear(desk.best[lane], desk.second[lane]):
                desk.action[lane] = _look_closely(desk, lane, arms, fold(tie_key[lane], t))


def _is_unclear(best: int, second: int) -> bool:
    """0.0 and −0.0 are equal, and their ranks are one step apart."""
    return ((best >> _ARM_BITS) - (second >> _ARM_BITS) <= 1) | (best >= _HIGHEST - _ARM)


def _look_closely(desk: Desk, lane: int, arms: int, key: int) -> int:
    """The best arm by the scores themselves, with ties broken at random."""
    best, tied = -inf, 0
    for arm in range(arms):
        score = desk.scores[arm, lane]
        if score != score:
            desk.status[2] = lane
            raise FloatingPointError
        tied = 1 if score > best else tied + (score == best)
        best = max(best, score)
    skip, chosen = below(key, tied), 0
    for arm in range(arms):
        skip -= desk.scores[arm, lane] == best
        chosen += skip >= 0
    return chosen
