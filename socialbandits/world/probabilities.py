"""Choosing by stated probabilities."""

from collections.abc import Sequence
from math import exp, nan

from socialbandits.core.randomness import uniform

NOT_CHANCES = "stated probabilities that are negative, are NaN or do not sum to 1"
SUM_TOLERANCE = 1e-6


def odds(lead: float) -> float:
    """exp(lead), which stops short of overflowing."""
    return exp(700.0 if lead > 700.0 else lead)


def softmax(values: Sequence[float], precision: float, arm: int, arms: int) -> float:
    """One arm's share of exp(precision · value) among the first `arms` values."""
    total = 1.0
    for other in range(arms):
        if other != arm:
            total += odds(precision * (values[other] - values[arm]))
    return 1.0 / total


def drawn_arm(chances: Sequence[float], arms: int, key: int) -> float:
    """An arm drawn with these chances; NaN if they are not probabilities."""
    total = 0.0
    for arm in range(arms):
        if not chances[arm] >= 0.0:
            return nan
        total += chances[arm]
    if not abs(total - 1.0) <= SUM_TOLERANCE:
        return nan
    left, chosen = uniform(key) * total, 0
    for arm in range(arms):
        if left >= 0.0 and chances[arm] > 0.0:
            chosen = arm
        left -= chances[arm]
    return float(chosen)
