"""Finds each lane's best arm.

A score is *packed* by putting its arm's number in place of its last bits. The loop that scores
keeps each lane's two highest packed scores, which vector instructions can do. The few lanes where
those two are close are then gone through one by one.
"""

from math import inf
from typing import Any

import numpy as np

from socialbandits.core.randomness import below, fold
from socialbandits.engine.state import WIDTH, Scratch
from socialbandits.jit.compiler import trusted
from socialbandits.jit.intrinsics import bits_of, float_of

_ARM = 2**16 - 1  # the last bits, which are worth 1.5e-11 of the score at most
_LOWEST = -1e308  # −inf has no bits to spare
NEAR = 1e-9  # a thousand times the error that a draft may have


@trusted
def clear_best(scratch: Scratch, lane: int) -> None:
    """Reset a lane's best and second-best score, before its arms are scored."""
    scratch.best[lane] = scratch.second[lane] = _LOWEST


@trusted
def put_score(scratch: Scratch, arm: int, lane: int, score: float) -> None:
    """Store an arm's score for a lane, and update that lane's best and second best."""
    scratch.scores[arm, lane] = score  # which makes a float of any kind of number
    packed = float_of(bits_of(_higher(_LOWEST, scratch.scores[arm, lane])) & ~_ARM | arm)
    best, second = scratch.best[lane], scratch.second[lane]
    # This is 0, unless the score is NaN or inf, and then it leaves a NaN that stays. It also
    # keeps the compiler from storing only what has changed, which is slow.
    fault = packed - packed
    scratch.best[lane] = _higher(packed, best) + fault
    scratch.second[lane] = _higher(packed if packed < best else best, second) + fault


def overrule(scratch: Scratch, lane: int, arm: int) -> None:
    """Make an arm the clear best for a lane, whatever the scores were."""
    scratch.best[lane], scratch.second[lane] = float_of(bits_of(1.0) | arm), 0.0


def _higher(one: float, other: float) -> float:
    """Return the higher number, or `other` if either is NaN, in a single instruction."""
    return one if one > other else other


@trusted
def near_best_from(scratch: Scratch, lane: int) -> float:
    """Return the score below which an arm has clearly lost; NaN if any score is NaN or inf."""
    return scratch.best[lane] - NEAR * (1.0 + abs(scratch.best[lane]))


@trusted
def is_close(scratch: Scratch, lane: int) -> bool:
    """Return whether a lane's two best scores are too close to tell apart when packed."""
    return not scratch.second[lane] < near_best_from(scratch, lane)


@trusted
def list_unsure(scratch: Scratch, arm: int, lanes: Any, listed: int) -> int:
    """Add the arm's NaN scores to the list `scratch.unsure`, and return its new length."""
    scores, count = scratch.scores[arm], 0
    for lane in lanes:
        count += scores[lane] != scores[lane]
    if count:
        place = np.uint64(listed)
        for lane in lanes:
            scratch.unsure[place] = arm * WIDTH + np.int64(lane)  # kept only by counting it
            place += np.uint64(scores[lane] != scores[lane])
    return listed + count


def pick_best(
    scratch: Scratch, tie_key: np.ndarray, start: int, stop: int, arms: int, t: int
) -> None:
    """Set `scratch.action` to the highest-scoring arm, for the lanes from `start` to `stop`."""
    lanes, close = range(np.uint64(start), np.uint64(stop)), 0
    for lane in lanes:
        scratch.action[lane] = bits_of(scratch.best[lane]) & _ARM
        close += is_close(scratch, lane)
    if close:
        for lane in lanes:
            if is_close(scratch, lane):
                scratch.action[lane] = _exact_argmax(scratch, lane, arms, fold(tie_key[lane], t))


def _exact_argmax(scratch: Scratch, lane: int, arms: int, key: int) -> int:
    """Return a lane's best arm by its exact scores, with ties broken at random. Raise on NaN."""
    best, tied = -inf, 0
    for arm in range(arms):
        score = scratch.scores[arm, lane]
        if score != score:
            scratch.status[2] = lane
            raise FloatingPointError
        tied = 1 if score > best else tied + (score == best)
        best = _higher(score, best)
    skip, chosen = below(key, tied), 0
    for arm in range(arms):
        skip -= scratch.scores[arm, lane] == best
        chosen += skip >= 0
    return chosen
