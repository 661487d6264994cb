"""Choosing by stated probabilities."""

from collections.abc import MutableSequence, Sequence
from math import exp, nan

from socialbandits.core.randomness import uniform

NOT_CHANCES = "stated probabilities that are negative, are NaN or do not sum to 1"
SUM_TOLERANCE = 1e-6


def odds(lead: float) -> float:
    """Return exp(lead), stopping short of overflow."""
    return exp(700.0 if lead > 700.0 else lead)


def softmax(values: Sequence[float], precision: float, arm: int, arms: int) -> float:
    """Return one arm's chance, in proportion to exp(precision · value).

    Args:
        values: A value for each arm, such as a hook's input `mean` or `memory`.
        precision: The inverse temperature: 0 is even chances, and higher is greedier.
        arm: The arm whose chance is wanted.
        arms: How many of the values to choose among, from the first.

    Returns:
        A chance from 0 to 1. Those of all the arms sum to 1.

    Examples:
        >>> import socialbandits as sb
        >>> round(sb.softmax([1.0, 0.0], precision=2.0, arm=0, arms=2), 3)
        0.881
    """
    total = 1.0
    for other in range(arms):
        if other != arm:
            total += odds(precision * (values[other] - values[arm]))
    return 1.0 / total


def softmax_into(
    chances: MutableSequence[float], values: Sequence[float], precision: float, arms: int
) -> None:
    """Write every arm's chance, in proportion to exp(precision · value). It is for `probabilities`.

    Args:
        chances: Where to write them. It may be `values` itself.
        values: A value for each arm, such as a hook's input `mean` or `memory`.
        precision: The inverse temperature: 0 is even chances, and higher is greedier.
        arms: How many of the values to choose among, from the first.

    Examples:
        >>> import socialbandits as sb
        >>> chances = [0.0, 0.0]
        >>> sb.softmax_into(chances, [1.0, 0.0], precision=2.0, arms=2)
        >>> [round(each, 3) for each in chances]
        [0.881, 0.119]
    """
    top, total = values[0], 0.0
    for arm in range(1, arms):
        top = max(top, values[arm]) if precision > 0.0 else min(top, values[arm])
    for arm in range(arms):
        is_level = values[arm] == top or precision == 0.0  # values may be infinite
        chances[arm] = 1.0 if is_level else exp(precision * (values[arm] - top))
        total += chances[arm]
    for arm in range(arms):
        chances[arm] /= total


def drawn_arm(chances: Sequence[float], arms: int, key: int) -> float:
    """Return an arm drawn with these chances, or NaN if they are not probabilities."""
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
